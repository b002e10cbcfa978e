package match

import (
	"bytes"
	"slices"
)

// openings map one or two bytes to the size of the shortest anchor they start.
type openings struct {
	byByte [256]uint8
	byPair [1 << 14]uint8
}

func pairOf(text []byte) int { return int(text[0]&0x7f)<<7 | int(text[1]&0x7f) }

func (x *index) headOf(text []byte) *uint32 {
	return &x.heads[int((load(text, 0)&0xffffff)*hashFactor>>36)&(len(x.heads)-1)]
}

// mayStart looks at two bytes of text. Without openings, nothing is searched for.
func (o *openings) mayStart(text []byte) bool {
	return o != nil && (o.byPair[pairOf(text)] > 0 || o.byByte[text[0]] == 1)
}

// lower makes *shortest at most size; 0 stands for none yet.
func lower(shortest *uint8, size int) {
	if *shortest == 0 || int(*shortest) > size {
		*shortest = uint8(size)
	}
}

// shortestBegunBy returns the size of the shortest anchor that cannot be judged
// until more follows tail, or 0. A secret that only counts as a whole word
// cannot begin inside one, and need not wait if the word is known to have ended.
func (x *index) shortestBegunBy(tail []byte, insideWord, wordEnded bool) int {
	floor := x.traits.openings.byByte[tail[0]]
	if floor > 0 && len(tail) > 1 {
		floor = x.traits.openings.byPair[pairOf(tail)]
	}
	switch {
	case floor == 0:
		return 0
	case len(tail) <= 2 && (insideWord || wordEnded && int(floor) == len(tail)):
		return max(int(floor), minUnbounded)
	case len(tail) <= 2:
		return int(floor)
	case len(tail) >= 8 && !slices.ContainsFunc(x.filters, func(f *filter) bool { return f.has(tail, 0) }):
		return 0
	}
	var shortest uint8
	for i := *x.headOf(tail); i != 0 && shortest != floor; i = x.anchors[i].sameHead {
		a := &x.anchors[i]
		if !bytes.HasPrefix(x.text[a.at:], tail) {
			continue
		}
		size := x.sizeOf(a)
		waits := size > len(tail)
		if size < anchorSize && slices.ContainsFunc(x.groups[a.starts-1], func(f uint32) bool { return x.forms[f].word }) {
			waits = (waits || size == len(tail) && !wordEnded) && (!insideWord || len(x.groups[a.starts-1]) > 1)
		}
		if waits {
			lower(&shortest, size)
		}
	}
	return int(shortest)
}
