package mask

import (
	"cmp"
	"slices"
	"strings"
)

// chunkSize is how much is searched at a time: little enough to stay in cache
// from one pass to the next.
const chunkSize = 64 << 10

// An ending says what follows the bytes that a scanner has.
type ending int

const (
	endOfChunk  ending = iota // more is at hand, so it costs nothing to hold a tail
	endOfWrite                // more may come at any time: hold as little as possible
	endOfStream               // nothing
)

// A scanner turns a stream into hits in order of their start. It reads the
// stream decoded, and near escapes also raw, because decoding can eat the edge
// of a secret that happens to follow a % or a backslash.
type scanner struct {
	index *index
	raw   window
	view  view
	lanes [2]lane
	hits  []hit
	taken int // how many of hits the caller has had
}

// reset starts a new stream, keeping the buffers.
func (s *scanner) reset() {
	s.raw, s.hits, s.taken = window{text: s.raw.text[:0]}, s.hits[:0], 0
	s.view.reset()
	s.lanes = [2]lane{{window: &s.raw, raw: &s.raw}, {window: &s.view.window, raw: &s.raw, view: &s.view}}
}

// scan searches what was added to raw. No later hit starts before settled, and
// hits are the new ones that do; they are valid until the next call.
func (s *scanner) scan(ending ending) (hits []hit, settled int) {
	s.hits = slices.Delete(s.hits, 0, s.taken)
	s.raw.spare(0)
	s.view.decode(&s.raw, &s.index.traits, ending == endOfStream)
	// Whether the inside of an unfinished token is in doubt is not known yet.
	// A line break has no inside, and must not be held.
	judgeable := s.raw.end()
	if s.view.read < judgeable && strings.IndexByte(lossyStarts, s.raw.text[s.view.read-s.raw.base]) >= 0 {
		judgeable = s.view.read
	}
	raw, decoded := &s.lanes[0], &s.lanes[1]
	s.hits = raw.advance(s.index, s.view.doubts, judgeable, s.hits, ending)
	s.hits = decoded.advance(s.index, []span{{s.view.base, s.view.end()}}, s.view.end(), s.hits, ending)
	if settled = raw.cursor; decoded.cursor < decoded.end() {
		start, _ := decoded.rawRange(decoded.cursor)
		settled = min(settled, start)
	}
	slices.SortFunc(s.hits, compareHits)
	s.taken, _ = slices.BinarySearchFunc(s.hits, settled, func(h hit, offset int) int { return cmp.Compare(h.start, offset) })
	return s.hits[:s.taken], settled
}

// compareHits puts the hit that should name a marker first.
func compareHits(a, b hit) int {
	switch {
	case a.start != b.start:
		return a.start - b.start
	case a.end != b.end:
		return b.end - a.end
	case a.whole == b.whole:
		return int(a.secret) - int(b.secret)
	case a.whole:
		return -1
	}
	return 1
}

// discardBefore frees what neither the caller, from offset on, nor a lane needs.
// A lane looks back one byte, for the edge of a word.
func (s *scanner) discardBefore(offset int) {
	unjudged, _ := s.view.rawRange(s.lanes[1].cursor)
	s.raw.discardBefore(min(offset, unjudged, s.lanes[0].cursor-1))
	s.view.doubts = slices.DeleteFunc(s.view.doubts, func(d span) bool { return d.to <= s.lanes[0].cursor })
	s.view.discardBefore(s.lanes[1].cursor - 1)
}
