package reads

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"hush/scan/lex"
)

// maxMentions bounds what is kept of a file that was only skimmed.
const maxMentions = 64

// maxMentioning is the size past which a file with no clue is taken for data, and not searched for literals.
const maxMentioning = 64 << 10

// maxImports is how far into a file its imports are looked for.
const maxImports = 2500

// hasClue reports, at the speed of a byte search, whether a word in a file may be part of a read.
func (l *language) hasClue(data []byte) bool {
	l.compile()
	for start, end := range envWordsIn(data) {
		if word := data[start:end]; l.envWords[string(word)] && !isProse(data[end:]) || mayRead(word, data[end:]) {
			return true
		}
	}
	return slices.ContainsFunc(l.plainClues, func(clue []byte) bool { return bytes.Contains(data, clue) }) ||
		slices.ContainsFunc(l.imports, func(module string) bool { return bytes.Contains(data[:min(len(data), maxImports)], []byte(module)) })
}

// isProse reports whether the text after a word ends a string, or goes on as a sentence does.
func isProse(rest []byte) bool {
	return len(rest) > 3 && (rest[0] == '\'' || rest[0] == '"' || rest[0] == ' ' && isLower(rest[1]) && isLower(rest[2]) && isLower(rest[3]))
}

// nextCapitals returns the offset of the next quote from at on that may start a name in capitals, or -1.
// It tests eight places at once, since most of a scan's own time goes here.
func nextCapitals(data []byte, at int) int {
	const ones = 0x0101010101010101
	for ; at+10 <= len(data); at += 8 {
		window := data[at : at+10]
		first, second, third := binary.LittleEndian.Uint64(window), binary.LittleEndian.Uint64(window[1:]), binary.LittleEndian.Uint64(window[2:])
		// A byte of this is zero for one of "#&', then one of @ to _, then no small letter.
		misfit := (first | 0x05*ones ^ 0x27*ones) | (second&(0xe0*ones) ^ 0x40*ones) | third&(third<<1)&(0x40*ones)
		if zeros := (misfit - ones) &^ misfit & (0x80 * ones); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	if i := bytes.IndexAny(data[at:], `"'`); i >= 0 {
		return at + i
	}
	return -1
}

// mentions returns the words before a file's upper-case literals, one of which may turn out to be
// a wrapper or a constant. It stops at a clue, a word that starts an idiom.
func (l *language) mentions(data []byte) (words []string, clue bool) {
	for at := nextCapitals(data, 0); at >= 0; at = nextCapitals(data, at) {
		quote := data[at]
		at++
		end := at
		for end < len(data) && (isUpper(data[end]) || end > at && (data[end] == '_' || isDigit(data[end]))) {
			end++
		}
		if end-at < 2 || end == len(data) || data[end] != quote {
			continue
		}
		switch word := wordBefore(data[max(0, at-100):at-1], l.syntax.Suffixes); {
		case len(word) == 0:
		case l.anchors[string(word)] != nil && (string(word) != "get" || bytes.Contains(data[max(0, at-40):at], []byte("onfig"))),
			l.anchors["Config"] != nil && bytes.Contains(data[max(0, at-24):at], []byte(" Config.")):
			return nil, true
		case len(words) < maxMentions && !slices.Contains(words, string(word)):
			words = append(words, string(word))
		}
		at = end + 1
	}
	return words, false
}

// envWordsIn yields the start and end of each word with "env" in it, which it finds by the rarest letter.
func envWordsIn(data []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for _, letters := range [...]string{"nv", "NV"} {
			for at := 2; at < len(data); at++ {
				i := bytes.IndexByte(data[at:], letters[1])
				if i < 0 {
					break
				}
				at += i
				if data[at-1] != letters[0] || data[at-2]|0x20 != 'e' || at+1 < len(data) && data[at+1] == 'e' { // not Denver or envelope
					continue
				}
				start := at
				for start > 0 && lex.IsWordByte(data[start-1]) {
					start--
				}
				for at < len(data) && lex.IsWordByte(data[at]) {
					at++
				}
				if !yield(start, at) {
					return
				}
			}
		}
	}
}

// mayRead reports whether a word with "env" in it that is in no idiom, followed by rest, can be part of a read.
func mayRead(word, rest []byte) bool {
	if len(rest) < 3 {
		return false
	}
	if (len(word) > len("env") || rest[0] == ':') && strings.IndexByte(" :=", rest[0]) >= 0 && startsUpperLiteral(bytes.TrimLeft(rest, " :=[(")) { // a table of names
		return true
	}
	switch rest[0] {
	case '(', '<', '!', '?':
		return rest[1] != ')' && soundsLikeRead("", string(word))
	case '.': // env.FOO, or env.int("FOO")
		call := bytes.IndexAny(rest[:min(len(rest), 24)], "(\n")
		return isUpper(rest[1]) && isUpper(rest[2]) || bytes.HasPrefix(rest, []byte(".Options{")) || call > 0 && startsUpperLiteral(rest[call+1:])
	case ' ': // class EnvironmentVariables {
		return rest[1] == '{' && bytes.HasPrefix(word, []byte("Env")) || bytes.HasSuffix(word, []byte("chema"))
	case ':': // a struct tag, or Env::get
		return rest[1] == '"' || rest[1] == ':'
	case ',', ')': // a constant handed to a wrapper
		return len(word) > len("env") && isUpper(word[0]) && string(word) != "Environment" || bytes.HasPrefix(word, []byte("env")) && len(word) > 3 && isUpper(word[3])
	}
	return bytes.HasSuffix(word, []byte("chema"))
}

func startsUpperLiteral(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 2 && (text[0] == '"' || text[0] == '\'') && isUpper(text[1]) && !isLower(text[2])
}

// holdsPlaceholder reports whether a configuration file could name a variable.
func holdsPlaceholder(data []byte) bool {
	for range envWordsIn(data) {
		return true
	}
	return bytes.IndexByte(data, '$') >= 0
}

// wordBefore returns the function called, or the name assigned, in the text that precedes a literal.
// A bare call, as in Ruby, needs no parentheses.
func wordBefore(text []byte, bare bool) []byte {
	text = bytes.TrimRight(text, " \t\r\n")
	end := len(text) - 1
	switch {
	case end < 0:
		return nil
	case text[end] == ',': // a later argument
		end = bytes.LastIndexAny(text, "()[]{}\"'")
		if end < 0 || text[end] != '(' {
			return nil
		}
	case text[end] == '=':
		if colon := bytes.LastIndexAny(text, ":\n(,"); colon >= 0 && text[colon] == ':' {
			end = colon
		}
	case bare && (lex.IsWordByte(text[end]) || text[end] == '!'):
		end++
	case text[end] != '(':
		return nil
	}
	text = bytes.TrimRight(text[:end], " !?")
	if bytes.HasSuffix(text, []byte(">")) {
		text = text[:max(0, bytes.LastIndexByte(text, '<'))]
	}
	start := len(text)
	for start > 0 && lex.IsWordByte(text[start-1]) {
		start--
	}
	return text[start:]
}
