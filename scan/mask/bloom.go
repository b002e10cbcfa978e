package mask

import (
	"math/bits"
	"sync"
)

const hashFactor = 0x9e3779b97f4a7c15

// A gramSet is a Bloom filter of grams: runs of a fixed few bytes. A lookup reads
// one word, which has the bits of its grams cleared.
type gramSet struct {
	gramMask uint64
	words    []uint64
}

// bitPatterns are the sets of bits that a gram can clear in its word. They are
// filled before any gramSet exists.
var bitPatterns [1 << patternBits]uint64

const patternBits = 10

var fillBitPatterns = sync.OnceFunc(func() {
	state := uint64(1)
	for i := range bitPatterns {
		for bits.OnesCount64(bitPatterns[i]) < 4 {
			state = state*hashFactor + 1
			bitPatterns[i] |= 1 << (state >> 58)
		}
	}
})

// newGramSet has room for about so many grams of the given size.
func newGramSet(size, grams int) gramSet {
	fillBitPatterns()
	// Small sets can afford to be sparse; large ones should stay in cache.
	words := make([]uint64, 1<<bits.Len(uint(max(grams/8, min(grams/2, 2047), 255))))
	for i := range words {
		words[i] = ^uint64(0)
	}
	return gramSet{^uint64(0) >> (64 - 8*size), words}
}

// add enters the grams that start at text[from:to].
func (s gramSet) add(text []byte, from, to int) {
	for at := from; at < to; at++ {
		s.enter(load(text, at))
	}
}

func (s gramSet) enter(word uint64) {
	hash := (word & s.gramMask) * hashFactor
	s.words[int(hash>>36)&(len(s.words)-1)] &^= bitPatterns[hash>>(64-patternBits)]
}

func (s gramSet) holds(word uint64) bool {
	hash := (word & s.gramMask) * hashFactor
	return s.words[int(hash>>36)&(len(s.words)-1)]&bitPatterns[hash>>(64-patternBits)] == 0
}

func (s gramSet) has(text []byte, at int) bool { return s.holds(load(text, at)) }

// A headSet is a gramSet for up to anchorSize bytes, which it folds into a word.
type headSet struct {
	set               gramSet
	lowMask, highMask uint64
}

func newHeadSet(size, heads int) headSet {
	return headSet{newGramSet(8, heads), 1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
}

func (s *headSet) fold(text []byte, at int) uint64 {
	return bits.RotateLeft64(load(text, at)&s.lowMask*hashFactor, 29) ^ load(text, at+8)&s.highMask
}

func (s *headSet) add(text []byte, at int)      { s.set.enter(s.fold(text, at)) }
func (s *headSet) has(text []byte, at int) bool { return s.set.holds(s.fold(text, at)) }
