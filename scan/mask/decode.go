package mask

import (
	"math/bits"
	"unicode/utf8"
)

// A decoder is one call of view.decode. Both src and dst have room for a block
// behind them.
type decoder struct {
	*view
	*traits
	src, dst []byte
	in, out  int
}

// decode catches up with raw, short of a token that is still unfinished.
func (v *view) decode(raw *window, secrets *traits, final bool) {
	raw.spare(blockRoom)
	d := decoder{view: v, traits: secrets, src: raw.slice(v.read, raw.end())}
	d.dst = v.spare(len(d.src) + blockRoom)
	var b block
	skimFrom := 0
	for d.in < len(d.src) {
		if skimFrom <= d.in && d.in+lookahead < len(d.src) && !d.skim(&b) {
			continue
		}
		if !d.token(final) {
			break
		}
		if d.in < len(d.src) && d.src[d.in] >= utf8.RuneSelf && d.asciiRun > 0 {
			d.dst[d.out] = d.src[d.in]
			d.replace(binarySize(d.src[d.in:], d.asciiRun), 1)
			if d.in >= b.to { // more binary is likely to follow, and bitmaps of it would be wasted
				skimFrom = d.in + 2*anchorSize
			}
		}
	}
	v.extend(d.out)
	v.read += d.in
	v.endsInGap = v.gap > 0 || d.in < len(d.src) && !startsEscape(d.src[d.in])
}

// token decodes one token, or copies one byte. It fails if more input is needed.
func (d *decoder) token(final bool) bool {
	src, dst, at := d.src[d.in:], d.dst[d.out:], d.read+d.in
	if d.fragile[src[0]] {
		d.doubtAround(at)
	}
	size, made := readToken(dst, src)
	if size == unfinished {
		if !final {
			return false
		}
		// The end reads like any byte that no token can hold. It goes in the slack.
		size, made = readToken(dst, append(src, 0xff))
	}
	if size == noToken {
		dst[0] = src[0]
		d.in, d.out, d.gap = d.in+1, d.out+1, 0
		return true
	}
	if d.mayEatSecret(src[0], src[size-1]) {
		d.doubt(at+1, at+size)
	}
	if made == 0 && d.gap+size > maxGap {
		dst[0], made = barrier, 1
	}
	d.replace(size, made)
	return true
}

// replace records that size raw bytes made so many in the view.
func (d *decoder) replace(size, made int) {
	d.in, d.out, d.gap = d.in+size, d.out+made, d.gap+size
	if made > 0 {
		d.gap = 0
	}
	d.edits = append(d.edits, edit{d.end() + d.out, d.read + d.in, made})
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
