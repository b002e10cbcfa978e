package requests

import (
	"errors"
	"slices"
	"time"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/facts"
	"hush/ui/kit"
)

// card asks the person about one request, and can answer no other.
type card struct {
	pane *Pane
	item queue.Item

	deafUntil  time.Time // zero until the card has been drawn
	shownFacts int       // how many vital facts have had their end on the screen
	seen       bool      // all of them have
	answering  bool
	gone       bool
	note       string // why the last key did nothing

	scope    runner.Scope
	standIns map[string]bool
	values   []kit.Input // one for each of the plan's prompts
	typing   int

	body   body
	scroll kit.Scroll
}

func newCard(pane *Pane, item queue.Item) *card {
	c := &card{pane: pane, item: item, standIns: map[string]bool{}}
	for range item.Plan.Prompts {
		c.values = append(c.values, kit.Input{Secret: true})
	}
	return c
}

func (c *card) asksForValues() bool { return len(c.values) > 0 }

func (c *card) deaf() bool { return c.deafUntil.IsZero() || time.Now().Before(c.deafUntil) }

// deafen ignores keys until the keyboard has rested.
func (c *card) deafen() {
	c.deafUntil = time.Now().Add(facts.QuietTime)
	c.pane.shell.After(facts.QuietTime, func() {}) // draws the keys as live
}

func (c *card) Press(key kit.Key) {
	switch {
	case c.answering:
	case c.gone:
		if key.Name == "esc" || key.Name == "enter" {
			c.close()
		}
	case key.Name == "esc" && !c.asksForValues():
		c.close()
	case c.scrolls(key):
	case c.deaf():
		c.deafen()
	case c.asksForValues():
		c.note = ""
		c.pressInField(key)
	default:
		c.note = ""
		c.pressAnswer(key)
	}
}

func (c *card) scrolls(key kit.Key) bool {
	name := key.Name
	if c.asksForValues() && !slices.Contains([]string{"up", "down", "pgup", "pgdown"}, name) {
		return false
	}
	if name == "space" {
		name = "pgdown"
	}
	moved := c.scroll.Move(name)
	if moved && key.Text != "" && c.deaf() {
		c.deafen() // a letter or a space may be part of a sentence
	}
	return moved
}

func (c *card) pressAnswer(key kit.Key) {
	binding, bound := kit.Find(slices.Concat(c.answerKeys(), c.optionKeys()), key.Name)
	switch {
	case !bound:
		c.deafen() // typing or a paste that was meant for something else
	case binding.Off != "":
		c.note = binding.Off
	default:
		binding.Do()
	}
}

func (c *card) answerKeys() []kit.Binding {
	plan, once := c.item.Plan, kit.Unless(!c.seen, facts.Unseen)
	lasting, always := once, "always"
	if plan.OnceOnly != "" {
		lasting = "This can be allowed once only: " + plan.OnceOnly + "."
	}
	if c.scope == runner.Wide {
		always = "until hush closes"
	}
	allow := func(verdict runner.Verdict) func() {
		return func() { c.answer(runner.Answer{Verdict: verdict, Scope: c.scope, StandIns: c.standIns}) }
	}
	return []kit.Binding{
		{Key: "y", Label: "once", Off: once, Do: allow(runner.Once)},
		{Key: "t", Label: "for 15 min", Off: lasting, Do: allow(runner.Timed)},
		{Key: "a", Label: always, Off: lasting, Do: allow(runner.Always)},
		{Key: "n", Label: "deny", Do: func() { c.answer(runner.Answer{Verdict: runner.Deny}) }},
		{Key: "m", Label: "deny with message", Do: c.denyWithMessage},
	}
}

func (c *card) optionKeys() []kit.Binding {
	scopes := c.item.Plan.Scopes()
	widen := kit.Binding{Key: "w", Label: "widen", Do: func() { c.scope = facts.NextScope(c.item.Plan, c.scope) }}
	switch {
	case len(scopes) == 0:
		widen.Off = "This can be allowed once only: " + c.item.Plan.OnceOnly + "."
	case len(scopes) == 1:
		widen.Off = "A grant for inline code cannot be widened."
	case c.scope == runner.Wide:
		widen.Label = "narrow"
	}
	return append(append([]kit.Binding{widen}, c.standInKeys()...), kit.Binding{Key: "v", Label: "view all", Do: c.viewAll})
}

func (c *card) viewAll() {
	whole := facts.Of(c.item.Plan, facts.Whole, c.standIns)
	c.pane.shell.Show(&kit.Page{Title: "The whole request", Escape: "back", Body: func(sheet *kit.Sheet) { describe(sheet, whole) }, Closed: c.deafen})
}

func (c *card) denyWithMessage() {
	message := kit.TextField("Message", "", "The agent reads this, so put no secret in it.")
	c.pane.shell.Ask(&kit.Form{
		Title: "Deny, with a message to the agent", Verb: "deny", Fields: []*kit.Field{message},
		Saved:     func() { c.answer(runner.Answer{Verdict: runner.Deny, Message: message.Trimmed()}) },
		Cancelled: c.deafen,
	})
}

func (c *card) pressInField(key kit.Key) {
	switch last := len(c.values) - 1; key.Name {
	case "esc":
		c.answer(runner.Answer{Verdict: runner.Deny})
	case "ctrl+o":
		c.viewAll()
	case "ctrl+s":
		if c.offersStandIns() {
			c.switchStandIns()
		}
	case "tab":
		c.typing = min(c.typing+1, last)
	case "shift+tab":
		c.typing = max(c.typing-1, 0)
	case "enter":
		c.submitValues()
	default:
		c.values[c.typing].Press(key)
	}
}

func (c *card) submitValues() {
	switch empty := slices.IndexFunc(c.values, func(in kit.Input) bool { return in.Value() == "" }); {
	case empty == c.typing:
		c.note = "Type or paste the value first."
	case empty >= 0:
		c.typing = empty
	case !c.seen:
		c.note = facts.Unseen
	default:
		values := map[string]string{}
		for i, prompt := range c.item.Plan.Prompts {
			values[prompt.Name] = c.values[i].Value()
		}
		c.answer(runner.Answer{Verdict: runner.Once, Values: values, StandIns: c.standIns})
	}
}

func (c *card) answer(answer runner.Answer) {
	c.answering = true
	item, p := c.item, c.pane
	p.shell.Try("Answering", func() error { return p.queue.Resolve(item, answer) }, func(err error) {
		c.answering = false
		if changed, ok := errors.AsType[*runner.ChangedError](err); ok {
			c.item.Plan, c.scope = changed.Plan, runner.Exact
			c.body, c.scroll, c.shownFacts, c.seen = body{}, kit.Scroll{}, 0, false
		}
		switch {
		case err == nil:
			c.close()
			p.answered(item, answer)
		case errors.Is(err, queue.ErrGone):
			c.close()
			p.shell.Say(kit.Waiting, "! "+goneText)
		case errors.Is(err, queue.ErrNotRemembered):
			c.close()
			p.shell.Fail(err)
		case errors.Is(err, kit.ErrCancelled):
			c.note = "The vault is locked, so the request is still waiting."
			c.deafen()
		default:
			c.note = kit.Explain(err)
			c.deafen()
		}
		p.refresh()
	})
}

const goneText = "That request is no longer waiting: it was cancelled, or it expired."

// withdraw handles the request's going away. A card that takes a value stays,
// or the rest of a password would be typed into the window as commands.
func (c *card) withdraw() {
	switch {
	case c.answering:
	case c.asksForValues():
		c.gone = true
		clear(c.values)
	default:
		c.close()
		c.pane.shell.Say(kit.Waiting, "! "+goneText)
	}
}

func (c *card) close() {
	c.pane.shell.Close(c)
	if c.pane.card == c {
		c.pane.card = nil
	}
}
