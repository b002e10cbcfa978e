package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func (b *batch) readable() []*sets.Import {
	return slices.DeleteFunc(slices.Clone(b.plans), func(plan *sets.Import) bool { return plan.Err != nil })
}

func (b *batch) nameOf(plan *sets.Import) string {
	if plan.Path == "" {
		return "what the files give together"
	}
	return b.app.Now.Relative(plan.Path)
}

// naming returns the name of one file, or counts several.
func (b *batch) naming(plans []*sets.Import) string {
	files := slices.DeleteFunc(slices.Clone(plans), func(plan *sets.Import) bool { return plan.Path == "" })
	if len(files) == 1 {
		return b.nameOf(files[0])
	}
	return phrase.Count(len(files), "file")
}

func (b *batch) preview() {
	page := &kit.Page{Title: "Import " + b.naming(b.plans), Escape: "skip", Closed: b.next, Body: b.describe}
	replaced := 0
	for _, plan := range b.plans {
		replaced += len(plan.Replaced())
	}
	accept := kit.Binding{Key: "enter", Label: "import", Off: kit.DisabledIf(len(b.readable()) == 0, "No file can be imported."), Do: func() { b.store(false) }}
	if replaced > 0 {
		accept.Off = "This replaces " + phrase.Count(replaced, "value") + ": press y to import, or esc to skip."
		page.Keys = []kit.Binding{{Key: "y", Label: "import, replacing " + phrase.Count(replaced, "value"), Do: func() { b.store(true) }}}
	}
	page.Keys = append(page.Keys, accept)
	if len(b.plans) == 1 {
		page.Keys = append(page.Keys, kit.Binding{Key: "s", Label: "another set", Do: func() {
			b.shell.Show(page) // to come back to, if no set is picked
			b.app.PickSet("Import into", nil, func(set *vault.Set) {
				b.shell.Close(page)
				b.file(b.plans[0].Path, b.app.Dir, set, b.next)
			})
		}})
	}
	b.shell.Show(page)
}

// describe puts what cannot be imported first, where it cannot be scrolled past.
func (b *batch) describe(sheet *kit.Sheet) {
	sheet.Text(kit.Plain, "Secrets are masked in output; plain values are not.")
	for _, plan := range b.plans {
		if plan.Err != nil {
			sheet.Heading("Cannot import " + b.nameOf(plan))
			sheet.Error(plan.Err)
		}
	}
	for _, plan := range b.readable() {
		set := cmp.Or(phrase.If(plan.NewSet, "a new set, "), "set ") + plan.SetName + phrase.If(plan.AlwaysAsk, " (always ask)")
		sheet.Heading(fmt.Sprintf("%s: %s for %s", b.nameOf(plan), phrase.Count(len(plan.Items), "name"), set))
		for _, note := range plan.Notes {
			sheet.Item(kit.Waiting.Of("! "), kit.Plain, strings.TrimSpace(fmt.Sprintf("Line %d: %s", note.Line, note.Name))+" "+note.Text)
		}
		for _, item := range plan.Items {
			describeItem(sheet, item)
		}
	}
}

func describeItem(sheet *kit.Sheet, item sets.Item) {
	const kindWidth = 8
	remark := ""
	switch {
	case item.Same:
		remark = kit.Dim.Of("stored already")
	case item.Replaces:
		remark = kit.Waiting.Of("! replaces a value")
	case len(item.Hosts) > 0:
		remark = kit.Dim.Of("→ " + item.Hosts[0] + phrase.If(len(item.Hosts) > 1, " …"))
	}
	sheet.Row(kit.Fit(kit.Dim.Of(app.Kind(item.Plain)), kindWidth)+kit.Plain.Of(item.Name), remark)
	if item.Warning != "" && !item.Same {
		sheet.Item(kit.Spaces(kindWidth)+kit.Waiting.Of("! "), kit.Waiting, item.Warning)
	}
}
