package mask

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strconv"
)

const (
	// chunkSize is how much is searched at a time: little enough to stay in cache from one pass to the next.
	chunkSize = 64 << 10
	// heldLetters at the end of a stream are not settled until more follows, whatever the secrets are.
	heldLetters = 512
	// maxHeld bounds, in bytes, how far back those letters may lie.
	maxHeld = 64 << 10
	// reach is how many letters may lie between two parts of a value: a line of a dump or a table.
	reach = 128
	// cheapCompare is the longest run that may be compared again from each anchor inside it.
	cheapCompare = 256
)

// A hit is a match, in offsets of scanner.raw.
type hit struct {
	start, end int
	of         *credential
	name       string
	whole      bool
	number     int // of its form
}

// A run is a stretch of the view that equals a stretch of a form's letters.
type run struct {
	form       *form
	start, end int // in the view
	offset     int // of start, in the form
}

func (r run) size() int { return r.end - r.start }

// secretSize returns how many of the run's letters are not public.
func (r run) secretSize() int {
	return max(min(r.offset+r.size(), r.form.to)-max(r.offset, r.form.from), 0)
}

// A scanner finds the hits in the part of a stream that it has. It keeps no
// state between scans but that text, so how the stream is cut makes no difference.
type scanner struct {
	raw  []byte
	view view
	hits []hit // in order of their start

	settled   int   // no hit that starts before this offset can change, or appear
	open      []run // the runs that reach the end of the view, and could go on
	undecided []int // where guessable secrets start that the text ends with
	earlier   bool  // raw is not the start of the stream

	final     bool
	horizon   int      // a run that comes near this letter is not settled
	unsettled int      // the first letter of such a run
	recent    []run    // those of the present table that reach past the last anchor
	judged    []uint64 // see isJudged
}

// scan returns the index that it used.
func (s *scanner) scan(m *Matcher, final bool) *index {
	v := &s.view
	v.build(s.raw, final)
	x := m.indexFor(v)
	s.hits, s.open, s.undecided, s.final = s.hits[:0], s.open[:0], s.undecided[:0], final
	oldest := v.marks[max(sort.Search(len(v.marks), func(i int) bool { return v.marks[i].raw > len(s.raw)-maxHeld })-1, 0)]
	s.horizon = max(len(v.letters)-heldLetters, oldest.letter)
	s.unsettled = len(v.letters) + 1
	s.judged = s.judged[:0]
	for i := range x.tables {
		s.recent = s.recent[:0]
		t := &x.tables[i]
		if !t.always && (len(t.entries) == 0 || !s.mayHoldTextRows()) {
			continue
		}
		t.search(v.letters, func(e entry, at int) (skipTo int) {
			f := &x.forms[e.form]
			end := s.tryAnchor(f, int(e.offset), at)
			if end > at+t.size && t.isAlone(f) {
				return end - t.size
			}
			return at
		})
	}
	for _, c := range x.letterless {
		s.findAsItIs(c, c.text)
		if quoted := strconv.Quote(c.text); len(quoted) > len(c.text)+2 {
			s.findAsItIs(c, quoted[1:len(quoted)-1])
		}
	}
	slices.SortStableFunc(s.hits, compareHits)

	s.settled = len(s.raw)
	if !final {
		s.settled = min(max(v.markBefore(s.horizon).raw, oldest.raw), v.markBefore(s.unsettled).raw)
	}
	return x
}

// compareHits puts the hit that should name a marker first.
func compareHits(a, b hit) int {
	switch {
	case a.start != b.start:
		return a.start - b.start
	case a.end != b.end || a.whole == b.whole:
		return cmp.Or(b.end-a.end, a.number-b.number)
	case a.whole:
		return -1
	}
	return 1
}

// discard frees the text that no later scan needs, and returns its size.
func (s *scanner) discard() int {
	v := &s.view
	settled := sort.Search(len(v.marks), func(i int) bool { return v.marks[i].raw >= s.settled })
	first := min(settled, len(v.marks)-1)
	for first > 0 && v.marks[first].letter > v.marks[settled-1].letter-2*reach && v.marks[first].raw > s.settled-longValue {
		first--
	}
	size := v.marks[first].raw
	s.raw, s.earlier = s.raw[:copy(s.raw, s.raw[size:])], s.earlier || size > 0
	return size
}

// tryAnchor judges the run around an anchor, and returns its end if it is new.
func (s *scanner) tryAnchor(f *form, offset, at int) (end int) {
	kept := s.recent[:0]
	known := false
	for _, r := range s.recent {
		if r.end > at {
			kept = append(kept, r)
			known = known || r.form.number == f.number && (r.offset-r.start == offset-at || r.size() > cheapCompare && at+cheapCompare < r.end)
		}
	}
	s.recent = kept
	if known {
		return at
	}
	if f.spellAll != nil {
		all := *f
		all.letters = f.spellAll()
		all.to = len(all.letters)
		f = &all
	}
	r := s.runAt(f, at, offset)
	if r.end == at { // only the hash was the same
		return at
	}
	s.recent = append(s.recent, r)
	if r.end == len(s.view.letters) && r.offset+r.size() < f.to && !f.of.unheld && f.of.rule != inContext {
		s.open = append(s.open, r)
	}
	s.hold(r)
	if !s.isJudged(r) {
		s.judge(r)
	}
	return r.end
}

// isJudged notes r, and reports whether another table has found it already. It keeps one
// run for every eight letters; one that it forgets only yields the same hits again.
func (s *scanner) isJudged(r run) bool {
	slot, key := r.start/8, uint64(r.form.number+1)<<35|uint64(r.offset)<<3|uint64(r.start%8)
	if slot >= len(s.judged) {
		s.judged = append(s.judged, make([]uint64, slot+1-len(s.judged))...)
	}
	known := s.judged[slot] == key
	s.judged[slot] = key
	return known
}

// hold keeps a run in the text for the next scan, if what follows could add to it.
func (s *scanner) hold(r run) {
	if min(r.end+reach, len(s.view.letters)) > s.horizon && (!r.form.of.unheld || r.size() > heldLetters-reach) {
		s.unsettled = min(s.unsettled, r.start)
	}
}

// runAt returns the run in which the view's letter at is the form's letter at offset.
func (s *scanner) runAt(f *form, at, offset int) run {
	letters := s.view.letters
	back := 0
	for back < min(at, offset) && letters[at-back-1] == f.letters[offset-back-1] {
		back++
	}
	return run{form: f, start: at - back, end: at + commonPrefix(letters[at:], f.letters[offset:]), offset: offset - back}
}

func commonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+8 <= limit && load(a, n) == load(b, n) {
		n += 8
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func (s *scanner) findAsItIs(c *credential, text string) {
	for at := 0; ; at += len(text) {
		next := bytes.Index(s.raw[at:], []byte(text))
		if next < 0 {
			return
		}
		at += next
		s.addWhole(hit{start: at, end: at + len(text), of: c}, false)
	}
}
