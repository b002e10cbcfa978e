package reads

import (
	"slices"

	"hush/scan/lex"
)

// How far, in tokens, a judgement looks. The bound keeps the work linear.
const (
	near = 60
	far  = 400
)

// tokens is a file's code, with the questions that every language shares.
// Statements and blocks are told by indentation, which all of them follow.
type tokens []lex.Token

var outside = lex.Token{Up: -1, Pair: -1, First: true}

func (t tokens) at(i int) *lex.Token {
	if i < 0 || i >= len(t) {
		return &outside
	}
	return &t[i]
}

// code returns the text of a word or mark, and "" for a string.
func (t tokens) code(i int) string {
	if token := t.at(i); token.Kind != lex.String {
		return token.Text
	}
	return ""
}

// word returns the text of a word, and "" for anything else.
func (t tokens) word(i int) string {
	if token := t.at(i); token.Kind == lex.Word {
		return token.Text
	}
	return ""
}

// literal returns the text of a string, and "" for anything else.
func (t tokens) literal(i int) string {
	if token := t.at(i); token.Kind == lex.String {
		return token.Text
	}
	return ""
}

// is reports whether token i is one of these words and marks.
func (t tokens) is(i int, list ...string) bool { return slices.Contains(list, t.code(i)) }

func (t tokens) up(i int) int { return int(t.at(i).Up) }

// after returns the index past token i, or past its partner if it opens a bracket.
func (t tokens) after(i int) int { return max(i, int(t.at(i).Pair)) + 1 }

// before returns the index of token i, or of its partner if it closes a bracket.
func (t tokens) before(i int) int { return min(i, int(t.at(i).Pair)) }

// find returns the first index in [from, to) that is in list, or -1.
func (t tokens) find(from, to int, list ...string) int {
	for i := max(from, 0); i < min(to, len(t), from+far); i++ {
		if t.is(i, list...) {
			return i
		}
	}
	return -1
}

// lineStart returns the first token of the statement that holds token i.
func (t tokens) lineStart(i int) int {
	for limit := i - far; i > max(limit, 0); i-- {
		if t.at(i).First && !t.continues(i) {
			break
		}
	}
	return i
}

// continues reports whether the line that starts at i carries on the one before.
func (t tokens) continues(i int) bool {
	return t.is(i, ".", "||", "&&", "??", "?:", ")", "{", "or", "and") || t.is(i-1, "||", "&&", "??", "?:", "=", `\`, "or", "and") ||
		t.code(t.up(i)) == "(" && t.up(i) > i-near
}

// blockEnd returns the index past the statement that holds token i and all that is indented under it.
func (t tokens) blockEnd(i int) int {
	indent := t.at(t.lineStart(i)).Indent
	for i++; i < len(t); i++ {
		if t[i].First && t[i].Indent <= indent && !t.is(i, ")", "{", ".", "||", "&&", "??", "?:") {
			break
		}
	}
	return i
}

// nearBlockEnd is blockEnd within a bound, for what is asked once per read.
func (t tokens) nearBlockEnd(i int) int { return t[:min(len(t), i+far)].blockEnd(i) }

// functionEnd returns where the braces close of the top-level function that holds token i, or else the end of the file.
func (t tokens) functionEnd(i int) int {
	for depth := 0; t.up(i) >= 0 && depth < near; depth++ {
		i = t.up(i)
	}
	if start := t.lineStart(i); t.code(i) == "{" && t.after(i) > i+1 && t.find(start, min(i, start+4), "func", "fn", "function") >= 0 {
		return t.after(i)
	}
	return len(t)
}

// itemEnd returns the index past the argument or list item that starts at i.
func (t tokens) itemEnd(i int) int {
	for limit := i + far; i < min(len(t), limit) && !t.is(i, ",", ")", "]", "}", ";"); {
		i = t.after(i)
	}
	return i
}

// position returns which argument of its bracket token i is in, from 0.
func (t tokens) position(i int) (n int) {
	for j := t.up(i) + 1; j < i && n < 8; j = t.itemEnd(j) + 1 {
		if t.itemEnd(j) < i {
			n++
		}
	}
	return n
}

// pathStart returns where the dotted name that ends at i begins.
func (t tokens) pathStart(i int) int {
	for limit := i - near; i > limit && t.code(i-1) == "." && t.word(i-2) != ""; {
		i -= 2
	}
	return i
}

// skipTypes returns the index past <Type> arguments at i, if a call follows them.
func (t tokens) skipTypes(i int) int {
	if t.code(i) == "<" {
		for j := i + 2; j < i+16; j++ {
			if t.code(j) == ">" && t.code(j+1) == "(" {
				return j + 1
			}
		}
	}
	return i
}

// callee returns the index of the name that the parenthesis at i calls.
func (t tokens) callee(i int) int {
	switch t.code(i - 1) {
	case ">":
		for j := i - 3; j > i-16; j-- {
			if t.code(j) == "<" && t.word(j-1) != "" {
				return j - 1
			}
		}
	case "]":
		return t.before(i-1) - 1
	}
	return i - 1
}

// assigned returns the index of the name that the value at i is given to, or -1.
func (t tokens) assigned(i int) int {
	if !t.is(i-1, "=", ":=") {
		return -1
	}
	// name: Type = value, and Go's name string = value
	for j := i - 3; j > i-12 && !t.at(j+1).First && !t.is(j, ";", ",", "{", "("); j-- {
		if t.code(j) == ":" && t.word(j-1) != "" {
			return j - 1
		}
	}
	if t.code(i-2) == "string" && !t.at(i-2).First {
		return i - 3
	}
	if t.word(i-2) == "" {
		return -1
	}
	return i - 2
}
