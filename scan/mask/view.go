package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	// slack is the spare capacity behind every run of letters. It lets loops load
	// whole words at the end of the data; what they find there is unused.
	slack = 96
	// markEvery is about how many bytes lie between two marks.
	markEvery = 64
	// locateEvery is how many letters are traced back to the raw text at a time.
	locateEvery = 128
)

// isLetter reports whether the view keeps c: a letter, a digit, or a byte of
// text that is not ASCII, but for those that table borders and ellipses are made of.
func isLetter(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c > 0x95 && c != 0xe2 && c != 0xa2 && c != 0xa6
}

// fold puts a letter in lower case.
func fold(c byte) byte { return c | 0x20 }

// isEscape is the weight of a byte that may start an escape. A letter weighs 1, and any other byte 0.
const isEscape = 16

var weights = sync.OnceValue(func() *[256]uint8 {
	var table [256]uint8
	for c := range table {
		if isLetter(byte(c)) {
			table[c] = 1
		} else if startsEscape(byte(c)) {
			table[c] = isEscape
		}
	}
	return &table
})

// pairs has, for any two bytes, their letters in the low half and the sum of their weights in the high one.
var pairs = sync.OnceValue(func() *[1 << 16]uint32 {
	table, weight := new([1 << 16]uint32), weights()
	for pair := range table {
		first, second := byte(pair), byte(pair>>8)
		letters := uint32(fold(second)) << (8 * (weight[first] & 1))
		table[pair] = uint32(weight[first]+weight[second])<<16 | letters | uint32(fold(first)*(weight[first]&1))
	}
	return table
})

// following has, for any two bytes, the weight of the second. That settles most
// escapes, such as \n and a % that starts none; the rest weigh isEscape.
var following = sync.OnceValue(func() *[1 << 16]uint8 {
	table, weight := new([1 << 16]uint8), weights()
	for pair := range table {
		table[pair] = weight[pair>>8] & 1
	}
	var decoded [8]byte
	for _, first := range []byte(escapeStarts) {
		for second := range 256 {
			switch size, _ := readEscape(&decoded, []byte{first, byte(second)}, false); {
			case size == 2, first == '\\' && second == '\\':
				table[int(first)|second<<8] = 0
			case size == unfinished:
				table[int(first)|second<<8] = isEscape
			}
		}
	}
	return table
})

// appendLetters appends the letters of a text that has no escapes, and leaves slack behind them.
func appendLetters(letters, text []byte) []byte {
	n, weight := len(letters), weights()
	letters = slices.Grow(letters, len(text)+slack)[:n+len(text)]
	for _, c := range text {
		letters[n] = fold(c)
		n += int(weight[c] & 1)
	}
	return letters[:n]
}

// A view is a text with its escapes undone and only its letters kept, in one
// case. Quoting, spacing, borders, colours and line breaks then make no difference.
type view struct {
	raw     []byte
	letters []byte
	marks   []mark // in order; the first is at 0
	read    int    // raw[read:] is an unfinished escape
	near    int    // the mark that was last asked for
	total   int    // bytes that it has been built from
	chars   []char // see charsAround

	// Few letters are ever asked for, so offsets is filled on demand.
	offsets []int32 // by letter, where it starts in raw
	located []bool  // by letter / locateEvery, whether offsets has it
}

// A mark is a place in both texts, from which the view can be read again.
type mark struct{ raw, letter int }

func (v *view) build(raw []byte, final bool) {
	letters := slices.Grow(v.letters[:0], len(raw)+257+slack)[:len(raw)+257]
	v.marks = append(v.marks[:0], mark{})
	marks, weight := v.marks, weights()
	var table *[1 << 16]uint32
	var escapes *[1 << 16]uint8
	v.total += len(raw)
	if v.total > chunkSize { // until then, filling them would take longer than the work
		table, escapes = pairs(), following()
	}
	var decoded [8]byte
	in, n, lastEscape := 0, 0, 0
	for nextMark := markEvery; in < len(raw); {
		if in >= nextMark {
			marks, nextMark = append(marks, mark{in, n}), in+markEvery
		}
		if table != nil && in+markEvery < len(raw) {
			read, kept := keepLetters((*[256 + 1]byte)(letters[n:n+257]), (*[markEvery]byte)(raw[in:]), table)
			in, n = in+read, n+kept
			if read == markEvery {
				continue
			}
		}
		if c := raw[in]; weight[c] != isEscape {
			letters[n] = fold(c)
			in, n = in+1, n+int(weight[c])
			if in == len(raw) || weight[raw[in]] != isEscape {
				continue
			}
		}
		dense := in-lastEscape < markEvery/2 && raw[in] == '\\' // as in source code inside JSON
		if dense && escapes != nil && in+markEvery < len(raw) && escapes[binary.LittleEndian.Uint16(raw[in:])] != isEscape {
			read, kept := keepAmongEscapes((*[256]byte)(letters[n:n+256]), (*[markEvery + 1]byte)(raw[in:]), escapes)
			in, n, lastEscape = in+read, n+kept, in+read
			if read > 0 {
				continue
			}
		}
		size, made := readEscape(&decoded, raw[in:], final)
		if size == unfinished {
			break
		}
		for _, c := range decoded[:made] {
			letters[n] = fold(c)
			n += int(weight[c] & 1)
		}
		in, lastEscape = in+size, in
	}
	v.raw, v.letters, v.marks, v.read, v.near = raw, letters[:n], marks, in, 0
	v.located = append(v.located[:0], make([]bool, n/locateEvery+1)...)
}

// keepLetters copies letters, two bytes at a time, until an escape may start.
// Most time is spent here, so it is unrolled and needs no bounds check.
func keepLetters(dst *[256 + 1]byte, src *[markEvery]byte, table *[1 << 16]uint32) (read, kept int) {
	var n uint8
	keep := func(at int) bool {
		entry := table[binary.LittleEndian.Uint16(src[at:])]
		if entry >= isEscape<<16 {
			return false
		}
		binary.LittleEndian.PutUint16(dst[n:], uint16(entry))
		n += uint8(entry >> 16)
		return true
	}
	for at := 0; at <= markEvery-8; at += 8 {
		switch {
		case !keep(at):
			return at, int(n)
		case !keep(at + 2):
			return at + 2, int(n)
		case !keep(at + 4):
			return at + 4, int(n)
		case !keep(at + 6):
			return at + 6, int(n)
		}
	}
	return markEvery, int(n)
}

// keepAmongEscapes copies the letters after src[0], which may start an escape, until
// one needs readEscape. It is slower than keepLetters, but much faster than stopping at each.
func keepAmongEscapes(dst *[256]byte, src *[markEvery + 1]byte, table *[1 << 16]uint8) (read, kept int) {
	var n uint8
	for read = 1; read <= markEvery; read++ {
		pair := binary.LittleEndian.Uint16(src[read-1:])
		weight := table[pair]
		if weight == isEscape {
			break
		}
		dst[n] = fold(byte(pair >> 8))
		n += weight
	}
	for read > 0 && startsEscape(src[read-1]) {
		read--
	}
	return read, int(n)
}

// find returns where wanted first lies in letters[from:to], or -1. It tries eight
// places at a time. On so little text, bytes.Index takes several times as long.
func (v *view) find(wanted []byte, from, to int) int {
	const ones = 0x0101010101010101
	last := len(wanted) - 1
	head, tail := ones*uint64(wanted[0]), ones*uint64(wanted[last])
	for ; from+last < to; from += 8 {
		differs := (load(v.letters, from) ^ head) | (load(v.letters, from+last) ^ tail)
		for zeros := (differs - ones) &^ differs & (ones << 7); zeros != 0; zeros &= zeros - 1 {
			if at := from + bits.TrailingZeros64(zeros)/8; bytes.HasPrefix(v.letters[min(at, to):to], wanted) {
				return at
			}
		}
	}
	return -1
}

// markBefore returns the last mark that lies before the letter, and before the gap in front of it.
func (v *view) markBefore(letter int) mark {
	// Letters are mostly asked for in order.
	for v.near > 0 && v.marks[v.near].letter >= letter {
		v.near--
	}
	for v.near+1 < len(v.marks) && v.marks[v.near+1].letter < letter {
		v.near++
	}
	return v.marks[v.near]
}

// A char is one byte of the text with its escapes undone, and the raw bytes that it came from.
type char struct {
	b          byte
	start, end int32
}

// charsAround returns letters[from:to] as they were written, with the gaps
// before, between and after them. The result is valid until the next call.
func (v *view) charsAround(from, to int) []char {
	chars, weight := v.chars[:0], weights()
	in, letter := 0, 0
	if from > 0 {
		in, letter = v.offsetOf(from-1), from-1
		for startsEscape(v.raw[in]) && letter > 0 && v.offsetOf(letter-1) == in { // one may stand for several letters
			letter--
		}
	}
	var decoded [8]byte
	for raw := v.raw[:v.read]; in < len(raw) && letter <= to; {
		c, w := raw[in], int(weight[raw[in]])
		if w != isEscape {
			letter += w
			if letter >= from+w && letter <= to {
				chars = append(chars, char{c, int32(in), int32(in + 1)})
			}
			in++
			continue
		}
		size, made := readEscape(&decoded, v.raw[in:], true)
		for _, c := range decoded[:made] {
			w := int(weight[c] & 1)
			letter += w
			if letter >= from+w && letter <= to {
				chars = append(chars, char{c, int32(in), int32(in + size)})
			}
		}
		in += size
	}
	v.chars = chars
	return chars
}

// offsetOf returns where a letter starts in the raw text.
func (v *view) offsetOf(letter int) int {
	if !v.located[letter/locateEvery] {
		v.locate(letter / locateEvery)
	}
	return int(v.offsets[letter])
}

// locate fills in the offsets of one group of letters.
func (v *view) locate(group int) {
	var decoded [8]byte
	v.offsets = slices.Grow(v.offsets, max(len(v.letters)+len(decoded)-len(v.offsets), 0))
	v.offsets = v.offsets[:cap(v.offsets)]
	m, end := v.markBefore(group*locateEvery), min((group+1)*locateEvery, len(v.letters))
	raw, offsets, weight := v.raw, v.offsets, weights()
	for in, letter := m.raw, m.letter; letter < end; {
		if w := weight[raw[in]]; w != isEscape {
			offsets[letter] = int32(in)
			in, letter = in+1, letter+int(w)
			continue
		}
		size, made := readEscape(&decoded, raw[in:], true)
		for _, c := range decoded[:made] {
			if isLetter(c) {
				offsets[letter] = int32(in)
				letter++
			}
		}
		in += size
	}
	v.located[group] = true
}

// startsWord reports whether anything stands between a letter and the one before it.
func (v *view) startsWord(letter int) bool {
	if letter == 0 || letter == len(v.letters) {
		return true
	}
	return v.offsetOf(letter) > v.offsetOf(letter-1)+1 && len(v.charsAround(letter, letter)) > 0
}
