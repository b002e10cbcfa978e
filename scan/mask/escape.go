package mask

import (
	"html"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hush/vault/varname"
)

const (
	esc = 0x1b
	// escapeStarts are the bytes at which readEscape can find one.
	escapeStarts = "%&\\\x1b"

	// Every escape is bounded, so no input makes the view wait for long.
	maxBackslashes = 16
	maxEntity      = 12
	maxSequence    = 64
)

// Sizes that the readers of escapes return in place of a length.
const (
	noEscape   = 0
	unfinished = -1 // more input is needed to tell
)

// readEscape reads the escape or colour code that starts s, and writes what it
// stands for to dst. A byte that starts neither stands for itself. The size is
// unfinished only if more may follow s.
func readEscape(dst *[8]byte, s []byte, final bool) (size, made int) {
	switch s[0] {
	case esc:
		size, made, dst[0] = sequenceSize(s), 1, 0
	case '%':
		size, made = readPercent(dst[:], s)
	case '&':
		size, made = readEntity(dst[:], s)
	case '\\':
		size, made = readBackslash(dst[:], s)
	}
	if size == unfinished && final {
		// The end reads like any byte that no escape can hold.
		return readEscape(dst, append(slices.Clip(s), 0xff), false)
	}
	if size == noEscape {
		size, made, dst[0] = 1, 1, s[0]
	}
	return size, made
}

// unescape returns text with its escapes undone, and a zero byte for each colour code.
func unescape(text string) string {
	raw, plain := []byte(text), make([]byte, 0, len(text))
	var decoded [8]byte
	for len(raw) > 0 {
		size, made := readEscape(&decoded, raw, true)
		raw, plain = raw[size:], append(plain, decoded[:made]...)
	}
	return string(plain)
}

func startsEscape(c byte) bool { return c == '%' || c == '&' || c == '\\' || c == esc }

func countBackslashes(s []byte) (n int) {
	for n < min(len(s), maxBackslashes) && s[n] == '\\' {
		n++
	}
	return n
}

// sequenceSize measures a CSI sequence, or the ESC ( B that terminfo puts in a
// colour reset. Titles and links are left alone, as they can hold a secret.
func sequenceSize(s []byte) int {
	if len(s) < 2 {
		return unfinished
	}
	if s[1] != '[' && s[1] != '(' {
		return noEscape
	}
	for i := 2; i < maxSequence; i++ {
		switch {
		case i == len(s):
			return unfinished
		case s[i]-0x20 < 0x20: // parameters
		case s[i]-0x40 < 0x3f:
			return i + 1
		default:
			return noEscape
		}
	}
	return noEscape
}

// readNumber reads count digits at s[at:] and returns the offset after them.
func readNumber(s []byte, at, count int, base byte) (value rune, end int) {
	for end = at; end < at+count; end++ {
		if end == len(s) {
			return 0, unfinished
		}
		digit := s[end] - '0'
		if digit > 9 {
			digit = min(s[end]|0x20-'a', 6) + 10
		}
		if digit >= base {
			return 0, noEscape
		}
		value = value*rune(base) + rune(digit)
	}
	return value, end
}

func readPercent(dst, s []byte) (size, made int) {
	value, end := readNumber(s, 1, 2, 16)
	if value == '%' { // perhaps encoded twice, as in a URL inside a URL
		if inner, innerEnd := readNumber(s, end, 2, 16); innerEnd != noEscape {
			value, end = inner, innerEnd
		}
	}
	if end <= 0 {
		return end, 0
	}
	dst[0] = byte(value)
	return end, 1
}

func readEntity(dst, s []byte) (size, made int) {
	for i := 1; i < maxEntity; i++ {
		switch {
		case i == len(s):
			return unfinished, 0
		case s[i] == ';':
			text := html.UnescapeString(string(s[:i+1]))
			if len(text) > min(i, len(dst)) {
				return noEscape, 0
			}
			return i + 1, copy(dst, text)
		case s[i] != '#' && !varname.IsWordByte(s[i]):
			return noEscape, 0
		}
	}
	return noEscape, 0
}

// readBackslash treats a run of backslashes as one, which undoes any depth of
// JSON, shell or repr quoting. A secret's own backslashes are lost alike in the
// index, so the two still agree.
func readBackslash(dst, s []byte) (size, made int) {
	at := countBackslashes(s)
	if at == len(s) {
		return unfinished, 0
	}
	c := s[at]
	value, end := rune(0), noEscape
	switch c {
	case 'u', 'U':
		if value, end = readCodePoint(s, at); end > 0 {
			return end, utf8.EncodeRune(dst, value)
		}
	case 'x':
		value, end = readNumber(s, at+1, 2, 16)
	case '0', '1', '2', '3':
		value, end = readNumber(s, at, 3, 8)
	case 'a', 'b', 'e', 'E', 'f', 'n', 'r', 't', 'v':
		value, end = rune("\a\b\x1b\x1b\f\n\r\t\v"[strings.IndexByte("abeEfnrtv", c)]), at+1
	}
	switch {
	case end == unfinished:
		return unfinished, 0
	case end != noEscape:
	case c < ' ' || c >= utf8.RuneSelf || varname.IsWordByte(c) || startsEscape(c):
		return at, 0
	default: // quoted punctuation
		value, end = rune(c), at+1
	}
	dst[0] = byte(value)
	return end, 1
}

// readCodePoint reads uXXXX, a surrogate pair of them, or UXXXXXXXX at s[at:].
func readCodePoint(s []byte, at int) (value rune, end int) {
	if s[at] == 'U' {
		return readNumber(s, at+1, 8, 16)
	}
	value, end = readNumber(s, at+1, 4, 16)
	if !utf16.IsSurrogate(value) {
		return value, end
	}
	next := end + countBackslashes(s[end:])
	if next == len(s) {
		return 0, unfinished
	}
	if next == end || s[next] != 'u' {
		return 0, noEscape
	}
	low, end := readNumber(s, next+1, 4, 16)
	return utf16.DecodeRune(value, low), end
}
