// Package menu holds the window's dialogs for the vault as a whole: the first
// run, the key, locking, backups and connecting agents.
package menu

import (
	"cmp"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/reveal"
	"hush/vault/audit"
	"hush/vault/keystore"
)

// Menu opens the dialogs.
type Menu struct {
	app      *app.App
	shell    *kit.Shell
	revealer *reveal.Revealer
}

// New returns the menu, and has it ask for the key's passphrase from now on.
func New(a *app.App, revealer *reveal.Revealer) *Menu {
	m := &Menu{a, a.Shell, revealer}
	if a.Shell.ReadOnly == "" {
		a.Sets.Vault.Keys.Prompt = m.prompt
	}
	return m
}

// Greet welcomes a newcomer, or asks for the passphrase of a locked key.
func (m *Menu) Greet() {
	switch now := m.app.Now; {
	case m.shell.ReadOnly != "":
	case now.Key == keystore.None && now.Err == nil:
		m.welcome()
	case !now.Unlocked:
		m.unlock()
	}
}

// Keys returns the keys that work in every pane.
func (m *Menu) Keys() []kit.Binding {
	return []kit.Binding{
		{Key: "V", Label: "open the vault menu", Help: "vault: backup, restore, key, agents", Do: m.vaultMenu},
		m.lockKey(),
		{Key: "ctrl+r", Label: "read the vault again", Safe: true, Do: m.app.Refresh},
	}
}

func (m *Menu) vaultMenu() {
	key, keys := m.app.Now.Key, m.app.Sets.Vault.Keys
	intro := "Your key is " + key.Where() + ". You have no backup."
	if !m.app.Now.BackedUp.IsZero() {
		intro = "Your key is " + key.Where() + ". Last backup: " + phrase.Ago(m.app.Now.BackedUp) + "."
	}
	fixed := kit.DisabledIf(key == keystore.Environment, keystore.Variable+" is set")
	passphrase := "Lock the key with a passphrase"
	if key == keystore.Passphrase {
		passphrase = "Change the passphrase"
	}
	m.shell.Pick("Vault", intro, []kit.Choice{
		{Key: "b", Label: "Make a backup", Off: kit.DisabledIf(key == keystore.None, "the vault is empty"), Do: m.backUp},
		{Key: "r", Label: "Restore a backup", Do: m.restore},
		{Key: "a", Label: "Connect your agents", Do: m.connectAgents},
		{Key: "s", Label: "Show your public key", Do: func() { m.app.WithKey(m.showPublicKey) }},
		{Key: "p", Label: passphrase, Off: fixed, Do: func() { m.setPassphrase(false) }},
		{Key: "o", Label: "Move the key to the OS keyring", Off: cmp.Or(fixed, kit.DisabledIf(key == keystore.Keyring, "it is there")), Do: func() {
			m.app.Change(m.movingKey(keystore.Keyring, keys.MoveToKeyring))
		}},
		{Key: "f", Label: "Move the key to a file", Off: cmp.Or(fixed, kit.DisabledIf(key == keystore.File, "it is there")), Do: func() {
			m.shell.Confirm("Move the key to a file", "The key will lie unencrypted in "+phrase.Tilde(keys.Path())+". Whoever reads that file, or your disk, can open every set.",
				"move it", func() { m.app.Change(m.movingKey(keystore.File, keys.MoveToFile)) })
		}},
		{Key: "h", Label: "Seal the key to a hardware key", Off: fixed, Do: m.sealToPlugin},
	})
}

func (m *Menu) movingKey(to keystore.Kind, move func() error) func() (app.Outcome, error) {
	return func() (app.Outcome, error) {
		if err := move(); err != nil {
			return app.Outcome{}, err
		}
		action := "key unlock"
		if to.Sealed() {
			action = "key lock"
		}
		m.app.Sets.Vault.Record(audit.Event{Action: action, What: string(to)})
		return app.Outcome{Text: "Your key is now " + to.Where() + "."}, nil
	}
}

func (m *Menu) sealToPlugin() {
	file := kit.PathField("Identity file", "", "The file that an age plugin, such as age-plugin-yubikey, wrote.", m.app.Dir, true)
	m.app.Ask(&kit.Form{Title: "Seal the key to a hardware key", Fields: []*kit.Field{file}}, m.movingKey(keystore.Plugin, func() error {
		return m.app.Sets.Vault.Keys.MoveToPlugin(file.Path())
	}))
}

func (m *Menu) showPublicKey() {
	m.shell.Show(&kit.Page{
		Title: "Your public key", Keys: []kit.Binding{{Key: "c", Label: "copy", Do: m.revealer.CopyPublicKey}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "It is no secret. An admin needs it to add you to a shared set.")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, string(m.app.Now.Public))
		},
	})
}
