package cli

import (
	"errors"
	"os"

	"hush/vault/audit"
	"hush/vault/keystore"
)

type keyCmd struct {
	Show   keyShowCmd   `cmd:"" default:"withargs" help:"Print your public key, making a key if there is none."`
	Lock   keyLockCmd   `cmd:"" help:"Put the key under a passphrase or a hardware key."`
	Unlock keyUnlockCmd `cmd:"" help:"Move the key to the OS keyring or, with none, to an owner-only file."`
}

func (*keyCmd) Help() string {
	return example("Your key opens every set that you are a member of. No command prints it.", "hush key show", "hush key lock")
}

type keyShowCmd struct {
	jsonFlag
}

func (*keyShowCmd) Help() string {
	return example("An admin needs it to add you to a shared set.", "hush key show")
}

func (c *keyShowCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	if _, err := s.vault.Vault.Keys.Public(); errors.Is(err, keystore.ErrAbsent) {
		if err := s.refuseAgents(); err != nil {
			return err
		}
		if _, err := s.vault.Vault.Keys.Ensure(); err != nil {
			return err
		}
	}
	public, err := s.vault.Vault.Keys.Public()
	if err != nil {
		return err
	}
	if c.JSON {
		kind, _ := s.vault.Vault.Keys.Kind()
		return s.json(map[string]string{"public": string(public), "store": string(kind)})
	}
	s.print("%s", public)
	return nil
}

type keyLockCmd struct {
	Plugin string `placeholder:"FILE" help:"Use the age plugin identity in this file, such as a hardware key's."`
}

func (*keyLockCmd) Help() string {
	return example("The window then asks once, and a command that you type asks there or on its terminal. Run it again to change the passphrase.",
		"hush key lock", "hush key lock --plugin yubikey-identity.txt")
}

func (c *keyLockCmd) Run(s *session) error {
	return s.moveKey(func(keys *keystore.Store) error {
		if c.Plugin != "" {
			return keys.MoveToPlugin(c.Plugin)
		}
		if _, err := keys.Identity(); err != nil && !errors.Is(err, keystore.ErrAbsent) {
			return err
		}
		passphrase, err := readPassphrase(func() (string, error) { return keystore.AskNewPassphrase(ask, "New passphrase") })
		if err != nil {
			return err
		}
		return keys.MoveToPassphrase(passphrase)
	})
}

type keyUnlockCmd struct {
	File bool `help:"Use an owner-only file even where there is a keyring."`
}

func (*keyUnlockCmd) Help() string { return example("", "hush key unlock", "hush key unlock --file") }

func (c *keyUnlockCmd) Run(s *session) error {
	return s.moveKey(func(keys *keystore.Store) error {
		if !keys.Unlocked() && !isTerminal(os.Stdin) {
			passphrase, err := readPiped()
			if err == nil {
				err = keys.Unlock(passphrase)
			}
			if err != nil {
				return err
			}
		}
		if c.File {
			return keys.MoveToFile()
		}
		return keys.MoveToDefault()
	})
}

func (s *session) moveKey(move func(*keystore.Store) error) error {
	if err := s.open(); err != nil {
		return err
	}
	if err := move(s.vault.Vault.Keys); err != nil {
		return err
	}
	kind, err := s.vault.Vault.Keys.Kind()
	s.vault.Vault.Record(audit.Event{Action: s.command, What: string(kind)})
	s.say("your key is now %s", kind.Where())
	return err
}
