package reads

import (
	"bytes"
	"slices"

	"hush/scan/lex"
)

// maxMentions bounds what is kept of a file that was only skimmed.
const maxMentions = 64

// skim decides at the speed of a byte search whether code is worth cutting
// into tokens. If not, it returns the words that come before the file's
// upper-case literals: one may yet turn out to be a wrapper or a constant.
func skim(data []byte, l *language) (worthIt bool, mentions []string) {
	if hasEnvWord(data, 'v') || hasEnvWord(data, 'V') {
		return true, nil
	}
	for _, clue := range l.clues {
		if bytes.Contains(data, []byte(clue)) {
			return true, nil
		}
	}
	l.compile()
	for _, quote := range []byte(`"'`) {
		if quote == '\'' && l.syntax.Chars {
			break
		}
		for at := 0; ; {
			i := bytes.IndexByte(data[at:], quote)
			if i < 0 {
				break
			}
			at += i + 1
			end := at
			for end < len(data) && (isUpper(data[end]) || end > at && (data[end] == '_' || isDigit(data[end]))) {
				end++
			}
			if end-at < 2 || end == len(data) || data[end] != quote {
				continue
			}
			word := wordBefore(data[max(0, at-100) : at-1])
			if l.anchors[string(word)] != nil && string(word) != "get" {
				return true, nil
			}
			if len(word) > 0 && len(mentions) < maxMentions && !slices.Contains(mentions, string(word)) {
				mentions = append(mentions, string(word))
			}
			at = end + 1
		}
	}
	return false, mentions
}

// hasEnvWord looks for "env" by its rarest letter, and passes over plain English.
func hasEnvWord(data []byte, v byte) bool {
	for at := 2; at < len(data); at++ {
		i := bytes.IndexByte(data[at:], v)
		if i < 0 {
			break
		}
		if at += i; data[at-1] != v-'v'+'n' || data[at-2]|0x20 != 'e' {
			continue
		}
		rest := data[at+1:]
		if after, ok := bytes.CutPrefix(rest, []byte("ironment")); ok {
			if len(after) > 1 && (after[0] == '[' || isUpper(after[0]) || after[0] == '(' || after[0] == '.' && isLower(after[1]) || data[max(0, at-3)] == '.') {
				return true
			}
		} else if !bytes.HasPrefix(rest, []byte("elop")) && !bytes.HasPrefix(rest, []byte("oy")) {
			return true
		}
	}
	return false
}

// wordBefore returns the function called, or the name assigned, in the text that precedes a literal.
func wordBefore(text []byte) []byte {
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
