package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"hush/runner/queue"
	"hush/runner/search"
	"hush/scan/leaks"
	"hush/scan/mask"
	"hush/sets"
	"hush/ui/phrase"
	"hush/vault/audit"
	"hush/vault/problem"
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
	if err := s.openAt(sets.FolderOf(c.Path)); err != nil {
		return err
	}
	wanted, err := c.prepare(s)
	if err != nil {
		return err
	}
	report, err := withProgress(func(ctx context.Context, progress func(int)) (leaks.Report, error) {
		return leaks.Scan(ctx, c.Path, wanted.secrets, leaks.Options{Scope: c.scope(), Progress: progress, Searcher: wanted.searcher})
	})
	if window, asked := wanted.searcher.(*search.Window); asked {
		err = cmp.Or(window.Err(), err) // it has logged the search
	} else {
		agent, _ := s.agent()
		s.vault.Vault.Record(audit.Event{Who: agent.Name, Action: audit.Search, What: report.Root, Detail: string(c.scope()), Project: s.project.Folder, Names: report.Rotate})
	}
	if errors.Is(err, errInterrupted) {
		report.Partial = "it was interrupted"
	} else if err != nil {
		return err
	}
	report.Partial = cmp.Or(report.Partial, wanted.unsearched)
	if c.JSON {
		err = errors.Join(err, s.json(report))
	} else {
		printLeaks(s, report, wanted.count)
	}
	if len(report.Leaks) > 0 {
		return exitCode(exitFailure)
	}
	if err == nil && wanted.unsearched != "" {
		return problem.New("not every secret could be looked for", "{} says how to mend the set"+pick(c.Staged, "; `git commit --no-verify` skips the check", ""), problem.Do("doctor"))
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

// leakSearch is what a search looks for, and with what.
type leakSearch struct {
	searcher leaks.Searcher
	secrets  []mask.Secret
	count    int
	// unsearched says which of the project's sets it lacks.
	unsearched string
}

// prepare prefers an open window to asking for the key.
func (c *leaksCmd) prepare(s *session) (leakSearch, error) {
	if s.homeHidden || !s.vault.Vault.Keys.Unprompted() {
		window, err := search.Dial(s.vault.Vault.Home)
		if err == nil {
			dir, err := filepath.Abs(sets.FolderOf(c.Path))
			return leakSearch{searcher: window, count: window.Secrets, unsearched: window.Unsearched(dir)}, err
		}
		if s.homeHidden && errors.Is(err, queue.ErrNoWindow) {
			return leakSearch{}, queue.Hidden(s.vault.Vault.Home)
		} else if s.homeHidden {
			return leakSearch{}, err
		}
	}
	entries, closed, err := s.vault.Everything(s.project)
	for _, set := range closed {
		s.notice("set " + set.Name + " does not open, so its secrets are not looked for")
	}
	secrets := mask.Stored(entries)
	finder := mask.NewFinder(secrets)
	if left := finder.Spared(); left > 0 && !c.Staged {
		s.notice(phrase.Count(left, "secret") + " not looked for: a search would give away a word or a short value")
	}
	return leakSearch{finder, secrets, len(finder.Names()), s.vault.Unsearched(s.project, closed)}, err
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
		s.say("no secrets are stored that can be looked for")
	default:
		s.say("no leaks: looked for %s in %s", phrase.Count(secrets, "secret"), phrase.Count(report.Files, "file"))
	}
}
