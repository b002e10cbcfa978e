package reads

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"hush/scan/lex"
)

// maxMentions bounds what is kept of a file that was only skimmed.
const maxMentions = 64

// maxImports is how far into a file its imports are looked for.
const maxImports = 2500

// skimming is what a byte search says of a file of code.
type skimming struct {
	worthIt  bool     // it may hold a read
	whole    bool     // and more than the statements around the spots may matter
	spots    []int    // the offsets of words with "env" in them, and of upper-case literals
	mentions []string // the words before those literals: one may turn out to be a wrapper or a constant
}

// skim decides at the speed of a byte search how much of a file is worth cutting into tokens.
func skim(data []byte, l *language, spots []int) skimming {
	l.compile()
	s := skimming{spots: spots[:0]}
	if l.imports != "" && bytes.Contains(data[:min(len(data), maxImports)], []byte(l.imports)) {
		return skimming{worthIt: true, whole: true}
	}
	for start, end := range envWordsIn(data) {
		word := data[start:end]
		if l.envWords[string(word)] {
			s.worthIt, s.spots = true, append(s.spots, start)
		} else if slices.Contains(l.clues, string(word)) || mayRead(word, data[end:]) {
			return skimming{worthIt: true, whole: true}
		}
	}
	for _, clue := range l.plainClues {
		if bytes.Contains(data, clue) {
			return skimming{worthIt: true, whole: true}
		}
	}
	s.literals(data, l, '"')
	if !l.syntax.Chars {
		s.literals(data, l, '\'')
	}
	return s
}

func (s *skimming) literals(data []byte, l *language, quote byte) {
	for at := 0; ; {
		i := bytes.IndexByte(data[at:], quote)
		if i < 0 {
			return
		}
		at += i + 1
		end := at
		for end < len(data) && (isUpper(data[end]) || end > at && (data[end] == '_' || isDigit(data[end]))) {
			end++
		}
		if end-at < 2 || end == len(data) || data[end] != quote {
			continue
		}
		s.spots = append(s.spots, at)
		switch word := wordBefore(data[max(0, at-100):at-1], l.syntax.Suffixes); {
		case s.worthIt || len(word) == 0:
		case l.anchors[string(word)] != nil && (string(word) != "get" || bytes.Contains(data[max(0, at-40):at], []byte("onfig"))):
			s.worthIt = true
		case l.anchors["Config"] != nil && bytes.Contains(data[max(0, at-24):at], []byte(" Config.")):
			s.worthIt = true
		case len(s.mentions) < maxMentions && !slices.Contains(s.mentions, string(word)):
			s.mentions = append(s.mentions, string(word))
		}
		at = end + 1
	}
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
				if at += i; data[at-1] != letters[0] || data[at-2]|0x20 != 'e' {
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
		if end = bytes.LastIndexAny(text, "()[]{}\"'"); end < 0 || text[end] != '(' {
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
