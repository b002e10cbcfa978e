package match

import (
	"encoding/binary"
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
	// The fewer grams there are, the shorter they can be and still be rare.
	q := min(shortest, 3)
	switch {
	case shortest == anchorSize && grams > 1<<15:
		q = 8
	case shortest == anchorSize:
		q = 6
	case shortest >= minUnbounded:
		q = 4
	}
	f.stride = shortest - q + 1
	f.gramMask = ^uint64(0) >> (64 - 8*q)
	// Small filters can afford to be sparse; large ones should stay in cache.
	f.words = make([]uint64, 1<<bits.Len(uint(max(grams/8, min(grams, 4095), 511))))
	f.patterns = bitPatterns()
}

// add enters the grams that start at text[from:to].
func (f *filter) add(text []byte, from, to int) {
	words, patterns, gramMask := f.words, f.patterns, f.gramMask
	for at := from; at < to; at++ {
		hash := (load(text, at) & gramMask) * hashFactor
		words[wordOf(hash, words)] |= patterns[hash>>54]
	}
}

func wordOf(hash uint64, words []uint64) int { return int(hash>>36) & (len(words) - 1) }

func known(gram uint64, words []uint64, patterns *[1024]uint64) bool {
	hash := gram * hashFactor
	return patterns[hash>>54]&^words[wordOf(hash, words)] == 0
}

func (f *filter) has(text []byte, at int) bool {
	return known(load(text, at)&f.gramMask, f.words, f.patterns)
}

// sample returns the first of at, at+stride, ... whose gram may be known, or
// one that is not below limit. Most time is spent here, so the loop is unrolled
// and shaped to need only one bounds check.
func (f *filter) sample(text []byte, at, limit int) int {
	words, patterns, gramMask, stride := f.words, f.patterns, f.gramMask, f.stride&15
	if len(words) == 0 || patterns == nil {
		return limit
	}
	text = text[:cap(text)]
	for ; at < limit; at += 4 * stride {
		block := (*[64]byte)(text[at : at+64])
		switch {
		case known(binary.LittleEndian.Uint64(block[:])&gramMask, words, patterns):
			return at
		case known(binary.LittleEndian.Uint64(block[stride:][:8])&gramMask, words, patterns):
			return at + stride
		case known(binary.LittleEndian.Uint64(block[2*stride:][:8])&gramMask, words, patterns):
			return at + 2*stride
		case known(binary.LittleEndian.Uint64(block[3*stride:][:8])&gramMask, words, patterns):
			return at + 3*stride
		}
	}
	return at
}

// next returns the first position in [from, limit) at which an anchor may
// start, or limit. There, every gram of the next stride positions is known.
func (f *filter) next(text []byte, from, limit int) int {
	last := f.stride - 1
	for from < limit {
		sampled := f.sample(text, from+last, limit+last)
		start := sampled
		for start > max(from, sampled-last) && start < limit+last && f.has(text, start-1) {
			start--
		}
		if start >= limit {
			break
		}
		// Trying the far end first rejects a near-miss soonest.
		at := start + last
		for at > sampled && f.has(text, at) {
			at--
		}
		if at == sampled {
			return start
		}
		from = at + 1 // every earlier start would need the gram at at
	}
	return limit
}
