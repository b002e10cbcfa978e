package mask

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

const (
	hashFactor  = 0x9e3779b97f4a7c15
	patternBits = 11
)

// load reads eight bytes, of which some may lie in the slack.
func load(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// A filter is a Bloom filter of grams: runs of a fixed few letters. A lookup
// reads one word, which has the bits of its grams cleared.
type filter struct {
	gramMask uint64
	words    []uint64
}

// bitPatterns are the sets of bits that a gram can clear in its word. They are
// filled before any filter exists.
var bitPatterns [1 << patternBits]uint64

var fillBitPatterns = sync.OnceFunc(func() {
	state := uint64(1)
	for i := range bitPatterns {
		for bits.OnesCount64(bitPatterns[i]) < 4 {
			state = state*hashFactor + 1
			bitPatterns[i] |= 1 << (state >> 58)
		}
	}
})

// newFilter has room for about so many grams of the given size.
func newFilter(size, grams int) filter {
	fillBitPatterns()
	// Small filters can afford to be sparse; large ones should stay in cache.
	words := make([]uint64, 1<<bits.Len(uint(max(grams/8, min(grams/2, 4095), 255))))
	for i := range words {
		words[i] = ^uint64(0)
	}
	return filter{^uint64(0) >> (64 - 8*size), words}
}

// add picks the word by the product's high half, since only that depends on all of a long gram.
func (f filter) add(gram uint64) {
	high, low := bits.Mul64(gram&f.gramMask, hashFactor)
	f.words[int(high)&(len(f.words)-1)] &^= bitPatterns[low>>(64-patternBits)]
}

func (f filter) has(gram uint64) bool {
	high, low := bits.Mul64(gram&f.gramMask, hashFactor)
	return f.words[int(high)&(len(f.words)-1)]&bitPatterns[low>>(64-patternBits)] == 0
}

// next returns the first of at, at+stride, ... whose gram may be known, or one
// that is not below limit. It is unrolled, and shaped to need one bounds check.
func (f filter) next(letters []byte, at, stride, limit int) int {
	if len(f.words) == 0 {
		return limit
	}
	letters, stride = letters[:cap(letters)], stride&15
	for ; at < limit; at += 4 * stride {
		block := (*[64]byte)(letters[at : at+64])
		switch {
		case f.has(binary.LittleEndian.Uint64(block[:])):
			return at
		case f.has(binary.LittleEndian.Uint64(block[stride:][:8])):
			return at + stride
		case f.has(binary.LittleEndian.Uint64(block[2*stride:][:8])):
			return at + 2*stride
		case f.has(binary.LittleEndian.Uint64(block[3*stride:][:8])):
			return at + 3*stride
		}
	}
	return at
}
