package command

import "testing"

func TestColoursGoHoweverTheyAreCut(t *testing.T) {
	const coloured = "\x1b[1;38;5;196mé\x1b[0m \x1b(B\x1b[?25l\x1b7a\x1b]8;;http://x\x1b\\link\x1b]8;;\a [1m\x1b]0;open\nb\x1b[\n"
	for cut := range len(coloured) {
		var filter colourFilter
		if got := string(filter.strip([]byte(coloured[:cut]))) + string(filter.strip([]byte(coloured[cut:]))); got != "é alink [1m\nb\n" {
			t.Fatalf("cut at %d: %q", cut, got)
		}
	}
}
