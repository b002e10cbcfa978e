package approval

import (
	"slices"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/terms"
)

// Key is one thing that the person can do on a card.
type Key struct {
	Key, Label string
	// Off says why it does not work now. A key that is Hidden too is not worth showing.
	Off    string
	Hidden bool
	// Do returns the person's answer, if the key gives one.
	Do func() *runner.Answer
}

// Press takes a key by its name. extra are the front end's own keys. Any key
// that means nothing here starts the wait for quiet again, as typing would.
func (c *Card) Press(name string, extra ...Key) *runner.Answer {
	keys := slices.Concat(c.Answers(), c.Options(), extra)
	i := slices.IndexFunc(keys, func(key Key) bool { return key.Key == name })
	if c.IgnoresKeys() || i < 0 {
		c.WaitForQuiet()
		return nil
	}
	c.Note = keys[i].Off
	if c.Note != "" {
		return nil
	}
	return keys[i].Do()
}

// Answers returns the keys that allow the request, and last the one that denies it.
func (c *Card) Answers() []Key {
	unseen := ""
	if !c.seen {
		unseen = Unseen
	}
	allow := func(key, label string, verdict runner.Verdict) Key {
		return Key{Key: key, Label: label, Off: unseen, Do: func() *runner.Answer { return c.allow(verdict) }}
	}
	deny := Key{Key: "n", Label: "deny", Do: func() *runner.Answer { return &runner.Answer{Verdict: runner.Deny} }}
	if c.Plan.Switches.Proposing {
		return []Key{allow("y", "allow", runner.Once), deny}
	}
	once, timed, always := allow("y", "once", runner.Once), allow("t", "for 15 min", runner.Timed), allow("a", "always", runner.Always)
	if c.Plan.Action == nil {
		once.Label = "this run"
	}
	if cover, offered := c.Cover(); !offered {
		timed.Off, timed.Hidden, always.Off, always.Hidden = c.onceOnly(), true, c.onceOnly(), true
	} else if cover.Brief {
		always.Label = "until hush closes"
	}
	return []Key{once, timed, always, deny}
}

func (c *Card) onceOnly() string { return "This can be allowed once only: " + c.Plan.OnceOnly() + "." }

// Options returns the keys that change what an answer would mean.
func (c *Card) Options() []Key {
	if c.Plan.Switches.Proposing {
		return c.placeKeys()
	}
	if c.Item.Parts != nil {
		return []Key{c.widenKey(), option("e", "answer each apart", func() { *c = *New(c.Item.Parts[0], c.now) })}
	}
	return []Key{c.proposeKey(), c.widenKey(), c.StandInKey(), c.sandboxKey()}
}

func option(key, label string, do func()) Key {
	return Key{Key: key, Label: label, Do: func() *runner.Answer {
		do()
		return nil
	}}
}

// pauseIf waits for quiet again after a key that makes an answer give more: "oy" and "sa" are parts of many words.
func (c *Card) pauseIf(givesMore bool) {
	if givesMore && len(c.Plan.Prompts) == 0 {
		c.WaitForQuiet()
	}
}

func (k Key) off(why string) Key {
	k.Off, k.Hidden = why, true
	return k
}

func (c *Card) proposeKey() Key {
	key := option("o", "allow all with stand-ins", func() {
		c.change(func(choices *action.Choices) { *choices = action.Choices{Propose: true} })
		c.pauseIf(true)
	})
	switch why := c.Plan.Switches.NoProposal; {
	case c.Plan.With == nil:
		return key.off("Only a command's card can allow all commands.")
	case why != "":
		return key.off("This command needs a card of its own: " + why + ".")
	}
	return key
}

// Back leaves a proposal for the command's card, and reports whether there was one.
func (c *Card) Back() bool {
	if !c.Plan.Switches.Proposing {
		return false
	}
	*c = *New(c.Item, c.now)
	return true
}

func (c *Card) widenKey() Key {
	key := option("w", "widen", func() { c.cover = (c.cover + 1) % len(c.Plan.Covers) })
	switch _, offered := c.Cover(); {
	case !offered:
		return key.off(c.onceOnly())
	case len(c.Plan.Covers) == 1:
		return key.off("A grant for this cannot be widened.")
	case c.cover == len(c.Plan.Covers)-1:
		key.Label = "narrow"
	}
	return key
}

// StandInKey returns the key that switches between stand-ins and real values.
func (c *Card) StandInKey() Key {
	secrets := c.Plan.Switches.Secrets
	possible := slices.DeleteFunc(slices.Clone(secrets), func(s action.Switch) bool { return s.NoStandIn != "" })
	form, label := terms.Real, "real values"
	if slices.ContainsFunc(possible, func(s action.Switch) bool { return s.Form != terms.StandIn }) {
		form, label = terms.StandIn, "stand-ins"
	}
	key := option("s", label, func() {
		forms := map[string]terms.Form{}
		for _, s := range possible {
			forms[s.Name] = form
		}
		c.Choose(forms)
		c.pauseIf(form == terms.Real)
	})
	switch {
	case len(secrets) == 0:
		return key.off("No command gets a secret here.")
	case len(possible) == 0:
		return key.off("No stand-in for " + secrets[0].Name + ": " + secrets[0].NoStandIn + ".")
	}
	return key
}

func (c *Card) sandboxKey() Key {
	key := option("u", "sandbox", func() {
		c.change(func(choices *action.Choices) { choices.SwitchSandbox = !choices.SwitchSandbox })
		c.pauseIf(!*c.Plan.Switches.Sandboxed)
	})
	switch sandboxed := c.Plan.Switches.Sandboxed; {
	case sandboxed == nil:
		return key.off("There is no sandbox to switch here.")
	case *sandboxed:
		key.Label = "no sandbox"
	}
	return key
}

func (c *Card) placeKeys() []Key {
	places := len(c.Plan.Switches.Places)
	tick := option("space", "tick", func() {
		seen := c.seen // a tick changes nothing but the row under the cursor
		c.change(func(choices *action.Choices) { choices.Ticked[c.place] = !choices.Ticked[c.place] })
		c.seen = seen
	})
	next := option("tab", "next place", func() { c.place = (c.place + 1) % places })
	if places == 0 {
		tick = tick.off("No place is known yet.")
	}
	if places < 2 {
		next = next.off("There is no other place.")
	}
	return []Key{tick, next}
}

// NextForm returns the form that follows a secret's, among those that it can have.
func NextForm(s action.Switch) terms.Form {
	return s.Options[(slices.Index(s.Options, s.Form)+1)%len(s.Options)]
}
