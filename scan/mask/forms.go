package mask

import (
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"hush/sets/catalog"
	"hush/vault/varname"
)

const (
	// pieceSize is how many consecutive characters of a credential are masked.
	pieceSize = 12
	// minUnbounded is the length from which a credential is masked inside a word.
	minUnbounded = 8
	// longValue is the size from which a credential gets fewer anchors, so that it stays cheap.
	longValue = 4 << 10
)

// A form is one spelling of a credential.
type form struct {
	of      *credential
	number  int // in the list of forms
	letters []byte
	// text has the punctuation too. Without it, equal letters are a match.
	text string
	// spellAll, if set, returns all the letters, of which the form has only the first.
	spellAll func() []byte

	from, to int // the letters that are secret; a whole match has them all
	piece    int // how many characters make a match; 0 if it only counts whole
	step     int // the distance between the anchors of its pieces
	row      int // if it only counts whole, the fewest letters in a row of a dump; 0 if rows are not joined
	encoded  bool
	escapes  bool // its text has a byte that may start an escape
	literal  bool // it is the credential as text
	word     bool // it does not count inside a longer word
}

// isWordy reports whether f's letters could occur in ordinary text.
func (f *form) isWordy() bool {
	return f.literal && catalog.ReadsAsWords(f.of.text[f.of.from:f.of.to])
}

// isShort reports whether f only counts whole, and a pause could show most of it before an anchor is seen.
func (f *form) isShort() bool {
	return f.piece == 0 && !f.of.unheld && f.of.rule != inContext && len(f.letters) < 2*pieceSize
}

type speller struct {
	all   bool   // also the forms that can only be found where mayHoldEncoding is true
	sieve *sieve // if set, only the forms that pass it

	forms            []form
	letters          []byte // room for the next forms
	scratch, shifted []byte
}

// spell returns the forms of the credentials.
func (s speller) spell(credentials []credential) []form {
	if s.sieve == nil {
		s.forms = make([]form, 0, 16*len(credentials))
	}
	for i := range credentials {
		c := &credentials[i]
		if s.all || !c.binary {
			s.addLiteral(c)
		}
		if c.rule != inContext && c.rule != asWord && (s.all || len(c.text) < pieceSize) {
			s.addEncodings(c)
		}
	}
	return s.forms
}

// add keeps f, as a spelling of its credential that is secret in text[from:to].
func (s *speller) add(f form, text []byte, from, to int) {
	if cap(s.letters) < len(text)+slack {
		s.letters = make([]byte, 0, max(len(text)+slack, min(64*len(s.forms), 64<<10)))
	}
	letters := appendLetters(s.letters, text[:from])
	f.from = len(letters)
	letters = appendLetters(letters, text[from:to])
	f.to = len(letters)
	f.letters = appendLetters(letters, text[to:])
	if f.to-f.from < minUnbounded {
		f.row = 0
	}
	if s.sieve != nil && !s.sieve.passes(&f) {
		return
	}
	s.letters = f.letters[len(f.letters):]
	s.forms = append(s.forms, f)
}

func (s *speller) addLiteral(c *credential) {
	secret := c.text[c.from:c.to]
	size := utf8.RuneCountInString(secret[:min(len(secret), pieceSize*utf8.UTFMax)])
	f := form{
		of: c, step: 1, encoded: c.binary, literal: !c.binary,
		word: size < minUnbounded || c.rule == asWord || c.rule == inContext,
	}
	switch {
	case c.rule != inPieces || size < pieceSize:
	case c.binary:
		f.piece, f.step = encodedPiece, encodedPiece-anchorSizes[0]+1
	case len(c.text) > longValue:
		f.piece, f.step = pieceSize, pieceSize-anchorSizes[1]+1
	default:
		f.piece = pieceSize
	}
	for _, text := range variants(make([]string, 0, 1), c) {
		f.text, f.row = text, 0
		if f.piece == 0 && c.compact && f.literal && !f.word && text == c.text {
			f.row = minRow
		}
		if f.encoded || f.piece > 0 && len(text) > longValue {
			f.text = ""
		}
		f.escapes = strings.ContainsAny(f.text, escapeStarts)
		// A variant changes the length, but hardly ever of the public parts.
		from := min(c.from, len(text))
		s.scratch = append(s.scratch[:0], text...)
		s.add(f, s.scratch, from, max(from, len(text)-(len(c.text)-c.to)))
	}
}

// variants appends what the view makes of a credential. That differs from its
// text if it holds something like an escape, or is printed in another charset.
func variants(all []string, c *credential) []string {
	text := c.text
	all = append(all, text)
	if strings.ContainsAny(text, escapeStarts) {
		all = append(all, unescape(text))
		if len(text) < longValue && !c.binary {
			all = append(all, unescape(url.PathEscape(text)), unescape(strings.ReplaceAll(text, "&", "&amp;")))
			if strings.Contains(text, "\n") { // JSON
				all = append(all, unescape(strings.ReplaceAll(text, "\n", `\n`)))
			}
		}
	}
	if !c.binary && len(text) < longValue && utf8.RuneCountInString(text) < len(text) {
		for _, recoded := range inOtherCharsets(text) {
			all = append(all, unescape(recoded))
		}
		// The view folds only ASCII.
		if c.rule == inPieces && utf8.RuneCountInString(text) >= pieceSize && utf8.ValidString(text) {
			all = append(all, unescape(strings.ToUpper(text)), unescape(strings.ToLower(text)))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// inOtherCharsets returns the ways in which a text that is not ASCII is recoded, or garbled.
func inOtherCharsets(text string) []string {
	var little, big, latin, script []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		little, big = binary.LittleEndian.AppendUint16(little, unit), binary.BigEndian.AppendUint16(big, unit)
		switch { // JavaScript's escape()
		case unit > 0xff:
			script = fmt.Appendf(script, "%%u%04X", unit)
		case varname.IsWordByte(byte(unit)):
			script = append(script, byte(unit))
		default:
			script = fmt.Appendf(script, "%%%02X", unit)
		}
	}
	for _, r := range text { // Python and JavaScript write é as \xe9
		if r <= 0xff {
			latin = append(latin, byte(r))
		} else {
			latin = utf8.AppendRune(latin, r)
		}
	}
	// Reading UTF-8 as one of these cannot fail.
	asLatin, _ := charmap.ISO8859_1.NewDecoder().String(text)
	asWindows, _ := charmap.Windows1252.NewDecoder().String(text)
	return []string{string(little), string(big), string(latin), string(script), asLatin, asWindows}
}
