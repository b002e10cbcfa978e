package kit

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hush/ui/inert"
)

func TestLayoutNeverOverflowsAndWrappingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word", " ", "  ", "-", "--flag", "名前", "é", "e\u0301", "🙂", "\n", "\x1b[2J", "\u202e", "\ue000", "\xff"}
	solid := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for range 2000 {
		text, width := "", 4+random.IntN(30)
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		lines := Wrap(text, width)
		if solid(strings.Join(lines, "")) != solid(inert.Lines(text)) {
			t.Fatalf("wrapping %q to %d gave %q", text, width, lines)
		}
		input := Input{before: text, after: text}
		for _, line := range append(lines, CutStart(text, width), input.View(width, true)) {
			if Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		line := Plain.Of(text)
		for _, line := range append(Box{Title: text, Badge: line}.Draw([]string{line}, width, 3), Fit(line, width), Spread(line, line, width)) {
			if Width(line) != width {
				t.Fatalf("%q is not %d wide", line, width)
			}
		}
	}
}

func TestWrapKeepsHyphenatedNamesWhole(t *testing.T) {
	if got := Wrap("use the set shop-prod", 18); !slices.Equal(got, []string{"use the set", "shop-prod"}) {
		t.Fatalf("got %q", got)
	}
}
