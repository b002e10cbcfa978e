package cli

import "hush/vault"

type mergeDriverCmd struct {
	Base   string `arg:"" help:"The set file as both branches had it."`
	Ours   string `arg:"" help:"This branch's version, which the result replaces."`
	Theirs string `arg:"" help:"The other version."`
}

func (*mergeDriverCmd) Help() string {
	return example("git runs this in each clone where hush has used a shared set. It needs no key.", "hush merge-driver BASE OURS THEIRS")
}

func (c *mergeDriverCmd) Run(*session) error { return vault.MergeFiles(c.Base, c.Ours, c.Theirs) }
