package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// A decoder is one call of view.decode. Both src and dst have slack.
type decoder struct {
	*view
	*traits
	src, dst []byte
	in, out  int
}

// decode catches up with raw, short of a token that is still unfinished.
func (v *view) decode(raw *window, secrets *traits, final bool) {
	d := decoder{view: v, traits: secrets, src: raw.slice(v.read, raw.end())}
	d.dst = v.spare(len(d.src))
	d.dst = d.dst[:len(d.dst)+slack]
	// Most output has few of these, and bytes.IndexByte is vectorised.
	percent, ampersand := -1, -1
	for {
		if percent < d.in {
			percent = d.find('%')
		}
		if ampersand < d.in {
			ampersand = d.find('&')
		}
		d.copyText(min(percent, ampersand))
		if d.in == len(d.src) || !d.token(final) {
			break
		}
		if d.in < len(d.src) && d.src[d.in] >= utf8.RuneSelf && d.asciiRun > 0 {
			d.dst[d.out] = d.src[d.in]
			d.replace(binarySize(d.src[d.in:], d.asciiRun), 1)
		}
	}
	v.extend(d.out)
	v.read += d.in
	v.endsInGap = v.gap > 0 || d.in < len(d.src) && !startsEscape(d.src[d.in])
}

func (d *decoder) find(c byte) int {
	if i := bytes.IndexByte(d.src[d.in:], c); i >= 0 {
		return d.in + i
	}
	return len(d.src)
}

// copyText goes on until stop, or a byte that needs the token method. It deals
// with the commonest tokens itself: line ends, colour codes, \n, \t and \".
func (d *decoder) copyText(stop int) {
	src, dst, in, out := d.src[:stop], d.dst, d.in, d.out
	for {
		// Copy 16 bytes at a time, up to a control byte or backslash.
		start := in
		for in < stop {
			from, to := (*[16]byte)(src[in:in+16]), (*[16]byte)(dst[out:out+16])
			low, high := binary.LittleEndian.Uint64(from[:8]), binary.LittleEndian.Uint64(from[8:])
			binary.LittleEndian.PutUint64(to[:8], low)
			binary.LittleEndian.PutUint64(to[8:], high)
			if low, high = markSpecial(low), markSpecial(high); low|high != 0 {
				// No branch: the high word counts only if the low one has 64 zeros.
				n := bits.TrailingZeros64(low)
				n = (n + n>>6*bits.TrailingZeros64(high)) >> 3
				in, out = in+n, out+n
				break
			}
			in, out = in+16, out+16
		}
		if in > stop {
			in, out = stop, out-(in-stop)
		}
		if in > start {
			d.gap = 0
		}
		if in+2 >= stop {
			break
		}
		size, made := 0, 0
		switch next := src[in+1]; src[in] {
		case '\\':
			dst[out], size, made = next, 2, 1
			switch next {
			case '"':
			case 'n':
				made = 0
			case 't':
				dst[out] = '\t'
			default:
				size = 0
			}
			if size > 0 && next != '"' && d.openings.mayStart(src[in+1:]) {
				d.doubt(d.read+in+1, d.read+in+2)
			}
		case '\n', '\r':
			size = lineBreakSize(src[in:])
		case '\t':
			in, out, d.gap = in+1, out+1, 0
			continue
		case esc:
			if size = sequenceSize(src[in:]); size > 0 && mayEatSecret(esc, src[in+size-1]) {
				size = 0
			}
		}
		if size <= 0 || d.gap+size > maxGap {
			break
		}
		if d.fragile[src[in]] {
			d.doubtAround(d.read + in)
		}
		in, out, d.gap = in+size, out+made, (d.gap+size)*(1-made)
		d.edits = append(d.edits, edit{d.end() + out, d.read + in, made})
	}
	d.in, d.out = in, out
}

// markSpecial sets the top bit of the first control byte or backslash in word,
// and of none before it.
func markSpecial(word uint64) uint64 {
	return ((word - ' '*eachByte) | ((word ^ '\\'*eachByte) - eachByte)) &^ word & (0x80 * eachByte)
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
	if mayEatSecret(src[0], src[size-1]) {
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
