package match

import (
	"math"
	"slices"
)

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
	x := &index{spellings: s}
	x.planFilters()
	if !s.foreign && x.shortest >= minASCIIRun {
		x.traits.asciiRun = x.shortest
	}
	fragments := 0
	for _, f := range s.forms {
		if f.hasFragments() {
			fragments += f.anchorCount()
		}
	}
	if len(x.filters) == 1 {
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

// planFilters gives anchors of different lengths one filter if that takes fewer
// samples than a filter for each would. One short secret then does not shorten
// the stride for all.
func (x *index) planFilters() {
	var forms, anchors [anchorSize + 1]int // by the size of the anchor
	pieceGrams := 0
	for _, f := range x.forms {
		size, count := min(int(f.size), anchorSize), f.anchorCount()
		forms[size]++
		anchors[size] += count
		pieceGrams += (count - 1) * min(int(f.step), anchorSize/2+1)
	}
	x.shortest = anchorSize
	type plan struct {
		shortest, longest, gram int
		load                    filterLoad
	}
	// best[n] serves all anchors of n bytes or more, at the least cost.
	var best [anchorSize + 2]struct {
		plans []plan
		cost  float64
	}
	for size := anchorSize; size > 0; size-- {
		if best[size] = best[size+1]; forms[size] == 0 {
			continue
		}
		x.shortest, best[size].cost = size, math.Inf(1)
		p := plan{shortest: size}
		for p.longest = size; p.longest <= anchorSize; p.longest++ {
			p.load.grams += forms[p.longest] * (size/2 + 1)
			if p.longest < anchorSize {
				p.load.short += anchors[p.longest]
			} else {
				p.load.long, p.load.grams = anchors[anchorSize], p.load.grams+pieceGrams
			}
			rare := rareGramSize(p.load.grams)
			p.gram = min(rare, size)
			// Each byte that a gram lacks makes many more samples pass.
			cost := float64(1+3*(rare-p.gram))/float64(size-p.gram+1) + best[p.longest+1].cost
			if forms[p.longest] > 0 && cost < best[size].cost {
				best[size].plans, best[size].cost = append(slices.Clip(best[p.longest+1].plans), p), cost
			}
		}
	}
	for _, p := range best[1].plans {
		x.filters = append(x.filters, newFilter(p.shortest, p.longest, p.gram, p.load))
	}
}

// rareGramSize is the least size at which so many grams are rare, even among hex digits.
func rareGramSize(grams int) int {
	switch {
	case grams < 1<<6:
		return 3
	case grams < 1<<10:
		return 4
	case grams < 1<<15:
		return 5
	case grams < 1<<20:
		return 6
	}
	return 7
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
		filter.grams.add(x.text, max(at, filtered), at+filter.stride)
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
