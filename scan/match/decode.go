package match

import (
	"bytes"
	"math/bits"
	"unicode/utf8"
)

// tokenStarts are the bytes at which readToken can find something. The tokens
// from firstLossy on take in ordinary characters too.
const (
	tokenStarts = "\n\r\x00" + lossyStarts
	lossyStarts = "\x1b%&\\"
	firstLossy  = len(tokenStarts) - len(lossyStarts)
)

// A tokenSearch finds the next of tokenStarts with one bytes.IndexByte for each,
// which is vectorised. An entry is a position times 8, plus its own index.
type tokenSearch [len(tokenStarts)]int

func (t *tokenSearch) refresh(kind int, src []byte, from int) {
	at := len(src)
	if i := bytes.IndexByte(src[from:], tokenStarts[kind]); i >= 0 {
		at = from + i
	}
	t[kind] = at<<3 | kind
}

// decode catches up with raw, short of a token that is still unfinished. If
// asciiRun is not 0, every match is at least that many ASCII bytes in a row.
func (v *view) decode(raw *window, asciiRun int, final bool) {
	src := raw.slice(v.read, raw.end())
	dst := v.spare(len(src))
	dst = dst[:len(dst)+slack]
	var next tokenSearch
	for kind := range next {
		next.refresh(kind, src, 0)
	}
	viewBase := v.end()
	in, out := 0, 0
	for {
		first := min(min(next[0], next[1]), min(next[2], next[3]), min(next[4], next[5], next[6]))
		at, kind := first>>3, first&7
		if at < in { // it was inside the last token
			next.refresh(kind, src, in)
			continue
		}
		if at > in {
			v.gap = 0
		}
		if at-in <= 32 { // short copies of a fixed size need no call
			*(*[32]byte)(dst[out:]) = [32]byte(src[in : in+32])
		} else {
			copy(dst[out:], src[in:at])
		}
		if in, out = at, out+at-in; in == len(src) {
			break
		}
		// Searching before the token is read lets the processor overlap the two.
		next.refresh(kind, src, in+1)

		if kind >= firstLossy {
			v.doubt(v.read + in)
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
			if made > 0 {
				v.gap = 0
			} else if v.gap += size; v.gap > maxGap {
				dst[out], made, v.gap = barrier, 1, 0
			}
			in, out = in+size, out+made
			v.edits = append(v.edits, edit{viewBase + out, v.read + in, made})
		}
		if in < len(src) && src[in] >= utf8.RuneSelf && asciiRun > 0 {
			dst[out] = src[in]
			in, out, v.gap = in+binarySize(src[in:], asciiRun), out+1, 0
			v.edits = append(v.edits, edit{viewBase + out, v.read + in, 1})
		}
	}
	v.extend(out)
	v.read += in
	v.endsInGap = v.gap > 0 || in < len(src) && !startsEscape(src[in])
}

func (v *view) doubt(offset int) {
	from, to := offset-anchorSize+1, offset+maxSequence
	if last := len(v.doubts) - 1; last >= 0 && v.doubts[last].to >= from {
		v.doubts[last].to = to
	} else {
		v.doubts = append(v.doubts, span{from, to})
	}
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
