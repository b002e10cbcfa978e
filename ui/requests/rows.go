package requests

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hush/runner/terms"
	"hush/ui/cardtext"
	"hush/ui/kit"
)

const labelWidth = 9

func toneOf(row cardtext.Row) kit.Tone {
	return [...]kit.Tone{terms.Normal: kit.Plain, terms.Main: kit.Strong, terms.Quiet: kit.Dim, terms.Warning: kit.Waiting, terms.Safe: kit.Good}[row.Tone]
}

// cutting is which of the lesser facts get only one line each.
type cutting int

const (
	cutNone cutting = iota
	cutAllButValues
	cutAll
)

// drawRows lays facts out beside their labels, and returns the line at which each vital one ends.
func drawRows(rows []cardtext.Row, width int, cut cutting) (lines []string, vital []int) {
	for _, row := range rows {
		if row.Value && kit.Width(row.Text) > width-labelWidth {
			row.Text = strings.Join(strings.Fields(row.Text), " ")
		}
		parts := []string{shorten(row, width-labelWidth)}
		if row.Vital || row.Bulk || cut == cutNone || cut == cutAllButValues && row.Value {
			parts = kit.Fold(row.Text, width-labelWidth)
		}
		label := kit.Fit(kit.Dim.Of(row.Label), labelWidth)
		if row.Selected {
			label = kit.Fit(kit.Dim.Of(row.Label), labelWidth-2) + kit.Accent.Of("▸ ")
		}
		for _, part := range parts {
			lines = append(lines, label+toneOf(row).Of(part))
			label = kit.Spaces(labelWidth)
		}
		if row.Vital {
			vital = append(vital, len(lines)-1)
		}
	}
	return lines, vital
}

// shorten keeps both ends of a path, and the start of anything else.
func shorten(row cardtext.Row, width int) string {
	if kit.Width(row.Text) <= width || !strings.ContainsAny(row.Text[:1], "/~") {
		return kit.Cut(row.Text, width)
	}
	head := ansi.Truncate(row.Text, width/4, "")
	return head + kit.CutStart(row.Text, width-kit.Width(head))
}

// drawWords lays out the agent's own text, with a mark before every line.
func drawWords(words []string, width int) (lines []string) {
	for _, line := range words {
		for _, part := range kit.Fold(line, width-2) {
			lines = append(lines, kit.Dim.Of("┆ "+part))
		}
	}
	return lines
}

// describe writes a card's facts, and then the agent's words, on a sheet.
func describe(sheet *kit.Sheet, card cardtext.Card) {
	lines, _ := drawRows(card.Rows, sheet.Width, cutNone)
	sheet.Lines = append(sheet.Lines, lines...)
	if len(card.Words) > 0 {
		sheet.Heading(cardtext.WordsHeading)
		sheet.Lines = append(sheet.Lines, drawWords(card.Words, sheet.Width)...)
	}
}
