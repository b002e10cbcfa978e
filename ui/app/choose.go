package app

import (
	"slices"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// PickSet offers the sets that the key opens, but for one, and a new set.
func (a *App) PickSet(title string, except *vault.Set, picked func(*vault.Set)) {
	a.Shell.Pick(title, "", append(a.SetChoices(func(set *vault.Set) bool { return set == except }, picked), a.NewSetChoice(picked)))
}

// SetChoices lists the sets that the key opens.
func (a *App) SetChoices(except func(*vault.Set) bool, picked func(*vault.Set)) (choices []kit.Choice) {
	for _, set := range slices.DeleteFunc(a.Now.Writable(), except) {
		choices = append(choices, kit.Choice{Label: Label(set), Note: phrase.Count(len(set.Secrets), "secret"), Do: func() { picked(set) }})
	}
	return choices
}

// NewSetChoice is the choice that makes a set first.
func (a *App) NewSetChoice(picked func(*vault.Set)) kit.Choice {
	return kit.Choice{Label: "A new set…", Do: func() { a.NewSet(picked) }}
}

// PickFromHistory offers what the history holds, or says that it holds nothing.
func (a *App) PickFromHistory(title string, choices []kit.Choice) {
	if len(choices) == 0 {
		a.Shell.Say(kit.Plain, title+": none in the last 30 days.")
		return
	}
	a.Shell.Pick(title, "", choices)
}
