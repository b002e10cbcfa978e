package mask

import (
	"math"
	"slices"
)

// A plan describes a filter.
type plan struct {
	shortest, longest int // of the anchors that it is for
	gram              int // their grams' size
	// About how many grams, anchors of anchorSize bytes and other anchors it holds.
	grams, long, short int
}

func (p plan) stride() int { return p.shortest - p.gram + 1 }

// cost estimates the work for a byte of text, in lookups of a gram.
func (p plan) cost() float64 {
	if p.gram == pairSize {
		// A pair is far cheaper to look up, but only a few of them are rare.
		return (0.3 + float64(p.grams)/200) / float64(p.stride())
	}
	// Each byte that a gram lacks makes many more samples pass.
	return float64(1+3*(rareGramSize(p.grams)-p.gram)) / float64(p.stride())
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

// planFilters shares the anchors out among filters by their size, the longest
// first. Each filter is a pass over the text, but with one for all, a single
// short secret would shorten every stride.
func planFilters(forms []form) []plan {
	var bySize [anchorSize + 1]int
	fragments, fragmentGrams := 0, 0
	for _, f := range forms {
		bySize[min(f.size, anchorSize)]++
		fragments += f.anchorCount() - 1
		fragmentGrams += (f.anchorCount() - 1) * min(int(f.step), anchorSize/2+1)
	}
	// best[n] is the cheapest way to serve all anchors of n bytes or more.
	var best [anchorSize + 2]struct {
		plans []plan
		cost  float64
	}
	for size := anchorSize; size > 0; size-- {
		if best[size] = best[size+1]; bySize[size] == 0 {
			continue
		}
		best[size].cost = math.Inf(1)
		for p := (plan{shortest: size, longest: size}); p.longest <= anchorSize; p.longest++ {
			p.grams += bySize[p.longest] * (size/2 + 1)
			if p.longest < anchorSize {
				p.short += bySize[p.longest]
			} else {
				p.long, p.grams = bySize[anchorSize]+fragments, p.grams+fragmentGrams
			}
			rest := best[p.longest+1]
			for _, gram := range [...]int{rareGramSize(p.grams), pairSize} {
				p.gram = min(gram, size)
				if cost := p.cost() + rest.cost; bySize[p.longest] > 0 && cost < best[size].cost {
					best[size].plans, best[size].cost = append(slices.Clip(rest.plans), p), cost
				}
			}
		}
	}
	return best[1].plans
}
