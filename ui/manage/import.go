package manage

import (
	"fmt"
	"path/filepath"
	"strings"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// importing is one file on its way into the vault.
type importing struct {
	*Desk
	path string
	dir  string     // whose project gets it
	into *vault.Set // nil for that project's own set
	next func()     // what follows, whether or not it was imported
	plan *sets.Import
}

func (d *Desk) findEnvFiles(then func(paths []string)) {
	var paths []string
	project := d.now.project
	d.Shell.Work("Looking for .env files", func() error {
		paths = project.EnvFiles()
		return nil
	}, func() { then(paths) })
}

// found returns the import of one of the project's files. A package's own file
// makes that package a project.
func (d *Desk) found(path string, into *vault.Set, next func()) *importing {
	return &importing{Desk: d, path: path, dir: filepath.Dir(path), into: into, next: next}
}

func (d *Desk) relative(path string) string {
	if inside, err := filepath.Rel(d.now.project.Root(), path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return phrase.Tilde(path)
}

func (d *Desk) chooseImport(into *vault.Set) {
	d.findEnvFiles(func(paths []string) {
		if len(paths) == 0 {
			d.askImport(into)
			return
		}
		var choices []kit.Choice
		for _, path := range paths {
			choices = append(choices, kit.Choice{Label: d.relative(path), Do: d.found(path, into, func() {}).start})
		}
		d.Shell.Pick("Import", "", append(choices, kit.Choice{Label: "Another file…", Do: func() { d.askImport(into) }}))
	})
}

func (d *Desk) askImport(into *vault.Set) {
	file := kit.PathField("File", "", "A .env file or flat JSON. You see what it holds before anything is stored.", d.dir, true)
	i := &importing{Desk: d, dir: d.dir, into: into, next: func() {}}
	d.Shell.Ask(&kit.Form{Title: "Import", Verb: "preview", Fields: []*kit.Field{file}, Saved: i.preview, Save: func() error {
		i.path = file.Path()
		return i.read()
	}})
}

func (i *importing) read() error {
	file, err := sets.ReadFile(i.path)
	if err != nil {
		return err
	}
	target, err := i.target(i.dir, i.into)
	if err == nil {
		i.plan, err = i.Sets.PlanImport(target, i.path, file)
	}
	return err
}

func (i *importing) start() {
	i.Shell.Try("Reading "+i.relative(i.path), i.read, func(err error) {
		if err == nil {
			i.preview()
			return
		}
		i.Shell.Show(&kit.Page{Title: "Cannot import " + i.relative(i.path), Tone: kit.Bad, Closed: i.next, Body: func(sheet *kit.Sheet) { sheet.Error(err) }})
	})
}

func (i *importing) preview() {
	page := &kit.Page{Title: "Import " + i.relative(i.path), Escape: "skip", Closed: i.next, Body: i.describe}
	accept := kit.Binding{Key: "enter", Label: "import", Do: func() { i.store(false) }}
	if replaced := len(i.plan.Replaced()); replaced > 0 {
		accept.Off = "This replaces " + phrase.Count(replaced, "value") + ": press y to import, or esc to skip."
		page.Keys = []kit.Binding{{Key: "y", Label: "import, replacing " + phrase.Count(replaced, "value"), Do: func() { i.store(true) }}}
	}
	page.Keys = append(page.Keys, accept, kit.Binding{Key: "s", Label: "another set", Do: func() {
		i.Shell.Show(page) // to come back to, if no set is picked
		i.pickSet("Import into", nil, func(set *vault.Set) {
			i.Shell.Close(page)
			i.into = set
			i.start()
		})
	}})
	i.Shell.Show(page)
}

func (i *importing) describe(sheet *kit.Sheet) {
	set := "set "
	if i.plan.NewSet {
		set = "a new set, "
	}
	sheet.Text(kit.Plain, fmt.Sprintf("%s for %s%s. Secrets are masked in output; plain values are not.", phrase.Count(len(i.plan.Items), "name"), set, i.plan.SetName))
	sheet.Gap()
	for _, note := range i.plan.Notes {
		sheet.Item(kit.Waiting.Of("! "), kit.Plain, strings.TrimSpace(fmt.Sprintf("Line %d: %s", note.Line, note.Name))+" "+note.Text)
	}
	sheet.Gap()
	for _, item := range i.plan.Items {
		remark := ""
		switch {
		case item.Same:
			remark = kit.Dim.Of("stored already")
		case item.Replaces:
			remark = kit.Waiting.Of("! replaces a value")
		case item.LoadsCode:
			remark = kit.Waiting.Of("! can load code")
		case item.Reference:
			remark = kit.Waiting.Of("! only a reference")
		case len(item.Hosts) > 0:
			remark = kit.Dim.Of("→ " + item.Hosts[0] + kit.Unless(len(item.Hosts) > 1, " …"))
		}
		sheet.Row(kit.Fit(kit.Dim.Of(kindOf(item.Plain)), 8)+kit.Plain.Of(item.Name), remark)
	}
}

func (i *importing) store(replace bool) {
	name := i.relative(i.path)
	i.change(func() (outcome, error) {
		saved, err := i.Sets.Import(i.plan, replace)
		if err != nil {
			return outcome{}, err
		}
		result := changed(fmt.Sprintf("Imported %s into %s.", name, saved.Set.Name)+passOn(saved.Set), saved.Change)
		result.then = func() { i.offerToDelete(saved.Set) }
		return result, nil
	})
}

func (i *importing) offerToDelete(set *vault.Set) {
	name := i.relative(i.path)
	remove := func() {
		i.change(func() (outcome, error) {
			// The vault now has the only copy, so one stray u must not undo the import.
			return outcome{text: "Read every value back, and deleted " + name + ".", final: true, then: i.next}, i.Sets.DeleteSource(i.path, set)
		})
	}
	i.Shell.Show(&kit.Page{
		Title: "Delete the plaintext?", Tone: kit.Waiting, Escape: "keep it", Closed: i.next,
		Keys: []kit.Binding{{Key: "y", Label: "delete " + filepath.Base(i.path), Do: remove}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, name+" still holds the values, where any agent can read them. Without it, start your commands with `hush run -- COMMAND`.")
			sheet.Gap()
			sheet.Text(kit.Plain, "hush first reads every value back from the vault. Deleting cannot be undone, and the file's comments and skipped lines go with it.")
		},
	})
}
