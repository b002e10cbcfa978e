package manage

import (
	"cmp"
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// rebind changes a project's list of sets as it is on disk now.
func (d *Desk) rebind(binding sets.Binding, text string, added []*vault.Set, change func([]sets.Ref) []sets.Ref) {
	d.change(func() (outcome, error) {
		notices, undo, err := d.Sets.Rebind(binding, added, change)
		return outcome{
			text: phrase.Tilde(binding.Folder) + text, notices: notices, undo: undo,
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

func (d *Desk) reorder(binding sets.Binding) {
	names := make([]string, len(binding.Sets))
	for i, ref := range binding.Sets {
		names[i] = d.now.nameOf(ref)
	}
	d.Shell.Reorder("Order the sets of "+phrase.Tilde(binding.Folder), "Later sets win.", names, func(order []int) {
		d.rebind(binding, " has its sets in the new order.", nil, func(refs []sets.Ref) []sets.Ref {
			// A set that was added meanwhile stays last, and one that was dropped stays out.
			place := func(ref sets.Ref) uint {
				return uint(slices.IndexFunc(order, func(i int) bool { return sameSet(binding.Sets[i], ref) }))
			}
			slices.SortStableFunc(refs, func(a, b sets.Ref) int { return cmp.Compare(place(a), place(b)) })
			return refs
		})
	})
}

func sameSet(a, b sets.Ref) bool { return a.ID == b.ID && (a.ID != "" || a.Name == b.Name) }

func (d *Desk) chooseSetFor(binding sets.Binding) {
	bind := func(set *vault.Set) { d.bind(binding, set) }
	d.Shell.Pick("Add a set to "+phrase.Tilde(binding.Folder), "It goes last, so its values win.", append(d.setChoices(binding.Uses, bind), d.newSetChoice(bind)))
}

func (d *Desk) chooseToDrop(binding sets.Binding) {
	var choices []kit.Choice
	for i, ref := range binding.Sets {
		choices = append(choices, kit.Choice{Key: fmt.Sprint(i + 1), Label: d.now.nameOf(ref), Do: func() { d.unbind(binding, ref) }})
	}
	d.Shell.Pick("Stop using", "", choices)
}

func (d *Desk) newProject() {
	folder := kit.PathField("Folder", "", "A repository, a folder inside one, or a plain folder, such as ~/code/blog.", d.dir, false)
	var project sets.Project
	d.Shell.Ask(&kit.Form{
		Title: "New project", Verb: "next", Fields: []*kit.Field{folder},
		Save: func() (err error) {
			project, err = d.Sets.Project(folder.Path())
			return err
		},
		Saved: func() { d.chooseSetFor(project.OwnBinding()) },
	})
}

func (d *Desk) relink(binding sets.Binding) {
	folder := kit.PathField("Folder", phrase.Tilde(d.dir), "Projects inside the old folder move with it.", d.dir, false)
	form := &kit.Form{Title: "Re-link a project", Intro: "Where is " + phrase.Tilde(binding.Folder) + " now?", Fields: []*kit.Field{folder}}
	d.ask(form, func() (outcome, error) {
		path := folder.Path()
		return outcome{text: "Linked the project to " + phrase.Tilde(path) + "."}, d.Sets.Relink(binding, path)
	})
}

func (d *Desk) forget(binding sets.Binding) {
	folder := phrase.Tilde(binding.Folder)
	d.Shell.Confirm("Forget project", "Forget "+folder+"? Commands there will no longer get its sets. The sets themselves stay.", "forget", func() {
		d.change(func() (outcome, error) {
			undo, err := d.Sets.Unbind(binding)
			return outcome{text: "Forgot " + folder + ".", undo: undo}, err
		})
	})
}
