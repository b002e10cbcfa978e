package manage

import (
	"errors"
	"fmt"
	"slices"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

const alwaysAsk = "always ask"

// setFields are a set's name and controls, as they were when the form opened.
type setFields struct {
	was                       *vault.Set
	name, description, agents *kit.Field
}

func newSetFields(was *vault.Set) setFields {
	agents := kit.OptionField("Agents", "may get a grant", "Always ask suits production: no grant covers such a set.", "may get a grant", alwaysAsk)
	if was.AlwaysAsk {
		agents.Set(alwaysAsk)
	}
	return setFields{
		was, setNameField(was.Name, "Letters, digits and . _ -, such as shop-prod."),
		kit.TextField("Description", was.Description, "Agents read it when they choose a set."), agents,
	}
}

func setNameField(name, help string) *kit.Field {
	field := kit.TextField("Name", name, help).Require()
	field.Check = vault.CheckSetName
	return field
}

func (f setFields) form(title string) *kit.Form {
	return &kit.Form{Title: title, Fields: []*kit.Field{f.name, f.description, f.agents}}
}

// fill writes only what the person changed, and so keeps changes made elsewhere.
func (f setFields) fill(draft *vault.Draft) error {
	if f.description.Value() != f.was.Description {
		draft.Description = f.description.Trimmed()
	}
	if ask := f.agents.Value() == alwaysAsk; ask != f.was.AlwaysAsk {
		draft.AlwaysAsk = ask
	}
	return nil
}

// made is the outcome of making set, which is nil if that failed.
func (d *Desk) made(verb string, set *vault.Set) outcome {
	if set == nil {
		return outcome{}
	}
	return outcome{
		text: verb + " set " + set.Name + ".", then: func() { d.sets.Select(idOf(set)) },
		undo: func() error { return d.Sets.Unmake(set) },
	}
}

// newSet asks for a set, and hands it to use, which may be nil.
func (d *Desk) newSet(use func(*vault.Set)) {
	fields := newSetFields(&vault.Set{})
	d.ask(fields.form("New set"), func() (outcome, error) {
		set, _, err := d.Sets.Vault.Create(fields.name.Trimmed(), fields.fill)
		result := d.made("Made", set)
		if use != nil {
			result.then = func() { use(set) }
		}
		return result, err
	})
}

func (d *Desk) editSet(set *vault.Set) {
	fields := newSetFields(set)
	d.ask(fields.form("Edit set "+set.Name), func() (outcome, error) {
		name := fields.name.Trimmed()
		change, err := d.Sets.Vault.Edit(set, fields.fill)
		if err != nil || name == set.Name {
			return changed("Saved set "+name+"."+passOn(set), change), err
		}
		if err := d.Sets.Rename(set, name); err != nil {
			return outcome{}, errors.Join(err, change.Undo())
		}
		return outcome{text: "Renamed " + set.Name + " to " + name + "." + passOn(set), undo: func() error {
			renamed := *set
			renamed.Name = name
			if err := d.Sets.Rename(&renamed, set.Name); err != nil {
				return err
			}
			return change.Undo()
		}}, nil
	})
}

func (d *Desk) duplicateSet(set *vault.Set) {
	name := setNameField(set.Name+"-copy", "The copy goes into your library.")
	d.ask(&kit.Form{Title: "Duplicate set " + set.Name, Fields: []*kit.Field{name}}, func() (outcome, error) {
		fresh, err := d.Sets.Vault.Reload(set)
		if err == nil {
			fresh, err = d.Sets.Vault.Duplicate(fresh, name.Trimmed())
		}
		return d.made("Made", fresh), err
	})
}

func (d *Desk) deleteSet(set *vault.Set) {
	question := fmt.Sprintf("Delete set %s and its %s? %s\n\nIt can be restored for 30 days.", set.Name, phrase.Count(len(set.Secrets), "secret"), d.audience(set))
	d.Shell.Confirm("Delete set", question, "delete", func() {
		d.change(func() (outcome, error) {
			undo, err := d.Sets.Remove(set)
			return outcome{text: "Deleted set " + set.Name + ".", undo: undo}, err
		})
	})
}

func (d *Desk) export(set *vault.Set) {
	file := kit.PathField("File", "~/"+set.Name+".env", "A name that ends in .json gives JSON. Either imports back unchanged.", d.dir, false)
	form := &kit.Form{
		Title: "Export set " + set.Name, Verb: "export", Fields: []*kit.Field{file},
		Intro: "This writes every value of the set to a file that is NOT encrypted. Any agent that reads the file sees them all.",
	}
	d.ask(form, func() (outcome, error) {
		path := file.Path()
		return outcome{text: "Exported " + set.Name + " to " + phrase.Tilde(path) + ". Delete the file when you are done."}, d.Sets.Export(set, path)
	})
}

func (d *Desk) compare(first *vault.Set) {
	d.Shell.Pick("Compare "+first.Name+" with", "", d.setChoices(func(set *vault.Set) bool { return set == first }, func(second *vault.Set) {
		var differences []vault.Difference
		d.Shell.Work("Comparing", func() (err error) {
			differences, err = d.Sets.Vault.Compare(first, second)
			return err
		}, func() {
			d.Shell.Show(&kit.Page{Title: first.Name + " and " + second.Name, Body: func(sheet *kit.Sheet) {
				describeDifferences(sheet, first, second, differences)
			}})
		})
	}))
}

func describeDifferences(sheet *kit.Sheet, first, second *vault.Set, differences []vault.Difference) {
	groups := []struct {
		heading, glyph string
		has            func(vault.Difference) bool
	}{
		{"only in " + first.Name, kit.Waiting.Of("< "), func(d vault.Difference) bool { return !d.InSecond }},
		{"only in " + second.Name, kit.Waiting.Of("> "), func(d vault.Difference) bool { return !d.InFirst }},
		{"with different values", kit.Accent.Of("≠ "), func(d vault.Difference) bool { return d.InFirst && d.InSecond && !d.Same }},
		{"with the same value", kit.Dim.Of("= "), func(d vault.Difference) bool { return d.Same }},
	}
	for _, group := range groups {
		members := slices.DeleteFunc(slices.Clone(differences), func(d vault.Difference) bool { return !group.has(d) })
		sheet.Heading(fmt.Sprintf("%d %s", len(members), group.heading))
		for _, member := range members {
			sheet.Item(group.glyph, kit.Plain, member.Name)
		}
	}
}
