package mask

import (
	"bytes"
	"slices"
)

// A value can be shown in parts with other text between them: wrapped in a
// column of a dump or a table, or with its middle elided. The parts count together.

const (
	// minPart is the fewest letters of a part that neither starts nor ends its value.
	minPart = 4
	// maxElision is how many letters may stand for the middle of an elided value: "[22 chars]".
	maxElision = 16
	// maxRunOn is how many of those a part may have taken for its own by chance.
	maxRunOn = 4
)

// partsAround returns r and the parts before and after it, in order. It looks no
// further than a part that is a match alone, since that one is found anyway.
func (s *scanner) partsAround(r run, parts []run) []run {
	parts = append(parts, r)
	enough := r.form.piece + r.form.step
	for found := true; found && (len(parts) == 1 || parts[0].size() < enough); {
		var before run
		before, parts[0], found = s.wrappedBefore(parts[0])
		if found {
			parts = slices.Insert(parts, 0, before)
		}
	}
	for own, found := len(parts), true; found && (len(parts) == own || parts[len(parts)-1].size() < enough); {
		var after run
		parts[len(parts)-1], after, found = s.wrappedAfter(parts[len(parts)-1])
		if found {
			parts = append(parts, after)
		}
	}
	if len(parts) == 1 && !r.form.encoded {
		if other, found := s.otherEnd(r); found {
			parts = append(parts, other)
		}
	}
	return parts
}

// wrappedAfter finds where r goes on, on the next line.
func (s *scanner) wrappedAfter(r run) (first, second run, found bool) {
	first = r
	offset := r.offset + r.size()
	wanted := r.form.letters[offset:min(offset+minPart, len(r.form.letters))]
	for at, limit := r.end, min(r.end+reach, len(s.view.letters)); len(wanted) > 0; at++ {
		if at = s.view.find(wanted, at, limit); at < 0 {
			break
		}
		if a, b, ok := s.wrapped(r, s.runAt(r.form, at, offset)); ok && b.size() >= second.size() {
			first, second, found = a, b, true
		}
	}
	return first, second, found
}

// wrappedBefore finds what r goes on from, on the line before.
func (s *scanner) wrappedBefore(r run) (first, second run, found bool) {
	second = r
	offset := max(r.offset-minPart, 0)
	wanted := r.form.letters[offset:r.offset]
	for at := max(r.start-reach, 0); len(wanted) > 0; at++ {
		if at = s.view.find(wanted, at, r.start); at < 0 {
			break
		}
		if a, b, ok := s.wrapped(s.runAt(r.form, at, offset), r); ok && a.size() >= first.size() {
			first, second, found = a, b, true
		}
	}
	return first, second, found
}

// wrapped reports whether a ends a word, and b starts one on the next line.
// Either may have run on into the text between by chance, and is then cut back.
func (s *scanner) wrapped(a, b run) (first, second run, ok bool) {
	overlap := a.offset + a.size() - b.offset
	for cut := 0; cut <= overlap && overlap <= 2*minPart; cut++ {
		first, second = a, b
		first.end -= cut
		second.start, second.offset = b.start+overlap-cut, b.offset+overlap-cut
		if first.size() <= 0 || second.size() <= 0 || first.end > second.start || !s.view.startsWord(second.start) || !s.view.startsWord(first.end) {
			continue
		}
		lines := 0
		for _, c := range s.view.charsAround(first.end, second.start) {
			if c.b == '\n' {
				lines++
			}
		}
		if lines == 1 {
			return first, second, true
		}
	}
	return a, b, false
}

// otherEnd finds the end of a value behind an ellipsis, or its start before one.
func (s *scanner) otherEnd(r run) (best run, found bool) {
	f, letters := r.form, s.view.letters
	starts, ends := r.offset <= f.from, r.offset+r.size() >= f.to
	if starts == ends || r.size() < minPart {
		return best, false
	}
	offset, from, to := f.to-1, r.end, min(r.end+maxElision+pieceSize, len(letters))
	if ends {
		offset, from, to = f.from, max(r.start-maxElision-pieceSize, 0), r.start
	}
	edge := [2]int{r.end - maxRunOn, r.end}
	if ends {
		edge = [2]int{r.start, r.start + maxRunOn}
	}
	if !s.touchesEllipsis(edge[0], edge[1]) {
		return best, false
	}
	// The end may itself be cut short, as in pytest's summary.
	if rest := r.offset + r.size(); starts && r.end+minPart <= len(letters) && len(f.letters) < longValue {
		if next := bytes.Index(f.letters[rest:], letters[r.end:r.end+minPart]); next >= 0 {
			other := s.runAt(f, r.end, rest+next)
			other.start, other.offset = r.end, rest+next
			if s.elided(r, other) {
				return other, true
			}
		}
	}
	for at := from; at < to; at++ {
		if letters[at] != f.letters[offset] {
			continue
		}
		other := s.runAt(f, at, offset)
		first, second := &r, &other
		if ends {
			first, second = &other, &r
			other.end = min(other.end, r.start)
		} else if overlap := r.end - other.start; overlap > 0 {
			other.start, other.offset = r.end, other.offset+overlap
		}
		if other.size() > best.size() && r.size()+other.size() >= pieceSize-2 && s.elided(*first, *second) {
			best, found = other, true
		}
	}
	return best, found
}

func (s *scanner) elided(first, second run) bool {
	// A few letters are no evidence unless they are all that stands between the ellipsis and a word's edge.
	apart := first.end < second.start
	if first.size() < minPart && (!s.view.startsWord(first.start) || apart && !s.touchesEllipsis(first.start+1, first.end)) ||
		second.size() < minPart && (!s.view.startsWord(second.end) || apart && !s.touchesEllipsis(second.start, second.end-1)) {
		return false
	}
	// Either end may have run on into the ellipsis.
	between := s.view.charsAround(max(first.end-maxRunOn, first.start), min(second.start+maxRunOn, second.end))
	return hasEllipsis(s.raw[between[0].start:between[len(between)-1].end])
}

// touchesEllipsis reports whether a gap before, between or after letters[from:to] may be part of one.
func (s *scanner) touchesEllipsis(from, to int) bool {
	return slices.ContainsFunc(s.view.charsAround(from, to), func(c char) bool {
		return c.b == '.' || c.b == '*' || c.b == '[' || c.b == ']' || c.b == "…"[0]
	})
}

func hasEllipsis(text []byte) bool {
	for _, ellipsis := range [...]string{"..", "…", "**", "••", "chars]", `\u2026`} {
		if bytes.Contains(text, []byte(ellipsis)) {
			return true
		}
	}
	return false
}
