package mask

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

func (o *openings) add(anchor []byte) {
	lower(&o.byByte[anchor[0]], len(anchor))
	if len(anchor) > 1 {
		lower(&o.byPair[pairOf(anchor)], len(anchor))
	}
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
	floor := x.openings.byByte[tail[0]]
	if floor > 0 && len(tail) > 1 {
		floor = x.openings.byPair[pairOf(tail)]
	}
	switch {
	case floor == 0:
		return 0
	case len(tail) <= 2 && (insideWord || wordEnded && int(floor) == len(tail)):
		return max(int(floor), minUnbounded)
	case len(tail) <= 2:
		return int(floor)
	case len(tail) >= 8 && !slices.ContainsFunc(x.filters, func(f filter) bool { return f.grams.has(tail, 0) }):
		return 0
	}
	var shortest uint8
	before, after := x.short.split(tail)
	for i := len(before) - 1; i >= 0 && bytes.Equal(x.short.textOf(before[i]), tail); i-- {
		if x.forms[before[i]].word && !wordEnded && !insideWord {
			return len(tail)
		}
	}
	for _, i := range after {
		f := x.forms[i]
		if shortest == floor || !bytes.HasPrefix(x.textOf(f), tail) {
			break
		}
		if !f.word || !insideWord {
			lower(&shortest, int(f.size))
		}
	}
	if shortest == 0 && len(tail) < anchorSize && (x.pieces.extends(tail) || x.long.extends(tail)) {
		return anchorSize
	}
	return int(shortest)
}
