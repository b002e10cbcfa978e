package match

import (
	"bytes"
	"math/bits"
	"sort"
)

// cheapCompare is the longest comparison that may be repeated at every
// position. After a longer one, whole forms are not tried again within its
// first half, which keeps the search linear for a value that repeats itself.
const cheapCompare = 256

// A hit is a match, in raw offsets.
type hit struct {
	start, end int
	secret     uint32
	whole      bool
}

// A lane runs the index over one reading of the stream. What it finds at a
// position depends only on the stream, never on how much of it has arrived: it
// stops at the first position that it cannot judge yet.
type lane struct {
	*window
	raw  *window
	view *view // nil when the lane reads the raw stream

	cursor      int // every start before it is judged
	coveredTo   int // long anchors before it lie inside a whole form
	comparedTo  int // see cheapCompare
	awaitsWhole bool
}

func (l *lane) rawRange(offset int) (start, end int) {
	if l.view == nil {
		return offset, offset + 1
	}
	return l.view.rawRange(offset)
}

// insideWord reports whether text[at-1] and text[at] belong to one word.
func (l *lane) insideWord(at int) bool {
	return at > 0 && at < len(l.text) && isWordByte(l.text[at-1]) && isWordByte(l.text[at]) &&
		(l.view == nil || !l.view.gapAt(l.base+at))
}

// isWord reports whether text[at:at+size] stands alone. It may be folded once;
// more lines are a list, as when seq prints 1, 2, 3 and 4.
func (l *lane) isWord(at, size int, f form) bool {
	if l.insideWord(at) || l.insideWord(at+size) {
		return false
	}
	h := l.hit(at, size, f.secret, true)
	return f.lines || bytes.Count(l.raw.slice(h.start, h.end), []byte{'\n'}) <= 1
}

func (l *lane) shortestBegunAt(x *index, at int) int {
	return x.shortestBegunBy(l.text[at:], l.insideWord(at), l.view != nil && l.view.endsInGap)
}

func (l *lane) hit(at, size int, secret uint32, whole bool) hit {
	start, _ := l.rawRange(l.base + at)
	_, end := l.rawRange(l.base + at + size - 1)
	return hit{start, end, secret, whole}
}

// advance judges as many positions before stop as it can, and appends what it
// finds. Only the positions within spans can start a match.
func (l *lane) advance(x *index, spans []span, stop int, hits []hit, ending ending) []hit {
	from, limit := l.cursor-l.base, len(l.text)
	if ending != endOfStream {
		limit = max(from, limit-anchorSize+1)
	}
	for ending == endOfWrite && limit < len(l.text) && l.shortestBegunAt(x, limit) == 0 {
		limit++
	}
	limit = min(limit, stop-l.base)
	l.awaitsWhole = false
	for _, s := range spans {
		from, to := max(from, s.from-l.base), min(limit, s.to-l.base)
		for i := 0; i < len(x.filters) && from < to; i++ {
			if f := x.filters[i]; f.sizes != 1<<anchorSize {
				hits = l.findShort(x, f, hits, from, to)
			} else if hits, to = l.findLong(x, f, hits, from, to, ending == endOfStream); l.awaitsWhole {
				limit = to
			}
		}
	}
	l.cursor = l.base + limit
	return hits
}

func (l *lane) findShort(x *index, f *filter, hits []hit, from, limit int) []hit {
	for at := f.next(l.text, from, limit); at < limit; at = f.next(l.text, at+1, limit) {
		for sizes := f.sizes; sizes != 0; sizes &= sizes - 1 {
			size := bits.TrailingZeros32(sizes)
			if at+size > len(l.text) {
				break
			}
			a := x.anchors[*x.slotOf(l.text[at : at+size])]
			if a.starts == 0 {
				continue
			}
			for _, i := range x.groups[a.starts-1] {
				if form := x.forms[i]; !form.word || l.isWord(at, size, form) {
					hits = append(hits, l.hit(at, size, form.secret, true))
				}
			}
		}
	}
	return hits
}

// findLong also returns how far it got: it stops where the text ends inside
// what may be a whole form.
func (l *lane) findLong(x *index, f *filter, hits []hit, from, limit int, final bool) ([]hit, int) {
	last := min(limit, len(l.text)-anchorSize+1)
	for at := from; ; at++ {
		if at = f.next(l.text, max(at, l.coveredTo-l.base), last); at >= last {
			return hits, limit
		}
		a := x.anchors[*x.slotOf(l.text[at : at+anchorSize])]
		secret, before := a.fragment-1, len(hits)
		if a.starts != 0 && l.base+at >= l.comparedTo {
			group := x.groups[a.starts-1]
			nearest, shared := x.nearest(group, l.text[at:])
			if !final && at+shared == len(l.text) && int(nearest.size) > shared {
				l.awaitsWhole = true
				return hits, at
			}
			if shared > cheapCompare {
				l.comparedTo = l.base + at + shared/2
			}
			if nearest.step > 0 {
				secret = nearest.secret // the best name for a value that was cut short
			}
			hits = l.appendWholes(x, hits, group, at, shared)
		}
		if a.fragment != 0 && len(hits) == before {
			hits = append(hits, l.hit(at, anchorSize, secret, false))
		}
	}
}

// appendWholes appends the forms of group that text[at:at+size] starts with.
// Masking needs only the longest, and nothing that lies inside it.
func (l *lane) appendWholes(x *index, hits []hit, group []uint32, at, size int) []hit {
	for {
		text := l.text[at : at+size]
		n := x.countUpTo(group, text)
		if n == 0 {
			return hits
		}
		form := x.forms[group[n-1]]
		group, size = group[:n-1], commonPrefix(x.textOf(form), text)
		if size < int(form.size) {
			continue
		}
		hits = append(hits, l.hit(at, size, form.secret, true))
		if x.fragments {
			l.coveredTo = l.base + at + size - anchorSize + 1
			return hits
		}
	}
}

// countUpTo returns how many forms of group sort at or before text.
func (x *index) countUpTo(group []uint32, text []byte) int {
	return sort.Search(len(group), func(i int) bool { return bytes.Compare(x.textOf(x.forms[group[i]]), text) > 0 })
}

// nearest returns the form of group that shares the most with the start of
// text, the longer one in a tie, and how much it shares.
func (x *index) nearest(group []uint32, text []byte) (nearest form, shared int) {
	n := x.countUpTo(group, text)
	for _, i := range group[max(n-1, 0):min(n+1, len(group))] {
		if size := commonPrefix(x.textOf(x.forms[i]), text); size >= shared {
			nearest, shared = x.forms[i], size
		}
	}
	return nearest, shared
}
