package app

import (
	"slices"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
)

// Rebind changes a project's list of sets as it is on disk now.
func (a *App) Rebind(binding sets.Binding, text string, added []*vault.Set, change func([]sets.Ref) []sets.Ref) {
	a.Change(func() (Outcome, error) {
		notices, undo, err := a.Sets.Rebind(binding, added, change)
		return Outcome{
			Text: phrase.Tilde(binding.Folder) + text, Notices: notices, Undo: undo,
			Then: func() { a.SelectProject(binding) },
		}, err
	})
}

// Bind adds a set to a project's sets.
func (a *App) Bind(binding sets.Binding, set *vault.Set) {
	a.Rebind(binding, " now uses "+set.Name+".", []*vault.Set{set}, func(refs []sets.Ref) []sets.Ref { return binding.Place(refs, set) })
}

// Unbind drops a set from a project's sets.
func (a *App) Unbind(binding sets.Binding, ref sets.Ref) {
	a.Rebind(binding, " no longer uses "+a.Now.NameOf(ref)+".", nil, func(refs []sets.Ref) []sets.Ref {
		return slices.DeleteFunc(refs, func(other sets.Ref) bool { return other.ID == ref.ID || ref.ID == "" && other.Name == ref.Name })
	})
}
