package mask

import (
	"cmp"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// encodedPiece is how many letters of base64 or of binary data make a match.
	encodedPiece = 18
	// headSize is how much of a long credential is spelled before it is seen, if it only counts whole.
	headSize = 96
)

// An encoding turns each group of bytes into so many characters, so a credential
// has one spelling for each place in a group at which it can start. The view
// ignores case and punctuation, so one spelling serves every alphabet and layout.
type encoding struct {
	name         string
	encode       func(dst, src []byte) []byte
	group, chars int
	piece        int  // how many letters of it make a match; 0 if it only counts whole
	step         int  // the distance between its anchors, if its rows may be shorter than a piece
	cell         int  // the fewest letters for a byte, if dumps use it
	common       bool // it is spelled for every credential, not only for short text
	digits       bool // all its letters are, by isDigit
	lossy        bool // a byte at each end may be left out, so it is no whole value
}

var (
	inBase64  = encoding{name: "base64", encode: appendBase64, group: 3, chars: 4, piece: encodedPiece, common: true}
	encodings = []encoding{
		inBase64,
		{name: "hex", encode: hex.AppendEncode, digits: true, group: 1, chars: 2, cell: 2, piece: 2 * pieceSize, common: true},
		{encode: appendBase32, group: 5, chars: 8},
		{encode: appendDecimal, digits: true, group: 1, cell: 2, piece: 2 * pieceSize},
		{encode: appendPrefixedHex, digits: true, group: 1, chars: 4, cell: 4, piece: 4 * pieceSize, step: 12},
		{encode: appendSwappedHex, digits: true, group: 2, chars: 4, piece: 2*pieceSize - 4, lossy: true},
		{encode: appendDoubled, group: 1, chars: 2, piece: 2 * pieceSize, lossy: true},
	}
)

func appendBase64(dst, src []byte) []byte { return base64.StdEncoding.AppendEncode(dst, src) }
func appendBase32(dst, src []byte) []byte { return base32.StdEncoding.AppendEncode(dst, src) }

// appendDecimal spells a byte array as most languages print it.
func appendDecimal(dst, src []byte) []byte {
	for _, b := range src {
		dst = strconv.AppendUint(dst, uint64(b), 10)
	}
	return dst
}

// appendPrefixedHex spells a byte array as C does.
func appendPrefixedHex(dst, src []byte) []byte {
	for i := range src {
		dst = hex.AppendEncode(append(dst, '0', 'x'), src[i:i+1])
	}
	return dst
}

// appendSwappedHex spells little-endian words, as hexdump does with no flag.
func appendSwappedHex(dst, src []byte) []byte {
	for ; len(src) >= 2; src = src[2:] {
		dst = hex.AppendEncode(hex.AppendEncode(dst, src[1:2]), src[:1])
	}
	return dst
}

func appendDoubled(dst, src []byte) []byte {
	for _, b := range src {
		dst = append(dst, b, b)
	}
	return dst
}

func (s *speller) addEncodings(c *credential) {
	pieces := c.rule == inPieces && len(c.text) >= pieceSize
	for _, e := range encodings {
		if e.digits && len(c.text) >= pieceSize && s.sieve != nil && !s.sieve.hasDigits {
			continue
		}
		if e.common || !c.binary && (!e.lossy || pieces && len(c.text) < longValue) {
			s.addEncoded(c, e, c.text)
		}
	}
	// A Docker config or a JWT's payload holds a credential escaped first, then encoded.
	if !c.binary && len(c.text) < longValue && url.QueryEscape(c.text) != c.text {
		forHTML, _ := json.Marshal(c.text) // a string cannot fail
		escaped := []string{`"` + c.text + `"`, `"` + url.QueryEscape(c.text) + `"`, string(forHTML), strconv.Quote(c.text), strconv.QuoteToASCII(c.text)}
		for i, text := range escaped {
			if i > 0 && slices.Index(escaped, text) == i {
				s.addEncoded(c, inBase64, text[1:len(text)-1])
			}
		}
	}
}

func (s *speller) addEncoded(c *credential, e encoding, text string) {
	for shift := range e.group {
		if shift == 0 && c.storedAs != "" && c.storedAs == e.name && text == c.text {
			continue
		}
		f := form{of: c, encoded: true}
		if c.rule == inPieces && c.to-c.from >= pieceSize && e.piece > 0 && text == c.text {
			f.piece, f.step = e.piece, cmp.Or(e.step, e.piece-anchorSizes[0]+1)
			if len(text) > longValue {
				f.step *= 4
			}
		}
		if f.piece == 0 && c.compact && len(text) >= minUnbounded {
			f.row = minRow * e.cell
		}
		if f.piece == 0 && len(text) > 2*headSize && c.from < headSize/2 {
			f.spellAll = sync.OnceValue(func() []byte {
				all, from, to := new(speller).encode(e, text, shift)
				return appendLetters(nil, all[from:to])
			})
			head, from, to := s.encode(e, text[:headSize], shift)
			s.add(f, head[from:to], 0, to-from)
			continue
		}
		all, from, to := s.encode(e, text, shift)
		// A last character that depends on what follows is masked if nothing does.
		all, to = all[from:], to-from
		secretFrom, secretTo := 0, to
		if c.from > 0 || c.to < len(c.text) {
			secretFrom, secretTo = len(e.encode(nil, []byte(text[:min(c.from, len(text))]))), to*c.to/len(c.text)
			secretFrom = min(max(secretFrom-strings.Count(string(all[to:]), "="), 0), secretTo)
		}
		switch {
		case to >= pieceSize+4:
			s.add(f, all, secretFrom, secretTo)
		case to >= minUnbounded || shift == 0 && to >= 5: // so few letters are no evidence unless their case is right
			f.text, f.word, f.encoded = string(all), to < minUnbounded, false
			s.add(f, all, 0, to)
		}
	}
}

// encode spells text behind shift other bytes, until the next call. The characters in [from:to] do not depend on its neighbours.
func (s *speller) encode(e encoding, text string, shift int) (all []byte, from, to int) {
	s.shifted = append(append(s.shifted[:0], "\x00\x00\x00\x00"[:shift]...), text...)
	s.scratch = e.encode(s.scratch[:0], s.shifted)
	all = s.scratch
	switch {
	case e.group == 1:
		return all, 0, len(all)
	case e.lossy:
		return all, shift * e.chars, len(all)
	}
	return all, (shift*e.chars + e.group - 1) / e.group, (shift + len(text)) * e.chars / e.group
}

// isDigit accepts what numbers in hex or decimal are written with.
func isDigit(c byte) bool { return c-'0' < 10 || c|0x20-'a' < 6 || c|0x20 == 'x' }

// mayHoldEncoding reports whether a brief text has enough hex digits or base64
// in a row for an encoding of pieceSize bytes to begin, or is not ASCII.
func mayHoldEncoding(text []byte) bool {
	digits, unbroken := 0, 0
	for _, c := range []byte(unescape(string(text))) {
		switch {
		case c >= 0x80:
			return true
		case isDigit(c):
			digits, unbroken = digits+1, unbroken+1
		case isLetter(c):
			digits, unbroken = 0, unbroken+1
		case c == ' ':
			unbroken = 0
		}
		if digits == pieceSize || unbroken == pieceSize+2 {
			return true
		}
	}
	return false
}
