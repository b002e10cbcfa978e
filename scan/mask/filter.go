package mask

import (
	"encoding/binary"
	"math/bits"
)

// A filter rules out nearly every position of a text while reading only some of
// them. An anchor of n bytes holds n-q+1 grams of q bytes, so looking up one
// gram in every n-q+1 positions cannot miss it. Only around a known gram are the
// anchors themselves looked up.
type filter struct {
	shortest, longest int // of the anchors that it is for
	stride            int
	grams             gramSet
	pairs             *[1 << 16]uint8 // the grams again, if they have pairSize bytes
	long              headSet         // the anchors of anchorSize bytes
	short             headSet         // the others, cut to the shortest
}

// pairSize is the size of gram that is small enough for a plain table.
const pairSize = 2

func newFilter(p plan) filter {
	f := filter{
		shortest: p.shortest, longest: p.longest, stride: p.stride(),
		grams: newGramSet(p.gram, p.grams), long: newHeadSet(anchorSize, p.long), short: newHeadSet(p.shortest, p.short),
	}
	if p.gram == pairSize {
		f.pairs = new([1 << 16]uint8)
	}
	return f
}

// addGrams enters the grams that start at text[from:to].
func (f *filter) addGrams(text []byte, from, to int) {
	f.grams.add(text, from, to)
	for at := from; f.pairs != nil && at < to; at++ {
		f.pairs[pair(text[at], text[at+1])] = 1
	}
}

// sample returns the first of at, at+stride, ... whose gram may be known, or
// one that is not below limit. Most time is spent here, so the loop is unrolled
// and shaped to need only one bounds check.
func (f *filter) sample(text []byte, at, limit int) int {
	set, stride := f.grams, f.stride&15
	if len(set.words) == 0 {
		return limit
	}
	text = text[:cap(text)]
	if f.pairs != nil {
		return f.samplePairs(text, at, limit)
	}
	for ; at < limit; at += 4 * stride {
		block := (*[64]byte)(text[at : at+64])
		switch {
		case set.holds(binary.LittleEndian.Uint64(block[:])):
			return at
		case set.holds(binary.LittleEndian.Uint64(block[stride:][:8])):
			return at + stride
		case set.holds(binary.LittleEndian.Uint64(block[2*stride:][:8])):
			return at + 2*stride
		case set.holds(binary.LittleEndian.Uint64(block[3*stride:][:8])):
			return at + 3*stride
		}
	}
	return at
}

func (f *filter) samplePairs(text []byte, at, limit int) int {
	pairs, stride := f.pairs, f.stride&15
	for ; at < limit; at += 4 * stride {
		block := (*[64]byte)(text[at : at+64])
		first, second := pairs[pair(block[0], block[1])], pairs[pair(block[stride], block[stride+1])]
		third, fourth := pairs[pair(block[2*stride], block[2*stride+1])], pairs[pair(block[3*stride], block[3*stride+1])]
		if first|second|third|fourth != 0 {
			return at + stride*bits.TrailingZeros8(first|second<<1|third<<2|fourth<<3)
		}
	}
	return at
}

// next returns the first position in [from, limit) at which an anchor may
// start, or limit.
func (f *filter) next(text []byte, from, limit int) int {
	grams, last := f.grams, f.stride-1
	for from < limit && len(grams.words) > 0 {
		sampled := f.sample(text, from+last, limit+last)
		if sampled >= limit+last {
			break
		}
		// Every gram of the stride positions from an anchor's start is known.
		start := sampled
		for start > sampled-last && grams.has(text, start-1) {
			start--
		}
		// Trying the far end first rejects a near-miss soonest.
		if !grams.has(text, start+last) {
			from = start + last + 1
			continue
		}
		for ; start <= sampled; start++ {
			if f.longest == anchorSize && f.long.has(text, start) || f.shortest < anchorSize && f.short.has(text, start) {
				return min(start, limit)
			}
		}
		from = start
	}
	return limit
}
