package zut

import (
	"time"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/queue"
	"hush/ui/cardtext"
	"hush/ui/kit"
)

const pasteNote = "zut drops pastes: type it, or paste it in a hush window."

// card is the panel for one [approval.Card].
type card struct {
	*approval.Card
	gone bool

	length cardtext.Length
	body   body
	top    int

	// field is what is being typed: the next prompt's value, or the message of a denial.
	field  *kit.Input
	values []string
}

func newCard(item queue.Item, now func() time.Time) *card {
	c := &card{Card: approval.New(item, now), length: cardtext.Usual}
	if len(item.Plan.Prompts) > 0 {
		c.field = &kit.Input{Secret: true}
	}
	return c
}

func (c *card) takesText() bool { return c.field != nil }

// withdraw leaves a card that swallows keys until the person closes it.
func (c *card) withdraw() { c.gone, c.field, c.values = true, nil, nil }

// press takes a key by zut's name for it, and returns the person's answer once there is one.
func (c *card) press(key, text string) *runner.Answer {
	if c.IgnoresKeys() {
		c.WaitForQuiet()
		return nil
	}
	c.Note = ""
	switch {
	case c.gone:
		if key == "enter" {
			return &runner.Answer{Verdict: runner.Deny}
		}
	case c.scrolls(key):
	case c.takesText():
		return c.pressInField(key, text)
	case key == "rune" && text == " ":
		return c.Press("space")
	case key == "rune":
		return c.Press(text, c.ownKeys()...)
	default:
		return c.Press(key)
	}
	return nil
}

func (c *card) scrolls(key string) bool {
	by, scrolls := map[string]int{"up": -1, "down": 1, "pageup": -page, "pagedown": page}[key]
	c.top += by
	return scrolls
}

func (c *card) ownKeys() []approval.Key {
	return []approval.Key{
		{Key: "m", Label: "message", Do: func() *runner.Answer {
			c.field = &kit.Input{}
			return nil
		}},
		{Key: "v", Label: "view all", Do: func() *runner.Answer {
			c.length = cardtext.Whole
			return nil
		}},
	}
}

func (c *card) pressInField(key, text string) *runner.Answer {
	switch key {
	case "rune":
		c.field.Press(kit.Key{Text: text})
	case "backspace":
		c.field.Press(kit.Key{Name: key})
	case "tab":
		if c.field.Secret {
			c.Press(c.StandInKey().Key)
		}
	case "unknown":
		c.Note = "That key or paste was dropped."
	case "enter":
		return c.confirm()
	}
	return nil
}

func (c *card) confirm() *runner.Answer {
	switch {
	case !c.field.Secret:
		return &runner.Answer{Verdict: runner.Deny, Message: c.field.Value()}
	case c.field.Value() == "":
		c.Note = "Type it first."
	case !c.Seen():
		c.Note = approval.Unseen
	default:
		c.values = append(c.values, c.field.Value())
		c.field.Set("")
		if values := c.values; len(values) == len(c.Plan.Prompts) {
			c.values = nil // if the answer is not taken, the person starts over
			return c.Submit(values)
		}
	}
	return nil
}
