package importer

import (
	"errors"
	"slices"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// imported is a file whose values are now in a set.
type imported struct {
	plan  *sets.Import
	saved sets.Saved
}

func (b *batch) store(replace bool) {
	plans, project := b.readable(), b.app.Now.Project
	text := "Imported " + b.naming(plans) + " into "
	b.app.Change(func() (app.Outcome, error) {
		var done []imported
		for _, plan := range plans {
			saved, err := b.app.Sets.Import(plan, replace)
			if err != nil {
				return app.Outcome{}, errors.Join(err, undo(done))
			}
			done = append(done, imported{plan, saved})
		}
		result := app.Outcome{Undo: func() error { return undo(done) }}
		var into []string
		var dependents []sets.Dependent
		var deletable []imported
		shared := false
		for _, one := range done {
			into, shared = append(into, one.saved.Set.Name), shared || one.saved.Set.Shared
			result.Notices = append(result.Notices, one.saved.Notices...)
			dependents = append(dependents, b.app.Sets.Dependents(project, one.saved)...)
			if one.plan.Deletable() {
				deletable = append(deletable, one)
			}
		}
		result.Text = text + vault.Some(into) + "." + phrase.If(shared, app.Commit)
		// Deleting reads each value back, so it has to come before any is updated.
		result.Then = func() { b.offerToDelete(deletable, func() { b.app.OfferUpdates(dependents, b.next) }) }
		return result, nil
	})
}

func undo(done []imported) (err error) {
	for _, one := range slices.Backward(done) {
		err = errors.Join(err, one.saved.Undo())
	}
	return err
}

func (b *batch) offerToDelete(files []imported, next func()) {
	if len(files) == 0 {
		next()
		return
	}
	var plans []*sets.Import
	for _, file := range files {
		plans = append(plans, file.plan)
	}
	what := b.naming(plans)
	remove := func() {
		// The vault is about to have the only copy, so one stray u must not undo the import.
		b.shell.ForgetUndo()
		b.app.Change(func() (_ app.Outcome, err error) {
			for _, file := range files {
				err = errors.Join(err, b.app.Sets.DeleteSource(file.plan, file.saved.Set))
			}
			return app.Outcome{Text: "Read every value back, and deleted " + what + ".", Then: next}, err
		})
	}
	b.shell.Show(&kit.Page{
		Title: "Delete the plaintext?", Tone: kit.Waiting, Escape: "keep", Closed: next,
		Keys: []kit.Binding{{Key: "y", Label: "delete " + what, Do: remove}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "Any agent can still read the values in:")
			for _, plan := range plans {
				sheet.Item("  ", kit.Strong, b.nameOf(plan))
			}
			sheet.Gap()
			sheet.Text(kit.Plain, "hush first reads every value back from the vault. Deleting cannot be undone, and comments and skipped lines go too. "+
				"Afterwards, start your commands with `hush run -- COMMAND`.")
		},
	})
}
