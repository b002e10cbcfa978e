package mask

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// An encoding turns groups of bytes into characters of so many bits, so a
// secret has one spelling for each place in a group at which it can start.
type encoding struct {
	encode      func(dst, src []byte) []byte
	group, bits int
	shifts      int // how many of those places are spelled
	// step spaces the fragments so that the encoding of any anchorSize bytes
	// of a secret holds one, and so that neighbours overlap.
	step uint8
}

// encodings starts with base64.
func encodings() []encoding {
	return []encoding{
		{encode: base64.StdEncoding.AppendEncode, group: 3, bits: 6, shifts: 3, step: 5},
		{encode: base32.StdEncoding.AppendEncode, group: 5, bits: 5, shifts: 5, step: 9},
		{encode: base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").AppendEncode, group: 5, bits: 5, shifts: 1, step: 9},
		{encode: hex.AppendEncode, group: 1, bits: 4, shifts: 1, step: 14},
	}
}

// minLongEncoded is the size of text from which every encoding has anchorSize characters.
const minLongEncoded = 14

func (s *speller) skipsEncodings(text string) bool { return !s.encoded && len(text) >= minLongEncoded }

// mayHoldEncoding reports whether text has anchorSize characters of an encoding in a row.
func mayHoldEncoding(text []byte) bool {
	run := 0
	for _, c := range text {
		if run++; !isWordByte(c) && c != '+' && c != '/' && c != '-' && c != '=' {
			run = 0
		} else if run == anchorSize {
			return true
		}
	}
	return false
}

func (s *speller) addEncoded(e encoding, text string, fragments bool) {
	if s.skipsEncodings(text) {
		return
	}
	for shift := range e.shifts {
		s.shifted = append(append(s.shifted[:0], "\x00\x00\x00\x00"[:shift]...), text...)
		at := len(s.text)
		s.text = e.encode(s.text, s.shifted)
		end := len(s.text)

		// The core is the characters that do not depend on the neighbours.
		from, to := at+(shift*8+e.bits-1)/e.bits, at+len(s.shifted)*8/e.bits
		var core form
		// Unaligned base32 is too rare to be worth the cost of its fragments.
		if fragments && (shift == 0 || e.group < 5) {
			core.step = e.step
		}
		if to-from >= minUnbounded {
			s.addInBothAlphabets(e, core, from, to)
		}
		if shift == 0 && (to < end || to-from < minUnbounded) && len(text) >= 3 {
			s.addInBothAlphabets(e, form{word: end-at < minUnbounded}, at, end)
		}
	}
	if len(text) >= 3 && len(text) < minUnbounded { // as `echo $PIN | base64` prints it
		at := len(s.text)
		s.text = e.encode(s.text, []byte(text+"\n"))
		s.addInBothAlphabets(e, form{}, at, len(s.text))
	}
}

// addInBothAlphabets adds text[from:to], and again in URL-safe base64 or
// upper-case hex if that differs.
func (s *speller) addInBothAlphabets(e encoding, f form, from, to int) {
	s.add(f, from, to)
	text, at := s.text[from:to], len(s.text)
	switch {
	case e.bits == 4:
		s.text = append(s.text, text...)
		for i, c := range text {
			s.text[at+i] = c &^ (c >> 1 & 0x20)
		}
	case e.bits == 6 && bytes.IndexByte(text, '+') >= 0 || bytes.IndexByte(text, '/') >= 0:
		s.text = append(s.text, bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("+"), []byte("-")), []byte("/"), []byte("_"))...)
	}
	if !bytes.Equal(text, s.text[at:]) {
		s.add(f, at, len(s.text))
	}
}

// addEscapedInBase64 adds text as it lies in a Docker config or a JWT's payload:
// escaped first, then encoded.
func (s *speller) addEscapedInBase64(text string) {
	if s.skipsEncodings(text) {
		return
	}
	escaped := []string{text, url.QueryEscape(text)}
	if escaped[1] == text {
		return
	}
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	forHTML, _ := json.Marshal(text) // a string cannot fail
	// For printable text, Go's quoting is what the other JSON encoders write.
	escaped = append(escaped, strings.ReplaceAll(escaped[1], "+", "%20"), inner(string(forHTML)), inner(strconv.Quote(text)), inner(strconv.QuoteToASCII(text)))
	for i, e := range escaped {
		if slices.Index(escaped, e) == i && i > 0 {
			s.addEncoded(s.encodings[0], e, s.fragments)
		}
	}
}
