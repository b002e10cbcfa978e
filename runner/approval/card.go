// Package approval is the state of an approval card. The window and zut's panel
// draw it and pass it keys, so both guard against an answer by accident alike.
package approval

import (
	"errors"
	"maps"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/queue"
	"hush/runner/terms"
	"hush/vault/secret"
)

// QuietTime is how long the keyboard must rest before a card takes a key, so
// that typing which was meant for something else answers nothing.
const QuietTime = 300 * time.Millisecond

// Unseen is why a card cannot allow a request before its vital terms have been on the screen.
const Unseen = "Scroll to the end of the request first, with ↓."

// Card asks the person about one request, and can answer no other.
type Card struct {
	Item queue.Item
	// Plan is the item's, under the person's choices so far. A front end lays the card out again when it changes.
	Plan *runner.Plan
	// Note says why the last key did nothing.
	Note string

	now             func() time.Time
	ignoreKeysUntil time.Time // zero until the card has been drawn
	seen            bool
	cover           int // index into Plan.Covers
	place           int // index into Plan.Switches.Places
}

// New returns the card for a waiting request.
func New(item queue.Item, now func() time.Time) *Card {
	return &Card{Item: item, Plan: item.Plan, now: now}
}

// Drawn tells the card that it is on the screen, and whether all its vital terms
// have been by now. It reports whether that starts the wait for the keyboard to rest.
func (c *Card) Drawn(vitalSeen bool) (waits bool) {
	c.seen = c.seen || vitalSeen
	waits = c.ignoreKeysUntil.IsZero()
	if waits {
		c.WaitForQuiet()
	}
	return waits
}

// Shown returns the request as the card shows it, for the queue to resolve.
func (c *Card) Shown() queue.Item {
	item := c.Item
	item.Plan = c.Plan
	return item
}

// Seen reports whether all the vital terms have been on the screen.
func (c *Card) Seen() bool { return c.seen }

// IgnoresKeys reports whether the keyboard has yet to rest.
func (c *Card) IgnoresKeys() bool {
	return c.ignoreKeysUntil.IsZero() || c.now().Before(c.ignoreKeysUntil)
}

// WaitForQuiet ignores keys until the keyboard has rested.
func (c *Card) WaitForQuiet() { c.ignoreKeysUntil = c.now().Add(QuietTime) }

// Hidden tells the card that something covers it, so that the wait starts over when it is next drawn.
func (c *Card) Hidden() { c.ignoreKeysUntil = time.Time{} }

// Cover returns what t and a would cover, if the request can have a grant.
func (c *Card) Cover() (cover action.Cover, offered bool) {
	if len(c.Plan.Covers) == 0 || c.Plan.OnceOnly() != "" {
		return cover, false
	}
	return c.Plan.Covers[c.cover], true
}

// Place returns the index of the place that space ticks, in a proposal.
func (c *Card) Place() int { return c.place }

// Ticked reports whether the person has ticked a place of a proposal.
func (c *Card) Ticked(place int) bool { return c.Plan.Choices.Ticked[place] }

// Choose sets what the command gets for some secrets.
func (c *Card) Choose(forms map[string]terms.Form) {
	c.change(func(choices *action.Choices) {
		maps.Copy(choices.Forms, forms)
		clear(choices.Ticked) // the list of places changes
	})
	c.place = 0
}

// change plans again. What the card then shows has to be seen afresh.
func (c *Card) change(change func(*action.Choices)) {
	choices := c.Plan.Choices
	choices.Forms, choices.Ticked = maps.Collect(maps.All(choices.Forms)), maps.Collect(maps.All(choices.Ticked))
	change(&choices)
	c.Plan, c.seen = c.Plan.With(choices), false
	if c.cover >= len(c.Plan.Covers) {
		c.cover = 0
	}
}

// Submit returns the answer that gives the values of the plan's prompts, or nil if the card cannot allow yet.
func (c *Card) Submit(values []string) *runner.Answer {
	if !c.seen {
		c.Note = Unseen
		return nil
	}
	answer := c.allow(runner.Once)
	answer.Values = map[string]secret.Value{}
	for i, prompt := range c.Plan.Prompts {
		answer.Values[prompt.Name] = secret.New(values[i])
	}
	return answer
}

func (c *Card) allow(verdict runner.Verdict) *runner.Answer {
	cover, _ := c.Cover()
	return &runner.Answer{Verdict: verdict, Scope: cover.Scope}
}

// NotTaken handles an answer after which the request still waits. If its terms have changed, the card starts over.
func (c *Card) NotTaken(err error, note string) {
	if changed, ok := errors.AsType[*runner.ChangedError](err); ok {
		c.Item.Plan = changed.Plan
		*c = *New(c.Item, c.now)
	}
	c.Note = note
	c.WaitForQuiet()
}
