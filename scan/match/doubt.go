package match

import "bytes"

// lossyStarts are the bytes that start tokens which take in ordinary characters.
const lossyStarts = "%&\\\x1b"

// traits say what the secrets are like, so that decoding can save work.
type traits struct {
	// asciiRun, if not 0, is how many ASCII bytes in a row every match has.
	asciiRun int
	// fragile says, for each of lossyStarts, whether a secret holds that byte or
	// could otherwise be spoilt by any token that starts with it.
	fragile  [256]bool
	openings *openings
}

// mayEatSecret reports whether the token from first to last may really be a
// stray character followed by the start of a secret. Colour codes are too
// common to doubt them all; see startsLikeColour.
func mayEatSecret(first, last byte) bool {
	switch first {
	case esc:
		return last != 'm' && last != 'K'
	case '\\':
		return isWordByte(last)
	}
	return first == '%' || first == '&'
}

// startsLikeColour reports whether an unfinished colour code could take in so
// much of text that no fragment is left.
func startsLikeColour(text []byte) bool {
	rest := bytes.TrimLeftFunc(bytes.TrimPrefix(text, []byte("[")), func(r rune) bool { return r >= 0x20 && r < 0x40 })
	return len(rest) > 0 && len(rest) <= anchorSize && (rest[0] == 'm' || rest[0] == 'K')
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
