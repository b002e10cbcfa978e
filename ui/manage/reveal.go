package manage

import (
	"fmt"
	"time"

	"hush/ui/clipboard"
	"hush/ui/kit"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/secret"
)

// Tests change these.
var (
	revealTime, clipboardTime = 15 * time.Second, 30 * time.Second
	clipboardFolders          = clipboard.SystemFolders
)

func (d *Desk) revealSecret(row secretRow) { d.reveal(row.Set, row.Name, d.valueOf(row)) }

func (d *Desk) copySecret(row secretRow) {
	d.expose("copy", row.Set, row.Name, d.valueOf(row), func(value string) { d.copyBriefly(row.Name, value) })
}

func (d *Desk) valueOf(row secretRow) func() (secret.Value, error) {
	return func() (secret.Value, error) { return d.Sets.Vault.Value(row.Set, row.Name) }
}

// expose fetches a value for the person's eyes or clipboard, and logs that.
func (d *Desk) expose(action string, set *vault.Set, name string, fetch func() (secret.Value, error), then func(value string)) {
	var value secret.Value
	d.Shell.Work("Opening "+set.Name, func() (err error) {
		if value, err = fetch(); err == nil {
			d.Sets.Vault.Record(audit.Event{Action: action, Set: set.Name, Project: set.Repo.ID, Names: []string{name}})
		}
		return err
	}, func() { then(value.Reveal()) })
}

func (d *Desk) reveal(set *vault.Set, name string, fetch func() (secret.Value, error)) {
	d.expose("reveal", set, name, fetch, func(value string) {
		page := &kit.Page{
			Title: name + " in " + set.Name, Tone: kit.Waiting, Escape: "hide",
			Body: func(sheet *kit.Sheet) {
				sheet.Verbatim(kit.Strong, value)
				sheet.Gap()
				sheet.Text(kit.Dim, fmt.Sprintf("Hides after %.0f seconds.", revealTime.Seconds()))
			},
			Keys: []kit.Binding{{Key: "c", Label: "copy", Do: func() {
				d.expose("copy", set, name, fetch, func(value string) { d.copyBriefly(name, value) })
			}}},
		}
		d.Shell.Show(page)
		d.Shell.After(revealTime, func() { d.Shell.Close(page) })
	})
}

func (d *Desk) copyBriefly(name, value string) {
	d.copies++
	nth := d.copies
	d.copy(value, true, fmt.Sprintf("Copied %s. The clipboard is cleared in %.0f seconds.", name, clipboardTime.Seconds()), func() {
		d.Shell.After(clipboardTime, func() {
			if d.copies == nth {
				d.Shell.Work("", func() error {
					d.clipboard.Clear()
					return nil
				}, nil)
			}
		})
	})
}

func (d *Desk) copyPublicKey() {
	d.copy(string(d.now.public), false, "Copied your public key.", func() {})
}

func (d *Desk) copy(text string, secret bool, report string, then func()) {
	var certain bool
	d.Shell.Work("Copying", func() error {
		certain = d.clipboard.Copy(text, secret)
		return nil
	}, func() {
		d.Shell.Say(kit.Good, "✓ "+report+kit.Unless(!certain, " If nothing pastes, your terminal does not allow copying (OSC 52)."))
		then()
	})
}
