package mask

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// An anchor is a few letters of a form. Every match holds one, so the text is
// searched only for anchors. Each size has a table, and takes a pass over the
// text; with one for all, a single short secret would slow down the search for all others.
var (
	anchorSizes = [...]int{16, 10, 6, 4, 2, 1}
	gramSizes   = [...]int{8, 6, 4, 3, 2, 1}
)

const (
	// maxSharing is how many forms are listed under one anchor, where they have others.
	maxSharing = 4
	// anchorLead is how many of a form's first letters its anchor leaves out, where it can.
	anchorLead = 3
	// maxAnchorOffset keeps the anchor of a whole form well within what a scanner holds back.
	maxAnchorOffset = heldLetters / 2
)

// An index finds the anchors of a list of forms.
type index struct {
	forms  []form
	tables [len(anchorSizes)]table

	short      []*form       // whole-only forms of held credentials, that a pause must not cut
	letterless []*credential // these have no anchor, and are searched as they are
	unheld     bool          // some credential is
}

// A table holds the anchors of one size. An anchor of n letters holds n-q+1
// grams of q letters, so looking up one gram in every n-q+1 cannot miss it.
type table struct {
	size, stride int
	always       bool // it has more than the row anchors of literal forms; see [scanner.mayHoldTextRows]
	grams        filter
	heads        []uint32 // by hash, the number of the last entry; they count from 1
	entries      []entry
	alone        []atomic.Int32 // by form, what isAlone found: +1 or -1
}

type entry struct{ hash, form, offset, next uint32 }

// newIndex takes the credentials too, since what a Writer holds back must not depend on which forms passed a sieve.
func newIndex(credentials []credential, forms []form) *index {
	x := &index{forms: forms, unheld: slices.ContainsFunc(credentials, func(c credential) bool { return c.unheld })}
	var anchors, grams [len(anchorSizes)]int
	for i := range forms {
		f := &forms[i]
		f.anchors(func(table, _ int, _ bool) {
			anchors[table]++
			grams[table] += min(max(f.step, 1), anchorSizes[table]-gramSizes[table]+1)
		})
	}
	for i, size := range anchorSizes {
		if anchors[i] > 0 {
			x.tables[i] = table{
				size: size, stride: size - gramSizes[i] + 1, grams: newFilter(gramSizes[i], grams[i]+4*min(anchors[i], len(forms))),
				heads: make([]uint32, 1<<bits.Len(uint(anchors[i]))), entries: make([]entry, 0, anchors[i]),
				alone: make([]atomic.Int32, len(forms)),
			}
			clear(x.tables[i].heads) // a new page that is read before it is written faults twice
		}
	}
	for i := range forms {
		f := &forms[i]
		f.number = i
		var filtered [len(anchorSizes)]int
		f.anchors(func(table, offset int, forWhole bool) {
			x.tables[table].always = x.tables[table].always || forWhole || f.row == 0 || !f.literal
			if forWhole {
				x.tables[table].addForWhole(f, offset)
			} else {
				filtered[table] = x.tables[table].add(f, offset, filtered[table], false)
			}
		})
		if f.to == f.from && f.text != "" {
			x.letterless = append(x.letterless, f.of)
		} else if f.isShort() {
			x.short = append(x.short, f)
		}
	}
	return x
}

// tableFor returns the table of the longest anchors that fit in so many letters.
func tableFor(letters int) int {
	return slices.IndexFunc(anchorSizes[:], func(size int) bool { return size <= letters })
}

// anchors calls add with the table and offset of each anchor that f needs.
func (f *form) anchors(add func(table, offset int, forWhole bool)) {
	size := f.to - f.from
	if size == 0 {
		return
	}
	// A % or \ in front of a credential can make an escape of its first letters.
	table := tableFor(size - min(size/3, 2))
	if f.of.rule == inContext || f.of.binary && size < minUnbounded { // a shorter anchor would cost a pass of its own
		table = tableFor(size)
	}
	add(table, f.from+min(size-anchorSizes[table], anchorLead), true)
	if f.row > 0 {
		f.rowAnchors(func(table, offset int) { add(table, offset, false) })
	}
	if f.piece == 0 {
		return
	}
	// A piece of a literal form may be mostly punctuation, and then needs a shorter anchor.
	longest := 0
	if !f.encoded {
		longest = 1
		f.sparsePieces(func(offset, letters int) { add(tableFor(letters), offset, false) })
	}
	for offset := f.from; offset+anchorSizes[longest] <= f.to; offset += f.step {
		add(longest, offset, false)
	}
	// Of a value in two parts, one is at least half a piece long, and starts or ends the value.
	if ends := anchorSizes[longest+1]; size >= ends {
		add(longest+1, f.from, false)
		add(longest+1, f.to-ends, false)
	}
}

// isSparse reports whether f has so much punctuation that a piece may lack the usual anchor.
func (f *form) isSparse() bool { return len(f.text)-len(f.letters) > pieceSize-anchorSizes[1] }

// sparsePieces calls found for each piece of f's text that has too few letters for the usual anchor.
func (f *form) sparsePieces(found func(offset, letters int)) {
	if !f.isSparse() {
		return
	}
	first, letters := 0, 0
	for end := range len(f.text) {
		if isLetter(f.text[end]) {
			letters++
		}
		if end >= pieceSize && isLetter(f.text[end-pieceSize]) {
			first, letters = first+1, letters-1
		}
		// A character that is not ASCII takes several bytes, so a piece is longer than this.
		if end >= pieceSize-1 && f.text[end] < 0x80 && letters > 1 && letters < anchorSizes[1] && first >= f.from && first+letters <= f.to {
			found(first, letters)
		}
	}
}

func (t *table) hash(letters []byte, at int) uint32 {
	low := load(letters, at) & (1<<(8*t.size) - 1)
	high := load(letters, at+8) & (1<<(8*max(t.size-8, 0)) - 1)
	return uint32((bits.RotateLeft64(low*hashFactor, 29) ^ high) * hashFactor >> 32)
}

// addForWhole adds the first anchor from offset on that tells f from other forms, or else the last.
func (t *table) addForWhole(f *form, offset int) {
	last := max(offset, min(f.to-t.size, f.from+maxAnchorOffset))
	for ; offset <= last; offset++ {
		if t.add(f, offset, 0, offset == last) > 0 {
			return
		}
	}
}

// add enters an anchor, unless it is too common to be of use. The form's grams
// before filtered are known; it returns the next such offset.
func (t *table) add(f *form, offset, filtered int, force bool) int {
	hash := t.hash(f.letters, offset)
	head := &t.heads[int(hash)&(len(t.heads)-1)]
	// The filter is in cache, and shows that nearly every anchor is new.
	if !force && (!isVaried(f.letters[offset:offset+t.size]) || t.grams.has(load(f.letters, offset+t.stride-1)) && t.isCrowded(hash, *head)) {
		return filtered
	}
	t.entries = append(t.entries, entry{hash, uint32(f.number), uint32(offset), *head})
	*head = uint32(len(t.entries))
	if offset+t.stride < filtered {
		filtered = 0
	}
	for at := max(offset, filtered); at < offset+t.stride; at++ {
		t.grams.add(load(f.letters, at))
	}
	return offset + t.stride
}

func (t *table) isCrowded(hash, next uint32) bool {
	sharing := 0
	for ; next != 0 && sharing < maxSharing; next = t.entries[next-1].next {
		if t.entries[next-1].hash == hash {
			sharing++
		}
	}
	return sharing == maxSharing
}

// isVaried rules out the likes of 0000000000, which is part of too much other text.
func isVaried(anchor []byte) bool {
	first, second := anchor[0], anchor[0]
	for _, c := range anchor {
		if c != first && second == first {
			second = c
		} else if c != first && c != second {
			return true
		}
	}
	return len(anchor) < anchorSizes[2]
}

// isAlone reports whether f holds no anchor but its own, each once. A search can then skip what is equal to f.
func (t *table) isAlone(f *form) bool {
	known := &t.alone[f.number]
	if known.Load() == 0 && f.spellAll == nil {
		answer := int32(+1)
		t.search(f.letters, func(e entry, at int) (skipTo int) {
			if int(e.form) != f.number || int(e.offset) != at {
				answer, at = -1, len(f.letters)
			}
			return at
		})
		known.Store(answer)
	}
	return known.Load() > 0
}

// search calls found for each anchor in letters, and for a few places that hold
// none. It goes on after the letter that found returns.
func (t *table) search(letters []byte, found func(e entry, at int) (skipTo int)) {
	last, limit := t.stride-1, len(letters)-t.size+t.stride
	for sample := last; len(t.entries) > 0; sample += t.stride {
		sample = t.grams.next(letters, sample, t.stride, limit)
		if sample >= limit {
			return
		}
		// All of an anchor's grams are known: those before the sample too, and its last.
		at := sample
		for at > sample-last && t.grams.has(load(letters, at-1)) {
			at--
		}
		for ; at <= sample && at+t.size <= len(letters) && t.grams.has(load(letters, at+last)); at++ {
			hash, skipTo := t.hash(letters, at), at
			for next := t.heads[int(hash)&(len(t.heads)-1)]; next != 0; next = t.entries[next-1].next {
				if e := t.entries[next-1]; e.hash == hash {
					skipTo = max(skipTo, found(e, at))
				}
			}
			at = skipTo
		}
		sample = max(sample, at-1)
	}
}
