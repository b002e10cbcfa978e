package manage

import (
	"slices"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// pickSet offers the sets that the key opens, but for one, and a new set.
func (d *Desk) pickSet(title string, except *vault.Set, picked func(*vault.Set)) {
	d.Shell.Pick(title, "", append(d.setChoices(func(set *vault.Set) bool { return set == except }, picked), d.newSetChoice(picked)))
}

func (d *Desk) setChoices(except func(*vault.Set) bool, picked func(*vault.Set)) (choices []kit.Choice) {
	for _, set := range slices.DeleteFunc(d.writable(), except) {
		choices = append(choices, kit.Choice{Label: labelOf(set), Note: phrase.Count(len(set.Secrets), "secret"), Do: func() { picked(set) }})
	}
	return choices
}

func (d *Desk) newSetChoice(picked func(*vault.Set)) kit.Choice {
	return kit.Choice{Label: "A new set…", Do: func() { d.newSet(picked) }}
}
