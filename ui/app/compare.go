package app

import (
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/kit"
)

// Compare shows how two sets or stages differ, by name and sameness.
func (a *App) Compare(firstName string, first sets.Layers, secondName string, second sets.Layers) {
	var differences []sets.Difference
	groups := []struct {
		heading, glyph string
		has            func(sets.Difference) bool
	}{
		{"only in " + firstName, kit.Waiting.Of("< "), func(d sets.Difference) bool { return !d.InSecond }},
		{"only in " + secondName, kit.Waiting.Of("> "), func(d sets.Difference) bool { return !d.InFirst }},
		{"with different values", kit.Accent.Of("≠ "), func(d sets.Difference) bool { return d.InFirst && d.InSecond && !d.Same }},
		{"with the same value", kit.Dim.Of("= "), func(d sets.Difference) bool { return d.Same }},
	}
	describe := func(sheet *kit.Sheet) {
		for _, group := range groups {
			members := slices.DeleteFunc(slices.Clone(differences), func(d sets.Difference) bool { return !group.has(d) })
			if len(members) > 0 {
				sheet.Heading(fmt.Sprintf("%d %s", len(members), group.heading))
			}
			for _, member := range members {
				sheet.Item(group.glyph, kit.Plain, member.Name)
			}
		}
	}
	a.Shell.Work("Comparing", func() (err error) {
		differences, err = a.Sets.Compare(first, second)
		return err
	}, func() { a.Shell.Show(&kit.Page{Title: firstName + " and " + secondName, Body: describe}) })
}
