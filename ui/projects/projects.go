// Package projects is the window's Projects pane.
package projects

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// Pane lists the projects, and the sets that each uses.
type Pane struct {
	kit.List[sets.Binding]
	app   *app.App
	shell *kit.Shell
}

// New returns the pane.
func New(a *app.App) *Pane {
	p := &Pane{app: a, shell: a.Shell}
	p.ID = app.ProjectID
	p.Text = func(binding sets.Binding) string {
		return phrase.Tilde(binding.Folder) + " " + p.app.Now.SetNames(binding)
	}
	p.Row = p.row
	a.SelectProject = func(binding sets.Binding) { p.Select(app.ProjectID(binding)) }
	a.OnChange(p.fill)
	p.fill()
	return p
}

// fill lists this project first, even before it uses a set.
func (p *Pane) fill() {
	p.Set(append([]sets.Binding{p.app.Now.Here()}, slices.DeleteFunc(slices.Clone(p.app.Now.Bindings), p.isHere)...))
}

// Focused goes to the project that this one may have been, where the reminder leads.
func (p *Pane) Focused() {
	if former, moved := p.app.Now.Former(); moved {
		p.Select(app.ProjectID(former))
	}
}

func (p *Pane) isHere(binding sets.Binding) bool {
	return binding.Folder == p.app.Now.Project.Folder && binding.Here == p.app.Now.Project.Binding.Here
}

func (p *Pane) Title() (name, badge string) { return "Projects", "" }

func (p *Pane) row(binding sets.Binding, width int) string {
	uses := kit.Cut(kit.Dim.Of("→ "+p.app.Now.SetNames(binding)), max(width/2, width-1-kit.Width(phrase.Tilde(binding.Folder))))
	if p.app.Now.Moved[binding.Folder] {
		uses = kit.Bad.Of("! moved")
	}
	return kit.Spread(kit.CutStart(phrase.Tilde(binding.Folder), width-1-kit.Width(uses)), uses, width)
}

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	binding, ok := p.Selected()
	if !ok {
		return "Projects", ""
	}
	if p.isHere(binding) {
		badge = kit.Good.Of("here")
	}
	sheet.Fact("Folder", kit.Plain, phrase.Tilde(binding.Folder))
	if binding.Here {
		sheet.Fact("Covers", kit.Plain, "this worktree alone")
	}
	if p.app.Now.Moved[binding.Folder] {
		sheet.Gap()
		sheet.Item(kit.Bad.Of("! "), kit.Plain, "This folder is no longer there. Press l to link the project to its new place.")
	}
	sheet.Heading("SETS, LATER ONES WIN")
	if len(binding.Sets) == 0 {
		sheet.Text(kit.Dim, "None yet. Press a to add one.")
		return filepath.Base(binding.Folder), badge
	}
	for i, ref := range binding.Sets {
		size := kit.Bad.Of("✗ press x to drop it")
		if set := p.app.Now.LookUp(ref); set != nil {
			size = kit.Dim.Of(phrase.Count(len(set.Secrets), "secret"))
		}
		sheet.Row(kit.Dim.Of(fmt.Sprint(i+1, " "))+kit.Plain.Of(p.app.Now.NameOf(ref)), size)
	}
	view := p.app.Now.ViewOf(binding)
	describeStages(sheet, view.Stages)
	sheet.Heading("WHAT A COMMAND GETS")
	app.ListSome(sheet, view.Gives.Secrets, func(secret sets.Layered) {
		from := kit.Dim.Of(secret.Set.Name)
		if len(secret.Shadows) > 0 {
			from += kit.Waiting.Of(" over " + vault.Some(sets.Layers{Sets: secret.Shadows}.SetNames()))
		}
		sheet.Row(kit.Plain.Of(secret.Name), from)
	})
	return filepath.Base(binding.Folder), badge
}

func describeStages(sheet *kit.Sheet, stages []sets.Stage) {
	if len(stages) > 0 {
		sheet.Heading("STAGES")
	}
	for _, stage := range stages {
		sheet.Row(kit.Plain.Of(stage.Name), kit.Dim.Of(cmp.Or(vault.Some(sets.Layers{Sets: stage.Sets}.SetNames()), "no set of its own")))
	}
}

func (p *Pane) Keys() []kit.Binding {
	binding, ok := p.Selected()
	none := kit.DisabledIf(!ok, "no project is selected")
	stored := cmp.Or(none, kit.DisabledIf(p.isHere(binding) && p.app.Now.Project.Binding.Folder == "", "it has never used a set"))
	return []kit.Binding{
		{Key: "o", Label: "open", Help: "open: list its secrets", Footer: true, Safe: true, Off: none, Do: func() {
			p.app.ShowSecrets(app.Scope{Folder: phrase.If(!p.isHere(binding), binding.Folder)})
		}},
		{Key: "a", Label: "add a set", Footer: true, Off: none, Do: func() { p.chooseSetFor(binding) }},
		{Key: "x", Label: "drop a set", Footer: true, Off: cmp.Or(none, kit.DisabledIf(len(binding.Sets) == 0, "it uses no set")), Do: func() { p.chooseToDrop(binding) }},
		{Key: "r", Label: "reorder", Help: "reorder its sets", Footer: true, Off: cmp.Or(none, kit.DisabledIf(len(binding.Sets) < 2, "that takes two sets")), Do: func() { p.reorder(binding) }},
		{Key: "l", Label: "re-link", Help: "link it to a folder that moved", Footer: p.app.Now.Moved[binding.Folder], Off: stored, Do: func() { p.relink(binding) }},
		{Key: "n", Label: "new", Help: "add a project by its folder", Footer: true, Do: p.newProject},
		{Key: "d", Label: "forget", Help: "forget the project; its sets stay", Footer: true, Off: stored, Do: func() { p.forget(binding) }},
	}
}
