// Package lex cuts source code into tokens, well enough to tell code from
// comments and strings in many languages. It accepts any input, in linear time.
package lex

import (
	"sync"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token. The zero Kind is what lies before and after the text.
const (
	Word     Kind = iota + 1 // a name, keyword or number
	String                   // a literal; Text is what lies between its quotes
	Template                 // a string with code in it, which follows in parentheses
	Mark                     // punctuation; every way to reach a member is spelled "."
)

// Token is a piece of code.
type Token struct {
	Text   string
	Offset int32
	Up     int32 // index of the innermost open bracket, or -1
	Pair   int32 // for a bracket, the index of its partner; otherwise its own
	Indent uint8 // of its line
	First  bool  // on its line
	Kind   Kind
}

// Span is a kind of comment or string.
type Span struct {
	Open, Close string
	Code        string // what opens an interpolation, such as "${"
	Comment     bool
	Nests       bool // a comment may hold another
	Raw         bool // a backslash escapes nothing
	OneLine     bool
}

// Syntax describes a language.
type Syntax struct {
	Spans    []Span // tried in order
	Regexes  bool   // /literals/
	Chars    bool   // 'c' is a character, and a lone ' is a mark
	Suffixes bool   // a name may end in ? or !
	Arrows   bool   // -> reaches a member
	Percent  byte   // what starts %w(...) or ~s(...) literals
	Heredoc  Span   // Open is << or <<<
	Island   Span   // code lies only between these, as in PHP and ERB

	once   sync.Once
	starts [256][]Span
}

func (s *Syntax) index() {
	for _, span := range s.Spans {
		s.starts[span.Open[0]] = append(s.starts[span.Open[0]], span)
	}
}

// IsWordByte reports whether c can be part of a name.
func IsWordByte(c byte) bool {
	const low, high = 0x03ff001000000000, 0x07fffffe87fffffe // $ and digits; letters and _
	if c < 64 {
		return uint64(low)>>c&1 != 0
	}
	return c >= 128 || uint64(high)>>(c-64)&1 != 0
}
