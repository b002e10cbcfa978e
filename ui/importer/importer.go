// Package importer holds the window's dialogs for importing files: choosing
// them, the preview, and the offer to delete the plaintext.
package importer

import (
	"path/filepath"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/vault"
)

// Dialogs opens the dialogs.
type Dialogs struct {
	app   *app.App
	shell *kit.Shell
}

// New returns the dialogs of a window.
func New(a *app.App) *Dialogs { return &Dialogs{a, a.Shell} }

// All offers to import the project's whole family of .env files, and then calls next.
func (d *Dialogs) All(next func()) {
	b, root := &batch{Dialogs: d, next: next}, d.app.Now.Project.Root()
	d.shell.Try("Looking for .env files", func() (err error) {
		b.plans, _, err = d.app.Sets.PlanFamily(root, nil)
		return err
	}, b.show)
}

// Choose asks what to import into a set or, with nil, into the project's own sets.
func (d *Dialogs) Choose(into *vault.Set) {
	var paths []string
	project := d.app.Now.Project
	d.shell.Work("Looking for .env files", func() error {
		paths = project.EnvFiles()
		return nil
	}, func() {
		if len(paths) == 0 {
			d.askForFile(into)
			return
		}
		var choices []kit.Choice
		if into == nil && len(paths) > 1 {
			choices = append(choices, kit.Choice{Label: "All .env files", Note: "each into the set of its stage", Do: func() { d.All(func() {}) }})
		}
		for _, path := range paths {
			// A package's own file makes that package a project.
			choices = append(choices, kit.Choice{Label: d.app.Now.Relative(path), Do: func() { d.file(path, filepath.Dir(path), into, func() {}) }})
		}
		d.shell.Pick("Import", "", append(choices, kit.Choice{Label: "Another file…", Do: func() { d.askForFile(into) }}))
	})
}

func (d *Dialogs) askForFile(into *vault.Set) {
	file := kit.PathField("File", "", "A .env file or flat JSON. You see what it holds before anything is stored.", d.app.Dir, true)
	b := &batch{Dialogs: d, next: func() {}}
	d.shell.Ask(&kit.Form{
		Title: "Import", Verb: "preview", Fields: []*kit.Field{file},
		Save: func() error { return b.planFile(file.Path(), d.app.Dir, into) }, Saved: b.preview,
	})
}

// file previews the import of one file, for the project in dir.
func (d *Dialogs) file(path, dir string, into *vault.Set, next func()) {
	b := &batch{Dialogs: d, next: next}
	d.shell.Try("Reading "+d.app.Now.Relative(path), func() error { return b.planFile(path, dir, into) }, b.show)
}

// batch is one or more files on their way into the vault.
type batch struct {
	*Dialogs
	plans []*sets.Import
	next  func() // what follows, whether or not they were imported
}

func (b *batch) planFile(path, dir string, into *vault.Set) error {
	target, err := b.app.Target(dir, into)
	if err != nil {
		return err
	}
	plan, err := b.app.Sets.PlanFile(target, path)
	b.plans = []*sets.Import{plan}
	return err
}

func (b *batch) show(err error) {
	switch {
	case err != nil:
		b.shell.Show(&kit.Page{Title: "Cannot import", Tone: kit.Bad, Closed: b.next, Body: func(sheet *kit.Sheet) { sheet.Error(err) }})
	case len(b.plans) == 0:
		b.next()
	default:
		b.preview()
	}
}
