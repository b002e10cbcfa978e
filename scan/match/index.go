package match

import (
	"bytes"
	"math/bits"
	"slices"
)

// An anchor is a text of at most anchorSize bytes that starts a match: the
// start of some forms, a fragment of one, or both.
type anchor struct {
	at       uint32 // in spellings.text
	fragment uint32 // 1 + the secret that it is a fragment of, or 0
	starts   uint32 // 1 + its place in index.groups, or 0
	sameHead uint32 // the previous anchor of its chain in index.heads, or 0
}

// An index finds the anchors in a text at a constant cost per position.
type index struct {
	spellings
	anchors []anchor   // the first is unused
	groups  [][]uint32 // the forms that start with one anchor, sorted by text
	slots   []uint32   // a hash table of anchors
	filters []*filter  // those in use, the longest anchors first

	heads []uint32 // chains of anchors, by their first three bytes
}

func newIndex(s spellings) *index {
	x := &index{spellings: s}
	x.traits.openings = new(openings)
	var filters [3]filter
	filterFor := func(size int) int {
		switch {
		case size >= anchorSize:
			return 0
		case size >= minUnbounded:
			return 1
		}
		return 2
	}
	var grams [len(filters)]int
	anchors := 1
	for _, f := range s.forms {
		size := min(int(f.size), anchorSize)
		i, count := filterFor(size), f.anchorCount()
		filters[i].sizes |= 1 << size
		grams[i] += size/2 + 1 + (count-1)*min(int(f.step), anchorSize/2+1)
		anchors += count
	}
	for i := range filters {
		if grams[i] > 0 {
			filters[i].allocate(grams[i])
			x.filters = append(x.filters, &filters[i])
		}
	}
	if shortest := bits.TrailingZeros32(filters[0].sizes | filters[1].sizes | filters[2].sizes); !s.foreign && shortest >= minASCIIRun {
		x.traits.asciiRun = shortest
	}
	x.heads = make([]uint32, 1<<bits.Len(uint(anchors/4)))
	x.anchors = make([]anchor, 1, anchors)
	x.slots = make([]uint32, 1<<bits.Len(uint(anchors+anchors/2)))
	x.groups = make([][]uint32, 0, len(s.forms))
	alone := make([]uint32, len(s.forms)) // backs the groups of one, which are most
	for i, f := range s.forms {
		alone[i] = uint32(i)
		x.addForm(f, &filters[filterFor(int(f.size))], alone[i:i+1:i+1])
	}
	for _, group := range x.groups {
		if len(group) > 1 {
			// Equal texts are searched from the last, and the first name should win.
			slices.SortFunc(group, func(a, b uint32) int {
				if order := bytes.Compare(x.textOf(x.forms[a]), x.textOf(x.forms[b])); order != 0 {
					return order
				}
				return int(b) - int(a)
			})
		}
	}
	return x
}

func (f form) anchorCount() int {
	if f.step == 0 || f.size <= anchorSize {
		return 1
	}
	return 1 + (int(f.size)-anchorSize+int(f.step)-1)/int(f.step)
}

func (x *index) addForm(f form, filter *filter, alone []uint32) {
	size := min(int(f.size), anchorSize)
	filtered := 0
	for i := range f.anchorCount() {
		at := int(f.at) + min(i*int(f.step), int(f.size)-size)
		if x.text[at] == barrier {
			continue
		}
		filter.add(x.text, max(at, filtered), at+filter.stride)
		filtered = at + filter.stride

		a := x.addAnchor(at, size)
		if f.step > 0 && size == anchorSize && a.fragment == 0 {
			a.fragment = f.secret + 1
		}
		if i > 0 {
			continue
		}
		if a.starts == 0 {
			x.groups = append(x.groups, alone)
			a.starts = uint32(len(x.groups))
		} else {
			x.groups[a.starts-1] = append(x.groups[a.starts-1], alone[0])
		}
	}
}

func (x *index) addAnchor(at, size int) *anchor {
	text := x.text[at : at+size]
	slot := x.slotOf(text)
	if *slot == 0 {
		*slot = uint32(len(x.anchors))
		a := anchor{at: uint32(at)}
		lower(&x.traits.openings.byByte[text[0]], size)
		if size > 1 {
			lower(&x.traits.openings.byPair[pairOf(text)], size)
		}
		if size > 2 {
			head := x.headOf(text)
			a.sameHead, *head = *head, *slot
		}
		x.anchors = append(x.anchors, a)
	}
	return &x.anchors[*slot]
}

func (x *index) sizeOf(a *anchor) int {
	if a.fragment != 0 {
		return anchorSize
	}
	return min(int(x.forms[x.groups[a.starts-1][0]].size), anchorSize)
}

// slotOf returns the slot that holds the anchor with this text, or the empty
// one where it belongs. The text has slack.
func (x *index) slotOf(text []byte) *uint32 {
	lowMask, highMask := ^uint64(0), ^uint64(0)
	if len(text) < anchorSize {
		lowMask, highMask = 1<<(8*len(text))-1, 1<<(8*max(len(text)-8, 0))-1
	}
	low, high := load(text, 0)&lowMask, load(text, 8)&highMask
	hash := (bits.RotateLeft64(low*hashFactor, 29) ^ high) * hashFactor
	for i := int(hash >> (64 - bits.Len(uint(len(x.slots)-1)))); ; i = (i + 1) & (len(x.slots) - 1) {
		slot := &x.slots[i]
		if *slot == 0 {
			return slot
		}
		a := &x.anchors[*slot]
		if load(x.text, int(a.at))&lowMask == low && load(x.text, int(a.at)+8)&highMask == high && x.sizeOf(a) == len(text) {
			return slot
		}
	}
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b []byte) int {
	limit := min(len(a), len(b))
	n := 0
	for n+8 <= limit && load(a, n) == load(b, n) {
		n += 8
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
