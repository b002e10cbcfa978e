package zut

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"hush/runner"
	"hush/ui/facts"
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
	title string
	lines []string
	vital int // lines that must be seen before the request is allowed
}

func (c *card) layOut() {
	card := facts.Of(c.item.Plan, c.length, c.standIns)
	c.body = body{title: card.Title}
	for _, row := range card.Rows {
		label := row.Label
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
		c.body.lines = append(c.body.lines, facts.WordsHeading)
	}
	for _, words := range card.Words {
		for _, line := range kit.Fold(words, width-2) {
			c.body.lines = append(c.body.lines, "┆ "+line)
		}
	}
}

func (c *card) view() view {
	if c.gone {
		return view{Title: c.body.title, Lines: kit.Wrap("That request has moved to the hush window, or has ended.", width), Footer: "enter close"}
	}
	foot, footer := c.foot()
	if c.note != "" {
		foot = append(foot, firstLines("! "+c.note)...)
	}
	lines, room := c.body.lines, max(height-1-len(foot), page)
	c.top = max(min(c.top, len(lines)-room), 0)
	end := min(c.top+room, len(lines))
	c.seen = c.seen || end >= c.body.vital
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
	plan := c.item.Plan
	switch {
	case c.takesText():
		return c.fieldFoot()
	case plan.OnceOnly != "":
		lines, footer = firstLines("Once only: "+plan.OnceOnly+"."), "y once  n deny  m deny with message"
	case c.scope == runner.Wide:
		footer = "y once  t 15 min  a until zut closes  n deny  m message"
	default:
		footer = "y once  t 15 min  a always  n deny  m deny with message"
	}
	if plan.OnceOnly == "" {
		lines = firstLines("t and a cover " + facts.Covers(plan, c.scope) + ".")
	}
	options := "v view all  esc deny"
	if c.offersStandIns() {
		options = "s stand-in  " + options
	}
	if len(plan.Scopes()) > 1 {
		options = "w widen  " + options
	}
	return append(lines, options), footer
}

func (c *card) fieldFoot() (lines []string, footer string) {
	if !c.field.Secret {
		return []string{"The agent reads this, so put no secret in it.", "▸ " + kit.CutStart(c.field.Value(), width-2)}, "type message  enter deny  esc cancel"
	}
	noun := "value"
	switch prompt := c.prompt(); {
	case c.item.Plan.Kind == runner.Password:
		noun = "password"
	case prompt.Stored:
		lines = kit.Fold(prompt.Name+" (never shown to the agent)", width)
	default:
		lines = kit.Fold(prompt.Name+" (used once, not stored)", width)
	}
	dots := strings.Repeat("●", min(utf8.RuneCountInString(c.field.Value()), 4*(width-2)))
	for _, line := range kit.Fold(dots, width-2) {
		lines = append(lines, "▸ "+line)
	}
	footer = "type " + noun + "  enter confirm  esc cancel"
	if c.offersStandIns() {
		footer += "  tab stand-in"
	}
	return append(lines, pasteNote), footer
}
