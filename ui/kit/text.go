package kit

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hush/ui/inert"
)

// Width returns the number of cells that a styled line takes.
func Width(line string) int { return ansi.StringWidth(line) }

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Cut shortens a styled line to at most width cells, and marks the cut.
func Cut(line string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(line, width, "…")
}

// CutStart is [Cut] for plain text whose end matters most, such as a path.
func CutStart(text string, width int) string {
	text = inert.Line(text)
	over := Width(text) - width
	if over <= 0 {
		return text
	}
	rest := ansi.TruncateLeft(text, over+1, "")
	if Width(rest) >= width { // the cut fell inside a wide character
		rest = ansi.TruncateLeft(text, over+2, "")
	}
	return Cut("…"+rest, width)
}

// Fit cuts or pads a styled line to exactly width cells.
func Fit(line string, width int) string {
	has := Width(line)
	if has > width {
		line = Cut(line, width)
		has = Width(line)
	}
	return line + Spaces(width-has)
}

// Spread puts two styled texts at the ends of a line. The left one gives way
// first, but keeps half of the line.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	right = Cut(right, width-1-min(Width(left), width/2))
	return Fit(left, width-1-Width(right)) + " " + right
}

// Wrap makes plain text inert and breaks it into lines of at most width cells.
func Wrap(text string, width int) []string {
	width = max(width, 2)
	// A break at a hyphen would split names, hosts and flags. Inert text holds no private-use character.
	const solidHyphen = "\ue000"
	text = ansi.Wrap(strings.ReplaceAll(inert.Lines(text), "-", solidHyphen), width, "")
	return strings.Split(ansi.Hardwrap(strings.ReplaceAll(text, solidHyphen, "-"), width, true), "\n")
}

// Fold breaks inert text into lines, after a space where it can. Unlike word
// wrapping, it drops no character.
func Fold(text string, width int) (lines []string) {
	start, used, afterSpace, sinceSpace := 0, 0, 0, 0
	for at := 0; at < len(text); {
		cluster, cells := ansi.FirstGraphemeCluster(text[at:], ansi.GraphemeWidth)
		for used > 0 && used+cells > width {
			end := at
			used = 0
			if afterSpace > start && sinceSpace < width/2 {
				end, used = afterSpace, sinceSpace
			}
			lines, start = append(lines, text[start:end]), end
		}
		at, used, sinceSpace = at+len(cluster), used+cells, sinceSpace+cells
		if cluster == " " {
			afterSpace, sinceSpace = at, 0
		}
	}
	return append(lines, text[start:])
}
