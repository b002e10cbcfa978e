package mask

import (
	"bytes"
	"math/bits"
	"slices"
	"sort"
	"sync"
)

// maxKey is how many leading bytes of a text choose its bucket.
const maxKey = 3

// A shelf holds numbered texts in four bytes each. Texts that start alike share
// a bucket, which is sorted when it is first read: most never are.
type shelf struct {
	textOf  func(item uint32) []byte
	keyMask uint64
	items   []uint32
	starts  []uint32 // where each bucket begins in items, and where the last ends
	sorted  []sync.Once
}

// newShelf copies items, whose texts start at offsets of text and have at least
// shortest bytes.
func newShelf(text []byte, offsets, items []uint32, shortest int, textOf func(uint32) []byte) shelf {
	buckets := 1 << bits.Len(uint(max(len(items)/16, min(len(items), 1023))))
	s := shelf{
		textOf: textOf, keyMask: 1<<(8*min(shortest, maxKey)) - 1,
		items: make([]uint32, len(items)), starts: make([]uint32, buckets+1), sorted: make([]sync.Once, buckets),
	}
	for _, at := range offsets {
		s.starts[s.keyOf(load(text, int(at)))]++
	}
	for i := range buckets {
		s.starts[i+1] += s.starts[i]
	}
	for i, at := range offsets {
		start := &s.starts[s.keyOf(load(text, int(at)))]
		*start--
		s.items[*start] = items[i]
	}
	return s
}

func (s *shelf) keyOf(head uint64) int {
	return int(head&s.keyMask*hashFactor>>40) & (len(s.sorted) - 1)
}

// split returns the bucket for text, as the items that sort at or before text and
// those that sort after it. Of equal texts the lowest number comes last, and so
// is the first to be met on the way back. The text has slack.
func (s *shelf) split(text []byte) (before, after []uint32) {
	key := s.keyOf(load(text, 0))
	bucket := s.items[s.starts[key]:s.starts[key+1]]
	if len(bucket) > 1 {
		s.sorted[key].Do(func() { slices.SortFunc(bucket, s.compare) })
	}
	n := s.countUpTo(bucket, text)
	return bucket[:n], bucket[n:]
}

func (s *shelf) compare(a, b uint32) int {
	if order := bytes.Compare(s.textOf(a), s.textOf(b)); order != 0 {
		return order
	}
	return int(b) - int(a)
}

// countUpTo returns how many of the sorted items come at or before text.
func (s *shelf) countUpTo(items []uint32, text []byte) int {
	return sort.Search(len(items), func(i int) bool { return bytes.Compare(s.textOf(items[i]), text) > 0 })
}

// lastPrefix finds the longest of items that text starts with, given items that
// sort at or before text. It returns them up to that one, or none if it would
// have fewer than shortest bytes.
func (s *shelf) lastPrefix(items []uint32, text []byte, shortest int) []uint32 {
	for len(items) > 0 {
		last := s.textOf(items[len(items)-1])
		shared := commonPrefix(last, text)
		if shared == len(last) {
			return items
		}
		if shared < shortest {
			break
		}
		text = text[:shared]
		items = items[:s.countUpTo(items, text)]
	}
	return nil
}

// extends reports whether some text on the shelf is prefix and more.
func (s *shelf) extends(prefix []byte) bool {
	_, after := s.split(prefix)
	return len(after) > 0 && bytes.HasPrefix(s.textOf(after[0]), prefix)
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b []byte) int {
	limit := min(len(a), len(b))
	n := 0
	for n+8 <= limit && load(a, n) == load(b, n) {
		n += 8
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
