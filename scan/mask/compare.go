package mask

import (
	"strings"
	"unicode/utf8"
)

// blanks are white space, and what the view puts for a colour code.
const blanks = " \t\r\n\x00"

// isSeparator reports whether c may part two characters at the edge of a match, as in 'a', 'b'.
func isSeparator(c byte) bool {
	return c <= ' ' || c >= utf8.RuneSelf || strings.IndexByte(`"',|`, c) >= 0
}

// A match is a run compared with the raw text, case and punctuation included.
type match struct {
	start, end int  // in the raw text
	size       int  // how many consecutive secret characters it has
	whole      bool // it has all the secret letters

	recased bool // some letter is in another case
	lacking bool // some punctuation is not there
	spread  bool // something stands between letters that the form has side by side
	lines   int
}

// isFaithful reports whether a whole match is close enough to its form to be no accident.
func (m match) isFaithful(f *form) bool {
	switch {
	case f.text == "" || f.piece > 0 && m.size >= f.piece:
		return true
	case m.recased || m.lacking:
		return false
	case f.of.rule == asWord:
		return !m.spread && m.lines == 0
	case m.spread || m.lines > 1+strings.Count(f.text, "\n")+len(f.text)/pieceSize: // a list, as when seq prints 1, 2, 3 and 4
		notProse := m.size >= len(f.letters) // single characters apart, as in od -c
		return !f.word && ((!f.of.unheld || notProse) && len(f.text) >= pieceSize || !f.isWordy())
	}
	return true
}

func (s *scanner) compare(r run) match {
	f := r.form
	if r.size() == len(f.letters) && f.text != "" {
		start := s.view.offsetOf(r.start)
		if end := start + len(f.text); end <= len(s.raw) && string(s.raw[start:end]) == f.text { // as it mostly is
			return match{start: start, end: end, size: utf8.RuneCountInString(f.text), whole: true, lines: strings.Count(f.text, "\n")}
		}
	}
	chars := s.view.charsAround(r.start, r.end)
	first, last := 0, len(chars)-1
	for !isLetter(chars[first].b) {
		first++
	}
	for !isLetter(chars[last].b) {
		last--
	}
	m := match{start: int(chars[first].start), end: int(chars[last].end), size: r.secretSize()}
	m.whole = m.size == f.to-f.from
	if f.text == "" {
		for _, c := range chars[last+1:] {
			if c.b != '=' || r.offset+r.size() < f.to-1 { // base64's padding
				break
			}
			m.end = int(c.end)
		}
		return m
	}

	text, at := f.text, nthLetter(f.text, r.offset)
	c := counter{form: f, letter: r.offset}
	m.compareEdge(&c, s.raw, text[:at], chars[:first], -1)
	for i := first; ; {
		m.recased = m.recased || text[at] != chars[i].b
		c.add(text[at])
		at++
		if i == last {
			break
		}
		gap, wanted := i+1, at
		for i++; !isLetter(chars[i].b); i++ {
		}
		for !isLetter(text[at]) {
			at++
		}
		m.compareGap(&c, text[wanted:at], chars[gap:i])
	}
	m.compareEdge(&c, s.raw, text[at:], chars[last+1:], +1)
	m.size, m.whole = c.longest, c.letters == f.to-f.from
	return m
}

// nthLetter returns the offset of the letter that has n before it, or else of the text's end.
func nthLetter(text string, n int) int {
	weight := weights()
	for at := range len(text) {
		if n -= int(weight[text[at]] & 1); n < 0 {
			return at
		}
	}
	return len(text)
}

// A counter counts the consecutive secret characters of a match.
type counter struct {
	form             *form
	letter           int // the form's next one
	letters          int // how many secret ones it has seen
	current, longest int
	inWord           int // letters since the last gap, but for digits
}

func (c *counter) add(b byte) {
	f := c.form
	secret := c.letter >= f.from && (c.letter < f.to || !isLetter(b) && f.to == len(f.letters))
	if secret && utf8.RuneStart(b) && b != 0 && (isLetter(b) || c.letter > f.from || f.from == 0) {
		c.current++
		c.longest = max(c.longest, c.current)
	}
	if isLetter(b) {
		if b > '9' {
			c.inWord++
		}
		c.letter++
		if secret {
			c.letters++
		}
	}
}

// compareGap looks for the form's punctuation, in order, among what parts two letters.
func (m *match) compareGap(c *counter, wanted string, gap []char) {
	lineStart, spread := false, false
	for _, g := range gap {
		if g.b == '\n' {
			m.lines++
		}
		lineStart = lineStart || g.b == '\n' || g.b == '\r'
		spread = spread || wanted == "" && (g.b > ' ' || g.b != 0 && !lineStart)
	}
	// "a random string" is prose, and no piece of SomeRandomString. Single letters or digits apart are not.
	m.spread = m.spread || spread
	if spread && !lineStart && c.inWord > 1 && c.form.isWordy() {
		c.current = 0
	}
	if len(gap) > 0 {
		c.inWord = 0
	}
	parted := len(gap) > 0
	for i := range len(wanted) {
		found := wanted[i] <= ' ' && parted // white space may be of any kind
		for at := 0; wanted[i] > ' ' && at < len(gap) && !found; at++ {
			found = gap[at].b == wanted[i]
			if found {
				gap = gap[at+1:]
			}
		}
		switch {
		case found:
			c.add(wanted[i])
		case strings.IndexByte("\x00\r\n\\", wanted[i]) >= 0: // the view may have dropped it
		case c.form.isWordy():
			m.lacking, c.current = true, 0
		default:
			m.lacking = true
		}
	}
}

// compareEdge extends the match over the rest of the form's text, in one
// direction: as far as the raw text is the same, or else over its punctuation.
func (m *match) compareEdge(c *counter, raw []byte, rest string, gap []char, direction int) {
	nth := func(length, n int) int {
		if direction < 0 {
			return length - 1 - n
		}
		return n
	}
	beyond := raw[m.end:]
	if direction < 0 {
		beyond = raw[:m.start]
	}
	size, edge := 0, 0
	for size < min(len(rest), len(beyond)) && rest[nth(len(rest), size)] == beyond[nth(len(beyond), size)] {
		size++
	}
	// White space at an edge belongs to the text around it.
	for size > 0 && rest[nth(len(rest), size-1)] <= ' ' && size < len(rest) {
		size--
	}
	edge = size
	for n, at := 0, 0; n < len(rest) && !isLetter(rest[nth(len(rest), n)]) && at < min(len(gap), markEvery); {
		switch wanted, g := rest[nth(len(rest), n)], gap[nth(len(gap), at)]; {
		case strings.IndexByte(blanks, wanted) >= 0:
			n++
		case wanted == g.b:
			n, at = n+1, at+1
			if reached := max(int(g.end)-m.end, m.start-int(g.start)); n > size || n == size && reached > edge {
				size, edge = n, reached
			}
		case isSeparator(g.b) || at > 0 && g.b == gap[nth(len(gap), at-1)].b:
			at++
		default:
			at = len(gap)
		}
	}

	covered, left := rest[:size], rest[size:]
	if direction < 0 {
		covered, left = rest[len(rest)-size:], rest[:len(rest)-size]
		m.start -= edge
		for i := range len(covered) {
			if isLetter(covered[i]) {
				c.letter--
			}
		}
	} else {
		m.end += edge
	}
	for i := range len(covered) {
		c.add(covered[i])
	}
	// Padding is optional, and so is a public part.
	if left != "" && !strings.ContainsFunc(left, func(r rune) bool { return r >= utf8.RuneSelf || isLetter(byte(r)) }) && strings.Trim(left, "="+blanks) != "" {
		m.lacking = true
	}
}
