// Package setspane is the window's Sets pane.
package setspane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/importer"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/reveal"
	"hush/ui/team"
	"hush/vault"
)

// Pane lists every set, this project's first.
type Pane struct {
	kit.List[*vault.Set]
	app      *app.App
	shell    *kit.Shell
	team     *team.Dialogs
	importer *importer.Dialogs
}

// New returns the pane.
func New(a *app.App, revealer *reveal.Revealer) *Pane {
	p := &Pane{app: a, shell: a.Shell, team: team.New(a, revealer), importer: importer.New(a)}
	p.ID = app.SetID
	p.Text = func(set *vault.Set) string { return set.Name }
	p.Row = p.row
	p.Empty = "No sets yet. Press 2, then n to make one."
	a.SelectSet = p.Select
	a.OnChange(p.fill)
	p.fill()
	return p
}

func (p *Pane) fill() {
	used := p.app.Now.Bound(p.app.Now.Project.Binding)
	var stages, others []*vault.Set
	for _, set := range p.app.Now.All {
		switch {
		case p.app.Now.Project.Binding.Uses(set):
		case p.app.Now.StageOf(set) != "":
			stages = append(stages, set)
		default:
			others = append(others, set)
		}
	}
	p.Set(slices.Concat(used, stages, others))
}

// Focused goes to a set that waits for an answer, where the reminder leads.
func (p *Pane) Focused() {
	if set := p.app.Now.Urgent(); set != nil {
		p.Select(app.SetID(set))
	}
}

func (p *Pane) Title() (name, badge string) {
	if p.app.Now.Urgent() != nil {
		badge = kit.Bad.Of("! needs you")
	}
	return "Sets", badge
}

func (p *Pane) row(set *vault.Set, width int) string {
	var marks []string
	if trouble := p.team.Trouble(set); trouble != "" {
		marks = append(marks, kit.Bad.Of(trouble))
	}
	if p.app.Now.Project.Binding.Uses(set) {
		marks = append(marks, kit.Good.Of("in use"))
	} else if p.app.Now.StageOf(set) != "" {
		marks = append(marks, kit.Good.Of("stage"))
	}
	if set.AlwaysAsk {
		marks = append(marks, kit.Waiting.Of("asks"))
	}
	if set.Shared {
		marks = append(marks, kit.Dim.Of("shared"))
	}
	marks = append(marks, kit.Dim.Of(fmt.Sprintf("%9s", phrase.Count(len(set.Secrets), "secret"))))
	for len(marks) > 1 && kit.Width(set.Name+" "+strings.Join(marks, "  ")) >= width {
		marks = marks[:len(marks)-1]
	}
	return kit.Spread(kit.Plain.Of(set.Name), strings.Join(marks, "  "), width)
}

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	set, ok := p.Selected()
	if !ok {
		sheet.Text(kit.Plain, "A set is a named group of secrets, such as shop-dev or personal. A project uses one or more sets, and later ones win.")
		return "Sets", ""
	}
	p.describeTrouble(sheet, set)
	if set.Description != "" {
		sheet.Text(kit.Plain, set.Description)
		sheet.Gap()
	}
	uses, stage := p.app.Now.Uses(set), p.app.Now.StageOf(set)
	for _, use := range uses {
		stage = cmp.Or(stage, use.Stage)
	}
	if len(uses) == 0 {
		sheet.Fact("Used by", kit.Plain, "no project; space uses it here")
	} else {
		sheet.Fact("Used by", kit.Plain, folders(uses))
	}
	if stage != "" {
		sheet.Fact("Stage", kit.Plain, stage)
	}
	if set.AlwaysAsk {
		sheet.Fact("Agents", kit.Waiting, "always ask: no grant covers it")
	} else {
		sheet.Fact("Agents", kit.Plain, "may get a grant")
	}
	sheet.Fact("File", kit.Plain, p.app.Now.Relative(set.Path))
	badge = "library"
	if set.Shared {
		badge = "shared"
		sheet.Heading("TEAM")
		for _, member := range set.Members[:min(len(set.Members), app.MaxListed)] {
			sheet.Row(kit.Plain.Of(member.Name), kit.Dim.Of(p.team.Role(member)))
		}
	}
	sheet.Heading(strings.ToUpper(phrase.Count(len(set.Secrets), "secret")))
	app.ListSome(sheet, set.Secrets, func(secret vault.Secret) {
		kind := kit.Dim.Of(app.Kind(secret.Plain))
		if secret.Rotate != "" {
			kind = kit.Bad.Of("! rotate")
		} else if secret.Length == 0 {
			kind = kit.Waiting.Of("empty")
		}
		sheet.Row(kit.Plain.Of(secret.Name), kind)
	})
	return set.Name, kit.Dim.Of(badge)
}

func (p *Pane) describeTrouble(sheet *kit.Sheet, set *vault.Set) {
	if p.team.Trouble(set) == "" {
		return
	}
	sheet.Heading("NEEDS YOU")
	if set.Err != nil {
		sheet.Error(set.Err)
	}
	fixes := p.team.Fixes(set)
	for _, fix := range fixes[:min(len(fixes), app.MaxListed)] {
		sheet.Item(kit.Bad.Of("! "), kit.Plain, fix.Label)
	}
	if len(fixes) > 0 {
		sheet.Item("  ", kit.Dim, "Press f to go on.")
	}
	sheet.Gap()
}

func (p *Pane) Keys() []kit.Binding {
	set, ok := p.Selected()
	if !ok {
		set = &vault.Set{}
	}
	none := kit.DisabledIf(!ok, "no set is selected")
	closed := cmp.Or(none, kit.DisabledIf(set.Err != nil, "the set is unusable"), kit.DisabledIf(p.app.Now.Outsider(set), "you have not joined this set"))
	use := kit.Binding{Key: "space", Label: "use here", Help: "use it in this project", Footer: true, Off: closed, Do: func() { p.app.Bind(p.app.Now.Here(), set) }}
	if ok && p.app.Now.Project.Binding.Uses(set) {
		use.Label, use.Help, use.Off = "stop using", "stop using it in this project", ""
		use.Do = func() { p.app.Unbind(p.app.Now.Here(), sets.RefOf(set)) }
	}
	return []kit.Binding{
		{Key: "f", Label: "fix", Help: "fix: join, pick in a conflict, review a pull", Footer: true, Off: cmp.Or(none, kit.DisabledIf(p.team.Trouble(set) == "", "nothing is amiss")), Do: func() { p.team.Fix(set) }},
		{Key: "o", Label: "open", Help: "open: list its secrets", Footer: true, Safe: true, Off: none, Do: func() { p.app.ShowSecrets(app.Scope{SetID: app.SetID(set)}) }},
		use,
		{Key: "n", Label: "new", Help: "make a set", Footer: true, Do: func() { p.app.NewSet(nil) }},
		{Key: "e", Label: "edit", Help: "edit: name, description, always ask", Footer: true, Off: closed, Do: func() { p.editSet(set) }},
		{Key: "s", Label: "share", Help: "share it through this repository", Footer: true, Off: cmp.Or(closed, kit.DisabledIf(set.Shared, "it is shared already")), Do: func() { p.team.Share(set) }},
		{Key: "t", Label: "team", Help: "team: add, promote and remove members", Footer: true, Off: cmp.Or(closed, kit.DisabledIf(!set.Shared, "share the set first")), Do: func() { p.team.Members(set) }},
		{Key: "d", Label: "delete", Footer: true, Off: none, Do: func() { p.deleteSet(set) }},
		{Key: "D", Label: "duplicate", Off: closed, Do: func() { p.duplicateSet(set) }},
		{Key: "c", Label: "compare", Help: "compare with another set", Off: cmp.Or(closed, kit.DisabledIf(len(p.app.Now.All) < 2, "there is no other set")), Do: func() { p.compare(set) }},
		{Key: "i", Label: "import", Help: "import a file into it", Off: closed, Do: func() { p.importer.Choose(set) }},
		{Key: "x", Label: "export", Help: "export as .env or JSON", Off: closed, Do: func() { p.export(set) }},
		{Key: "H", Label: "restore a deleted set", Do: p.deletedSets},
	}
}
