package mask

import (
	"encoding/binary"
	"slices"
)

const (
	// slack is the spare capacity behind every searched buffer. It lets loops
	// load whole words at the end of the data; what they find there is unused.
	slack = 96

	// maxGap is how many bytes of colour codes, line breaks and zeros may lie
	// between two characters of a secret. It bounds what a Writer holds.
	maxGap = 255
	// barrier stands for a longer gap. No indexed text starts with it.
	barrier = '\n'

	eachByte = 0x0101010101010101
)

func load(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at : at+8]) }

// A window is the part of a stream that is still in memory.
type window struct {
	text []byte
	base int // the stream offset of text[0]
}

func (w *window) end() int                  { return w.base + len(w.text) }
func (w *window) slice(from, to int) []byte { return w.text[from-w.base : to-w.base] }

// spare returns room for n more bytes.
func (w *window) spare(n int) []byte {
	w.text = slices.Grow(w.text, n+slack)
	return w.text[len(w.text) : len(w.text)+n]
}

func (w *window) extend(n int) { w.text = w.text[:len(w.text)+n] }

func (w *window) discardBefore(offset int) {
	if offset > w.base {
		w.text = w.text[:copy(w.text, w.text[offset-w.base:])]
		w.base = offset
	}
}

// A view is a stream with its escapes decoded and its colour codes, line breaks
// and zero bytes dropped. The last also turns ASCII in UTF-16 back into ASCII.
type view struct {
	window
	edits  []edit // in order; the first lies at or before base
	recent int    // see editBefore
	read   int    // the raw offset up to which the stream is decoded
	gap    int    // raw bytes dropped since the last edit that made any

	endsInGap bool // what follows the text is dropped, or is starting to be

	// doubts are raw ranges around tokens, in order and apart. Only
	// a secret that starts in one can be missing from the view.
	doubts []span
}

type span struct{ from, to int }

// An edit is one token: where it ends in each stream, and how many bytes it
// made. Between edits the streams are equal.
type edit struct{ viewEnd, rawEnd, made int }

// editBefore returns the index of the last edit that ends at or before offset.
func (v *view) editBefore(offset int) int {
	// Offsets are mostly asked for in order, so try near the last answer first.
	low, high := 0, len(v.edits)
	if v.recent < high && v.edits[v.recent].viewEnd <= offset {
		low = v.recent
		if near := low + 4; near < high && v.edits[near].viewEnd > offset {
			high = near
		}
	}
	for high-low > 1 {
		if middle := (low + high) / 2; v.edits[middle].viewEnd <= offset {
			low = middle
		} else {
			high = middle
		}
	}
	v.recent = low
	return low
}

// rawRange returns the raw bytes that the view's byte at offset came from.
func (v *view) rawRange(offset int) (start, end int) {
	i := v.editBefore(offset)
	start = v.edits[i].rawEnd + offset - v.edits[i].viewEnd
	if i+1 < len(v.edits) {
		if next := v.edits[i+1]; next.viewEnd-next.made <= offset {
			return start - (offset - (next.viewEnd - next.made)), next.rawEnd
		}
	}
	return start, start + 1
}

// gapAt reports whether something was dropped just before offset.
func (v *view) gapAt(offset int) bool {
	e := v.edits[v.editBefore(offset)]
	return e.viewEnd == offset && e.made == 0
}

func (v *view) discardBefore(offset int) {
	if offset > v.base {
		v.edits = slices.Delete(v.edits, 0, v.editBefore(offset))
		v.window.discardBefore(offset)
	}
}

func (v *view) reset() {
	*v = view{window: window{text: v.text[:0]}, edits: append(v.edits[:0], edit{}), doubts: v.doubts[:0]}
}
