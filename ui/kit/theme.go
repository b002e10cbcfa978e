// Package kit holds the parts that the window's panes are made of: the theme,
// lists, dialogs, key bindings, and the [Shell] through which a pane acts.
package kit

import (
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"

	"hush/ui/inert"
)

// Tone is a colour named by its role. No tone paints the background, and no
// state is shown by tone alone.
type Tone int

const (
	Plain Tone = iota
	Strong
	Dim
	Accent
	Waiting
	Good
	Bad
)

var tones = [...]struct {
	color lipgloss.AdaptiveColor
	bold  bool
}{
	Strong:  {bold: true},
	Dim:     {color: lipgloss.AdaptiveColor{Light: "242", Dark: "245"}},
	Accent:  {color: lipgloss.AdaptiveColor{Light: "25", Dark: "75"}, bold: true},
	Waiting: {color: lipgloss.AdaptiveColor{Light: "130", Dark: "214"}},
	Good:    {color: lipgloss.AdaptiveColor{Light: "28", Dark: "78"}},
	Bad:     {color: lipgloss.AdaptiveColor{Light: "160", Dark: "203"}},
}

// Of returns text as one inert line in this tone. All text reaches the screen
// through it, so tones are put side by side and never nested.
func (t Tone) Of(text string) string {
	text = inert.Line(text)
	if t == Plain || text == "" {
		return text
	}
	codes := lightCodes
	if lipgloss.HasDarkBackground() {
		codes = darkCodes
	}
	return codes()[t].before + text + codes()[t].after
}

type toneCodes [len(tones)]struct{ before, after string }

// Rendering a style costs more than all else in a frame, so each tone is rendered once for each background.
var darkCodes, lightCodes = sync.OnceValue(renderTones), sync.OnceValue(renderTones)

func renderTones() *toneCodes {
	var codes toneCodes
	for t := range codes {
		codes[t].before, codes[t].after, _ = strings.Cut(Tone(t).style().Render("x"), "x")
	}
	return &codes
}

func (t Tone) style() lipgloss.Style {
	return lipgloss.NewStyle().Foreground(tones[t].color).Bold(tones[t].bold)
}
