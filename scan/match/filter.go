package match

import (
	"math/bits"
	"sync"
)

const hashFactor = 0x9e3779b97f4a7c15

// A filter rules out nearly every position of a text while reading only some of
// them. An anchor of n bytes holds n-q+1 runs of q bytes (grams), so looking up
// one gram in every n-q+1 positions cannot miss it. The grams are kept in a
// Bloom filter with one word per lookup.
//
// Anchors of different lengths get different filters, so that one short secret
// does not shorten the stride for all.
type filter struct {
	sizes    uint32 // bit n is set if an anchor has n bytes
	stride   int
	gramMask uint64
	words    []uint64
	patterns *[1024]uint64
}

// bitPatterns are the sets of bits that a gram can set in its word.
var bitPatterns = sync.OnceValue(func() *[1024]uint64 {
	var patterns [1024]uint64
	state := uint64(1)
	for i := range patterns {
		for bits.OnesCount64(patterns[i]) < 4 {
			state = state*hashFactor + 1
			patterns[i] |= 1 << (state >> 58)
		}
	}
	return &patterns
})

// allocate prepares the filter for its sizes and about so many grams.
func (f *filter) allocate(grams int) {
	shortest := bits.TrailingZeros32(f.sizes)
	q := min(shortest, max(3, shortest/2+1), 8)
	f.stride = shortest - q + 1
	f.gramMask = ^uint64(0) >> (64 - 8*q)
	// Small filters can afford to be sparse; large ones should stay in cache.
	f.words = make([]uint64, 1<<bits.Len(uint(max(grams/5, min(grams, 4095), 511))))
	f.patterns = bitPatterns()
}

// add enters the grams that start at text[from:to].
func (f *filter) add(text []byte, from, to int) {
	words, patterns, gramMask := f.words, f.patterns, f.gramMask
	for at := from; at < to; at++ {
		hash := (load(text, at) & gramMask) * hashFactor
		words[int(hash>>36)&(len(words)-1)] |= patterns[hash>>54]
	}
}

func (f *filter) has(text []byte, at int) bool {
	hash := (load(text, at) & f.gramMask) * hashFactor
	return f.patterns[hash>>54]&^f.words[int(hash>>36)&(len(f.words)-1)] == 0
}

// sample returns the first of at, at+stride, ... whose gram may be known, or
// one that is not below limit. This loop is where most time is spent.
//
//go:noinline
func (f *filter) sample(text []byte, at, limit int) int {
	words, patterns, gramMask, stride := f.words, f.patterns, f.gramMask, f.stride
	if len(words) == 0 || patterns == nil {
		return limit
	}
	for ; at < limit; at += stride {
		hash := (load(text, at) & gramMask) * hashFactor
		if patterns[hash>>54]&^words[hash>>36&uint64(len(words)-1)] == 0 {
			break
		}
	}
	return at
}

// next returns the first position in [from, limit) at which an anchor may
// start, or limit. There, every gram of the next stride positions is known.
func (f *filter) next(text []byte, from, limit int) int {
	last := f.stride - 1
	for from < limit {
		known := f.sample(text, from+last, limit+last)
		start := known
		for start > max(from, known-last) && start < limit+last && f.has(text, start-1) {
			start--
		}
		if start >= limit {
			break
		}
		// Trying the far end first rejects a near-miss soonest.
		at := start + last
		for at > known && f.has(text, at) {
			at--
		}
		if at == known {
			return start
		}
		from = at + 1 // every earlier start would need the gram at at
	}
	return limit
}
