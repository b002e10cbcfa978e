package manage

import (
	"slices"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/secret"
)

func (d *Desk) earlierValues(row secretRow) {
	d.pickEarlier("Earlier values of "+row.Name, []*vault.Set{row.Set}, func(_ *vault.Set, name string) bool { return name == row.Name })
}

func (d *Desk) deletedSecrets(in []*vault.Set) {
	d.pickEarlier("Deleted secrets", slices.Clone(in), func(set *vault.Set, name string) bool {
		_, exists := set.Secret(name)
		return !exists
	})
}

func (d *Desk) pickEarlier(title string, in []*vault.Set, wanted func(set *vault.Set, name string) bool) {
	var choices []kit.Choice
	d.Shell.Work("Reading the history", func() error {
		for _, set := range in {
			history, err := d.Sets.Vault.History(set)
			if err != nil {
				return err
			}
			for _, earlier := range history {
				if wanted(set, earlier.Name) {
					choices = append(choices, kit.Choice{
						Label: earlier.Name + ", " + phrase.Count(earlier.Length, "byte"), Note: set.Name + ", ended " + phrase.Ago(earlier.Until),
						Do: func() { d.offerEarlier(set, earlier) },
					})
				}
			}
		}
		return nil
	}, func() { d.pickFromHistory(title, choices) })
}

func (d *Desk) pickFromHistory(title string, choices []kit.Choice) {
	if len(choices) == 0 {
		d.Shell.Say(kit.Plain, title+": none in the last 30 days.")
		return
	}
	d.Shell.Pick(title, "", choices)
}

func (d *Desk) offerEarlier(set *vault.Set, earlier vault.Earlier) {
	d.Shell.Show(&kit.Page{
		Title: "Restore " + earlier.Name + "?", Escape: "no",
		Body: func(sheet *kit.Sheet) {
			sheet.Fact("Set", kit.Plain, set.Name)
			sheet.Fact("Stored", kit.Plain, phrase.Ago(earlier.At)+" by "+earlier.By)
			sheet.Fact("Ended", kit.Plain, phrase.Ago(earlier.Until))
			sheet.Fact("Length", kit.Plain, phrase.Count(earlier.Length, "byte"))
		},
		Keys: []kit.Binding{
			{Key: "y", Label: "restore", Do: func() {
				d.change(func() (outcome, error) {
					change, err := d.Sets.Revert(set, earlier)
					return changed("Restored "+earlier.Name+"."+passOn(set), change), err
				})
			}},
			{Key: "r", Label: "reveal", Do: func() {
				d.offerEarlier(set, earlier)
				d.reveal(set, earlier.Name, func() (secret.Value, error) { return earlier.Value, nil })
			}},
		},
	})
}

func (d *Desk) deletedSets() {
	var deleted []vault.DeletedSet
	d.Shell.Work("Reading the history", func() (err error) {
		deleted, err = d.Sets.Vault.DeletedSets()
		return err
	}, func() {
		var choices []kit.Choice
		for _, gone := range deleted {
			choices = append(choices, kit.Choice{Label: gone.Name, Note: "deleted " + phrase.Ago(gone.At), Do: func() {
				d.change(func() (outcome, error) {
					set, err := d.Sets.Vault.RestoreSet(gone)
					return d.made("Restored", set), err
				})
			}})
		}
		d.pickFromHistory("Deleted sets", choices)
	})
}
