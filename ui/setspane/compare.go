package setspane

import (
	"fmt"
	"slices"

	"hush/ui/kit"
	"hush/vault"
)

func (p *Pane) compare(first *vault.Set) {
	p.shell.Pick("Compare "+first.Name+" with", "", p.app.SetChoices(func(set *vault.Set) bool { return set == first }, func(second *vault.Set) {
		var differences []vault.Difference
		p.shell.Work("Comparing", func() (err error) {
			differences, err = p.app.Sets.Vault.Compare(first, second)
			return err
		}, func() {
			p.shell.Show(&kit.Page{Title: first.Name + " and " + second.Name, Body: func(sheet *kit.Sheet) {
				describeDifferences(sheet, first, second, differences)
			}})
		})
	}))
}

func describeDifferences(sheet *kit.Sheet, first, second *vault.Set, differences []vault.Difference) {
	groups := []struct {
		heading, glyph string
		has            func(vault.Difference) bool
	}{
		{"only in " + first.Name, kit.Waiting.Of("< "), func(x vault.Difference) bool { return !x.InSecond }},
		{"only in " + second.Name, kit.Waiting.Of("> "), func(x vault.Difference) bool { return !x.InFirst }},
		{"with different values", kit.Accent.Of("≠ "), func(x vault.Difference) bool { return x.InFirst && x.InSecond && !x.Same }},
		{"with the same value", kit.Dim.Of("= "), func(x vault.Difference) bool { return x.Same }},
	}
	for _, group := range groups {
		members := slices.DeleteFunc(slices.Clone(differences), func(x vault.Difference) bool { return !group.has(x) })
		sheet.Heading(fmt.Sprintf("%d %s", len(members), group.heading))
		for _, member := range members {
			sheet.Item(group.glyph, kit.Plain, member.Name)
		}
	}
}
