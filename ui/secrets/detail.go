package secrets

import (
	"cmp"
	"slices"
	"strings"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	row, ok := p.Selected()
	switch {
	case !ok:
		app.Introduce(sheet)
		return "hush", ""
	case row.Set == nil && p.waiting[row.Name] != nil:
		sheet.Fact("Set", kit.Plain, p.waiting[row.Name].Name)
		p.describeWarnings(sheet, row)
		return row.Name, kit.Bad.Of(question(p.waiting[row.Name], row.Name))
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
	p.describeValue(sheet, row)
	if row.Note != "" {
		sheet.Fact("Note", kit.Plain, row.Note)
	}
	sheet.Fact("Changed", kit.Plain, phrase.Ago(row.At)+" by "+row.By)
	sheet.Gap()
	p.describeReach(sheet, row)
	p.describeSets(sheet, row)
	p.describeWarnings(sheet, row)
	p.recent.Describe(sheet, row.Set, row.Name)
	return row.Name, kit.Dim.Of(app.Kind(row.Plain))
}

func (p *Pane) describeValue(sheet *kit.Sheet, row secretRow) {
	if row.Empty() {
		sheet.Fact("Value", kit.Waiting, "empty, which counts as missing. Press e to fill it in.")
		return
	}
	sheet.Fact("Value", kit.Plain, "••••••••••••")
	if p.shell.ReadOnly == "" {
		last := len(sheet.Lines) - 1
		sheet.Lines[last] = kit.Spread(sheet.Lines[last], kit.Binding{Key: "r", Label: "reveal"}.Hint(), min(sheet.Width, 48))
	}
	sheet.Fact("Length", kit.Plain, phrase.Count(row.Length, "byte"))
}

func (p *Pane) describeReach(sheet *kit.Sheet, row secretRow) {
	if row.Plain {
		sheet.Fact("Masked", kit.Plain, "no: it is a plain value")
		return
	}
	p.describeAgentsGet(sheet, row.Name)
	sheet.Fact("Hosts", kit.Plain, cmp.Or(strings.Join(row.Hosts, ", "), "any"))
}

func (p *Pane) describeSets(sheet *kit.Sheet, row secretRow) {
	sheet.Fact("Set", kit.Plain, row.Set.Name)
	var before, after, unused []string
	layers := p.app.Now.Gives
	if p.scope.Folder != "" || p.scope.Stage != "" {
		layers = p.layers
	}
	own := slices.Index(layers.Sets, row.Set)
	winner, _ := layers.Secret(row.Name)
	for _, set := range p.app.Now.All {
		if _, also := set.Secret(row.Name); !also || set == row.Set {
			continue
		}
		switch at := slices.Index(layers.Sets, set); {
		case at < 0 || own < 0:
			unused = append(unused, set.Name)
		case at < own || winner.Set == row.Set: // a later empty value hides nothing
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

func (p *Pane) describeWarnings(sheet *kit.Sheet, row secretRow) {
	var warnings []string
	if row.Rotate != "" {
		warnings = append(warnings, row.Rotate+" could read this value. Issue a new one at the provider, then press e to store it.")
	}
	if places := p.findings.Leaks[row.Name]; len(places) > 0 {
		warnings = append(warnings, "This value is in "+vault.Some(places)+". Press 6 to inspect.")
	}
	if fix, waits := p.answer(row); waits {
		warnings = append(warnings, fix.Label+". Press f.")
	}
	if len(warnings) > 0 {
		sheet.Heading("NEEDS YOU")
	}
	for _, warning := range warnings {
		sheet.Item(kit.Bad.Of("! "), kit.Plain, warning)
	}
}
