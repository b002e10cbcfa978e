package manage

import (
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/kit"
	"hush/vault"
)

// rebind changes a project's list of sets as it is on disk now.
func (d *Desk) rebind(binding sets.Binding, text string, added []*vault.Set, change func([]sets.Ref) []sets.Ref) {
	d.change(func() (outcome, error) {
		var before []sets.Ref
		notices, err := d.Sets.Rebind(binding, added, func(refs []sets.Ref) []sets.Ref {
			before = slices.Clone(refs)
			return change(refs)
		})
		undo := func() error {
			_, err := d.Sets.Rebind(binding, nil, func([]sets.Ref) []sets.Ref { return before })
			return err
		}
		return outcome{
			text: kit.Tilde(binding.Folder) + text, notices: notices, undo: undo,
			then: func() { d.projects.Select(projectID(binding)) },
		}, err
	})
}

func (d *Desk) bind(binding sets.Binding, set *vault.Set) {
	d.rebind(binding, " now uses "+set.Name+".", []*vault.Set{set}, func(refs []sets.Ref) []sets.Ref { return append(refs, sets.RefOf(set)) })
}

func (d *Desk) unbind(binding sets.Binding, ref sets.Ref) {
	d.rebind(binding, " no longer uses "+d.now.nameOf(ref)+".", nil, func(refs []sets.Ref) []sets.Ref {
		return slices.DeleteFunc(refs, func(other sets.Ref) bool { return other.ID == ref.ID || ref.ID == "" && other.Name == ref.Name })
	})
}

func (d *Desk) promote(binding sets.Binding, ref sets.Ref) {
	d.rebind(binding, " now has "+d.now.nameOf(ref)+" last, so it wins.", nil, func(refs []sets.Ref) []sets.Ref { return append(refs, ref) })
}

func (d *Desk) chooseSetFor(binding sets.Binding) {
	var choices []kit.Choice
	for _, set := range slices.DeleteFunc(d.writable(), binding.Uses) {
		choices = append(choices, setChoice(set, func(set *vault.Set) { d.bind(binding, set) }))
	}
	if len(choices) == 0 {
		d.Shell.Say(kit.Waiting, "! There is no set to add. Press 2, then n to make one.")
		return
	}
	d.Shell.Pick("Add a set to "+kit.Tilde(binding.Folder), "It goes last, so its values win.", choices)
}

func (d *Desk) pickBound(title, intro string, binding sets.Binding, picked func(sets.Binding, sets.Ref)) {
	var choices []kit.Choice
	for i, ref := range binding.Sets {
		choices = append(choices, kit.Choice{Key: fmt.Sprint(i + 1), Label: d.now.nameOf(ref), Do: func() { picked(binding, ref) }})
	}
	d.Shell.Pick(title, intro, choices)
}

func (d *Desk) newProject() {
	folder := kit.TextField("Folder", "~/", "A repository, a folder inside one, or a plain folder.").Require()
	var project sets.Project
	d.Shell.Ask(&kit.Form{
		Title: "New project", Verb: "next", Fields: []*kit.Field{folder},
		Save: func() (err error) {
			project, err = d.Sets.Project(folder.Path(d.dir))
			return err
		},
		Saved: func() { d.chooseSetFor(project.OwnBinding()) },
	})
}

func (d *Desk) relink(binding sets.Binding) {
	folder := kit.TextField("Folder", kit.Tilde(d.dir), "Projects inside the old folder move with it.").Require()
	form := &kit.Form{Title: "Re-link a project", Intro: "Where is " + kit.Tilde(binding.Folder) + " now?", Fields: []*kit.Field{folder}}
	d.ask(form, func() (outcome, error) {
		path := folder.Path(d.dir)
		return outcome{text: "Linked the project to " + kit.Tilde(path) + "."}, d.Sets.Relink(binding, path)
	})
}

func (d *Desk) forget(binding sets.Binding) {
	folder := kit.Tilde(binding.Folder)
	d.Shell.Confirm("Forget project", "Forget "+folder+"? Commands there will no longer get its sets. The sets themselves stay.", "forget", func() {
		d.change(func() (outcome, error) {
			undo, err := d.Sets.Unbind(binding)
			return outcome{text: "Forgot " + folder + ".", undo: undo}, err
		})
	})
}
