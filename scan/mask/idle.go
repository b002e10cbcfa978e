package mask

import (
	"bytes"
	"slices"
	"strings"
)

// maxIdleRelease is how many characters of a possible match a pause releases.
const maxIdleRelease = 5

// releasable returns the raw offset up to which unsettled bytes may be shown
// during a pause. Bytes before masked are behind a marker already.
func (s *scanner) releasable(masked int) int {
	limit := s.raw.end()
	hits := slices.Clone(s.hits[s.taken:])
	for _, l := range s.lanes {
		limit = min(limit, s.firstTelling(&l, masked))
		// A complete match can wait behind one that is still open. l is a copy.
		hits = l.advance(s.index, []span{{l.base, l.end()}}, l.end(), hits, endOfStream)
	}
	for _, h := range hits {
		if h.end > masked {
			limit = min(limit, h.start)
		}
	}
	return limit
}

// firstTelling returns the raw offset of the first possible match that would
// show more than maxIdleRelease characters, or more than half of a short secret.
func (s *scanner) firstTelling(l *lane, masked int) int {
	visible := l.end()
	for visible > max(l.cursor, l.end()-anchorSize) {
		if start, _ := l.rawRange(visible - 1); start < masked {
			break
		}
		visible--
	}
	for offset := l.cursor; offset < l.end(); offset++ {
		at, size := offset-l.base, anchorSize
		if offset > l.cursor || !l.awaitsWhole {
			size = l.shortestBegunAt(s.index, at)
		}
		if size > 0 && l.end()-max(offset, visible) > min(maxIdleRelease, size/2) && !s.endsLineWithScheme(l.text[at:]) {
			start, _ := l.rawRange(offset)
			return start
		}
	}
	return s.raw.end()
}

// endsLineWithScheme spots a line such as "waiting for postgres". Its last word
// is public, and far less likely to be a folded URL than all there is to see.
func (s *scanner) endsLineWithScheme(tail []byte) bool {
	return len(tail) < anchorSize && bytes.HasSuffix(s.raw.text, []byte{'\n'}) &&
		slices.ContainsFunc(s.index.schemes, func(scheme string) bool { return strings.HasPrefix(scheme, string(tail)) })
}
