package manage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

type projectsPane struct {
	kit.List[sets.Binding]
	*Desk
	layered string // the project that layers is for
	layers  sets.Layers
}

func projectID(binding sets.Binding) string { return fmt.Sprint(binding.Folder, binding.Here) }

func newProjectsPane(d *Desk) *projectsPane {
	p := &projectsPane{Desk: d}
	p.ID = projectID
	p.Text = func(binding sets.Binding) string { return phrase.Tilde(binding.Folder) + " " + d.now.names(binding) }
	p.Row = p.row
	return p
}

// fill lists this project first, even before it uses a set.
func (p *projectsPane) fill() {
	p.layered = ""
	p.Set(append([]sets.Binding{p.now.here()}, slices.DeleteFunc(slices.Clone(p.now.bindings), p.isHere)...))
}

// Focused goes to the project that this one may have been, where the reminder leads.
func (p *projectsPane) Focused() {
	if former, moved := p.now.former(); moved {
		p.Select(projectID(former))
	}
}

func (p *projectsPane) isHere(binding sets.Binding) bool {
	return binding.Folder == p.now.project.Folder && binding.Here == p.now.project.Binding.Here
}

func (p *projectsPane) Title() (name, badge string) { return "Projects", "" }

func (p *projectsPane) row(binding sets.Binding, width int) string {
	uses := kit.Cut(kit.Dim.Of("→ "+p.now.names(binding)), max(width/2, width-1-kit.Width(phrase.Tilde(binding.Folder))))
	if p.now.moved[binding.Folder] {
		uses = kit.Bad.Of("! moved")
	}
	return kit.Spread(kit.CutStart(phrase.Tilde(binding.Folder), width-1-kit.Width(uses)), uses, width)
}

func (p *projectsPane) Detail(sheet *kit.Sheet) (title, badge string) {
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
	if p.now.moved[binding.Folder] {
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
		if set := p.now.lookUp(ref); set != nil {
			size = kit.Dim.Of(phrase.Count(len(set.Secrets), "secret"))
		}
		sheet.Row(kit.Dim.Of(fmt.Sprint(i+1, " "))+kit.Plain.Of(p.now.nameOf(ref)), size)
	}
	if p.layered != projectID(binding) {
		p.layered, p.layers = projectID(binding), sets.Layer(p.now.bound(binding))
	}
	sheet.Heading("WHAT A COMMAND GETS")
	listSome(sheet, p.layers.Secrets, func(secret sets.Layered) {
		from := kit.Dim.Of(secret.Set.Name)
		if len(secret.Shadows) > 0 {
			from += kit.Waiting.Of(" over " + vault.Some(sets.Layers{Sets: secret.Shadows}.SetNames()))
		}
		sheet.Row(kit.Plain.Of(secret.Name), from)
	})
	return filepath.Base(binding.Folder), badge
}

func (p *projectsPane) Keys() []kit.Binding {
	binding, ok := p.Selected()
	none := kit.Unless(!ok, "no project is selected")
	stored := cmp.Or(none, kit.Unless(p.isHere(binding) && p.now.project.Binding.Folder == "", "it has never used a set"))
	return []kit.Binding{
		{Key: "o", Label: "open", Help: "open: list its secrets", Footer: true, Safe: true, Off: none, Do: func() {
			p.secrets.show("", kit.Unless(!p.isHere(binding), binding.Folder))
		}},
		{Key: "a", Label: "add a set", Footer: true, Off: none, Do: func() { p.chooseSetFor(binding) }},
		{Key: "x", Label: "drop a set", Footer: true, Off: cmp.Or(none, kit.Unless(len(binding.Sets) == 0, "it uses no set")), Do: func() { p.chooseToDrop(binding) }},
		{Key: "r", Label: "reorder", Help: "reorder its sets", Footer: true, Off: cmp.Or(none, kit.Unless(len(binding.Sets) < 2, "that takes two sets")), Do: func() { p.reorder(binding) }},
		{Key: "l", Label: "re-link", Help: "link it to a folder that moved", Footer: p.now.moved[binding.Folder], Off: stored, Do: func() { p.relink(binding) }},
		{Key: "n", Label: "new", Help: "add a project by its folder", Footer: true, Do: p.newProject},
		{Key: "d", Label: "forget", Help: "forget the project; its sets stay", Footer: true, Off: stored, Do: func() { p.forget(binding) }},
	}
}
