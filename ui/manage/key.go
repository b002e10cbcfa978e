package manage

import (
	"cmp"
	"fmt"

	"hush/ui/kit"
	"hush/vault/hint"
	"hush/vault/keystore"
	"hush/vault/safefile"
)

func keyPlace(kind keystore.Kind) string {
	switch kind {
	case keystore.Keyring:
		return "in the OS keyring"
	case keystore.File:
		return "in an owner-only file, with no passphrase"
	case keystore.Passphrase:
		return "under a passphrase"
	case keystore.Plugin:
		return "sealed to an age plugin"
	case keystore.Environment:
		return "given by " + keystore.Variable
	}
	return "not made yet"
}

func (d *Desk) vaultMenu() {
	key, keys := d.now.key, d.Sets.Keys
	intro := "Your key is " + keyPlace(key) + ". You have no backup."
	if !d.now.backedUp.IsZero() {
		intro = "Your key is " + keyPlace(key) + ". Last backup: " + kit.Ago(d.now.backedUp) + "."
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
		{Key: "p", Label: passphrase, Off: fixed, Do: d.setPassphrase},
		{Key: "o", Label: "Move the key to the OS keyring", Off: cmp.Or(fixed, kit.Unless(key == keystore.Keyring, "it is there")), Do: func() {
			d.change(d.movingKey(keystore.Keyring, keys.MoveToKeyring))
		}},
		{Key: "f", Label: "Move the key to a file", Off: cmp.Or(fixed, kit.Unless(key == keystore.File, "it is there")), Do: func() {
			d.Shell.Confirm("Move the key to a file", "The key will lie unencrypted in "+kit.Tilde(keys.Path())+". Whoever reads that file, or your disk, can open every set.",
				"move it", func() { d.change(d.movingKey(keystore.File, keys.MoveToFile)) })
		}},
		{Key: "h", Label: "Seal the key to a hardware key", Off: fixed, Do: d.sealToPlugin},
	})
}

func (d *Desk) movingKey(to keystore.Kind, move func() error) func() (outcome, error) {
	return func() (outcome, error) { return outcome{text: "Your key is now " + keyPlace(to) + "."}, move() }
}

// newPassphrase returns two fields, and a function that reads them if they agree.
func newPassphrase(help string) ([]*kit.Field, func() (string, error)) {
	first, again := kit.SecretField("Passphrase", help).Require(), kit.SecretField("Again", help).Require()
	return []*kit.Field{first, again}, func() (string, error) {
		if first.Value() != again.Value() {
			return "", hint.New("the two passphrases differ", "ctrl+u clears a field")
		}
		return first.Value(), nil
	}
}

func (d *Desk) setPassphrase() {
	fields, read := newPassphrase("Without it, only a backup can open your vault.")
	form := &kit.Form{Title: "Set a passphrase", Intro: "The window will ask for it once, and hold the key until it closes or you press L.", Fields: fields}
	d.ask(form, d.movingKey(keystore.Passphrase, func() error {
		passphrase, err := read()
		if err != nil {
			return err
		}
		return d.Sets.Keys.MoveToPassphrase(passphrase)
	}))
}

func (d *Desk) sealToPlugin() {
	file := kit.TextField("Identity file", "", "The file that an age plugin, such as age-plugin-yubikey, wrote.").Require()
	d.ask(&kit.Form{Title: "Seal the key to a hardware key", Fields: []*kit.Field{file}}, d.movingKey(keystore.Plugin, func() error {
		identity, err := safefile.Read(file.Path(d.dir), 1<<16)
		if err != nil {
			return err
		}
		return d.Sets.Keys.MoveToPlugin(string(identity))
	}))
}

func (d *Desk) lockKey() kit.Binding {
	switch {
	case !d.now.unlocked:
		return kit.Binding{Key: "L", Label: "unlock", Help: "unlock the vault", Do: d.unlock}
	case !d.now.key.Sealed():
		return kit.Binding{Key: "L", Label: "lock", Help: "lock the vault, with a new passphrase", Do: d.setPassphrase}
	}
	return kit.Binding{Key: "L", Label: "lock", Help: "lock the vault", Do: func() {
		d.Sets.Keys.Forget()
		d.clearClipboard()
		d.change(func() (outcome, error) { return outcome{text: "Locked the vault.", final: true}, nil })
	}}
}

func (d *Desk) unlock() {
	field := kit.SecretField("Passphrase", "").Require()
	if d.now.key == keystore.Plugin {
		field = kit.SecretField("PIN", "Leave it empty if your hardware key has none.")
	}
	form := &kit.Form{Title: "Unlock the vault", Verb: "unlock", Intro: "Names can be read without it; values cannot.", Fields: []*kit.Field{field}, Retype: true}
	d.ask(form, func() (outcome, error) {
		return outcome{text: "Unlocked the vault."}, d.Sets.Keys.Unlock(field.Value())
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
