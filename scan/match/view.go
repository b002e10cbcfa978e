package match

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
)

const (
	// slack is the spare capacity behind every searched buffer. It lets loops
	// load whole words at the end of the data; what they find there is unused.
	slack = 32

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
	edits []edit // in order; the first lies at or before base
	read  int    // the raw offset up to which the stream is decoded
	gap   int    // raw bytes dropped since the last edit that made any
}

// An edit is one token: where it ends in each stream, and how many bytes it
// made. Between edits the streams are equal.
type edit struct{ viewEnd, rawEnd, made int }

// decode catches up with raw, short of a token that is still unfinished.
func (v *view) decode(raw *window, final bool) {
	if len(v.edits) == 0 {
		v.edits = append(v.edits, edit{})
	}
	src := raw.slice(v.read, raw.end())
	dst := v.spare(len(src))
	dst = dst[:len(dst)+slack]
	viewBase, edits, gap := v.end(), v.edits, v.gap
	in, out := 0, 0
	for {
		if n := copyOrdinary(dst[out:], src[in:]); n > 0 {
			in, out, gap = in+n, out+n, 0
		}
		if in == len(src) {
			break
		}
		size, made := readToken(dst[out:], src[in:])
		if size == unfinished && !final {
			break
		}
		if size <= 0 {
			dst[out] = src[in]
			in, out, gap = in+1, out+1, 0
			continue
		}
		if gap += size; made == 0 && gap > maxGap {
			dst[out], made = barrier, 1
		}
		if made > 0 {
			gap = 0
		}
		in, out = in+size, out+made
		edits = append(edits, edit{viewBase + out, v.read + in, made})
	}
	v.extend(out)
	v.read, v.edits, v.gap = v.read+in, edits, gap
}

// copyOrdinary copies src up to the first byte that may start a token, eight
// bytes at a time. Both slices have slack.
func copyOrdinary(dst, src []byte) int {
	for n := 0; n < len(src); n += 8 {
		word := load(src, n)
		binary.LittleEndian.PutUint64(dst[n:n+8], word)
		// Each term sets a byte's top bit if the byte is not of one kind.
		low := word & (0x7f * eachByte)
		notControl := low + (0x80-'\r'-1)*eachByte
		notEsc := (low ^ esc*eachByte) + 0x7f*eachByte
		notBackslash := (low ^ '\\'*eachByte) + 0x7f*eachByte
		notPercentOrAmp := (low + (0x80-'&'-1)*eachByte) | ^(low + (0x80-'%')*eachByte)
		if special := ^(notControl&notEsc&notBackslash&notPercentOrAmp | word) & (0x80 * eachByte); special != 0 {
			return min(n+bits.TrailingZeros64(special)/8, len(src))
		}
	}
	return len(src)
}

// editBefore returns the index of the last edit that ends at or before offset.
func (v *view) editBefore(offset int) int {
	return sort.Search(len(v.edits), func(i int) bool { return v.edits[i].viewEnd > offset }) - 1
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

func (v *view) reset() { *v = view{window: window{text: v.text[:0]}, edits: v.edits[:0]} }
