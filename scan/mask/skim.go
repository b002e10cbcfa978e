package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// Skimming is the decoder's fast path: it does what decoder.token would, for
// ordinary text and the commonest tokens. Bitmaps of a block say where tokens
// may start, so that the length of a line or of its indentation costs no branch
// that the processor would guess wrong.
const (
	blockSize = 2 << 10
	// reach is how many bits of a bitmap one load yields, from any position.
	reach = 56
	// lookahead is how many bytes must follow a block.
	lookahead = 64
	blockRoom = blockSize + 2*lookahead
)

// tokenStarts are the bytes at which readToken can find a token.
const tokenStarts = lossyStarts + "\n\r\x00"

// A block is the part of decoder.src that has bitmaps.
type block struct {
	from, to int
	starts   bitmap // of tokenStarts
	spaces   bitmap // of line breaks, spaces and tabs
	*skimTables
}

type bitmap [blockRoom / 8]byte

// from returns reach bits or more, starting with that of the byte at offset.
func (m *bitmap) from(offset uint) uint64 {
	return binary.LittleEndian.Uint64(m[offset/8:offset/8+8]) >> (offset % 8)
}

type skimTables struct {
	// pairs has, for two bytes, their bits of block.starts in the low byte and
	// of block.spaces in the high one.
	pairs [1 << 16]uint16
	// escapes says whether a backslash and the next byte are a whole token, and what it makes.
	escapes [256]struct {
		whole      bool
		made, text uint8
	}
}

var sharedSkimTables = sync.OnceValue(func() *skimTables {
	t := new(skimTables)
	var single [256]uint16
	for _, c := range []byte(tokenStarts) {
		single[c] = 1
	}
	for _, c := range []byte("\n\r \t") {
		single[c] |= 1 << 8
	}
	var text [2]byte
	for c, second := range single {
		row := t.pairs[c<<8:][:256]
		copy(row, single[:])
		for i := 0; second != 0 && i < len(row); i++ {
			row[i] |= second << 1
		}
		if size, made := readToken(text[:], []byte{'\\', byte(c)}); size == 2 {
			e := &t.escapes[c]
			e.whole, e.made, e.text = true, uint8(made), text[0]
		}
	}
	return t
})

// mark makes the bitmaps of the block that starts at src[from].
func (b *block) mark(src []byte, from int) {
	b.from, b.to, b.skimTables = from, min(from+blockSize, len(src)-lookahead), sharedSkimTables()
	t, pairs := src[from:from+blockRoom], &b.pairs
	// Each round takes 16 bytes. The shape of the loop spares all bounds checks.
	for i, end := uint(0), min(uint(b.to-from+lookahead+7)/8, blockRoom/8-2); i < end && len(t) > 16; i, t = i+2, t[16:] {
		first := join(pairs[pair(t[0], t[1])], pairs[pair(t[2], t[3])], pairs[pair(t[4], t[5])], pairs[pair(t[6], t[7])])
		second := join(pairs[pair(t[8], t[9])], pairs[pair(t[10], t[11])], pairs[pair(t[12], t[13])], pairs[pair(t[14], t[15])])
		b.starts[i], b.spaces[i] = byte(first), byte(first>>8)
		b.starts[i+1], b.spaces[i+1] = byte(second), byte(second>>8)
	}
}

func pair(first, second byte) uint16 { return uint16(first) | uint16(second)<<8 }

func join(a, b, c, d uint16) uint32 { return uint32(a) + 4*(uint32(b)+4*(uint32(c)+4*uint32(d))) }

// skim decodes up to the end of a block, or up to a token that it leaves to
// decoder.token. It reports whether it met one.
func (d *decoder) skim(b *block) bool {
	if d.in >= b.to {
		b.mark(d.src, d.in)
	}
	if cap(d.edits)-len(d.edits) < blockSize {
		// Small steps would leave megabytes of garbage.
		d.edits = slices.Grow(d.edits, 2*len(d.edits)+2*blockSize)
	}
	from := d.in
	d.skimTokens(b)
	if d.fragile['\\'] {
		d.doubtBackslashes(from)
	}
	return d.in < b.to
}

// doubtBackslashes doubts what is around those from src[from] to src[in].
func (d *decoder) doubtBackslashes(from int) {
	for {
		next := bytes.IndexByte(d.src[from:d.in], '\\')
		if next < 0 {
			return
		}
		d.doubtAround(d.read + from + next)
		from += next + 1
		// Between two that are this close, any others add nothing.
		from += max(bytes.LastIndexByte(d.src[from:min(from+maxSequence, d.in)], '\\'), 0)
	}
}

// skimTokens calls nothing that is not inlined, which keeps its state in
// registers. Each % in it changes nothing, and spares a bounds check.
func (d *decoder) skimTokens(b *block) {
	edits := (*[blockSize]edit)(d.edits[len(d.edits):cap(d.edits)])
	src, dst := (*[blockRoom]byte)(d.src[b.from:b.from+blockRoom]), (*[blockRoom]byte)(d.dst[d.out:])
	in, stop, out, count := uint(d.in-b.from), min(uint(b.to-b.from), blockSize), uint(0), uint(0)
	viewBase, rawBase, gap := d.end()+d.out, d.read+b.from, uint(d.gap)
	escapes, openers := &b.escapes, d.openers
tokens:
	for in < stop {
		// Copying more than is needed costs less than deciding how much.
		out %= blockSize
		*(*[16]byte)(dst[out:]) = [16]byte(src[in:])
		*(*[16]byte)(dst[out+16:]) = [16]byte(src[in+16:])
		*(*[16]byte)(dst[out+32:]) = [16]byte(src[in+32:])
		*(*[16]byte)(dst[out+48:]) = [16]byte(src[in+48:])
		ordinary := uint(bits.TrailingZeros64(b.starts.from(in) | 1<<reach))
		if in, out = in+ordinary, out+ordinary; ordinary > 0 {
			gap = 0
		}
		if ordinary == reach || in >= stop {
			continue
		}
		var size, made uint
		switch first := src[in]; {
		case first == '\n' || first == '\r':
			size = uint(bits.TrailingZeros64(^b.spaces.from(in) | 1<<reach))
			breaks := b.starts.from(in) & (1<<(size%64) - 1)
			if size == reach || breaks&(breaks+1) != 0 {
				break tokens
			}
			if (breaks+1)>>((size-1)%64)&bit(src[in+(size-1)%64] == ' ') != 0 {
				size = uint(bits.Len64(breaks)) // one space is not indentation
			}
		case first == '\\':
			e := escapes[src[in+1]]
			if !e.whole || openers.has(src[:], int(in+1)) {
				break tokens
			}
			size, made, dst[out%blockSize] = 2, uint(e.made), e.text
		case first == 0:
			word := load(src[:], int(in))
			if word == 0 {
				break tokens
			}
			size = uint(bits.TrailingZeros64(word)) / 8
		case d.fragile[first]:
			break tokens
		case first == esc:
			n := sequenceSize(src[in : in+lookahead])
			if n <= 0 || !isColour(src[in+uint(n-1)%maxSequence]) {
				break tokens
			}
			size = uint(n)
			for i := uint(1); d.colourLike && i < size; i++ {
				if openers.has(src[:], int(in+i%maxSequence)) {
					break tokens
				}
			}
		default:
			if next := src[in+1]; (isWordByte(next) || next == '#' || next == ';') && (first == '&' || next <= 'f') {
				break tokens
			}
			dst[out%blockSize] = first // a % or & that starts no token
			in, out, gap = in+1, out+1, 0
			continue
		}
		if gap+size > maxGap {
			break
		}
		in, out, gap = in+size, out+made, (gap+size)&(made-1)
		edits[count%blockSize] = edit{viewBase + int(out), rawBase + int(in), int(made)}
		count++
	}
	d.in, d.out, d.gap = b.from+int(in), d.out+int(out), int(gap)
	d.edits = d.edits[:len(d.edits)+int(count)]
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
