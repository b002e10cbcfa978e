package mask

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	// anchorSize is the length of the shortest fragment that is masked.
	anchorSize = 16
	// minUnbounded is the length from which a secret is masked inside a word.
	minUnbounded = 8
)

// A form is one spelling of a secret or of one of its credentials.
type form struct {
	at, size uint32 // in spellings.text
	secret   uint32 // in spellings.names
	step     uint8  // the distance between its fragments; 0 if it only counts whole
	word     bool   // it counts only as a whole word
	lines    bool   // its secret has line breaks
}

// spellings are all forms of a list of secrets.
type spellings struct {
	names       []string
	text        []byte
	forms       []form
	credentials []credential // see withLists
	schemes     []string     // of the values that are URLs
	traits      traits
	foreign     bool // some form is not ASCII
	fragments   bool // pieces of a credential count too
}

func (s *spellings) textOf(f form) []byte { return s.text[f.at : f.at+f.size] }

type speller struct {
	spellings
	encodings []encoding
	encoded   bool // see spell
	lines     bool // the current secret has line breaks
	shifted   []byte
	raw       window
	view      view
}

// spell leaves out, unless encoded is set, the forms that need mayHoldEncoding to be true.
func spell(secrets []Secret, fragments, encoded bool) spellings {
	s := speller{encodings: encodings(), encoded: encoded}
	s.fragments, s.traits = fragments, *noTraits()
	s.names = make([]string, 0, len(secrets))
	textRoom, formRoom := 4, 5
	if encoded { // This is room for the lists too. What is never written costs no memory.
		textRoom, formRoom = 52, 32
	}
	s.text = make([]byte, 0, textRoom*totalSize(secrets)+2*slack)
	s.forms = make([]form, 0, formRoom*len(secrets))
	s.credentials = make([]credential, 0, len(secrets))
	for _, secret := range secrets {
		s.names = append(s.names, secret.Name)
		s.fragments = fragments && !secret.Whole
		if !secret.Plain && (!secret.Whole || len(secret.Value) >= minUnbounded) {
			s.addSecret(secret.Value)
		}
	}
	s.fragments = fragments
	s.text = slices.Grow(s.text, slack)
	return s.spellings
}

func (s *speller) addSecret(value string) {
	// Space around a value is rarely printed with it.
	trimmed := strings.TrimSpace(value)
	if trimmed == "" {
		return
	}
	s.lines = strings.Contains(trimmed, "\n")
	if spaced := strings.Trim(value, "\r\n"); spaced != trimmed {
		s.addText(spaced, false)
	}
	if scheme, _, _ := strings.Cut(trimmed, "://"); isURL(trimmed) && !slices.Contains(s.schemes, scheme) {
		s.schemes = append(s.schemes, scheme)
	}
	parts := credentials(trimmed)
	if parts[0] != trimmed {
		s.addText(trimmed, false)
	}
	for _, part := range parts {
		if s.fragments || len(part) >= minUnbounded || part == trimmed {
			s.addText(part, s.fragments)
			if len(part) >= minListed {
				s.credentials = append(s.credentials, credential{part, uint32(len(s.names) - 1)})
			}
			s.addEscapedInBase64(part)
			s.addFolded(part)
		}
		if s.fragments {
			for _, line := range shortLines(part) {
				s.addLiteral([]byte(line), false, len(line) < minUnbounded)
			}
			for _, half := range passwordHalves(trimmed, part) {
				s.addText(half, false)
			}
		}
	}
}

func (s *speller) addText(text string, fragments bool) {
	word := utf8.RuneCountInString(text) < minUnbounded
	first := len(s.forms)
	if strings.ContainsAny(text, tokenStarts) { // else the view shows it as it is
		s.addLiteral([]byte(text), fragments, word)
	}
	if fragments && strings.Contains(text, "\n") {
		for line := range strings.SplitSeq(text, "\n") {
			if len(line) >= anchorSize && strings.ContainsAny(line, lossyStarts) {
				s.addLiteral([]byte(line), true, false)
			}
		}
	}
	for i, variant := range variants(text) {
		seen := s.throughView(variant)
		known := slices.ContainsFunc(s.forms[first:], func(f form) bool { return bytes.Equal(s.textOf(f), seen) })
		// Of a value made mostly of escapes, little is left to recognise it by.
		scant := len(seen) < minUnbounded-2 && !word
		if !known && (i == 0 || !scant) {
			s.addLiteral(seen, fragments, word || scant)
		}
	}
	for _, e := range s.encodings {
		s.addEncoded(e, text, fragments)
	}
}

// addFolded adds a passphrase as the view shows it once one of its spaces has
// become a line break.
func (s *speller) addFolded(text string) {
	const longest = 256
	if len(text) <= minUnbounded || len(text) > longest {
		return
	}
	for at := range len(text) {
		if text[at] == ' ' {
			if seen := s.throughView(text[:at] + "\n" + text[at+1:]); len(seen) >= minUnbounded {
				s.addLiteral(seen, false, false)
			}
		}
	}
}

// variants returns text, then the quotings of it that the view does not turn
// back into the same: those that it has no rule for, and those of a text that
// already holds something like an escape.
func variants(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || r >= utf8.RuneSelf || r == '"' || r == '\'' || startsEscape(byte(r))
	}) {
		return []string{text}
	}
	formEncoded := url.QueryEscape(text)
	all := []string{text, formEncoded, strings.ReplaceAll(formEncoded, "+", "%20")}
	if strings.ContainsAny(text, lossyStarts) {
		all = append(all, strings.Join(strings.Split(text, ""), "\x00")) // UTF-16
	}
	for _, quoting := range [][2]string{
		{"&", "&amp;"}, {"\n", `\n`}, // HTML; JSON, where indentation stays
		{"'", `'\''`}, {"'", `'"'"'`}, {"'", "''"}, {`"`, `""`}, // shells, SQL, YAML, CSV
	} {
		if strings.Contains(text, quoting[0]) {
			all = append(all, strings.ReplaceAll(text, quoting[0], quoting[1]))
		}
	}
	if utf8.RuneCountInString(text) < len(text) {
		all = append(all, inOtherCharsets(text)...)
	}
	return all
}

// inOtherCharsets returns the ways in which a text that is not ASCII is recoded, or garbled.
func inOtherCharsets(text string) []string {
	var little, big, latin, script []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		little, big = binary.LittleEndian.AppendUint16(little, unit), binary.BigEndian.AppendUint16(big, unit)
		switch { // JavaScript's escape()
		case unit > 0xff:
			script = fmt.Appendf(script, "%%u%04X", unit)
		case isWordByte(byte(unit)):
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

// throughView returns text as the scanner's view shows it, until the next call.
func (s *speller) throughView(text string) []byte {
	s.raw.text = s.raw.text[:0]
	s.raw.extend(copy(s.raw.spare(len(text)), text))
	s.view.reset()
	s.view.decode(&s.raw, &s.traits, true)
	return s.view.text
}

func (s *speller) addLiteral(text []byte, fragments, word bool) {
	at := len(s.text)
	s.text = append(s.text, bytes.TrimLeft(text, string(barrier))...)
	s.foreign = s.foreign || slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
	for _, c := range []byte(lossyStarts) {
		s.traits.fragile[c] = s.traits.fragile[c] || bytes.IndexByte(text, c) >= 0
	}
	s.traits.colourLike = s.traits.colourLike || startsLikeColour(text)
	f := form{word: word}
	// A fragment that ended in a line break would swallow it. Such a text has its
	// fragments in its variants.
	if fragments && bytes.IndexByte(text, '\n') < 0 {
		f.step = 1
	}
	s.add(f, at, len(s.text))
}

func (s *speller) add(f form, from, to int) {
	if from < to {
		f.at, f.size, f.secret = uint32(from), uint32(to-from), uint32(len(s.names)-1)
		f.lines = s.lines
		s.forms = append(s.forms, f)
	}
}
