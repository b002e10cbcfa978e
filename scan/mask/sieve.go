package mask

import (
	"slices"

	"hush/vault/crash"
)

// A sieve tells which forms may occur in one text. Nearly none do, and leaving
// those out saves most of the time and memory that an index takes.
type sieve struct {
	letters   []byte // of the text
	grams     filter
	all       bool   // see [speller]
	hasDigits bool   // it has enough in a row for an anchor of an encoding in digits
	index     *index // of the forms that pass
}

// newSieve leaves out the encoded forms unless all is set, as a speller does.
func newSieve(credentials []credential, letters []byte, all bool) *sieve {
	s := &sieve{letters: slices.Grow(slices.Clone(letters), slack), grams: newFilter(anchorSizes[2], len(letters)), all: all}
	digits := 0
	for at, c := range s.letters {
		s.grams.add(load(s.letters, at))
		digits++
		if !isDigit(c) {
			digits = 0
		}
		s.hasDigits = s.hasDigits || digits == anchorSizes[1]
	}
	// Spelling is most of the work that is left, so two cores share it.
	sieved, half, second := speller{all: all, sieve: s}, len(credentials)/2, make(chan []form)
	crash.Go(func() { second <- sieved.spell(credentials[half:]) })
	s.index = newIndex(credentials, append(sieved.spell(credentials[:half]), <-second...))
	return s
}

// passes is false only if the text cannot hold a match of f.
func (s *sieve) passes(f *form) bool {
	gram := anchorSizes[2]
	switch {
	case f.to-f.from <= pieceSize, f.isShort(), f.piece > 0 && f.isSparse():
		return true
	case f.piece == 0: // escapes can take only its ends
		found := s.grams.has(load(f.letters, f.from+maxEaten))
		if f.row > 0 {
			f.rowAnchors(func(_, offset int) { found = found || s.grams.has(load(f.letters, offset)) })
		}
		return found
	}
	// The anchors at its ends are at least a gram long, and any other holds one of these.
	for at := f.from; at < f.to-gram; at += anchorSizes[1] - gram + 1 {
		if s.grams.has(load(f.letters, at)) {
			return true
		}
	}
	return s.grams.has(load(f.letters, f.to-gram))
}
