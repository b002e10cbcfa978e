package mask

import "bytes"

// lossyStarts are the bytes that start tokens which take in ordinary characters.
const lossyStarts = "%&\\\x1b"

// traits say what the secrets are like, so that decoding can save work.
type traits struct {
	// asciiRun, if not 0, is how many ASCII bytes in a row every match has.
	asciiRun int
	// fragile says, for each of lossyStarts, whether a secret holds that byte.
	fragile [256]bool
	// colourLike is set if a secret startsLikeColour.
	colourLike bool
	// openers has the first gram of each anchor.
	openers gramSet
}

// noTraits suit a decoding whose doubts nobody reads.
func noTraits() *traits { return &traits{openers: newGramSet(1, 0)} }

// mayEatSecret reports whether the token from first to last may really be a
// stray character followed by the start of a secret.
func (t *traits) mayEatSecret(first, last byte) bool {
	switch first {
	case esc:
		return t.colourLike || !isColour(last)
	case '\\':
		return isWordByte(last)
	}
	return first == '%' || first == '&'
}

// isColour judges a sequence by its last byte. These are too common to doubt
// without a reason.
func isColour(last byte) bool { return last == 'm' || last == 'K' }

// startsLikeColour reports whether an unfinished colour code could take in so
// much of text that no fragment is left.
func startsLikeColour(text []byte) bool {
	rest := bytes.TrimLeftFunc(bytes.TrimPrefix(text, []byte("[")), func(r rune) bool { return r >= 0x20 && r < 0x40 })
	return len(rest) > 0 && len(rest) <= anchorSize && isColour(rest[0])
}

func (v *view) doubt(from, to int) {
	last := len(v.doubts) - 1
	if last < 0 || v.doubts[last].to < from {
		v.doubts = append(v.doubts, span{from, to})
		return
	}
	if d := &v.doubts[last]; d.from <= from {
		d.to = max(d.to, to)
		return
	}
	merged := span{from, max(to, v.doubts[last].to)}
	for last > 0 && v.doubts[last-1].to >= merged.from {
		last--
		merged.from = min(merged.from, v.doubts[last].from)
	}
	v.doubts = append(v.doubts[:last], merged)
}

// doubtAround covers every match that could touch a token at offset.
func (v *view) doubtAround(offset int) { v.doubt(offset-anchorSize+1, offset+maxSequence) }
