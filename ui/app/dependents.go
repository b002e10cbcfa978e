package app

import (
	"slices"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
)

// OfferUpdates asks about the values that still contain one that was just replaced, and then calls next.
func (a *App) OfferUpdates(dependents []sets.Dependent, next func()) {
	if len(dependents) == 0 {
		next()
		return
	}
	shared := slices.ContainsFunc(dependents, func(dependent sets.Dependent) bool { return dependent.Set.Shared })
	update := func() {
		a.Change(func() (Outcome, error) {
			undo, err := a.Sets.UpdateDependents(dependents)
			return Outcome{Text: "Updated " + phrase.Count(len(dependents), "more value") + "." + phrase.If(shared, Commit), Undo: undo, Then: next}, err
		})
	}
	a.Shell.Show(&kit.Page{
		Title: "Update these too?", Tone: kit.Waiting, Escape: "no", Closed: next,
		Keys: []kit.Binding{{Key: "y", Label: "put the new value in", Do: update}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "The old value is still inside:")
			for _, dependent := range dependents {
				sheet.Row("  "+kit.Strong.Of(dependent.Name), kit.Dim.Of(Label(dependent.Set)))
			}
		},
	})
}
