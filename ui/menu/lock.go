package menu

import (
	"fmt"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/vault/keystore"
	"hush/vault/problem"
)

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

func (m *Menu) setPassphrase(thenLock bool) {
	fields, passphrase := newPassphrase("Without it, only a backup can open your vault.")
	form := &kit.Form{Title: "Set a passphrase", Intro: "The window will ask for it once, and hold the key until it closes or you press L.", Fields: fields}
	move := m.movingKey(keystore.Passphrase, func() error { return m.app.Sets.Vault.Keys.MoveToPassphrase(passphrase.Value()) })
	m.app.Ask(form, func() (app.Outcome, error) {
		result, err := move()
		if err == nil && thenLock {
			return m.lock()
		}
		return result, err
	})
}

func (m *Menu) lock() (app.Outcome, error) {
	m.app.KeyInUse.Lock()
	m.app.Sets.Vault.Keys.Forget()
	m.app.KeyInUse.Unlock()
	m.app.Clipboard.Clear()
	return app.Outcome{Text: "Locked the vault. Press L to unlock it.", Final: true}, nil
}

func (m *Menu) lockKey() kit.Binding {
	switch {
	case !m.app.Now.Unlocked:
		return kit.Binding{Key: "L", Label: "unlock", Help: "unlock the vault", Do: m.unlock}
	case !m.app.Now.Key.Sealed():
		return kit.Binding{
			Key: "L", Label: "lock", Help: "lock the vault, with a new passphrase",
			Off: kit.DisabledIf(m.app.Now.Key == keystore.Environment, keystore.Variable+" is set"), Do: func() { m.setPassphrase(true) },
		}
	}
	return kit.Binding{Key: "L", Label: "lock", Help: "lock the vault", Do: func() { m.app.Change(m.lock) }}
}

func (m *Menu) unlock() {
	field := kit.SecretField("Passphrase", "").Require()
	if m.app.Now.Key == keystore.Plugin {
		field = kit.SecretField("PIN", "Leave it empty if your hardware key has none.")
	}
	form := &kit.Form{Title: "Unlock the vault", Verb: "unlock", Intro: "Names can be read without it; values cannot.", Fields: []*kit.Field{field}, Retype: true}
	m.app.Ask(form, func() (app.Outcome, error) {
		return app.Outcome{Text: "Unlocked the vault."}, m.app.Sets.Vault.Keys.Unlock(field.Value())
	})
}

// prompt asks on behalf of the key store, and blocks its goroutine meanwhile.
func (m *Menu) prompt(question keystore.Question) (string, error) {
	field, answered := &kit.Field{Input: kit.Input{Secret: question.Secret}}, make(chan error, 1)
	m.shell.Post(func() {
		m.shell.Ask(&kit.Form{
			Title: "Your hush key", Intro: question.Text + ":", Verb: "continue", Fields: []*kit.Field{field},
			Saved: func() { answered <- nil }, Cancelled: func() { answered <- fmt.Errorf("%w: %w", keystore.ErrLocked, kit.ErrCancelled) },
		})
	})
	select {
	case err := <-answered:
		return field.Value(), err
	case <-m.shell.Done():
		return "", keystore.ErrLocked
	}
}
