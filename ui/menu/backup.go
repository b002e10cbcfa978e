package menu

import (
	"fmt"
	"time"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
)

func (m *Menu) backUp() {
	file := kit.PathField("File", "~/hush-backup-"+time.Now().Format(time.DateOnly)+".age", "Keep a copy of it away from this machine.", m.app.Dir, false)
	fields, passphrase := newPassphrase("Pick a long one, and keep it apart from the file. Nobody can reset it.")
	form := &kit.Form{
		Title: "Make a backup", Verb: "back up", Fields: append([]*kit.Field{file}, fields...),
		Intro: "One encrypted file with your key, your sets and your projects.",
	}
	m.app.Ask(form, func() (app.Outcome, error) {
		path := file.Path()
		return app.Outcome{Text: "Backed up to " + phrase.Tilde(path) + "."}, m.app.Sets.Backup(path, passphrase.Value())
	})
}

func (m *Menu) restore() {
	file := kit.PathField("File", "", "The file that a backup wrote, such as ~/hush-backup-2026-01-31.age.", m.app.Dir, true)
	passphrase := kit.SecretField("Passphrase", "The one that was given for the backup.").Require()
	form := &kit.Form{
		Title: "Restore a backup", Verb: "restore", Fields: []*kit.Field{file, passphrase}, Retype: true,
		Intro: "Nothing that is here is lost: a set that differs comes back as a copy.",
	}
	m.app.Ask(form, func() (app.Outcome, error) {
		restored, err := m.app.Sets.Restore(file.Path(), passphrase.Value())
		text := "Restored " + phrase.Count(len(restored.Sets), "set") + "."
		if n := len(restored.Unchanged); n > 0 {
			text += fmt.Sprintf(" Already here: %d.", n)
		}
		return app.Outcome{Text: text, Notices: restored.Notices}, err
	})
}
