package setfile

import (
	"strings"

	"hush/vault/varname"
)

// The parts of a conflict in git's text merge, as bits.
const (
	oursPart = 1 << iota
	basePart
	theirsPart
)

// hunk follows conflict markers through a file.
type hunk struct {
	part  int            // 0 outside a conflict
	names map[string]int // the parts that hold each name
	depth int
	// nested is true where markers were committed and merged again, so that the parts cannot be told.
	nested bool
}

func isMarker(row string) bool {
	return len(row) >= 7 && strings.ContainsRune("<=>|", rune(row[0])) && strings.Count(row[:7], row[:1]) == 7
}

func (h *hunk) inBase() bool { return h.part == basePart && !h.nested }

func (h *hunk) add(name string) {
	if h.depth > 0 && varname.Valid(name) {
		h.names[name] |= h.part
	}
}

// mark takes a marker. At the end of a conflict it returns the names that one
// side may have taken out. In a merge, a name on one side is taken for an
// addition unless the base shows it. But when git replays a commit, whose
// subject it puts in brackets, it may as well be what a revert takes out or
// what a cherry-pick was to leave behind.
func (h *hunk) mark(row string) (doubtful []string) {
	switch {
	case row[0] == '<' && h.depth == 0:
		*h = hunk{part: oursPart, names: map[string]int{}, depth: 1}
	case h.depth == 0:
	case row[0] == '<':
		h.depth, h.nested = h.depth+1, true
	case row[0] == '|':
		h.part = basePart
	case row[0] == '=':
		h.part = theirsPart
	case h.depth > 1:
		h.depth--
	default:
		for name, parts := range h.names {
			sides := parts &^ basePart
			oneSided := sides == oursPart || sides == theirsPart
			if h.nested || oneSided && (parts != sides || strings.Contains(row, " (")) {
				doubtful = append(doubtful, name)
			}
		}
		*h = hunk{}
	}
	return doubtful
}
