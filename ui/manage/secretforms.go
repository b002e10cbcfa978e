package manage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
)

const (
	ownSet    = "a private one for this project"
	hostsHelp = "The only places that hush will send it to, such as api.example.com or *.example.com."
	noteHelp  = "Notes are not encrypted, and agents can read them."
	kindHelp  = "A plain value, such as a port, is not masked in output."
)

// AddSecret opens the form for a new secret of this project.
func (d *Desk) AddSecret(name string) { d.newSecret(name, nil) }

func (d *Desk) newSecret(suggested string, into *vault.Set) {
	name := nameField(suggested, "The variable's name, such as STRIPE_SECRET_KEY. A pasted NAME=value fills both fields.")
	value := valueField("Value", "Type or paste it. A paste of several lines is kept whole.").Require()
	where, chosen := d.setField(into)
	hosts := hostsField(nil, "Well-known names get theirs.")
	note := kit.TextField("Note", "", noteHelp)
	kind := kit.OptionField("Kind", "secret", kindHelp, "secret", "plain")
	name.Pasted = splitInto(name, value)
	validName := name.Check
	name.Check = func(text string) error {
		if set := chosen(); set != nil {
			if _, taken := set.Secret(text); taken {
				return problem.New(text+" already exists in "+set.Name, "pick another name or set; e on the secret changes its value")
			}
		}
		return validName(text)
	}
	form := &kit.Form{Title: "New secret", Fields: []*kit.Field{name, value, where, hosts, note, kind}, Keys: generateInto(value)}
	d.ask(form, func() (outcome, error) {
		secret := sets.New{
			Name: name.Trimmed(), Value: secret.New(value.Value()), Plain: kind.Value() == "plain",
			Hosts: splitHosts(hosts), Note: note.Trimmed(), MustBeNew: true,
		}
		to, err := d.target(d.dir, chosen())
		if err != nil {
			return outcome{}, err
		}
		saved, err := d.Sets.Add(to, secret)
		if err != nil {
			return outcome{}, err
		}
		result := changed("Added "+secret.Name+" to "+saved.Set.Name+"."+passOn(saved.Set), saved.Change)
		result.then = func() { d.secrets.reach(saved.Set, secret.Name) }
		return result, nil
	})
}

// reach selects a secret, going to its set if the pane does not list it.
func (p *secretsPane) reach(set *vault.Set, name string) {
	if p.Select(rowID(set, name)); p.Cursor() != rowID(set, name) {
		p.scope, p.folder = idOf(set), ""
		p.fill()
		p.Select(rowID(set, name))
	}
}

// setField offers the sets that can be written to. A nil one is the project's own.
func (d *Desk) setField(first *vault.Set) (field *kit.Field, chosen func() *vault.Set) {
	options, byLabel := []string{ownSet}, map[string]*vault.Set{}
	if own := d.now.lookUp(d.now.project.Binding.Own[""]); own != nil && !own.Shared {
		options = nil
		if first == nil {
			first = own
		}
	}
	field = kit.OptionField("Set", ownSet, "Where it is kept. A change to a shared set reaches the team.")
	for _, set := range d.writable() {
		options, byLabel[labelOf(set)] = append(options, labelOf(set)), set
		if set == first {
			field.Set(labelOf(set))
		}
	}
	field.Options = options
	return field, func() *vault.Set { return byLabel[field.Value()] }
}

// target names set for a write from dir. A nil set is the project's own.
func (d *Desk) target(dir string, set *vault.Set) (sets.Target, error) {
	project, err := d.Sets.Project(dir)
	switch {
	case set == nil || err != nil:
		return sets.Target{Project: project}, err
	case !set.Shared:
		return sets.Target{Project: project, Set: "library:" + set.Name}, nil
	case set.Repo.ID != project.Repo.ID:
		project, err = d.Sets.Project(set.Repo.Dir)
	}
	return sets.Target{Project: project, Set: "project:" + set.Name}, err
}

func (d *Desk) writable() []*vault.Set {
	return slices.DeleteFunc(slices.Clone(d.now.all), func(set *vault.Set) bool { return set.Err != nil || d.now.outsider(set) })
}

func labelOf(set *vault.Set) string {
	if set.Shared {
		return set.Name + " (shared in " + phrase.Tilde(set.Repo.Dir) + ")"
	}
	return set.Name
}

func (d *Desk) editSecret(row secretRow) {
	value := valueField("New value", "Leave it empty to keep the value. The old one is kept for 30 days.")
	name := nameField(row.Name, "Code that reads the old name will no longer find it.")
	hosts := hostsField(row.Hosts, "Empty means any.")
	note := kit.TextField("Note", row.Note, noteHelp)
	kind := kit.OptionField("Kind", kindOf(row.Plain), kindHelp, "secret", "plain")
	form := &kit.Form{Title: "Edit " + row.Name + " in " + row.Set.Name, Fields: []*kit.Field{value, name, hosts, note, kind}, Keys: generateInto(value)}
	warned := false
	d.ask(form, func() (outcome, error) {
		edited := vault.Secret{Name: name.Trimmed(), Plain: kind.Value() == "plain", Hosts: splitHosts(hosts), Note: note.Value()}
		change, err := d.Sets.Revise(row.Set, row.Secret, vault.Entry{Secret: edited, Value: secret.New(value.Value())}, warned)
		warned = errors.Is(err, sets.ErrClash)
		if len(change.Added)+len(change.Changed) == 0 {
			return outcome{text: "Nothing changed.", passing: true}, err
		}
		result := changed("Saved "+edited.Name+"."+passOn(row.Set), change)
		result.then = func() { d.secrets.Select(rowID(row.Set, edited.Name)) }
		return result, err
	})
}

func (d *Desk) deleteSecret(row secretRow) {
	question := fmt.Sprintf("Delete %s from %s? %s", row.Name, row.Set.Name, d.audience(row.Set))
	if n := len(row.Shadows); n > 0 {
		question += " The value in " + row.Shadows[n-1].Name + " will apply instead."
	}
	d.Shell.Confirm("Delete secret", question+"\n\nIt can be restored for 30 days.", "delete", func() {
		d.change(func() (outcome, error) {
			change, err := d.Sets.Vault.Edit(row.Set, func(draft *vault.Draft) error { return draft.Delete(row.Name) })
			return changed("Deleted "+row.Name+"."+passOn(row.Set), change), err
		})
	})
}

// audience says whom a change to set reaches.
func (d *Desk) audience(set *vault.Set) string {
	text := "No project uses this set."
	if n := len(d.now.users(set)); n == 1 {
		text = "One project uses this set."
	} else if n > 1 {
		text = fmt.Sprintf("%d projects use this set.", n)
	}
	if set.Shared {
		text += " It is shared, so the team gets the change with your commit."
	}
	return text
}

func (d *Desk) transfer(row secretRow, move bool) {
	verb, done, transfer := "Duplicate", "Duplicated", d.Sets.Vault.Copy
	if move {
		verb, done, transfer = "Move", "Moved", d.Sets.Vault.Move
	}
	d.pickSet(verb+" "+row.Name+" to", row.Set, func(to *vault.Set) {
		_, taken := to.Secret(row.Name)
		text := fmt.Sprintf("%s %s to %s.", done, row.Name, to.Name)
		if binding := d.now.project.Binding; move && binding.Uses(row.Set) && !binding.Uses(to) {
			text += " This project does not use that set."
		}
		text += cmp.Or(passOn(to), kit.Unless(move, passOn(row.Set)))
		run := func() {
			d.change(func() (outcome, error) {
				change, err := transfer(row.Set, to, row.Name, taken)
				return changed(text, change), err
			})
		}
		if taken {
			d.Shell.Confirm("Replace a value", fmt.Sprintf("%s already has %s. Replace it? %s", to.Name, row.Name, d.audience(to)), "replace", run)
		} else {
			run()
		}
	})
}
