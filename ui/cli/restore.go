package cli

import (
	"errors"
	"os"

	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/safefile"
)

type restoreCmd struct {
	File string `arg:"" help:"The backup that the window wrote."`
}

func (*restoreCmd) Help() string {
	return example("It brings back the key, the library and the bindings, mends what is damaged, and destroys nothing. The passphrase comes from a masked prompt or stdin.",
		"hush restore hush-backup.age")
}

func (c *restoreCmd) Run(s *session) error {
	// Damaged bindings are among the things that it mends.
	if err := s.open(); err != nil && !errors.Is(err, safefile.ErrDamaged) {
		return err
	}
	if _, err := os.Stat(c.File); err != nil {
		return problem.With(err, "give the path of the file that the window's backup wrote")
	}
	passphrase, err := readPassphrase(func() (string, error) {
		return ask(keystore.Question{Text: "Passphrase of the backup", Secret: true})
	})
	if err != nil {
		return err
	}
	restored, err := s.vault.Restore(c.File, passphrase)
	if err != nil {
		return err
	}
	s.say("restored %s%s", phrase.Count(len(restored.Sets), "set"), pick(len(restored.Sets) > 0, ": "+vault.Some(restored.Sets), ""))
	if len(restored.Unchanged) > 0 {
		s.say("already here: %s", vault.Some(restored.Unchanged))
	}
	s.notices(restored.Notices)
	return nil
}
