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
	// Most output has few escapes, and bytes.IndexByte is vectorised.
	percent, ampersand, backslash := -1, -1, -1
	for {
		if percent < d.in {
			percent = d.find('%')
		}
		if ampersand < d.in {
			ampersand = d.find('&')
		}
		if backslash < d.in {
			backslash = d.find('\\')
		}
		d.copyText(min(percent, ampersand, backslash))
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

// copyText goes on until stop, or a control byte that needs the token method.
// Plain line ends and colour codes are so common that it drops them itself.
func (d *decoder) copyText(stop int) {
	src, dst, in, out := d.src, d.dst, d.in, d.out
	for in < stop {
		if n := copyPrintable(dst[out:], src[in:stop]); n > 0 {
			in, out, d.gap = in+n, out+n, 0
		}
		if in+1 >= stop {
			break
		}
		size := 0
		switch c := src[in]; {
		case c == '\t':
			dst[out] = c
			in, out, d.gap = in+1, out+1, 0
			continue
		case c == '\n' && src[in+1] > ' ':
			size = 1
		case c == esc:
			if size = sequenceSize(src[in:stop]); size > 0 && mayEatSecret(esc, src[in+size-1]) {
				size = 0
			} else if d.fragile[esc] {
				d.doubtAround(d.read + in)
			}
		}
		if size <= 0 || d.gap+size > maxGap {
			break
		}
		in, d.gap = in+size, d.gap+size
		d.edits = append(d.edits, edit{d.end() + out, d.read + in, 0})
	}
	d.in, d.out = in, out
}

// copyPrintable copies src up to its first control byte, 16 bytes at a time.
func copyPrintable(dst, src []byte) int {
	for n := 0; n < len(src); n += 16 {
		from, to := (*[16]byte)(src[n:n+16]), (*[16]byte)(dst[n:n+16])
		low, high := binary.LittleEndian.Uint64(from[:8]), binary.LittleEndian.Uint64(from[8:])
		binary.LittleEndian.PutUint64(to[:8], low)
		binary.LittleEndian.PutUint64(to[8:], high)
		// The lowest byte below a space is the lowest whose top bit these set.
		low, high = (low-' '*eachByte)&^low&(0x80*eachByte), (high-' '*eachByte)&^high&(0x80*eachByte)
		if low|high != 0 {
			if low == 0 {
				n, low = n+8, high
			}
			return min(n+bits.TrailingZeros64(low)/8, len(src))
		}
	}
	return len(src)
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
