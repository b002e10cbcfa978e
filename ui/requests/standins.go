package requests

import (
	"slices"
	"time"

	"hush/runner"
	"hush/ui/facts"
	"hush/ui/kit"
)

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
	case !c.offersStandIns():
		all.Off = "No stand-in for " + plan.Gives[first].Name + ": " + plan.Gives[first].NoStandIn + "."
		one.Label = "why no stand-in"
	}
	return []kit.Binding{all, one}
}

func (c *card) offersStandIns() bool { return slices.ContainsFunc(c.item.Plan.Gives, facts.CanStandIn) }

func (c *card) switchStandIns() {
	c.note, c.body = facts.SwitchStandIns(c.item.Plan, c.standIns), body{}
}

func (c *card) pickStandIn() {
	var can, cannot []kit.Choice
	for _, gift := range c.item.Plan.Gives {
		on := gift.GetsStandIn(c.standIns)
		choice := kit.Choice{Label: gift.Name, Note: "◆ real value", Off: gift.NoStandIn, Do: func() { c.standIns[gift.Name], c.body = !on, body{} }}
		if on {
			choice.Note = "◇ stand-in"
		}
		if facts.CanStandIn(gift) {
			can = append(can, choice)
		} else if !gift.Plain {
			cannot = append(cannot, choice)
		}
	}
	c.deafUntil = time.Time{} // starts over when the card is next drawn
	c.pane.shell.Pick("Switch a stand-in", "The command gets a look-alike, and hush swaps the real value in on the way to the secret's hosts. The choice is kept for this project.", append(can, cannot...))
}
