package cli

import (
	"context"
	"errors"
	"os"

	"hush/scan/leaks"
	"hush/scan/mask"
	"hush/sets"
	"hush/ui/phrase"
)

type leaksCmd struct {
	Path        string `arg:"" default:"." help:"The folder to search; this one by default."`
	Staged      bool   `xor:"scope" help:"Search what the next commit adds or changes."`
	History     bool   `xor:"scope" help:"Search every commit."`
	Agents      bool   `xor:"scope" help:"Search coding agents' transcripts and configuration."`
	InstallHook bool   `xor:"scope" help:"Make git run the --staged search before each commit."`
	jsonFlag
}

func (*leaksCmd) Help() string {
	return example("It looks for every secret that your key opens, in any encoding, and prints names and places. It exits 1 on a find, and 2 if it could not search.",
		"hush leaks", "hush leaks --history", "hush leaks --install-hook")
}

func (c *leaksCmd) Run(s *session) error {
	if c.InstallHook {
		return c.installHook(s)
	}
	secrets, err := c.secrets(s)
	if err != nil {
		return err
	}
	report, err := withProgress(func(ctx context.Context, progress func(int)) (leaks.Report, error) {
		return leaks.Scan(ctx, c.Path, secrets, leaks.Options{Scope: c.scope(), Progress: progress})
	})
	if errors.Is(err, errInterrupted) {
		report.Partial = "it was interrupted"
	} else if err != nil {
		return err
	}
	if c.JSON {
		err = errors.Join(err, s.json(report))
	} else {
		printLeaks(s, report, mask.Count(secrets))
	}
	if len(report.Leaks) > 0 {
		return exitCode(exitFailure)
	}
	return err
}

func (c *leaksCmd) scope() leaks.Scope {
	switch {
	case c.Staged:
		return leaks.Staged
	case c.History:
		return leaks.History
	case c.Agents:
		return leaks.Agents
	}
	return leaks.Tree
}

func (c *leaksCmd) secrets(s *session) (secrets []mask.Secret, err error) {
	if err := s.openAt(sets.FolderOf(c.Path)); err != nil {
		return nil, err
	}
	entries, closed, err := s.vault.Credentials(s.project)
	for _, name := range closed {
		s.notice("set " + name + " does not open, so its secrets are not looked for")
	}
	return mask.Stored(entries), err
}

func (c *leaksCmd) installHook(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	program, _ := os.Executable() // without it the hook relies on PATH
	hook, err := leaks.InstallHook(context.Background(), c.Path, program)
	if err != nil {
		return err
	}
	if c.JSON {
		return s.json(hook)
	}
	s.say("%s", hook)
	return nil
}

func printLeaks(s *session, report leaks.Report, secrets int) {
	var rows [][]string
	for _, leak := range report.Leaks {
		rows = append(rows, []string{leak.Place(), leak.Name, leak.Agent})
	}
	s.table(rows)
	if report.Omitted > 0 {
		s.say("and %d more places", report.Omitted)
	}
	printGaps(s, report.Unread, report.Partial)
	switch {
	case len(report.Leaks) > 0:
		s.say("%s", report.Advice())
	case secrets == 0:
		s.say("no secrets are stored, so there is nothing to look for")
	default:
		s.say("no leaks: looked for %s in %s", phrase.Count(secrets, "secret"), phrase.Count(report.Files, "file"))
	}
}
