package zut

import (
	"slices"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/facts"
	"hush/ui/kit"
)

const pasteNote = "zut drops pastes: type it, or paste it in a hush window."

// card is the state of the panel for one request.
type card struct {
	item queue.Item
	note string // why the last key did nothing
	gone bool

	length facts.Length
	body   body
	top    int
	seen   bool // every vital fact has been on the screen

	scope    runner.Scope
	standIns map[string]bool
	// field is what is being typed: the next prompt's value, or the message of a denial.
	field  *kit.Input
	values map[string]string
}

func newCard(item queue.Item) *card {
	c := &card{item: item, length: facts.Usual, standIns: map[string]bool{}, values: map[string]string{}}
	if len(item.Plan.Prompts) > 0 {
		c.field = &kit.Input{Secret: true}
	}
	c.layOut()
	return c
}

func (c *card) takesText() bool { return c.field != nil }

// withdraw leaves a card that swallows keys until the person closes it.
func (c *card) withdraw() { c.gone, c.field, c.values = true, nil, nil }

// press takes a key by zut's name for it, and returns the person's answer once there is one.
func (c *card) press(key, text string) (answer *runner.Answer, understood bool) {
	c.note = ""
	switch {
	case c.gone:
		if key == "enter" {
			return &runner.Answer{Verdict: runner.Deny}, true
		}
	case c.scrolls(key):
	case c.takesText():
		return c.pressInField(key, text), true
	case key == "rune":
		return c.pressLetter(text)
	default:
		return nil, false
	}
	return nil, true
}

func (c *card) scrolls(key string) bool {
	by, scrolls := map[string]int{"up": -1, "down": 1, "pageup": -page, "pagedown": page}[key]
	c.top += by
	return scrolls
}

func (c *card) pressLetter(letter string) (answer *runner.Answer, understood bool) {
	scopes := c.item.Plan.Scopes()
	verdict, allows := map[string]runner.Verdict{"y": runner.Once, "t": runner.Timed, "a": runner.Always}[letter]
	switch {
	case allows && !c.seen:
		c.note = facts.Unseen
	case allows:
		return &runner.Answer{Verdict: verdict, Scope: c.scope, StandIns: c.standIns}, true
	case letter == "n":
		return &runner.Answer{Verdict: runner.Deny}, true
	case letter == "m":
		c.field = &kit.Input{}
	case letter == "w" && len(scopes) > 1:
		c.scope = facts.NextScope(c.item.Plan, c.scope)
	case letter == "s" && c.offersStandIns():
		c.switchStandIns()
	case letter == "v":
		c.length = facts.Whole
		c.layOut()
	default:
		return nil, false
	}
	return nil, true
}

func (c *card) offersStandIns() bool { return slices.ContainsFunc(c.item.Plan.Gives, facts.CanStandIn) }

func (c *card) switchStandIns() {
	c.note = facts.SwitchStandIns(c.item.Plan, c.standIns)
	c.layOut()
}

func (c *card) pressInField(key, text string) *runner.Answer {
	switch key {
	case "rune":
		c.field.Press(kit.Key{Text: text})
	case "backspace":
		c.field.Press(kit.Key{Name: key})
	case "tab":
		if c.field.Secret && c.offersStandIns() {
			c.switchStandIns()
		}
	case "unknown":
		c.note = "That key or paste was dropped."
	case "enter":
		return c.confirm()
	}
	return nil
}

func (c *card) confirm() *runner.Answer {
	prompts := c.item.Plan.Prompts
	switch {
	case !c.field.Secret:
		return &runner.Answer{Verdict: runner.Deny, Message: c.field.Value()}
	case c.field.Value() == "":
		c.note = "Type it first."
	case !c.seen:
		c.note = facts.Unseen
	default:
		values := c.values
		values[c.prompt().Name] = c.field.Value()
		if c.field.Set(""); len(values) == len(prompts) {
			c.values = map[string]string{} // if the answer is not taken, the person starts over
			return &runner.Answer{Verdict: runner.Once, Values: values, StandIns: c.standIns}
		}
	}
	return nil
}

// prompt is the one that is being typed.
func (c *card) prompt() runner.Prompt { return c.item.Plan.Prompts[len(c.values)] }
