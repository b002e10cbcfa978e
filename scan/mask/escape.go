package mask

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	esc = 0x1b

	// Every token is bounded, so no input makes the decoder wait for long.
	maxBackslashes = 16
	maxEntity      = 12
	maxSequence    = 64
	maxIndent      = 128
	maxZeros       = 256
)

// Sizes that the token readers return in place of a length.
const (
	noToken    = 0
	unfinished = -1 // more input is needed to tell
)

// readToken reads the escape, colour code or line break that starts s. It
// writes what that stands for to dst, which is never more than it read.
func readToken(dst, s []byte) (size, made int) {
	switch s[0] {
	case '\n', '\r':
		return lineBreakSize(s), 0
	case 0:
		return runOf(0, s, maxZeros), 0
	case esc:
		return sequenceSize(s), 0
	case '%':
		size, made = readPercent(dst, s)
	case '&':
		size, made = readEntity(dst, s)
	case '\\':
		size, made = readBackslash(dst, s)
	}
	if made == 1 && (dst[0] == '\n' || dst[0] == '\r' || dst[0] == 0) {
		made = 0
	}
	return size, made
}

// startsEscape reports whether c can start a token that stands for text.
func startsEscape(c byte) bool { return c == '%' || c == '&' || c == '\\' }

func runOf(c byte, s []byte, limit int) int {
	s = s[:min(len(s), limit)]
	n, word := 0, uint64(c)*eachByte
	for n+8 <= len(s) && load(s, n) == word {
		n += 8
	}
	for n < len(s) && s[n] == c {
		n++
	}
	return n
}

// lineBreakSize takes in further line breaks and the next line's
// indentation. One space is not indentation: it may belong to a passphrase that
// was folded there.
func lineBreakSize(s []byte) int {
	size, limit := 1, min(len(s), maxIndent)
	for size < limit && (s[size] == '\n' || s[size] == '\r') {
		size++
	}
	breaks := size
	for size < limit && (s[size] == ' ' || s[size] == '\t') {
		size++
	}
	switch {
	case size == len(s):
		return unfinished
	case size == breaks+1 && s[breaks] == ' ':
		return breaks
	}
	return size
}

// sequenceSize measures a CSI sequence, or the ESC ( B that terminfo puts in a
// colour reset. Titles and links are left alone, as they can hold a secret.
func sequenceSize(s []byte) int {
	if len(s) < 2 {
		return unfinished
	}
	if s[1] != '[' && s[1] != '(' {
		return noToken
	}
	for i := 2; i < maxSequence; i++ {
		switch {
		case i == len(s):
			return unfinished
		case s[i]-0x20 < 0x20: // parameters
		case s[i]-0x40 < 0x3f:
			return i + 1
		default:
			return noToken
		}
	}
	return noToken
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
			return 0, noToken
		}
		value = value*rune(base) + rune(digit)
	}
	return value, end
}

func readPercent(dst, s []byte) (size, made int) {
	value, end := readNumber(s, 1, 2, 16)
	if value == '%' { // perhaps encoded twice, as in a URL inside a URL
		if inner, innerEnd := readNumber(s, end, 2, 16); innerEnd != noToken {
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
			if len(text) > i {
				return noToken, 0
			}
			return i + 1, copy(dst, text)
		case s[i] != '#' && !isWordByte(s[i]):
			return noToken, 0
		}
	}
	return noToken, 0
}

// readBackslash treats a run of backslashes as one, which undoes any depth of
// JSON, shell or repr quoting. A secret's own backslashes are lost alike in the
// index, so the two still agree.
func readBackslash(dst, s []byte) (size, made int) {
	at := runOf('\\', s, maxBackslashes)
	if at == len(s) {
		return unfinished, 0
	}
	c := s[at]
	value, end := rune(0), noToken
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
	case end != noToken:
	case c < ' ' || c >= utf8.RuneSelf || isWordByte(c) || startsEscape(c):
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
	next := end + runOf('\\', s[end:], maxBackslashes)
	if next == len(s) {
		return 0, unfinished
	}
	if next == end || s[next] != 'u' {
		return 0, noToken
	}
	low, end := readNumber(s, next+1, 4, 16)
	return utf16.DecodeRune(value, low), end
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }
