package requests

import (
	"errors"
	"slices"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/queue"
	"hush/runner/terms"
	"hush/ui/cardtext"
	"hush/ui/kit"
)

// card is the window's dialog for one [approval.Card].
type card struct {
	*approval.Card
	pane *Pane

	answering bool
	gone      bool
	values    []kit.Input // one for each of the plan's prompts
	typing    int

	body       body
	scroll     kit.Scroll
	shownVital int // how many vital rows have had their end on the screen
}

func newCard(pane *Pane, item queue.Item) *card {
	c := &card{Card: approval.New(item, pane.shell.Now), pane: pane}
	for range item.Plan.Prompts {
		c.values = append(c.values, kit.Input{Secret: true})
	}
	return c
}

func (c *card) asksForValues() bool { return len(c.values) > 0 }

func (c *card) Press(key kit.Key) {
	switch {
	case c.answering:
	case c.gone:
		if key.Name == "esc" || key.Name == "enter" {
			c.close()
		}
	case key.Name == "esc" && !c.asksForValues():
		if !c.Back() {
			c.close()
		}
	case c.scrolls(key):
	case c.asksForValues() && c.IgnoresKeys():
		c.WaitForQuiet()
	case c.asksForValues():
		c.Note = ""
		c.pressInField(key)
	default:
		c.answer(c.Card.Press(key.Name, append(c.ownOptions(), c.messageKey())...))
	}
	c.redrawWhenQuiet()
}

// redrawWhenQuiet has the keys drawn as live once they are.
func (c *card) redrawWhenQuiet() {
	if c.IgnoresKeys() {
		c.pane.shell.After(approval.QuietTime, func() {})
	}
}

func (c *card) scrolls(key kit.Key) bool {
	name := key.Name
	if c.asksForValues() && !slices.Contains([]string{"up", "down", "pgup", "pgdown"}, name) {
		return false
	}
	if name == "space" && !c.Plan.Switches.Proposing {
		name = "pgdown"
	}
	moved := c.scroll.Move(name)
	if moved && key.Text != "" && c.IgnoresKeys() {
		c.WaitForQuiet() // a letter or a space may be part of a sentence
	}
	return moved
}

// dialogKey returns a key that opens something over the card.
func (c *card) dialogKey(key, label string, open func()) approval.Key {
	return approval.Key{Key: key, Label: label, Do: func() *runner.Answer {
		c.Hidden()
		open()
		return nil
	}}
}

func (c *card) messageKey() approval.Key {
	return c.dialogKey("m", "deny with message", func() {
		message := kit.TextField("Message", "", "The agent reads this, so put no secret in it.")
		c.pane.shell.Ask(&kit.Form{
			Title: "Deny, with a message to the agent", Verb: "deny", Fields: []*kit.Field{message},
			Saved: func() { c.answer(&runner.Answer{Verdict: runner.Deny, Message: message.Trimmed()}) },
		})
	})
}

func (c *card) ownOptions() []approval.Key {
	pick := c.dialogKey("S", "pick", c.pickForm)
	if c.Plan.Switches.Proposing {
		pick.Key, pick.Label = "e", "change what agents get"
	}
	if len(c.Plan.Switches.Secrets) == 0 {
		pick.Off, pick.Hidden = "No command gets a secret here.", true
	}
	return []approval.Key{pick, c.dialogKey("v", "view all", c.viewAll)}
}

func (c *card) viewAll() {
	whole := cardtext.Showing(c.Card, cardtext.Whole)
	c.pane.shell.Show(&kit.Page{Title: "The whole request", Escape: "back", Body: func(sheet *kit.Sheet) { describe(sheet, whole) }})
}

func (c *card) pickForm() {
	var choices []kit.Choice
	for _, secret := range c.Plan.Switches.Secrets {
		glyph, word, _ := cardtext.Form(secret.Form)
		_, next, _ := cardtext.Form(approval.NextForm(secret))
		note := glyph + " " + word + " (enter: " + next + ")"
		if secret.NoStandIn != "" {
			note += "; no stand-in: " + secret.NoStandIn
		}
		choices = append(choices, kit.Choice{Label: secret.Name, Note: note, Do: func() {
			c.Choose(map[string]terms.Form{secret.Name: approval.NextForm(secret)})
		}})
	}
	c.pane.shell.Pick("What agents get", "Pick a secret to change it. The choice is kept for this project once you allow.", choices)
}

func (c *card) pressInField(key kit.Key) {
	switch last := len(c.values) - 1; key.Name {
	case "esc":
		c.answer(&runner.Answer{Verdict: runner.Deny})
	case "ctrl+o":
		c.Hidden()
		c.viewAll()
	case "ctrl+s":
		c.Card.Press(c.StandInKey().Key)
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
	var values []string
	for _, input := range c.values {
		values = append(values, input.Value())
	}
	switch empty := slices.Index(values, ""); {
	case empty == c.typing:
		c.Note = "Type or paste the value first."
	case empty >= 0:
		c.typing = empty
	default:
		c.answer(c.Submit(values))
	}
}

// answer does nothing with nil.
func (c *card) answer(answer *runner.Answer) {
	if answer == nil {
		return
	}
	c.answering = true
	item, p := c.Shown(), c.pane
	p.shell.Try("Answering", func() error { return p.queue.Resolve(item, *answer) }, func(err error) {
		c.answering = false
		switch {
		case err == nil:
			c.close()
			p.answered(c.Card, *answer)
		case errors.Is(err, queue.ErrGone):
			c.close()
			p.shell.Say(kit.Waiting, "! "+goneText)
		case errors.Is(err, queue.ErrNotRemembered):
			c.close()
			p.shell.Fail(err)
		case errors.Is(err, kit.ErrCancelled):
			c.NotTaken(err, "The vault is locked, so the request is still waiting.")
		default:
			c.NotTaken(err, kit.Explain(err))
		}
		c.redrawWhenQuiet()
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
