package projects

import (
	"cmp"
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func (p *Pane) reorder(binding sets.Binding) {
	names := make([]string, len(binding.Sets))
	for i, ref := range binding.Sets {
		names[i] = p.app.Now.NameOf(ref)
	}
	p.shell.Reorder("Order the sets of "+phrase.Tilde(binding.Folder), "Later sets win.", names, func(order []int) {
		p.app.Rebind(binding, " has its sets in the new order.", nil, func(refs []sets.Ref) []sets.Ref {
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

func (p *Pane) chooseSetFor(binding sets.Binding) {
	bind := func(set *vault.Set) { p.app.Bind(binding, set) }
	p.shell.Pick("Add a set to "+phrase.Tilde(binding.Folder), "It goes last and wins, except over its own personal set.", append(p.app.SetChoices(binding.Uses, bind), p.app.NewSetChoice(bind)))
}

func (p *Pane) chooseToDrop(binding sets.Binding) {
	var choices []kit.Choice
	for i, ref := range binding.Sets {
		choices = append(choices, kit.Choice{Key: fmt.Sprint(i + 1), Label: p.app.Now.NameOf(ref), Do: func() { p.app.Unbind(binding, ref) }})
	}
	p.shell.Pick("Stop using", "", choices)
}

func (p *Pane) newProject() {
	folder := kit.PathField("Folder", "", "A repository, a folder inside one, or a plain folder, such as ~/code/blog.", p.app.Dir, false)
	var project sets.Project
	p.shell.Ask(&kit.Form{
		Title: "New project", Verb: "next", Fields: []*kit.Field{folder},
		Save: func() (err error) {
			project, err = p.app.Sets.Project(folder.Path())
			return err
		},
		Saved: func() { p.chooseSetFor(project.OwnBinding()) },
	})
}

func (p *Pane) relink(binding sets.Binding) {
	folder := kit.PathField("Folder", phrase.Tilde(p.app.Dir), "Projects inside the old folder move with it.", p.app.Dir, false)
	form := &kit.Form{Title: "Re-link a project", Intro: "Where is " + phrase.Tilde(binding.Folder) + " now?", Fields: []*kit.Field{folder}}
	p.app.Ask(form, func() (app.Outcome, error) {
		path := folder.Path()
		return app.Outcome{Text: "Linked the project to " + phrase.Tilde(path) + "."}, p.app.Sets.Relink(binding, path)
	})
}

func (p *Pane) forget(binding sets.Binding) {
	folder := phrase.Tilde(binding.Folder)
	p.shell.Confirm("Forget project", "Forget "+folder+"? Commands there will no longer get its sets. The sets themselves stay.", "forget", func() {
		p.app.Change(func() (app.Outcome, error) {
			undo, err := p.app.Sets.Unbind(binding)
			return app.Outcome{Text: "Forgot " + folder + ".", Undo: undo}, err
		})
	})
}
