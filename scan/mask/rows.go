package mask

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A value that only counts whole is still whole in the rows of a dump, with
// offsets and another column between its parts. The bounds here keep one text from
// testing many guesses, as it could with several candidates for each short part.

const (
	// minRow is the fewest bytes that a dump has in a row.
	minRow = 8
	// maxMargin is how many letters may lie between two rows' parts: an offset and the other column.
	maxMargin = 64
)

// rowAnchors calls add with anchors of which one is unbroken, wherever rows cut f.
// They lie at its end, since many values start alike.
func (f *form) rowAnchors(add func(table, offset int)) {
	end := min(f.to, f.from+maxAnchorOffset)
	table := min(tableFor((end-f.from+1)/2), tableFor(anchorSizes[2]))
	if f.literal { // a row has 16 characters, and not all are letters
		table = max(table, 1)
	}
	size := anchorSizes[table]
	step := max(f.row/minRow, 2)
	if size == anchorSizes[2] { // two fit in a row, and each is often met by chance
		step = size
	}
	first := max(end-2*size, f.from)
	for offset := end - size; offset > first; offset -= step {
		add(table, offset)
	}
	add(table, first)
}

// mayHoldTextRows spares other text a pass for the characters of a dump. They stand
// beside its hex, which has been found by now, or each behind three spaces, as in od -c.
func (s *scanner) mayHoldTextRows() bool {
	const cell, spaces = 4, ' '<<8 | ' '
	// Any six cells hold a whole sample.
	for raw, at := s.raw, 0; at+cell <= len(raw); at += 5 * cell {
		if word := binary.LittleEndian.Uint32(raw[at : at+cell]); word>>16 == spaces || uint16(word) == spaces {
			return true
		}
	}
	return len(s.hits) > 0
}

// joinRows adds the parts of r's value if all of it is there, on consecutive lines.
func (s *scanner) joinRows(r run) {
	f := r.form
	var room [8]run
	parts := append(room[:0], r)
	for parts[0].offset > f.from {
		before, first, found := s.wrappedBefore(parts[0])
		if !found || !areRows(before, first) {
			return
		}
		parts[0] = first
		parts = slices.Insert(parts, 0, before)
	}
	for last := len(parts) - 1; parts[last].offset+parts[last].size() < f.to; last++ {
		previous, after, found := s.wrappedAfter(parts[last])
		if !found || !areRows(previous, after) {
			return
		}
		parts = append(parts[:last], previous, after)
	}
	if len(parts) == 1 || len(f.text) < pieceSize && f.isWordy() {
		return
	}
	first := len(s.hits)
	for _, part := range parts {
		m := s.compare(part)
		if (m.lacking || m.recased || m.spread && m.size < part.secretSize() || !s.followsOffset(m.start)) && f.isWordy() {
			s.hits = s.hits[:first]
			return
		}
		s.hits = append(s.hits, hit{start: m.start, end: m.end, of: f.of, name: f.of.names[0], number: f.number})
	}
	// The next scan can find the last part only along with the first.
	if parts[len(parts)-1].end+reach > s.horizon {
		s.unsettled = min(s.unsettled, parts[0].start)
	}
}

// followsOffset reports whether the line at a place starts as a dump's does. Words also meet on ordinary lines.
func (s *scanner) followsOffset(at int) bool {
	const rowWidth, offsetDigits = 100, 6
	line := s.raw[max(at-rowWidth, 0):at]
	line = line[bytes.LastIndexByte(line, '\n')+1:]
	return len(line)-len(bytes.TrimLeft(line, "0123456789abcdef")) >= offsetDigits
}

// areRows reports whether two parts are near enough, and each fills a row or is an end of the value.
func areRows(a, b run) bool {
	f := a.form
	return b.start-a.end <= maxMargin && (a.offset <= f.from || a.size() >= f.row) && (b.offset+b.size() >= f.to || b.size() >= f.row)
}
