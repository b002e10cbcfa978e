package secrets

import (
	"slices"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/secret"
)

func (p *Pane) earlierValues(row secretRow) {
	p.pickEarlier("Earlier values of "+row.Name, []*vault.Set{row.Set}, vault.RecentChanges, func(_ *vault.Set, name string) bool { return name == row.Name })
}

func (p *Pane) deletedSecrets(in []*vault.Set) {
	p.pickEarlier("Deleted secrets", slices.Clone(in), vault.RecentChanges, func(set *vault.Set, name string) bool {
		_, exists := set.Secret(name)
		return !exists
	})
}

func (p *Pane) pickEarlier(title string, in []*vault.Set, changes int, wanted func(set *vault.Set, name string) bool) {
	var choices []kit.Choice
	cutShort := false
	p.shell.Work("Reading the history", func() error {
		for _, set := range in {
			history, more, err := p.app.Sets.Vault.History(set, changes)
			if err != nil {
				return err
			}
			cutShort = cutShort || more
			for _, earlier := range history {
				if wanted(set, earlier.Name) {
					choices = append(choices, kit.Choice{
						Label: earlier.Name + ", " + phrase.Count(earlier.Length, "byte"), Note: set.Name + ", ended " + phrase.Ago(earlier.Until),
						Do: func() { p.offerEarlier(set, earlier) },
					})
				}
			}
		}
		if cutShort {
			choices = append(choices, kit.Choice{
				Label: "Look further back", Note: "than the last " + phrase.Count(changes, "change"),
				Do: func() { p.pickEarlier(title, in, 8*changes, wanted) },
			})
		}
		return nil
	}, func() { p.app.PickFromHistory(title, choices) })
}

func (p *Pane) offerEarlier(set *vault.Set, earlier vault.Earlier) {
	project := p.view.Project
	p.shell.Show(&kit.Page{
		Title: "Restore " + earlier.Name + "?", Escape: "no",
		Body: func(sheet *kit.Sheet) {
			sheet.Fact("Set", kit.Plain, set.Name)
			sheet.Fact("Stored", kit.Plain, phrase.Ago(earlier.At)+" by "+earlier.By)
			sheet.Fact("Ended", kit.Plain, phrase.Ago(earlier.Until))
			sheet.Fact("Length", kit.Plain, phrase.Count(earlier.Length, "byte"))
		},
		Keys: []kit.Binding{
			{Key: "y", Label: "restore", Do: func() {
				p.app.Change(func() (app.Outcome, error) {
					saved, err := p.app.Sets.Revert(set, earlier)
					result, dependents := app.Changed("Restored "+earlier.Name+"."+app.CommitHint(set), saved.Change), p.app.Sets.Dependents(project, saved)
					result.Then = func() { p.app.OfferUpdates(dependents, func() {}) }
					return result, err
				})
			}},
			{Key: "r", Label: "reveal", Do: func() {
				p.offerEarlier(set, earlier)
				p.revealer.Show(set, earlier.Name, func() (secret.Value, error) { return earlier.Value, nil })
			}},
		},
	})
}
