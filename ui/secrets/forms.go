package secrets

import (
	"cmp"
	"errors"
	"fmt"

	"hush/sets"
	"hush/ui/app"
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

// AddSecret opens the form that gives this project a value for a name.
func (p *Pane) AddSecret(name string) {
	if stored, ok := p.app.Now.Gives.Secret(name); ok && stored.Empty() {
		p.editSecret(&stored)
		return
	}
	p.newSecret(p.app.Now.Project, name, nil)
}

func (p *Pane) newSecret(project sets.Project, suggested string, into *vault.Set) {
	if p.app.Now.Moved[project.Folder] {
		project = p.app.Now.Project
	}
	name := nameField(suggested, "The variable's name, such as STRIPE_SECRET_KEY. A pasted NAME=value fills both fields.")
	value := valueField("Value", "Type or paste it. A paste of several lines is kept whole.").Require()
	where, chosen := p.setField(project, into)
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
	p.app.Ask(form, func() (app.Outcome, error) {
		secret := sets.New{
			Name: name.Trimmed(), Value: secret.New(value.Value()), Plain: kind.Value() == "plain",
			Hosts: splitHosts(hosts), Note: note.Trimmed(), MustBeNew: true,
		}
		to, err := p.app.Target(project.Dir, chosen())
		if err != nil {
			return app.Outcome{}, err
		}
		saved, err := p.app.Sets.Add(to, secret)
		if err != nil {
			return app.Outcome{}, err
		}
		result := app.Changed("Added "+secret.Name+" to "+saved.Set.Name+"."+app.CommitHint(saved.Set), saved.Change)
		result.Then = func() { p.selectSecret(saved.Set, secret.Name) }
		return result, nil
	})
}

// selectSecret selects a secret, going to its set if the pane does not list it.
func (p *Pane) selectSecret(set *vault.Set, name string) {
	p.Select(rowID(set, name))
	if p.Cursor() != rowID(set, name) {
		p.scope = app.Scope{SetID: app.SetID(set)}
		p.fill()
		p.Select(rowID(set, name))
	}
}

// setField offers the sets that can be written to. A nil one is the project's own.
func (p *Pane) setField(project sets.Project, first *vault.Set) (field *kit.Field, chosen func() *vault.Set) {
	options, byLabel := []string{ownSet}, map[string]*vault.Set{}
	if own := p.app.Now.LookUp(project.Binding.Own[""]); own != nil && !own.Shared {
		options = nil
		if first == nil {
			first = own
		}
	}
	field = kit.OptionField("Set", ownSet, "Where it is kept. A change to a shared set reaches the team.")
	for _, set := range p.app.Now.Writable() {
		options, byLabel[app.Label(set)] = append(options, app.Label(set)), set
		if set == first {
			field.Set(app.Label(set))
		}
	}
	field.Options = options
	return field, func() *vault.Set { return byLabel[field.Value()] }
}

func (p *Pane) editSecret(row secretRow) {
	value := valueField("New value", "Leave it empty to keep the value. The old one is kept for 30 days.")
	name := nameField(row.Name, "Code that reads the old name will no longer find it.")
	hosts := hostsField(row.Hosts, "Empty means any.")
	note := kit.TextField("Note", row.Note, noteHelp)
	kind := kit.OptionField("Kind", app.Kind(row.Plain), kindHelp, "secret", "plain")
	form := &kit.Form{Title: "Edit " + row.Name + " in " + row.Set.Name, Fields: []*kit.Field{value, name, hosts, note, kind}, Keys: generateInto(value)}
	warned, project := false, p.view.Project
	p.app.Ask(form, func() (app.Outcome, error) {
		edited := vault.Secret{Name: name.Trimmed(), Plain: kind.Value() == "plain", Hosts: splitHosts(hosts), Note: note.Value()}
		change, err := p.app.Sets.Revise(row.Set, row.Secret, vault.Entry{Secret: edited, Value: secret.New(value.Value())}, warned)
		warned = errors.Is(err, sets.ErrClash)
		if len(change.Added)+len(change.Changed) == 0 {
			return app.Outcome{Text: "Nothing changed.", Transient: true}, err
		}
		result := app.Changed("Saved "+edited.Name+"."+app.CommitHint(row.Set), change.Change)
		if err == nil && edited.Name != row.Name {
			p.carryAgentsGet(&result, project, row, edited.Name)
		}
		dependents := p.app.Sets.Dependents(project, change)
		result.Then = func() {
			p.Select(rowID(row.Set, edited.Name))
			p.app.OfferUpdates(dependents, func() {})
		}
		return result, err
	})
}

func (p *Pane) deleteSecret(row secretRow) {
	question := fmt.Sprintf("Delete %s from %s? %s", row.Name, row.Set.Name, p.app.Now.Audience(row.Set))
	if n := len(row.Shadows); n > 0 {
		question += " The value in " + row.Shadows[n-1].Name + " will apply instead."
	}
	p.shell.Confirm("Delete secret", question+"\n\nIt can be restored for 30 days.", "delete", func() {
		p.app.Change(func() (app.Outcome, error) {
			change, err := p.app.Sets.Vault.Edit(row.Set, func(draft *vault.Draft) error { return draft.Delete(row.Name) })
			return app.Changed("Deleted "+row.Name+"."+app.CommitHint(row.Set), change), err
		})
	})
}

func (p *Pane) transfer(row secretRow, move bool) {
	verb, done, transfer := "Duplicate", "Duplicated", p.app.Sets.Vault.Copy
	if move {
		verb, done, transfer = "Move", "Moved", p.app.Sets.Vault.Move
	}
	p.app.PickSet(verb+" "+row.Name+" to", row.Set, func(to *vault.Set) {
		_, taken := to.Secret(row.Name)
		text := fmt.Sprintf("%s %s to %s.", done, row.Name, to.Name)
		switch stage := p.view.StageOf(to); {
		case !move || !p.view.Owns(row.Set) || p.view.Project.Binding.Uses(to):
		case stage != "":
			text += " That set is for stage " + stage + " alone."
		default:
			text += " This project does not use that set."
		}
		text += cmp.Or(app.CommitHint(to), phrase.If(move, app.CommitHint(row.Set)))
		run := func() {
			p.app.Change(func() (app.Outcome, error) {
				change, err := transfer(row.Set, to, row.Name, taken)
				return app.Changed(text, change), err
			})
		}
		if taken {
			p.shell.Confirm("Replace a value", fmt.Sprintf("%s already has %s. Replace it? %s", to.Name, row.Name, p.app.Now.Audience(to)), "replace", run)
		} else {
			run()
		}
	})
}
