package zut

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"hush/runner"
	"hush/runner/approval"
	"hush/ui/cardtext"
	"hush/ui/kit"
)

// zut tells no size and cuts off what does not fit, so a card keeps to what an 80x24 terminal shows.
const (
	width      = 60
	height     = 13
	labelWidth = 9
	page       = 6
)

// body is the part of a card that scrolls.
type body struct {
	plan   *runner.Plan
	length cardtext.Length
	place  int
	title  string
	lines  []string
	vital  int // lines that must be seen before the request is allowed
}

func (c *card) layOut() {
	if c.body.plan == c.Plan && c.body.length == c.length && c.body.place == c.Place() {
		return
	}
	if c.body.title != c.Plan.Title || !c.Seen() && c.body.length == c.length && c.body.place == c.Place() {
		c.top = 0
	}
	card := cardtext.Showing(c.Card, c.length)
	c.body = body{plan: c.Plan, length: c.length, place: c.Place(), title: card.Title}
	for _, row := range card.Rows {
		label := row.Label
		if row.Selected {
			label = fmt.Sprintf("%-*s>", labelWidth-2, label)
		}
		for _, line := range kit.Fold(row.Text, width-labelWidth) {
			c.body.lines = append(c.body.lines, fmt.Sprintf("%-*s%s", labelWidth, label, line))
			// The bar keeps the rest of a long command from passing for a row of its own.
			label = kit.Spaces(labelWidth-2) + "│"
		}
		if row.Vital {
			c.body.vital = len(c.body.lines)
		}
	}
	if len(card.Words) > 0 {
		c.body.lines = append(c.body.lines, cardtext.WordsHeading)
	}
	for _, words := range card.Words {
		for _, line := range kit.Fold(words, width-2) {
			c.body.lines = append(c.body.lines, "┆ "+line)
		}
	}
}

func (c *card) view() view {
	c.layOut()
	if c.gone {
		return view{Title: c.body.title, Lines: kit.Wrap("That request has moved to the hush window, or has ended.", width), Footer: "enter close"}
	}
	foot, footer := c.foot()
	if c.Note != "" {
		foot = append(foot, firstLines("! "+c.Note)...)
	}
	lines, room := c.body.lines, max(height-1-len(foot), page)
	c.top = max(min(c.top, len(lines)-room), 0)
	end := min(c.top+room, len(lines))
	c.Drawn(end >= c.body.vital)
	position := ""
	if len(lines) > room {
		position = fmt.Sprintf("↑↓ lines %d-%d of %d", c.top+1, end, len(lines))
	}
	return view{Title: c.body.title, Lines: append(append(lines[c.top:end:end], position), foot...), Footer: footer}
}

// firstLines wraps a sentence to at most three lines.
func firstLines(text string) []string {
	lines := kit.Wrap(text, width)
	if len(lines) > 3 {
		return []string{lines[0], "…", lines[len(lines)-1]}
	}
	return lines
}

func (c *card) foot() (lines []string, footer string) {
	if c.takesText() {
		return c.fieldFoot()
	}
	own := c.ownKeys()
	options := hints(append(c.Options(), own[1]))
	return append(firstLines(cardtext.Meaning(c.Card)), options...), strings.Replace(strings.Join(hints(append(c.Answers(), own[0])), "  "), "until hush", "until zut", 1)
}

// hints lays keys out on as few lines as hold them whole.
func hints(keys []approval.Key) (lines []string) {
	for _, key := range keys {
		hint, last := key.Key+" "+strings.TrimPrefix(key.Label, "for "), len(lines)-1
		switch {
		case key.Hidden:
		case last >= 0 && len(lines[last])+2+len(hint) <= width:
			lines[last] += "  " + hint
		default:
			lines = append(lines, hint)
		}
	}
	return lines
}

func (c *card) fieldFoot() (lines []string, footer string) {
	if !c.field.Secret {
		return []string{"The agent reads this, so put no secret in it.", "▸ " + kit.CutStart(c.field.Value(), width-2)}, "type message  enter deny  esc cancel"
	}
	prompt := c.Plan.Prompts[len(c.values)]
	if prompt.Fate != "" {
		lines = kit.Fold(prompt.Name+" ("+prompt.Fate+")", width)
	}
	dots := strings.Repeat("●", min(utf8.RuneCountInString(c.field.Value()), 4*(width-2)))
	for _, line := range kit.Fold(dots, width-2) {
		lines = append(lines, "▸ "+line)
	}
	footer = "type " + prompt.Noun + "  enter confirm  esc cancel"
	if key := c.StandInKey(); key.Off == "" {
		footer += "  tab " + key.Label
	}
	return append(lines, pasteNote), footer
}
