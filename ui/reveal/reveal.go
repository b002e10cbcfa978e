// Package reveal puts a stored value on the screen or the clipboard, and logs
// that. It is the only package of the front ends that reads one.
package reveal

import (
	"fmt"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/secret"
)

// Revealer shows and copies values for a while.
type Revealer struct {
	app    *app.App
	shell  *kit.Shell
	copies int // how many values have been copied
}

// New returns the revealer of a window.
func New(a *app.App) *Revealer { return &Revealer{app: a, shell: a.Shell} }

// Source fetches a value, off the window's goroutine.
type Source func() (secret.Value, error)

// Copy puts a value on the clipboard.
func (r *Revealer) Copy(set *vault.Set, name string, fetch Source) {
	r.expose("copy", set, name, fetch, func(value string) { r.CopyBriefly(name, value) })
}

// expose fetches a value for the person's eyes or clipboard, and logs that.
func (r *Revealer) expose(action string, set *vault.Set, name string, fetch Source, then func(value string)) {
	var value secret.Value
	r.shell.Work("Opening "+set.Name, func() (err error) {
		if value, err = fetch(); err == nil {
			r.app.Sets.Vault.Record(audit.Event{Action: action, Set: set.Name, Project: set.Repo.ID, Names: []string{name}})
		}
		return err
	}, func() { then(value.Reveal()) })
}

// Show puts a value on the screen.
func (r *Revealer) Show(set *vault.Set, name string, fetch Source) {
	r.expose("reveal", set, name, fetch, func(value string) {
		page := &kit.Page{
			Title: name + " in " + set.Name, Tone: kit.Waiting, Escape: "hide",
			Body: func(sheet *kit.Sheet) {
				sheet.Verbatim(kit.Strong, value)
				sheet.Gap()
				sheet.Text(kit.Dim, fmt.Sprintf("Hides after %.0f seconds.", r.app.RevealTime.Seconds()))
			},
			Keys: []kit.Binding{{Key: "c", Label: "copy", Do: func() { r.Copy(set, name, fetch) }}},
		}
		r.shell.Show(page)
		r.shell.After(r.app.RevealTime, func() { r.shell.Close(page) })
	})
}

// CopyBriefly copies text, and clears the clipboard later.
func (r *Revealer) CopyBriefly(name, value string) {
	r.copies++
	nth := r.copies
	r.copy(value, true, fmt.Sprintf("Copied %s. The clipboard is cleared in %.0f seconds.", name, r.app.ClipboardTime.Seconds()), func() {
		r.shell.After(r.app.ClipboardTime, func() {
			if r.copies == nth {
				r.shell.Background(r.app.Clipboard.Clear)
			}
		})
	})
}

// CopyPublicKey copies the person's public key, which stays on the clipboard.
func (r *Revealer) CopyPublicKey() {
	r.copy(string(r.app.Now.Public), false, "Copied your public key.", func() {})
}

func (r *Revealer) copy(text string, secret bool, report string, then func()) {
	var certain bool
	r.shell.Work("Copying", func() error {
		certain = r.app.Clipboard.Copy(text, secret)
		return nil
	}, func() {
		r.shell.Say(kit.Good, "✓ "+report+phrase.If(!certain, " If nothing pastes, your terminal does not allow copying (OSC 52)."))
		then()
	})
}
