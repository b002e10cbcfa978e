package cli

import (
	"errors"

	"hush/vault"
)

type mergeDriverCmd struct {
	Base   string `arg:"" help:"The set file as both branches had it."`
	Ours   string `arg:"" help:"This branch's version, which the result replaces."`
	Theirs string `arg:"" help:"The other version."`
}

func (*mergeDriverCmd) Help() string {
	return example("git runs this in each clone where hush has used a shared set. It asks for no key, and exits 3 if it leaves a conflict.", "hush merge-driver BASE OURS THEIRS")
}

func (c *mergeDriverCmd) Run(s *session) error {
	home, err := vault.Home()
	if err != nil {
		return err
	}
	err = vault.Open(home).MergeFiles(c.Base, c.Ours, c.Theirs)
	if errors.Is(err, vault.ErrMergeConflict) {
		s.report(err)
		return exitCode(vault.MergeConflictExit)
	}
	return err
}
