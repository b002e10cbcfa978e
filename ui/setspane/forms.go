package setspane

import (
	"errors"
	"fmt"
	"strings"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func (p *Pane) editSet(set *vault.Set) {
	const follow = "follow a new name"
	fields, project := app.NewSetFields(set), p.app.Now.Project
	form := fields.Form("Edit set " + set.Name)
	along := kit.OptionField("Stages", follow, "A stage's set is found by its name, such as "+set.Name+"-test.", follow, "keep their names")
	if p.app.Now.MayHaveStages(set) {
		form.Fields = append(form.Fields, along)
	}
	p.app.Ask(form, func() (app.Outcome, error) {
		name := fields.Name.Trimmed()
		change, err := p.app.Sets.Vault.Edit(set, fields.Fill)
		if err != nil || name == set.Name {
			return app.Changed("Saved set "+name+"."+app.CommitHint(set), change), err
		}
		var stages []*vault.Set
		if along.Value() == follow {
			stages = p.app.Sets.StagesOf(project, set)
		}
		if err := p.app.Sets.Rename(set, name, stages...); err != nil {
			return app.Outcome{}, errors.Join(err, change.Undo())
		}
		text := "Renamed " + set.Name + " to " + name + phrase.If(len(stages) > 0, ", with "+phrase.Count(len(stages), "stage")) + "."
		return app.Outcome{Text: text + app.CommitHint(set), Undo: func() error {
			var renamed []*vault.Set
			for _, was := range append([]*vault.Set{set}, stages...) {
				now := *was
				now.Name = name + strings.TrimPrefix(was.Name, set.Name)
				renamed = append(renamed, &now)
			}
			if err := p.app.Sets.Rename(renamed[0], set.Name, renamed[1:]...); err != nil {
				return err
			}
			return change.Undo()
		}}, nil
	})
}

func (p *Pane) duplicateSet(set *vault.Set) {
	name := app.SetNameField(set.Name+"-copy", "The copy goes into your library.")
	p.app.Ask(&kit.Form{Title: "Duplicate set " + set.Name, Fields: []*kit.Field{name}}, func() (app.Outcome, error) {
		fresh, err := p.app.Sets.Vault.Reload(set)
		if err == nil {
			fresh, err = p.app.Sets.Vault.Duplicate(fresh, name.Trimmed())
		}
		return p.app.Made("Made", fresh), err
	})
}

func (p *Pane) deleteSet(set *vault.Set) {
	question := fmt.Sprintf("Delete set %s and its %s? %s\n\nIt can be restored for 30 days.", set.Name, phrase.Count(len(set.Secrets), "secret"), p.app.Now.Audience(set))
	p.shell.Confirm("Delete set", question, "delete", func() {
		p.app.Change(func() (app.Outcome, error) {
			undo, err := p.app.Sets.Remove(set)
			return app.Outcome{Text: "Deleted set " + set.Name + ".", Undo: undo}, err
		})
	})
}

func (p *Pane) export(set *vault.Set) {
	file := kit.PathField("File", "~/"+set.Name+".env", "A name that ends in .json gives JSON. Either imports back unchanged.", p.app.Dir, false)
	form := &kit.Form{
		Title: "Export set " + set.Name, Verb: "export", Fields: []*kit.Field{file},
		Intro: "This writes every value of the set to a file that is NOT encrypted. Any agent that reads the file sees them all.",
	}
	p.app.Ask(form, func() (app.Outcome, error) {
		path := file.Path()
		return app.Outcome{Text: "Exported " + set.Name + " to " + phrase.Tilde(path) + ". Delete the file when you are done."}, p.app.Sets.Export(set, path)
	})
}

func (p *Pane) deletedSets() {
	var deleted []vault.DeletedSet
	p.shell.Work("Reading the history", func() (err error) {
		deleted, err = p.app.Sets.Vault.DeletedSets()
		return err
	}, func() {
		var choices []kit.Choice
		for _, gone := range deleted {
			choices = append(choices, kit.Choice{Label: gone.Name, Note: "deleted " + phrase.Ago(gone.At), Do: func() { p.revive(gone) }})
		}
		p.app.PickFromHistory("Deleted sets", choices)
	})
}

func (p *Pane) revive(gone vault.DeletedSet) {
	project := p.app.Now.Project
	p.app.Change(func() (app.Outcome, error) {
		revived, err := p.app.Sets.Revive(project, gone)
		result, reach := p.app.Made("Restored", revived.Set), " No project uses it."
		if len(revived.Uses) > 0 {
			reach = " It is back in use in " + folders(revived.Uses) + "."
		}
		result.Text, result.Undo = result.Text+reach, revived.Undo
		return result, err
	})
}

func folders(uses []sets.Use) string {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = phrase.Tilde(use.Binding.Folder)
	}
	return vault.Some(names)
}

func (p *Pane) compare(first *vault.Set) {
	p.shell.Pick("Compare "+first.Name+" with", "", p.app.SetChoices(func(set *vault.Set) bool { return set == first }, func(second *vault.Set) {
		p.app.Compare(first.Name, sets.Layer([]*vault.Set{first}), second.Name, sets.Layer([]*vault.Set{second}))
	}))
}
