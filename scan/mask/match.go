package mask

import (
	"slices"
	"strings"
)

// maxEaten is how many letters an escape can take from a credential that follows a stray % or \.
const maxEaten = 5

// judge adds the hits that a run is evidence of.
func (s *scanner) judge(r run) {
	f := r.form
	if r.offset <= f.from+maxEaten && f.isEnd(r.offset+r.size()) {
		m := s.compare(r)
		if m.whole && m.isFaithful(f) && s.addWhole(hit{start: m.start, end: m.end, of: f.of, number: f.number}, f.word) {
			return
		}
	}
	if f.row > 0 {
		s.joinRows(r)
	}
	if f.piece == 0 {
		return
	}
	var room [4]run
	parts := s.partsAround(r, room[:0])
	if len(parts) == 1 && !s.mayBePiece(r) {
		return
	}
	first, size, largest := len(s.hits), 0, 0
	starts, ends, recased := false, false, false
	for _, part := range parts {
		s.hold(part)
		m := s.compare(part)
		size, largest, recased = size+m.size, max(largest, m.size), recased || m.recased
		starts, ends = starts || part.offset <= f.from, ends || part.offset+part.size() >= f.to
		s.hits = append(s.hits, hit{start: m.start, end: m.end, of: f.of, name: f.of.names[0], number: f.number})
	}
	// Words on neighbouring lines add up by chance, unless they are the value from end to end.
	if size > largest && (!starts || !ends || recased) && f.isWordy() {
		size = largest
	}
	if size < f.piece {
		s.hits = s.hits[:first]
	}
}

// isEnd reports whether the secret letters end at offset, but for two that
// could make an escape with what follows: "%4" and "1".
func (f *form) isEnd(offset int) bool {
	return offset >= f.to || f.escapes && offset >= f.to-2 && strings.ContainsAny(f.text[max(len(f.text)-maxEaten, 0):], escapeStarts)
}

// mayBePiece spares the reading of the raw text where the letters settle it. A run
// that is too short needs punctuation, or an escape that has taken its first letters.
func (s *scanner) mayBePiece(r run) bool {
	f := r.form
	if r.secretSize() >= f.piece || f.escapes || r.secretSize()+r.punctuation() >= f.piece {
		return true
	}
	if f.text == "" || r.offset == 0 {
		return false
	}
	return slices.ContainsFunc(s.raw[s.view.markBefore(r.start-1).raw:s.view.offsetOf(r.start)+1], startsEscape)
}

// punctuation counts the other bytes that the form has among the run's letters and next to them.
func (r run) punctuation() int {
	text := r.form.text
	if len(text) <= len(r.form.letters) {
		return 0
	}
	if r.offset > 0 {
		text = text[nthLetter(text, r.offset-1)+1:]
	}
	return nthLetter(text, r.size()) - r.size()
}

// addWhole adds a whole credential, unless the text around it shows that it is something else.
func (s *scanner) addWhole(h hit, word bool) bool {
	h.whole, h.name = true, h.of.names[0]
	if word || h.of.rule == inContext {
		before, after := s.around(h)
		if word && insideWord(before, s.raw[h.start:h.end], after) {
			return false
		}
		if h.of.rule == inContext {
			h.name = nameInContext(before, after, h.of)
		}
		if h.name == "" {
			if !s.final && h.end+contextSize/4 >= len(s.raw) && nameInContext(before, after+"\n", h.of) != "" {
				s.undecided = append(s.undecided, h.start)
			}
			return false
		}
	}
	s.hits = append(s.hits, h)
	return true
}
