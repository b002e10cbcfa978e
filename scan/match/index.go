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

	// What a tail of a text could be the start of:
	heads     [1 << 12]uint32 // chains of anchors, by their first two bytes
	firstByte [256]uint8      // the size of the shortest anchor with this byte first
}

func newIndex(s spellings) *index {
	x := &index{spellings: s}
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
		if size > 1 {
			head := &x.heads[headOf(text)]
			a.sameHead, *head = *head, *slot
		}
		x.anchors = append(x.anchors, a)
		if shortest := &x.firstByte[text[0]]; *shortest == 0 || int(*shortest) > size {
			*shortest = uint8(size)
		}
	}
	return &x.anchors[*slot]
}

func headOf(text []byte) int { return int(text[0]&63)<<6 | int(text[1]&63) }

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

// shortestBegunBy returns the size of the shortest anchor that cannot be judged
// until more follows tail, or 0. If tail is inside a word, it cannot begin a
// secret that only counts as a whole word.
func (x *index) shortestBegunBy(tail []byte, insideWord bool) (shortest int) {
	shortest = int(x.firstByte[tail[0]])
	if shortest == 0 || len(tail) == 1 {
		if insideWord && shortest > 0 {
			return max(shortest, minUnbounded)
		}
		return shortest
	}
	if len(tail) >= 8 && !slices.ContainsFunc(x.filters, func(f *filter) bool { return f.has(tail, 0) }) {
		return 0
	}
	floor := shortest
	shortest = 0
	for i := x.heads[headOf(tail)]; i != 0 && shortest != floor; i = x.anchors[i].sameHead {
		a := &x.anchors[i]
		if !bytes.HasPrefix(x.text[a.at:], tail) {
			continue
		}
		size := x.sizeOf(a)
		word := size < anchorSize && !slices.ContainsFunc(x.groups[a.starts-1], func(f uint32) bool { return !x.forms[f].word })
		waits := size > len(tail)
		if word {
			waits = size >= len(tail) && !insideWord
		}
		if waits && (shortest == 0 || size < shortest) {
			shortest = size
		}
	}
	return shortest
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
