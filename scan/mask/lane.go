package mask

import (
	"bytes"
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
			if hits, to = l.find(x, &x.filters[i], hits, from, to, ending == endOfStream); i == 0 && l.awaitsWhole {
				limit = to
			}
		}
	}
	l.cursor = l.base + limit
	return hits
}

// find looks for the anchors of f, and also returns how far it got: it stops
// where the text ends inside what may be a whole form.
func (l *lane) find(x *index, f *filter, hits []hit, from, limit int, final bool) ([]hit, int) {
	last := min(limit, len(l.text)-f.shortest+1)
	for at := from; ; at++ {
		if f.longest == anchorSize {
			at = max(at, l.coveredTo-l.base)
		}
		if at = f.next(l.text, at, last); at >= last {
			return hits, limit
		}
		if f.longest == anchorSize && at+anchorSize <= len(l.text) && f.long.has(l.text, at) {
			var awaits bool
			if hits, awaits = l.appendLong(x, hits, at, final); awaits {
				l.awaitsWhole = true
				return hits, at
			}
		}
		if f.shortest < anchorSize && f.short.has(l.text, at) {
			hits = l.appendShort(x, f, hits, at)
		}
	}
}

// appendShort appends the forms under anchorSize, of those that f is for, that start at text[at].
func (l *lane) appendShort(x *index, f *filter, hits []hit, at int) []hit {
	text := l.text[at:min(len(l.text), at+f.longest)]
	forms, _ := x.short.split(text)
	for ; ; forms = forms[:len(forms)-1] {
		if forms = x.short.lastPrefix(forms, text, f.shortest); len(forms) == 0 {
			return hits
		}
		form := x.forms[forms[len(forms)-1]]
		if size := int(form.size); size >= f.shortest && (!form.word || l.isWord(at, size, form)) {
			hits = append(hits, l.hit(at, size, form.secret, true))
		}
	}
}

// appendLong appends the longer forms that start at text[at], or else a fragment.
func (l *lane) appendLong(x *index, hits []hit, at int, final bool) (_ []hit, awaitsWhole bool) {
	text, cutShort := l.text[at:], form{}
	if l.base+at >= l.comparedTo {
		before, after := x.long.split(text)
		if nearest, shared := x.nearest(before, after, text); shared >= anchorSize {
			if !final && shared == len(text) && int(nearest.size) > shared {
				return hits, true
			}
			if shared > cheapCompare {
				l.comparedTo = l.base + at + shared/2
			}
			if wholes := l.appendWholes(x, hits, before, at); len(wholes) > len(hits) {
				return wholes, false
			}
			cutShort = nearest
		}
	}
	secret, ok := cutShort.secret, cutShort.step > 0 // the best name for such a value
	if !ok {
		secret, ok = x.fragmentOf(text[:anchorSize])
	}
	if ok {
		hits = append(hits, l.hit(at, anchorSize, secret, false))
	}
	return hits, false
}

// appendWholes appends those of forms that start at text[at]. Masking needs only
// the longest, and nothing that lies inside it.
func (l *lane) appendWholes(x *index, hits []hit, forms []uint32, at int) []hit {
	for ; ; forms = forms[:len(forms)-1] {
		if forms = x.long.lastPrefix(forms, l.text[at:], anchorSize); len(forms) == 0 {
			return hits
		}
		form := x.forms[forms[len(forms)-1]]
		hits = append(hits, l.hit(at, int(form.size), form.secret, true))
		if x.fragments {
			l.coveredTo = l.base + at + int(form.size) - anchorSize + 1
			return hits
		}
	}
}

// nearest returns, of the forms that sort before and after text, the one that
// shares the most with its start, the longer one in a tie, and how much it shares.
func (x *index) nearest(before, after []uint32, text []byte) (nearest form, shared int) {
	for _, neighbour := range [...][]uint32{before[max(len(before)-1, 0):], after} {
		if len(neighbour) == 0 {
			continue
		}
		f := x.forms[neighbour[0]]
		if size := commonPrefix(x.textOf(f), text); size >= shared {
			nearest, shared = f, size
		}
	}
	return nearest, shared
}
