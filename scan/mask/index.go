package mask

import "slices"

// An index finds the anchors in a text. An anchor has at most anchorSize bytes
// and starts a match: it is the start of a form, a fragment of one, or both.
type index struct {
	spellings
	filters []filter // the longest anchors first

	pieces shelf // the fragments, by their offset in spellings.text
	long   shelf // the forms of anchorSize bytes or more
	short  shelf // the others

	shortest int // of all anchors
	openings openings
}

func newIndex(s spellings) *index {
	x := &index{spellings: s, shortest: anchorSize}
	for _, plan := range planFilters(s.forms) {
		x.filters, x.shortest = append(x.filters, newFilter(plan)), plan.shortest
	}
	if !s.foreign && x.shortest >= minASCIIRun {
		x.traits.asciiRun = x.shortest
	}
	fragments := 0
	for _, f := range s.forms {
		if f.hasFragments() {
			fragments += f.anchorCount()
		}
	}
	if len(x.filters) == 1 && x.filters[0].pairs == nil {
		x.traits.openers = x.filters[0].grams // they have every first gram anyway
	} else {
		x.traits.openers = newGramSet(min(x.shortest, 8), fragments+len(s.forms))
	}

	pieces := make([]uint32, 0, fragments)
	for _, f := range s.forms {
		pieces = x.addAnchors(f, pieces)
	}
	text := s.text
	x.pieces = newShelf(text, pieces, pieces, anchorSize, func(at uint32) []byte { return text[at : at+anchorSize] })
	x.long = x.shelveForms(anchorSize, len(text))
	x.short = x.shelveForms(x.shortest, anchorSize-1)
	return x
}

func (f form) hasFragments() bool { return f.step > 0 && f.size >= anchorSize }

func (f form) anchorCount() int {
	if !f.hasFragments() {
		return 1
	}
	return 1 + (int(f.size)-anchorSize+int(f.step)-1)/int(f.step)
}

// addAnchors enters the anchors of f, and appends those that are fragments.
func (x *index) addAnchors(f form, pieces []uint32) []uint32 {
	size := min(int(f.size), anchorSize)
	filter := &x.filters[slices.IndexFunc(x.filters, func(f filter) bool { return f.shortest <= size })]
	filtered, heads := 0, &filter.long
	if size < anchorSize {
		heads = &filter.short
	}
	for i := range f.anchorCount() {
		at := int(f.at) + min(i*int(f.step), int(f.size)-size)
		if x.text[at] == barrier {
			continue
		}
		filter.addGrams(x.text, max(at, filtered), at+filter.stride)
		filtered = at + filter.stride
		heads.add(x.text, at)
		x.openings.add(x.text[at : at+size])
		x.traits.openers.add(x.text, at, at+1)
		if f.hasFragments() {
			pieces = append(pieces, uint32(at))
		}
	}
	return pieces
}

func (x *index) shelveForms(shortest, longest int) shelf {
	var offsets, numbers []uint32
	if longest >= anchorSize { // as most are
		offsets, numbers = make([]uint32, 0, len(x.forms)), make([]uint32, 0, len(x.forms))
	}
	for i, f := range x.forms {
		if shortest <= int(f.size) && int(f.size) <= longest {
			offsets, numbers = append(offsets, f.at), append(numbers, uint32(i))
		}
	}
	return newShelf(x.text, offsets, numbers, shortest, func(i uint32) []byte { return x.textOf(x.forms[i]) })
}

// fragmentOf returns the first secret that has piece as a fragment.
func (x *index) fragmentOf(piece []byte) (secret uint32, ok bool) {
	before, _ := x.pieces.split(piece)
	if before = x.pieces.lastPrefix(before, piece, anchorSize); len(before) == 0 {
		return 0, false
	}
	// A secret's forms lie together in the text, so any form next to the piece will do.
	after, _ := slices.BinarySearchFunc(x.forms, before[len(before)-1], func(f form, at uint32) int {
		if f.at <= at {
			return -1
		}
		return 1
	})
	return x.forms[after-1].secret, true
}
