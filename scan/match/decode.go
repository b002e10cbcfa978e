package match

import (
	"bytes"
	"math/bits"
	"unicode/utf8"
)

// tokenStarts are the bytes at which readToken can find something. The lossy
// ones start tokens that take in ordinary characters too.
const (
	tokenStarts = "\n\r\x00" + lossyStarts
	lossyStarts = "\x1b%&\\"
)

// traits say what the secrets are like, so that decoding can save work.
type traits struct {
	// asciiRun, if not 0, is how many ASCII bytes in a row every match has.
	asciiRun int
	// fragile says, for each of tokenStarts, whether a secret holds that byte or
	// could otherwise be spoilt by any token that starts with it.
	fragile [8]bool
}

// A tokenSearch finds the next of tokenStarts with one bytes.IndexByte for each,
// which is vectorised. An entry is a position times 8, plus its own index.
type tokenSearch [8]int

func search(kind int, src []byte, from int) int {
	if i := bytes.IndexByte(src[from:], tokenStarts[kind]); i >= 0 {
		return (from+i)<<3 | kind
	}
	return len(src) << 3
}

// decode catches up with raw, short of a token that is still unfinished.
func (v *view) decode(raw *window, secrets *traits, final bool) {
	src := raw.slice(v.read, raw.end())
	dst := v.spare(len(src))
	dst = dst[:len(dst)+slack]
	var next tokenSearch
	for kind := range len(tokenStarts) {
		next[kind] = search(kind, src, 0)
	}
	viewBase := v.end()
	in, out := 0, 0
	for {
		first := min(min(next[0], next[1]), min(next[2], next[3]), min(next[4], next[5], next[6]))
		at, kind := first>>3, first&7
		if at < in { // it was inside the last token
			next[kind] = search(kind, src, in)
			continue
		}
		if at > in {
			v.gap = 0
		}
		if at-in <= 32 { // a copy of fixed size needs no call
			short := [32]byte(src[in : in+32])
			*(*[32]byte)(dst[out:]) = short
		} else {
			copy(dst[out:], src[in:at])
		}
		if in, out = at, out+at-in; in == len(src) {
			break
		}
		// Searching before the token is read lets the processor overlap the two.
		next[kind] = search(kind, src, in+1)

		if secrets.fragile[kind] {
			v.doubt(v.read+in-anchorSize+1, v.read+in+maxSequence)
		}
		size, made := readToken(dst[out:], src[in:])
		if size == unfinished {
			if !final {
				break
			}
			// The end reads like any byte that no token can hold. It goes in the slack.
			size, made = readToken(dst[out:], append(src[in:], 0xff))
		}
		if size == noToken {
			dst[out] = src[in]
			in, out, v.gap = in+1, out+1, 0
		} else {
			if mayEatSecret(src[in], src[in+size-1]) {
				v.doubt(v.read+in+1, v.read+in+size)
			}
			if made > 0 {
				v.gap = 0
			} else if v.gap += size; v.gap > maxGap {
				dst[out], made, v.gap = barrier, 1, 0
			}
			in, out = in+size, out+made
			v.edits = append(v.edits, edit{viewBase + out, v.read + in, made})
		}
		if in < len(src) && src[in] >= utf8.RuneSelf && secrets.asciiRun > 0 {
			dst[out] = src[in]
			in, out, v.gap = in+binarySize(src[in:], secrets.asciiRun), out+1, 0
			v.edits = append(v.edits, edit{viewBase + out, v.read + in, 1})
		}
	}
	v.extend(out)
	v.read += in
	v.endsInGap = v.gap > 0 || in < len(src) && !startsEscape(src[in])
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
	merged := span{min(from, v.doubts[last].from), max(to, v.doubts[last].to)}
	for last > 0 && v.doubts[last-1].to >= merged.from {
		last--
		merged.from = min(merged.from, v.doubts[last].from)
	}
	v.doubts = append(v.doubts[:last], merged)
}

// minASCIIRun is the shortest run that binarySize can look for.
const minASCIIRun = 7

// binarySize measures the start of src that has no asciiRun ASCII bytes in a
// row. Both its first and its last byte are not ASCII, so no token crosses its
// edges, and the view can put one byte in its place.
func binarySize(src []byte, asciiRun int) int {
	size := 1
	for at := 1; at+8 <= len(src); at += 8 {
		high := load(src, at) & (0x80 * eachByte)
		if high == 0 || at+bits.TrailingZeros64(high)/8-size >= asciiRun {
			break
		}
		size = at + bits.Len64(high)/8
	}
	return size
}
