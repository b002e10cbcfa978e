package kit

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hush/ui/inert"
	"hush/vault/problem"
)

const (
	labelWidth = 11
	rowWidth   = 80 // the eye loses a row whose ends are further apart
)

// Sheet lays out the body of a detail panel or a dialog. Plain text given to
// it is made inert and wrapped, never cut.
type Sheet struct {
	Width int
	// Height is how many lines are in sight, where that is known. More scroll.
	Height int
	Lines  []string
}

// Text adds a paragraph of plain text.
func (s *Sheet) Text(tone Tone, text string) { s.Item("", tone, text) }

// Fact adds plain text beside a label.
func (s *Sheet) Fact(label string, tone Tone, text string) {
	s.Item(Fit(Dim.Of(label), labelWidth), tone, text)
}

// Item adds plain text that hangs from a styled lead, such as a glyph.
func (s *Sheet) Item(lead string, tone Tone, text string) {
	indent := Width(lead)
	for _, line := range Wrap(text, s.Width-indent) {
		s.Lines = append(s.Lines, lead+tone.Of(line))
		lead = Spaces(indent)
	}
}

// Verbatim adds text whose every space counts, such as a value or a key.
func (s *Sheet) Verbatim(tone Tone, text string) {
	for line := range strings.SplitSeq(ansi.Hardwrap(inert.Lines(text), s.Width, true), "\n") {
		s.Lines = append(s.Lines, tone.Of(line))
	}
}

// Row adds one line with a styled text at each end.
func (s *Sheet) Row(left, right string) {
	s.Lines = append(s.Lines, Spread(left, right, min(s.Width, max(rowWidth, Width(left+right)+1))))
}

// Heading starts a section.
func (s *Sheet) Heading(text string) {
	s.Gap()
	s.Text(Strong, text)
}

// Gap adds a blank line, unless there is one already.
func (s *Sheet) Gap() {
	if n := len(s.Lines); n > 0 && s.Lines[n-1] != "" {
		s.Lines = append(s.Lines, "")
	}
}

// Error adds what went wrong and the next step.
func (s *Sheet) Error(err error) {
	what, next := problem.Of(err).What, problem.Of(err).Next.In(KeyFor)
	s.Item(Bad.Of("✗ "), Bad, what)
	if next != "" {
		s.Item(Dim.Of("→ "), Plain, next)
	}
}

// Hints adds the keys that work now, on as many lines as they need.
func (s *Sheet) Hints(keys ...Binding) {
	start := 0
	for i := 1; i < len(keys); i++ {
		if Width(Hints(keys[start:i+1]...)) > s.Width {
			s.Lines = append(s.Lines, Hints(keys[start:i]...))
			start = i
		}
	}
	s.Lines = append(s.Lines, Hints(keys[start:]...))
}
