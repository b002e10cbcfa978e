package requests

import (
	"slices"
	"time"

	"hush/runner"
	"hush/ui/facts"
	"hush/ui/kit"
)

func canStandIn(gift runner.Gift) bool { return gift.NoStandIn == "" }

// standInKeys returns s, which switches every stand-in, and S, which picks one.
func (c *card) standInKeys() []kit.Binding {
	plan := c.item.Plan
	all := kit.Binding{Key: "s", Label: "stand-in", Do: c.switchStandIns}
	one := kit.Binding{Key: "S", Label: "pick", Do: c.pickStandIn}
	switch first := slices.IndexFunc(plan.Gives, func(gift runner.Gift) bool { return !gift.Plain }); {
	case plan.Kind != runner.Command:
		all.Off = "No stand-in is needed: hush makes the call itself."
		one.Off = all.Off
	case first < 0:
		all.Off = "The command gets no secret."
		one.Off = all.Off
	case !slices.ContainsFunc(plan.Gives, canStandIn):
		all.Off = "No stand-in for " + plan.Gives[first].Name + ": " + plan.Gives[first].NoStandIn + "."
		one.Label = "why no stand-in"
	}
	return []kit.Binding{all, one}
}

// switchStandIns turns on every stand-in that can work, or, if all are on, turns them off.
func (c *card) switchStandIns() {
	gives := c.item.Plan.Gives
	on := slices.ContainsFunc(gives, func(gift runner.Gift) bool { return canStandIn(gift) && !facts.StandIn(gift, c.standIns) })
	for _, gift := range gives {
		switch {
		case canStandIn(gift):
			c.standIns[gift.Name] = on
		case on && !gift.Plain && c.note == "":
			c.note = "No stand-in for " + gift.Name + ": " + gift.NoStandIn + "."
		}
	}
	c.body = body{}
}

func (c *card) pickStandIn() {
	var can, cannot []kit.Choice
	for _, gift := range c.item.Plan.Gives {
		on := facts.StandIn(gift, c.standIns)
		choice := kit.Choice{Label: gift.Name, Note: "◆ real value", Off: gift.NoStandIn, Do: func() { c.standIns[gift.Name], c.body = !on, body{} }}
		if on {
			choice.Note = "◇ stand-in"
		}
		if canStandIn(gift) {
			can = append(can, choice)
		} else if !gift.Plain {
			cannot = append(cannot, choice)
		}
	}
	c.deafUntil = time.Time{} // starts over when the card is next drawn
	c.pane.shell.Pick("Switch a stand-in", "The command gets a look-alike, and hush swaps the real value in on the way to the secret's hosts. The choice is kept for this project.", append(can, cannot...))
}
