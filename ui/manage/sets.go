package manage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// namesShown bounds a detail panel's list of names; the Secrets pane has them all.
const namesShown = 100

type setsPane struct {
	kit.List[*vault.Set]
	*Desk
}

func newSetsPane(d *Desk) *setsPane {
	p := &setsPane{Desk: d}
	p.ID = idOf
	p.Text = func(set *vault.Set) string { return set.Name }
	p.Row = p.row
	p.Empty = "No sets yet. Press 2, then n to make one."
	return p
}

// fill lists this project's sets first.
func (p *setsPane) fill() {
	used := p.now.bound(p.now.project.Binding)
	p.Set(append(used, slices.DeleteFunc(slices.Clone(p.now.all), p.now.project.Binding.Uses)...))
}

// Focused goes to a set that waits for an answer, where the reminder leads.
func (p *setsPane) Focused() {
	if set := p.now.urgent(); set != nil {
		p.Select(idOf(set))
	}
}

func (p *setsPane) Title() (name, badge string) {
	if p.now.urgent() != nil {
		badge = kit.Bad.Of("! needs you")
	}
	return "Sets", badge
}

// trouble names, in a word or two, what is amiss with a set.
func (d *Desk) trouble(set *vault.Set) string {
	switch {
	case set.Err != nil:
		return "✗ unusable"
	case d.now.outsider(set):
		return "! not joined"
	case len(set.Conflicts) > 0:
		return "! conflict"
	case len(set.Held) > 0:
		return "! review"
	case set.OwnCopy || len(set.Behind) > 0:
		return "! behind"
	}
	return ""
}

func (p *setsPane) row(set *vault.Set, width int) string {
	var marks []string
	if trouble := p.trouble(set); trouble != "" {
		marks = append(marks, kit.Bad.Of(trouble))
	}
	if p.now.project.Binding.Uses(set) {
		marks = append(marks, kit.Good.Of("in use"))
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

func (p *setsPane) Detail(sheet *kit.Sheet) (title, badge string) {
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
	users := p.now.users(set)
	for i := range users {
		users[i] = phrase.Tilde(users[i])
	}
	if len(users) == 0 {
		sheet.Fact("Used by", kit.Plain, "no project; space uses it here")
	} else {
		sheet.Fact("Used by", kit.Plain, vault.Some(users))
	}
	if set.AlwaysAsk {
		sheet.Fact("Agents", kit.Waiting, "always ask: no grant covers it")
	} else {
		sheet.Fact("Agents", kit.Plain, "may get a grant")
	}
	sheet.Fact("File", kit.Plain, p.relative(set.Path))
	if badge = "library"; set.Shared {
		badge = "shared"
		sheet.Heading("TEAM")
		for _, member := range set.Members[:min(len(set.Members), namesShown)] {
			sheet.Row(kit.Plain.Of(member.Name), kit.Dim.Of(p.role(member)))
		}
	}
	sheet.Heading(strings.ToUpper(phrase.Count(len(set.Secrets), "secret")))
	listSome(sheet, set.Secrets, func(secret vault.Secret) {
		kind := kit.Dim.Of(kindOf(secret.Plain))
		if secret.Rotate != "" {
			kind = kit.Bad.Of("! rotate")
		}
		sheet.Row(kit.Plain.Of(secret.Name), kind)
	})
	return set.Name, kit.Dim.Of(badge)
}

func listSome[T any](sheet *kit.Sheet, items []T, write func(T)) {
	for _, item := range items[:min(len(items), namesShown)] {
		write(item)
	}
	if more := len(items) - namesShown; more > 0 {
		sheet.Text(kit.Dim, fmt.Sprintf("and %d more; press o to see them all", more))
	}
}

func (p *setsPane) describeTrouble(sheet *kit.Sheet, set *vault.Set) {
	if p.trouble(set) == "" {
		return
	}
	sheet.Heading("NEEDS YOU")
	if set.Err != nil {
		sheet.Error(set.Err)
	}
	fixes := p.fixes(set)
	for _, fix := range fixes[:min(len(fixes), namesShown)] {
		sheet.Item(kit.Bad.Of("! "), kit.Plain, fix.Label)
	}
	if len(fixes) > 0 {
		sheet.Item("  ", kit.Dim, "Press f to go on.")
	}
	sheet.Gap()
}

func (p *setsPane) Keys() []kit.Binding {
	set, ok := p.Selected()
	if !ok {
		set = &vault.Set{}
	}
	none := kit.Unless(!ok, "no set is selected")
	closed := cmp.Or(none, kit.Unless(set.Err != nil, "the set is unusable"), kit.Unless(p.now.outsider(set), "you have not joined this set"))
	use := kit.Binding{Key: "space", Label: "use here", Help: "use it in this project", Footer: true, Off: closed, Do: func() { p.bind(p.now.here(), set) }}
	if ok && p.now.project.Binding.Uses(set) {
		use.Label, use.Help, use.Off = "stop using", "stop using it in this project", ""
		use.Do = func() { p.unbind(p.now.here(), sets.RefOf(set)) }
	}
	return []kit.Binding{
		{Key: "f", Label: "fix", Help: "fix: join, pick in a conflict, review a pull", Footer: true, Off: cmp.Or(none, kit.Unless(p.trouble(set) == "", "nothing is amiss")), Do: func() { p.fix(set) }},
		{Key: "o", Label: "open", Help: "open: list its secrets", Footer: true, Safe: true, Off: none, Do: func() { p.secrets.show(idOf(set), "") }},
		use,
		{Key: "n", Label: "new", Help: "make a set", Footer: true, Do: func() { p.newSet(nil) }},
		{Key: "e", Label: "edit", Help: "edit: name, description, always ask", Footer: true, Off: closed, Do: func() { p.editSet(set) }},
		{Key: "s", Label: "share", Help: "share it through this repository", Footer: true, Off: cmp.Or(closed, kit.Unless(set.Shared, "it is shared already")), Do: func() { p.share(set) }},
		{Key: "t", Label: "team", Help: "team: add, promote and remove members", Footer: true, Off: cmp.Or(closed, kit.Unless(!set.Shared, "share the set first")), Do: func() { p.team(set) }},
		{Key: "d", Label: "delete", Footer: true, Off: none, Do: func() { p.deleteSet(set) }},
		{Key: "D", Label: "duplicate", Off: closed, Do: func() { p.duplicateSet(set) }},
		{Key: "c", Label: "compare", Help: "compare with another set", Off: cmp.Or(closed, kit.Unless(len(p.now.all) < 2, "there is no other set")), Do: func() { p.compare(set) }},
		{Key: "i", Label: "import", Help: "import a file into it", Off: closed, Do: func() { p.chooseImport(set) }},
		{Key: "x", Label: "export", Help: "export as .env or JSON", Off: closed, Do: func() { p.export(set) }},
		{Key: "H", Label: "restore a deleted set", Do: p.deletedSets},
	}
}
