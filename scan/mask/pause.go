package mask

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// maxShown is how many letters of what may be a secret are shown when the output pauses.
const maxShown = 5

// showable returns the offset up to which text that is not settled may be shown during a pause.
func (s *scanner) showable(x *index) int {
	limit, letters := len(s.raw), s.view.letters
	if endsPhrase(s.raw) {
		return limit
	}
	for _, r := range s.open {
		limit = min(limit, s.view.offsetOf(r.start))
	}
	for _, f := range x.short {
		for size := min(len(f.letters)/2, maxShown) + 1; size <= min(len(f.letters), len(letters)); size++ {
			if start := len(letters) - size; bytes.Equal(letters[start:], f.letters[:size]) && (size < len(f.letters) || f.word && !s.endsWord()) {
				limit = min(limit, s.view.offsetOf(start))
			}
		}
	}
	// A guessable secret waits to see what follows it.
	for _, at := range s.undecided {
		limit = min(limit, at)
	}
	return limit
}

// lastWord returns the offset of the unfinished word that the text ends in, or else of its end.
func (s *scanner) lastWord() int {
	start := len(s.raw)
	for start > s.settled && s.raw[start-1] > ' ' {
		start--
	}
	if word := s.raw[start:]; len(appendLetters(nil, word)) > maxShown && utf8.Valid(word) && !endsPhrase(word) {
		return start
	}
	return len(s.raw)
}

func (s *scanner) endsWord() bool {
	return s.view.read == len(s.raw) && !isLetter(s.raw[len(s.raw)-1])
}

// endsPhrase reports whether text ends as a line, a prompt or a message does,
// so that its writer may now be waiting for an answer.
func endsPhrase(text []byte) bool {
	if c := text[len(text)-1]; c == '\n' || c == '\r' {
		return true
	}
	last := strings.ReplaceAll(unescape(string(text[max(len(text)-maxSequence, 0):])), "\x00", "")
	if prompt, ok := strings.CutSuffix(last, " "); ok {
		return prompt == "" || !isLetter(prompt[len(prompt)-1])
	}
	return strings.HasSuffix(last, "...") || strings.HasSuffix(last, `"}`) || strings.HasSuffix(last, "}}")
}
