package mask

import (
	"slices"
	"sort"
	"sync"
)

const (
	// slack is the spare capacity behind every run of letters. It lets loops load
	// whole words at the end of the data; what they find there is unused.
	slack = 96
	// markEvery is about how many bytes lie between two marks.
	markEvery = 64
)

// isLetter reports whether the view keeps c: a letter, a digit, or a byte of
// text that is not ASCII, but for those that table borders and ellipses are made of.
func isLetter(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c > 0x95 && c != 0xe2 && c != 0xa2 && c != 0xa6
}

// fold puts a letter in lower case.
func fold(c byte) byte { return c | 0x20 }

// escapeWeight outweighs eight letters, so that one sum says both how many of
// eight bytes are letters and whether any may start an escape.
const escapeWeight = 16

var weights = sync.OnceValue(func() *[256]uint8 {
	var table [256]uint8
	for c := range table {
		if isLetter(byte(c)) {
			table[c] = 1
		} else if startsEscape(byte(c)) {
			table[c] = escapeWeight
		}
	}
	return &table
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
	chars   []char // see charsAround
}

// A mark is a place in both texts, from which the view can be read again.
type mark struct{ raw, letter int }

func (v *view) build(raw []byte, final bool) {
	letters := slices.Grow(v.letters[:0], len(raw)+256+slack)[:len(raw)+256]
	marks, weight := v.marks[:0], weights()
	var decoded [8]byte
	in, n := 0, 0
build:
	for in < len(raw) || len(marks) == 0 {
		marks = append(marks, mark{in, n})
		for stop := min(in+markEvery, len(raw)); in < stop; {
			read, kept := keepLetters((*[256]byte)(letters[n:]), raw[in:min(stop+7, len(raw))], weight)
			in, n = in+read, n+kept
			for ; in < stop && weight[raw[in]] != escapeWeight; in++ {
				letters[n] = fold(raw[in])
				n += int(weight[raw[in]])
			}
			if in >= stop {
				break
			}
			size, made := readEscape(&decoded, raw[in:], final)
			if size == unfinished {
				break build
			}
			for _, c := range decoded[:made] {
				letters[n] = fold(c)
				n += int(weight[c] & 1)
			}
			in += size
		}
	}
	v.raw, v.letters, v.marks, v.read = raw, letters[:n], marks, in
}

// keepLetters copies letters, eight bytes at a time, until an escape may start.
// Most time is spent here, so it has no bounds check and no branch on the data.
func keepLetters(dst *[256]byte, src []byte, weight *[256]uint8) (read, kept int) {
	var n uint8
	_, _ = dst[0], weight[0]
	for s := src; len(s) >= 8; s = s[8:] {
		before := n
		dst[n], n = fold(s[0]), n+weight[s[0]]
		dst[n], n = fold(s[1]), n+weight[s[1]]
		dst[n], n = fold(s[2]), n+weight[s[2]]
		dst[n], n = fold(s[3]), n+weight[s[3]]
		dst[n], n = fold(s[4]), n+weight[s[4]]
		dst[n], n = fold(s[5]), n+weight[s[5]]
		dst[n], n = fold(s[6]), n+weight[s[6]]
		dst[n], n = fold(s[7]), n+weight[s[7]]
		if n-before >= escapeWeight {
			return read, int(before)
		}
		read += 8
	}
	return read, int(n)
}

// markBefore returns the last mark that lies before the letter, and before the gap in front of it.
func (v *view) markBefore(letter int) mark {
	return v.marks[max(sort.Search(len(v.marks), func(i int) bool { return v.marks[i].letter >= letter })-1, 0)]
}

// A char is one byte of the text with its escapes undone, and the raw bytes that it came from.
type char struct {
	b          byte
	start, end int32
}

// charsAround returns letters[from:to] as they were written, with the gaps
// before, between and after them. The result is valid until the next call.
func (v *view) charsAround(from, to int) []char {
	m, chars := v.markBefore(from), v.chars[:0]
	var decoded [8]byte
read:
	for in, letter := m.raw, m.letter; in < v.read; {
		size, made := 1, 1
		if decoded[0] = v.raw[in]; startsEscape(decoded[0]) {
			size, made = readEscape(&decoded, v.raw[in:], true)
		}
		for _, b := range decoded[:made] {
			if isLetter(b) {
				if letter++; letter > to {
					break read
				} else if letter <= from {
					continue
				}
			} else if letter < from {
				continue
			}
			chars = append(chars, char{b, int32(in), int32(in + size)})
		}
		in += size
	}
	v.chars = chars
	return chars
}
