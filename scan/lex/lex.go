package lex

import (
	"slices"
	"strings"
)

// maxDepth bounds strings within interpolations within strings.
const maxDepth = 40

type lexer struct {
	*Syntax
	src      string
	at       int
	tokens   []Token
	up       int32
	indent   uint8
	first    bool
	depth    int
	heredocs []heredoc
}

// Tokens returns the tokens of src, reusing the room in buffer.
func (s *Syntax) Tokens(src string, buffer []Token) []Token {
	s.once.Do(s.index)
	l := lexer{Syntax: s, src: src, tokens: slices.Grow(buffer[:0], len(src)/4), up: -1}
	l.newLine()
	if s.Island.Open != "" {
		l.nextIsland()
	}
	l.code(0)
	return l.tokens
}

// code reads tokens up to the end, or up to and including an unpaired closer.
func (l *lexer) code(closer byte) {
	src, outer := l.src, l.up
	for l.at < len(src) {
		c := src[l.at]
		switch {
		case c == ' ' || c == '\t' || c == '\r':
			l.at++
		case c == '\n':
			l.at++
			l.heredocBodies()
			l.newLine()
		case l.starts[c] != nil && l.span(l.starts[c]):
		case IsWordByte(c):
			l.word()
		case c == '(' || c == '[' || c == '{':
			l.open(src[l.at : l.at+1])
			l.at++
		case c == ')' || c == ']' || c == '}':
			l.at++
			if closer != 0 && l.up == outer {
				return
			}
			l.close(src[l.at-1 : l.at])
		case l.literal(c):
		default:
			l.mark()
		}
	}
}

func (l *lexer) emit(kind Kind, text string) {
	l.tokens = append(l.tokens, Token{
		Text: text, Offset: int32(l.at), Up: l.up, Pair: int32(len(l.tokens)), Indent: l.indent, First: l.first, Kind: kind,
	})
	l.first = false
}

func (l *lexer) open(bracket string) {
	l.emit(Mark, bracket)
	l.up = int32(len(l.tokens) - 1)
}

func (l *lexer) close(bracket string) {
	opener := l.up
	if opener < 0 {
		l.emit(Mark, bracket)
		return
	}
	l.up = l.tokens[opener].Up
	l.emit(Mark, bracket)
	last := len(l.tokens) - 1
	l.tokens[opener].Pair, l.tokens[last].Pair = int32(last), opener
}

func (l *lexer) newLine() {
	src, at := l.src, l.at
	for at < len(src) && (src[at] == ' ' || src[at] == '\t') {
		at++
	}
	l.at, l.indent, l.first = at, uint8(min(at-l.at, 255)), true
}

func (l *lexer) word() {
	src, end := l.src, l.at+1
	for end < len(src) && IsWordByte(src[end]) {
		end++
	}
	if l.Suffixes && (l.byteAt(end) == '?' || l.byteAt(end) == '!') && l.byteAt(end+1) != '=' {
		end++
	}
	l.emit(Word, src[l.at:end])
	l.at = end
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

// mark reads punctuation, and gives the spellings of one operator one text.
func (l *lexer) mark() {
	rest := l.src[l.at:]
	text, size := rest[:1], 1
	if len(rest) > 1 && text != "," && text != "." {
		switch two, third := rest[:2], l.byteAt(l.at+2); two {
		case "::", "&.":
			text, size = ".", 2
		case "?.":
			if third == '[' || third == '(' {
				l.at += 2
				return
			}
			text, size = ".", 2
		case "->":
			text, size = two, 2
			if l.Arrows {
				text = "."
			}
		case "==", "!=":
			text, size = two, 2
			if third == '=' {
				size = 3
			}
		case "||", "??":
			text, size = two, 2
			if third == '=' {
				text, size = rest[:3], 3
			}
		case "&&", "?:", "=>", ":=", "!!", "<=", ">=", "+=", "|>", "<>", `\\`, `\'`, `\"`:
			text, size = two, 2
		}
	}
	l.emit(Mark, text)
	l.at += size
}

func (l *lexer) nextIsland() {
	for {
		_, rest, found := strings.Cut(l.src[l.at:], l.Island.Open)
		l.at = len(l.src) - len(rest)
		if comment, escaped := l.byteAt(l.at) == '#', l.byteAt(l.at) == '%'; !found || !comment && !escaped && !l.commentedOut() {
			break
		}
	}
	l.first = true
	if c := l.byteAt(l.at); c == '=' || c == '-' {
		l.at++
	}
}

// commentedOut reports whether the island sits in a comment of the file around it.
func (l *lexer) commentedOut() bool {
	before := l.src[max(0, l.at-400):l.at]
	return strings.HasPrefix(strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t"), "#")
}
