package manage

import (
	"cmp"
	"fmt"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault/audit"
	"hush/vault/keystore"
	"hush/vault/problem"
)

func (d *Desk) vaultMenu() {
	key, keys := d.now.key, d.Sets.Vault.Keys
	intro := "Your key is " + key.Where() + ". You have no backup."
	if !d.now.backedUp.IsZero() {
		intro = "Your key is " + key.Where() + ". Last backup: " + phrase.Ago(d.now.backedUp) + "."
	}
	fixed := kit.Unless(key == keystore.Environment, keystore.Variable+" is set")
	passphrase := "Lock the key with a passphrase"
	if key == keystore.Passphrase {
		passphrase = "Change the passphrase"
	}
	d.Shell.Pick("Vault", intro, []kit.Choice{
		{Key: "b", Label: "Make a backup", Off: kit.Unless(key == keystore.None, "the vault is empty"), Do: d.backUp},
		{Key: "r", Label: "Restore a backup", Do: d.restore},
		{Key: "a", Label: "Connect your agents", Do: d.connectAgents},
		{Key: "s", Label: "Show your public key", Do: func() { d.withKey(d.showPublicKey) }},
		{Key: "p", Label: passphrase, Off: fixed, Do: func() { d.setPassphrase(false) }},
		{Key: "o", Label: "Move the key to the OS keyring", Off: cmp.Or(fixed, kit.Unless(key == keystore.Keyring, "it is there")), Do: func() {
			d.change(d.movingKey(keystore.Keyring, keys.MoveToKeyring))
		}},
		{Key: "f", Label: "Move the key to a file", Off: cmp.Or(fixed, kit.Unless(key == keystore.File, "it is there")), Do: func() {
			d.Shell.Confirm("Move the key to a file", "The key will lie unencrypted in "+phrase.Tilde(keys.Path())+". Whoever reads that file, or your disk, can open every set.",
				"move it", func() { d.change(d.movingKey(keystore.File, keys.MoveToFile)) })
		}},
		{Key: "h", Label: "Seal the key to a hardware key", Off: fixed, Do: d.sealToPlugin},
	})
}

func (d *Desk) movingKey(to keystore.Kind, move func() error) func() (outcome, error) {
	return func() (outcome, error) {
		if err := move(); err != nil {
			return outcome{}, err
		}
		action := "key unlock"
		if to.Sealed() {
			action = "key lock"
		}
		d.Sets.Vault.Record(audit.Event{Action: action, What: string(to)})
		return outcome{text: "Your key is now " + to.Where() + "."}, nil
	}
}

// newPassphrase returns two fields that must agree, and the first of them.
func newPassphrase(help string) (both []*kit.Field, first *kit.Field) {
	first, again := kit.SecretField("Passphrase", help).Require(), kit.SecretField("Again", help).Require()
	again.Check = func(string) error {
		if first.Value() != again.Value() {
			return problem.New("the two passphrases differ", "ctrl+u clears a field")
		}
		return nil
	}
	return []*kit.Field{first, again}, first
}

func (d *Desk) setPassphrase(thenLock bool) {
	fields, passphrase := newPassphrase("Without it, only a backup can open your vault.")
	form := &kit.Form{Title: "Set a passphrase", Intro: "The window will ask for it once, and hold the key until it closes or you press L.", Fields: fields}
	move := d.movingKey(keystore.Passphrase, func() error { return d.Sets.Vault.Keys.MoveToPassphrase(passphrase.Value()) })
	d.ask(form, func() (outcome, error) {
		result, err := move()
		if err == nil && thenLock {
			return d.lock()
		}
		return result, err
	})
}

func (d *Desk) lock() (outcome, error) {
	d.Sets.Vault.Keys.Forget()
	d.clipboard.Clear()
	return outcome{text: "Locked the vault. Press L to unlock it.", final: true}, nil
}

func (d *Desk) sealToPlugin() {
	file := kit.PathField("Identity file", "", "The file that an age plugin, such as age-plugin-yubikey, wrote.", d.dir, true)
	d.ask(&kit.Form{Title: "Seal the key to a hardware key", Fields: []*kit.Field{file}}, d.movingKey(keystore.Plugin, func() error {
		return d.Sets.Vault.Keys.MoveToPlugin(file.Path())
	}))
}

func (d *Desk) lockKey() kit.Binding {
	switch {
	case !d.now.unlocked:
		return kit.Binding{Key: "L", Label: "unlock", Help: "unlock the vault", Do: d.unlock}
	case !d.now.key.Sealed():
		return kit.Binding{
			Key: "L", Label: "lock", Help: "lock the vault, with a new passphrase",
			Off: kit.Unless(d.now.key == keystore.Environment, keystore.Variable+" is set"), Do: func() { d.setPassphrase(true) },
		}
	}
	return kit.Binding{Key: "L", Label: "lock", Help: "lock the vault", Do: func() { d.change(d.lock) }}
}

func (d *Desk) unlock() {
	field := kit.SecretField("Passphrase", "").Require()
	if d.now.key == keystore.Plugin {
		field = kit.SecretField("PIN", "Leave it empty if your hardware key has none.")
	}
	form := &kit.Form{Title: "Unlock the vault", Verb: "unlock", Intro: "Names can be read without it; values cannot.", Fields: []*kit.Field{field}, Retype: true}
	d.ask(form, func() (outcome, error) {
		return outcome{text: "Unlocked the vault."}, d.Sets.Vault.Keys.Unlock(field.Value())
	})
}

// prompt asks on behalf of the key store, and blocks its goroutine meanwhile.
func (d *Desk) prompt(question keystore.Question) (string, error) {
	field, answered := &kit.Field{Input: kit.Input{Secret: question.Secret}}, make(chan error, 1)
	d.Shell.Post(func() {
		d.Shell.Ask(&kit.Form{
			Title: "Your hush key", Intro: question.Text + ":", Verb: "continue", Fields: []*kit.Field{field},
			Saved: func() { answered <- nil }, Cancelled: func() { answered <- fmt.Errorf("%w: %w", keystore.ErrLocked, kit.ErrCancelled) },
		})
	})
	select {
	case err := <-answered:
		return field.Value(), err
	case <-d.Shell.Done():
		return "", keystore.ErrLocked
	}
}

func (d *Desk) showPublicKey() {
	d.Shell.Show(&kit.Page{
		Title: "Your public key", Keys: []kit.Binding{{Key: "c", Label: "copy", Do: d.copyPublicKey}},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "It is no secret. An admin needs it to add you to a shared set.")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, string(d.now.public))
		},
	})
}
