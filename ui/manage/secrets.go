package manage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/sets/catalog"
	"hush/ui/kit"
	"hush/vault"
)

// everySet stands for a set's id when the pane shows all of them.
const everySet = "*"

// Findings is what a check of the project found, as "file:line" by variable.
type Findings struct {
	Missing map[string][]string // names that the code needs and the vault lacks
	Leaks   map[string][]string // secrets whose value lies in a file
}

// ShowFindings marks missing and leaked names in the Secrets pane.
func (d *Desk) ShowFindings(findings Findings) {
	d.secrets.findings = findings
	d.secrets.fill()
}

// secretRow is a secret or, with no set, a name that the code needs.
type secretRow = *sets.Layered

func rowID(set *vault.Set, name string) string {
	if set == nil {
		return name
	}
	return name + " " + set.Name
}

type secretsPane struct {
	kit.List[secretRow]
	*Desk
	// scope is a set's id or everySet. If it is empty the pane shows a project:
	// the one in folder, or else this one.
	scope, folder string
	findings      Findings
}

func newSecretsPane(d *Desk) *secretsPane {
	p := &secretsPane{Desk: d}
	p.ID = func(row secretRow) string { return rowID(row.Set, row.Name) }
	p.Row = p.row
	return p
}

func (p *secretsPane) show(scope, folder string) {
	p.scope, p.folder = scope, folder
	p.Filter("")
	p.fill()
	p.Shell.Focus(secretsPaneNumber)
}

func (p *secretsPane) atHome() bool { return p.scope == "" && p.folder == "" }

// shownSets returns the sets whose secrets are listed.
func (p *secretsPane) shownSets() []*vault.Set {
	if p.scope == everySet {
		return p.now.all
	}
	if set := p.now.byID[p.scope]; set != nil {
		return []*vault.Set{set}
	}
	for _, binding := range p.now.bindings {
		if binding.Folder == p.folder {
			return p.now.bound(binding)
		}
	}
	p.scope, p.folder = "", "" // what it showed is gone
	return p.now.bound(p.now.project.Binding)
}

func (p *secretsPane) fill() {
	shown := p.shownSets()
	layers, rows := []sets.Layers{sets.Layer(shown)}, []secretRow(nil)
	if p.scope == everySet {
		layers = nil
		for _, set := range shown {
			layers = append(layers, sets.Layer([]*vault.Set{set}))
		}
	}
	for name := range p.findings.Missing {
		if p.atHome() && !has(layers[0], name) {
			rows = append(rows, &sets.Layered{Secret: vault.Secret{Name: name}})
		}
	}
	for _, layer := range layers {
		for i := range layer.Secrets {
			rows = append(rows, &layer.Secrets[i])
		}
	}
	slices.SortStableFunc(rows, func(a, b secretRow) int { return cmp.Compare(a.Name, b.Name) })
	p.Empty = "No secrets yet. Press n to add one, or i to import a file."
	if len(shown) == 0 && len(p.now.all) > 0 {
		p.Empty = "No set in use. Press 2 to pick one, n to add, or i to import."
	}
	p.Set(rows)
}

func has(layers sets.Layers, name string) bool {
	_, ok := layers.Secret(name)
	return ok
}

func (p *secretsPane) Title() (name, badge string) {
	switch set := p.now.byID[p.scope]; {
	case p.scope == everySet:
		badge = "all sets"
	case set != nil:
		badge = "set " + set.Name
	case p.folder != "":
		badge = kit.CutStart(kit.Tilde(p.folder), 20)
	}
	return "Secrets", kit.Accent.Of(badge)
}

func (p *secretsPane) row(row secretRow, width int) string {
	if row.Set == nil {
		return kit.Spread(kit.Bad.Of(row.Name), kit.Bad.Of("missing    !"), width)
	}
	where, mark := kit.Dim.Of(row.Set.Name), kit.Dim.Of(fmt.Sprintf("%4s", kit.Age(row.At)))
	switch {
	case len(p.findings.Leaks[row.Name]) > 0:
		where, mark = kit.Bad.Of("leaked"), kit.Bad.Of("   !")
	case row.Rotate != "":
		where, mark = kit.Bad.Of("rotate"), kit.Bad.Of("   !")
	case p.scope != "" && p.scope != everySet:
		where = kit.Dim.Of(kindOf(row.Plain))
	}
	// The name matters most, so the set's column gives way to it.
	room := min(width-len(row.Name)-6, width/2)
	if room < 6 {
		return kit.Spread(kit.Plain.Of(row.Name), mark, width)
	}
	return kit.Spread(kit.Plain.Of(row.Name), kit.Cut(where, room)+" "+mark, width)
}

func kindOf(plain bool) string {
	if plain {
		return "plain"
	}
	return "secret"
}

func (p *secretsPane) Detail(sheet *kit.Sheet) (title, badge string) {
	row, ok := p.Selected()
	switch {
	case !ok:
		introduce(sheet)
		return "hush", ""
	case row.Set == nil:
		sheet.Text(kit.Plain, "The code needs "+row.Name+", and no set in use has it. Press n to add it.")
		sheet.Heading("READ AT")
		for _, place := range p.findings.Missing[row.Name] {
			sheet.Text(kit.Plain, place)
		}
		return row.Name, kit.Bad.Of("missing")
	}
	if kit.Width(row.Name) > sheet.Width-12 { // the border would cut it
		sheet.Fact("Name", kit.Plain, row.Name)
	}
	sheet.Fact("Value", kit.Plain, "••••••••••••")
	if last := len(sheet.Lines) - 1; p.Shell.ReadOnly == "" {
		sheet.Lines[last] = kit.Spread(sheet.Lines[last], kit.Binding{Key: "r", Label: "reveal"}.Hint(), min(sheet.Width, 48))
	}
	sheet.Fact("Length", kit.Plain, kit.Count(row.Length, "byte"))
	if row.Note != "" {
		sheet.Fact("Note", kit.Plain, row.Note)
	}
	sheet.Fact("Changed", kit.Plain, kit.Ago(row.At)+" by "+row.By)
	sheet.Gap()
	describeReach(sheet, row)
	p.describeSets(sheet, row)
	p.describeWarnings(sheet, row)
	p.uses.describe(sheet, row)
	return row.Name, kit.Dim.Of(kindOf(row.Plain))
}

func describeReach(sheet *kit.Sheet, row secretRow) {
	switch {
	case row.Plain:
		sheet.Fact("Masked", kit.Plain, "no: it is a plain value")
	case len(row.Hosts) == 0:
		sheet.Fact("Hosts", kit.Plain, "any")
	default:
		sheet.Fact("Hosts", kit.Plain, strings.Join(row.Hosts, ", "))
		sheet.Fact("Stand-in", kit.Plain, cmp.Or(catalog.NoStandIn(row.Name), "possible"))
	}
}

func (p *secretsPane) describeSets(sheet *kit.Sheet, row secretRow) {
	sheet.Fact("Set", kit.Plain, row.Set.Name)
	var before, after, unused []string
	layers := p.now.bound(p.now.project.Binding)
	if p.folder != "" {
		layers = p.shownSets()
	}
	own := slices.Index(layers, row.Set)
	for _, set := range p.now.all {
		if _, also := set.Secret(row.Name); !also || set == row.Set {
			continue
		}
		switch at := slices.Index(layers, set); {
		case at < 0 || own < 0:
			unused = append(unused, set.Name)
		case at < own:
			before = append(before, set.Name)
		default:
			after = append(after, set.Name)
		}
	}
	if len(before) > 0 {
		sheet.Fact("Shadows", kit.Plain, "the value in "+vault.Some(before))
	}
	if len(after) > 0 {
		sheet.Fact("Shadowed", kit.Waiting, "by the value in "+vault.Some(after))
	}
	if len(unused) > 0 {
		sheet.Fact("Also in", kit.Plain, vault.Some(unused))
	}
}

func (p *secretsPane) describeWarnings(sheet *kit.Sheet, row secretRow) {
	var warnings []string
	if row.Rotate != "" {
		warnings = append(warnings, row.Rotate+" could read this value. Issue a new one at the provider, then press e to store it.")
	}
	if places := p.findings.Leaks[row.Name]; len(places) > 0 {
		warnings = append(warnings, "This value is in "+vault.Some(places)+". Press 6 to inspect.")
	}
	for _, held := range row.Set.Held {
		if held.Name == row.Name {
			warnings = append(warnings, "A pulled change "+held.Change+". Press 2, then f.")
		}
	}
	if len(warnings) > 0 {
		sheet.Heading("NEEDS YOU")
	}
	for _, warning := range warnings {
		sheet.Item(kit.Bad.Of("! "), kit.Plain, warning)
	}
}

func (p *secretsPane) Keys() []kit.Binding {
	row, ok := p.Selected()
	none := kit.Unless(!ok || row.Set == nil, "no secret is selected")
	target, missing := p.now.byID[p.scope], ""
	if shown := p.shownSets(); p.folder != "" && len(shown) > 0 {
		target = shown[len(shown)-1]
	}
	if ok && row.Set == nil {
		missing = row.Name
	}
	keys := []kit.Binding{
		{Key: "n", Label: "new", Help: "add a secret", Footer: true, Do: func() { p.newSecret(missing, target) }},
		{Key: "e", Label: "edit", Help: "edit: value, name, hosts, note, plain", Footer: true, Off: none, Do: func() { p.editSecret(row) }},
		{Key: "c", Label: "copy", Help: "copy the value, for a while", Footer: true, Off: none, Do: func() { p.copySecret(row) }},
		{Key: "r", Label: "reveal", Help: "reveal the value, for a while", Footer: true, Off: none, Do: func() { p.revealSecret(row) }},
		{Key: "d", Label: "delete", Footer: true, Off: none, Do: func() { p.deleteSecret(row) }},
		{Key: "m", Label: "move", Help: "move to another set", Off: none, Do: func() { p.transfer(row, true) }},
		{Key: "D", Label: "duplicate", Help: "duplicate into another set", Off: none, Do: func() { p.transfer(row, false) }},
		{Key: "h", Label: "show earlier values", Help: "restore an earlier value", Off: none, Do: func() { p.earlierValues(row) }},
		{Key: "H", Label: "restore a deleted secret", Do: func() { p.deletedSecrets(p.shownSets()) }},
		{Key: "i", Label: "import", Help: "import a .env or JSON file", Footer: !ok, Do: func() { p.chooseImport(target) }},
		{Key: "a", Label: "all sets", Help: "list the secrets of all sets", Safe: true, Do: func() { p.show(everySet, "") }},
	}
	if !p.atHome() {
		keys = slices.Insert(keys, 0, kit.Binding{Key: "esc", Label: "back", Help: "back to this project's secrets", Footer: true, Safe: true, Do: func() { p.show("", "") }})
	}
	return keys
}
