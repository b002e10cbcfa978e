// Package importer holds the window's dialogs for importing a file.
package importer

import (
	"fmt"
	"path/filepath"
	"strings"

	"hush/ui/app"

	"hush/sets"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// Dialogs opens the dialogs.
type Dialogs struct {
	app   *app.App
	shell *kit.Shell
}

// New returns the dialogs of a window.
func New(a *app.App) *Dialogs { return &Dialogs{a, a.Shell} }

// All offers the import of each of the project's .env files in turn, and then calls next.
func (d *Dialogs) All(next func()) {
	var plans []*sets.Import
	root := d.app.Now.Project.Root()
	d.shell.Try("Looking for .env files", func() (err error) {
		plans, _, err = d.app.Sets.PlanFamily(root, nil)
		return err
	}, func(err error) {
		if err == nil {
			d.each(plans, next)
			return
		}
		d.shell.Show(&kit.Page{Title: "Cannot import", Tone: kit.Bad, Closed: next, Body: func(sheet *kit.Sheet) { sheet.Error(err) }})
	})
}

func (d *Dialogs) each(plans []*sets.Import, next func()) {
	if len(plans) == 0 {
		next()
		return
	}
	i := d.found(plans[0].Path, nil, func() { d.each(plans[1:], next) })
	i.plan = plans[0]
	i.show(i.plan.Err)
}

// importing is one file on its way into the vault.
type importing struct {
	*Dialogs
	path string
	dir  string     // whose project gets it
	into *vault.Set // nil for that project's own set
	next func()     // what follows, whether or not it was imported
	plan *sets.Import
}

func (d *Dialogs) findEnvFiles(then func(paths []string)) {
	var paths []string
	project := d.app.Now.Project
	d.shell.Work("Looking for .env files", func() error {
		paths = project.EnvFiles()
		return nil
	}, func() { then(paths) })
}

// found returns the import of one of the project's files. A package's own file
// makes that package a project.
func (d *Dialogs) found(path string, into *vault.Set, next func()) *importing {
	return &importing{Dialogs: d, path: path, dir: filepath.Dir(path), into: into, next: next}
}

func (d *Dialogs) Choose(into *vault.Set) {
	d.findEnvFiles(func(paths []string) {
		if len(paths) == 0 {
			d.askImport(into)
			return
		}
		var choices []kit.Choice
		for _, path := range paths {
			choices = append(choices, kit.Choice{Label: d.app.Now.Relative(path), Do: d.found(path, into, func() {}).start})
		}
		d.shell.Pick("Import", "", append(choices, kit.Choice{Label: "Another file…", Do: func() { d.askImport(into) }}))
	})
}

func (d *Dialogs) askImport(into *vault.Set) {
	file := kit.PathField("File", "", "A .env file or flat JSON. You see what it holds before anything is stored.", d.app.Dir, true)
	i := &importing{Dialogs: d, dir: d.app.Dir, into: into, next: func() {}}
	d.shell.Ask(&kit.Form{Title: "Import", Verb: "preview", Fields: []*kit.Field{file}, Saved: i.preview, Save: func() error {
		i.path = file.Path()
		return i.read()
	}})
}

func (i *importing) read() error {
	target, err := i.app.Target(i.dir, i.into)
	if err == nil {
		i.plan, err = i.app.Sets.PlanFile(target, i.path)
	}
	return err
}

func (i *importing) start() { i.shell.Try("Reading "+i.app.Now.Relative(i.path), i.read, i.show) }

func (i *importing) show(err error) {
	if err == nil {
		i.preview()
		return
	}
	i.shell.Show(&kit.Page{Title: "Cannot import " + i.app.Now.Relative(i.path), Tone: kit.Bad, Closed: i.next, Body: func(sheet *kit.Sheet) { sheet.Error(err) }})
}

func (i *importing) preview() {
	page := &kit.Page{Title: "Import " + i.app.Now.Relative(i.path), Escape: "skip", Closed: i.next, Body: i.describe}
	accept := kit.Binding{Key: "enter", Label: "import", Do: func() { i.store(false) }}
	if replaced := len(i.plan.Replaced()); replaced > 0 {
		accept.Off = "This replaces " + phrase.Count(replaced, "value") + ": press y to import, or esc to skip."
		page.Keys = []kit.Binding{{Key: "y", Label: "import, replacing " + phrase.Count(replaced, "value"), Do: func() { i.store(true) }}}
	}
	page.Keys = append(page.Keys, accept, kit.Binding{Key: "s", Label: "another set", Do: func() {
		i.shell.Show(page) // to come back to, if no set is picked
		i.app.PickSet("Import into", nil, func(set *vault.Set) {
			i.shell.Close(page)
			i.into = set
			i.start()
		})
	}})
	i.shell.Show(page)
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
		case item.Warning != "":
			remark = kit.Waiting.Of("! " + item.Warning)
		case len(item.Hosts) > 0:
			remark = kit.Dim.Of("→ " + item.Hosts[0] + phrase.If(len(item.Hosts) > 1, " …"))
		}
		sheet.Row(kit.Fit(kit.Dim.Of(app.Kind(item.Plain)), 8)+kit.Plain.Of(item.Name), remark)
	}
}

func (i *importing) store(replace bool) {
	name := i.app.Now.Relative(i.path)
	i.app.Change(func() (app.Outcome, error) {
		saved, err := i.app.Sets.Import(i.plan, replace)
		if err != nil {
			return app.Outcome{}, err
		}
		result := app.Changed(fmt.Sprintf("Imported %s into %s.", name, saved.Set.Name)+app.CommitHint(saved.Set), saved.Change)
		result.Then = func() { i.offerToDelete(saved.Set) }
		return result, nil
	})
}

func (i *importing) offerToDelete(set *vault.Set) {
	if !i.plan.Deletable() {
		i.next()
		return
	}
	name := i.app.Now.Relative(i.path)
	remove := func() {
		i.app.Change(func() (app.Outcome, error) {
			// The vault now has the only copy, so one stray u must not undo the import.
			return app.Outcome{Text: "Read every value back, and deleted " + name + ".", Final: true, Then: i.next}, i.app.Sets.DeleteSource(i.plan, set)
		})
	}
	i.shell.Show(&kit.Page{
		Title: "Delete the plaintext?", Tone: kit.Waiting, Escape: "keep it", Closed: i.next,
		Keys: []kit.Binding{{Key: "y", Label: "delete " + filepath.Base(i.path), Do: remove}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, name+" still holds the values, where any agent can read them. Without it, start your commands with `hush run -- COMMAND`.")
			sheet.Gap()
			sheet.Text(kit.Plain, "hush first reads every value back from the vault. Deleting cannot be undone, and the file's comments and skipped lines go with it.")
		},
	})
}
