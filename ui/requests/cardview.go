package requests

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/terms"
	"hush/ui/cardtext"
	"hush/ui/kit"
	"hush/ui/phrase"
)

const (
	cardWidth = 92
	// divider marks the line of a body at which the agent's words begin. No inert text can equal it.
	divider = "\x00"
)

// body is the scrolling part of a card, laid out for one size.
type body struct {
	plan          *runner.Plan
	place         int
	width, height int
	title         string
	lines         []string
	vital         []int // the last line of each fact that must be seen before the request is allowed
}

// layOut returns the roomiest layout that fits. If none does, it prefers one
// in which hush's facts fit, so that an ordinary request needs no scrolling.
func (c *card) layOut(width, height int) body {
	var tried []body
	for _, style := range []struct {
		length cardtext.Length
		airy   bool
		cut    cutting
	}{
		{cardtext.Usual, true, cutNone}, {cardtext.Usual, false, cutNone}, {cardtext.Usual, false, cutAllButValues},
		{cardtext.Usual, false, cutAll}, {cardtext.Summed, false, cutAll}, {cardtext.Brief, false, cutAll},
	} {
		card := cardtext.Showing(c.Card, style.length)
		b := body{plan: c.Plan, place: c.Place(), width: width, height: height, title: card.Title}
		rows, vital := drawRows(card.Rows, width, style.cut)
		if style.airy {
			b.lines = []string{"", kit.Strong.Of("ESTABLISHED BY HUSH")}
		}
		for _, end := range vital {
			b.vital = append(b.vital, len(b.lines)+end)
		}
		b.lines = append(b.lines, rows...)
		if style.airy {
			b.lines = append(b.lines, "")
		}
		// The agent's words never squeeze hush's facts by more than their first lines.
		words := drawWords(card.Words, width)
		needed := len(b.lines)
		if len(words) > 0 {
			needed += 1 + min(len(words), 2)
			b.lines = append(append(b.lines, divider), words...)
		}
		if needed <= height {
			return b
		}
		tried = append(tried, b)
	}
	if briefest := tried[len(tried)-1]; slices.Max(briefest.vital) < height {
		return briefest
	}
	return tried[1]
}

func (c *card) View(width, height int) []string {
	width = min(width, cardWidth)
	margin := kit.Spaces(min((width-60)/16, 1))
	inner := width - 4 - 2*len(margin)
	foot := c.foot(inner)
	foot = foot[max(len(foot)-(height-5), 0):]
	room := height - 3 - len(foot)
	if c.body.plan != c.Plan && !c.Seen() {
		c.scroll, c.shownVital = kit.Scroll{}, 0
	}
	if c.body.plan != c.Plan || c.body.place != c.Place() || c.body.width != inner || c.body.height != room {
		c.body = c.layOut(inner, room)
	}
	shown := c.show(room)
	wasSeen := c.Seen()
	if c.pane.shell.Top() == c && c.Drawn(c.shownVital >= len(c.body.vital)) {
		c.pane.shell.Post(c.redrawWhenQuiet) // a view cannot start a timer itself
	}
	if c.Seen() != wasSeen {
		return c.View(width, height)
	}
	box := kit.Box{Title: "● " + c.body.title, Badge: kit.Dim.Of(c.badge(width)), Tone: kit.Waiting, Footnote: c.scroll.Position()}
	switch {
	case c.asksForValues():
		box.Title = c.body.title
	case c.Plan.Switches.Proposing:
		box.Position = kit.Binding{Key: "esc", Label: "back"}.Hint()
	default:
		box.Position = kit.Binding{Key: "esc", Label: "decide later"}.Hint()
	}
	var lines []string
	for _, line := range slices.Concat(shown, []string{""}, foot) {
		lines = append(lines, margin+strings.TrimPrefix(line, divider))
	}
	lines = box.Draw(lines, width, len(lines)+2)
	lines[1+len(shown)] = box.Divider("", width)
	if at := slices.Index(shown, divider); at >= 0 && at < len(shown)-1 {
		lines[1+at] = box.Divider(kit.Strong.Of(cardtext.WordsHeading), width)
	}
	return lines
}

// show returns the body's lines in sight. Scrolling never jumps over the end
// of a vital fact, so padding after a command cannot hide how it ends.
func (c *card) show(room int) []string {
	shown, unseen := c.scroll.Show(c.body.lines, room), c.body.vital[min(c.shownVital, len(c.body.vital)):]
	if len(unseen) > 0 && unseen[0] < c.scroll.Top() {
		fit, _ := slices.BinarySearch(unseen, unseen[0]+room)
		c.scroll.Reach(unseen[fit-1]+1-room, unseen[fit-1], room)
		shown = c.scroll.Show(c.body.lines, room)
	}
	inSight, _ := slices.BinarySearch(unseen, c.scroll.Top()+len(shown))
	c.shownVital += inSight
	return shown
}

func (c *card) badge(width int) string {
	at := slices.Index(c.pane.waiting, c.Item.ID)
	if at < 0 || c.Plan.Switches.Proposing {
		return ""
	}
	return fmt.Sprintf("%d of %d · %s%s", at+1, len(c.pane.waiting), phrase.If(width >= 70, "waiting "), phrase.Age(c.Item.Since))
}

func (c *card) foot(width int) []string {
	sheet := &kit.Sheet{Width: width}
	switch {
	case c.gone:
		sheet.Text(kit.Waiting, "! "+goneText)
		sheet.Hints(kit.Binding{Key: "esc", Label: "close"})
	case c.asksForValues():
		c.field(sheet)
	default:
		c.answers(sheet)
	}
	return sheet.Lines
}

// say writes why the last key did nothing, and reports whether there was a reason.
func (c *card) say(sheet *kit.Sheet) bool {
	switch {
	case c.Note != "" && (c.Note != approval.Unseen || !c.Seen()):
		sheet.Item(kit.Waiting.Of("! "), kit.Waiting, c.Note)
	case !c.Seen():
		sheet.Text(kit.Waiting, approval.Unseen)
	default:
		return false
	}
	return true
}

func (c *card) answers(sheet *kit.Sheet) {
	var keys []string
	for _, key := range append(c.Answers(), c.messageKey()) {
		switch {
		case key.Hidden:
		case key.Off != "" || c.IgnoresKeys():
			keys = append(keys, kit.Dim.Of("["+key.Key+"] "+key.Label))
		default:
			keys = append(keys, kit.Accent.Of("["+key.Key+"]")+" "+key.Label)
		}
	}
	// The answers that allow stay together, and so do those that deny.
	gap := kit.Spaces(max(sheet.Width/28, 2))
	allow, deny := strings.Join(keys[:len(keys)-2], gap), strings.Join(keys[len(keys)-2:], gap)
	if both := allow + gap + gap + deny; kit.Width(both) <= sheet.Width {
		sheet.Lines = append(sheet.Lines, both)
	} else {
		sheet.Lines = append(sheet.Lines, allow, deny)
	}
	// What a widened grant covers stays in sight, whatever else there is to say.
	cover, _ := c.Cover()
	tone, widened := kit.Dim, cover.Scope != terms.Exact
	if widened {
		tone = kit.Waiting
	}
	if !c.say(sheet) || widened {
		meaning := kit.Wrap(cardtext.Meaning(c.Card), sheet.Width)
		if len(meaning) > 3 {
			meaning = []string{meaning[0], "…", meaning[len(meaning)-1]}
		}
		for _, line := range meaning {
			sheet.Lines = append(sheet.Lines, tone.Of(line))
		}
	}
	var options []kit.Binding
	for _, key := range append(c.Options(), c.ownOptions()...) {
		options = append(options, kit.Binding{Key: key.Key, Label: key.Label, Off: key.Off})
	}
	sheet.Hints(options...)
}

func (c *card) field(sheet *kit.Sheet) {
	prompt := c.Plan.Prompts[c.typing]
	if prompt.Fate != "" {
		sheet.Row(kit.Strong.Of(prompt.Name), kit.Dim.Of(c.step()+prompt.Fate))
	}
	// A long value takes up to three more lines, to keep one dot for each character.
	input, width := c.values[c.typing], sheet.Width-2
	dots := input.View(min(utf8.RuneCountInString(input.Value())+1, 4*width), !c.IgnoresKeys())
	for i, line := range strings.Split(ansi.Hardwrap(dots, width, true), "\n") {
		sheet.Lines = append(sheet.Lines, kit.Fit(kit.Accent.Of(phrase.If(i == 0, "▸")), 2)+line)
	}
	if !c.say(sheet) {
		sheet.Lines = append(sheet.Lines, "")
	}
	sheet.Hints(
		kit.Binding{Key: "type", Label: prompt.Noun}, kit.Binding{Key: "enter", Label: "confirm"}, kit.Binding{Key: "esc", Label: "cancel"},
		kit.Binding{Key: "ctrl+s", Label: c.StandInKey().Label, Off: c.StandInKey().Off},
		kit.Binding{Key: "ctrl+o", Label: "view all", Off: kit.DisabledIf(c.Plan.With == nil, "all is shown")},
	)
}

func (c *card) step() string {
	return phrase.If(len(c.values) > 1, fmt.Sprintf("%d of %d · ", c.typing+1, len(c.values)))
}
