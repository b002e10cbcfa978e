package mask

import (
	"fmt"
	"slices"
	"sync"
)

// A list is a value printed as one number for each byte: a hex dump, or a byte
// array as a language shows it. Lists take as much room as all other forms
// together, so they are spelled apart, and only when needed.

const (
	// minListed is the fewest bytes that make a list recognisable.
	minListed = 4
	// A piece of a list has listPiece bytes, since anchorSize characters of one
	// could be any row of numbers. Any 15 bytes hold a piece.
	listPiece, listStep = 10, 6
)

// A credential is what a list can be made of.
type credential struct {
	text   string
	secret uint32
}

// A listStyle holds each byte's number and the separator after it.
type listStyle struct {
	items [256]struct {
		text [8]byte
		size int
	}
	separator int // its size
}

func newListStyle(format, separator string) *listStyle {
	style := &listStyle{separator: len(separator)}
	for c := range style.items {
		item := &style.items[c]
		item.size = len(append(fmt.Appendf(item.text[:0], format, c), separator...))
	}
	return style
}

var listStyles = sync.OnceValue(func() []*listStyle {
	return []*listStyle{
		newListStyle("%02x", " "), newListStyle("%02X", " "), newListStyle("%02x", ":"), newListStyle("%02X", ":"),
		newListStyle("%d", " "), newListStyle("%d", ","), newListStyle("%d", ", "),
	}
})

// withLists returns s and the lists of its credentials. It may be called once,
// while s is in use.
func (s spellings) withLists() spellings {
	s.text = s.text[:len(s.text)+slack] // a search of s reads into its slack
	for i, style := range listStyles() {
		for _, c := range s.credentials {
			whole := s.addList(c, style)
			// The first style is that of od and of Node's buffers, which split or cut a value.
			for from := 0; i == 0 && s.fragments && len(c.text) >= anchorSize && from+listPiece-listStep < len(c.text); from += listStep {
				at := whole.at + 3*uint32(min(from, len(c.text)-listPiece))
				s.forms = append(s.forms, form{at: at, size: 3*listPiece - 1, secret: c.secret})
			}
		}
	}
	s.text = slices.Grow(s.text, slack)
	return s
}

func (s *spellings) addList(c credential, style *listStyle) form {
	at := len(s.text)
	text, end := slices.Grow(s.text, 8*len(c.text)), at
	for _, b := range []byte(c.text) {
		item := &style.items[b]
		*(*[8]byte)(text[end : end+8]) = item.text
		end += item.size
	}
	list := form{at: uint32(at), size: uint32(end - at - style.separator), secret: c.secret}
	s.text, s.forms = text[:end], append(s.forms, list)
	return list
}

// mayHoldList reports whether text has minListed numbers in a row.
func mayHoldList(text []byte) bool {
	separators := 0
	for _, c := range text {
		switch {
		case c == ' ' || c == ':' || c == ',':
			separators++
		case c-'0' >= 10 && c|0x20-'a' >= 6:
			separators = 0
		case separators >= minListed-1:
			return true
		}
	}
	return false
}
