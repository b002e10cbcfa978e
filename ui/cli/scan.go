package cli

import (
	"context"
	"errors"
	"fmt"

	"hush/scan"
	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
)

type scanCmd struct {
	Path string `arg:"" default:"." help:"The folder to read; this one by default."`
	All  bool   `help:"List every variable that the code reads, not only the missing ones."`
	setsFlag
	stageFlag
	jsonFlag
}

func (*scanCmd) Help() string {
	return example("It needs no vault and unlocks nothing. It exits 1 if a required variable is missing, and 2 if it could not read the folder.",
		"hush scan", "hush scan services/api --set shop-prod --json")
}

func (c *scanCmd) Run(s *session) error {
	have, err := c.stored(s)
	if err != nil {
		return err
	}
	report, err := withProgress(func(ctx context.Context, progress func(int)) (scan.Report, error) {
		return scan.Needs(ctx, c.Path, scan.Options{Have: have, Progress: progress})
	})
	if err != nil {
		return err
	}
	if c.JSON {
		err = s.json(report)
	} else {
		c.print(s, report)
	}
	if err == nil && report.MissingRequired() > 0 {
		return exitCode(exitFailure)
	}
	return err
}

func (c *scanCmd) stored(s *session) ([]string, error) {
	if _, err := vault.Home(); err != nil && len(c.Set) == 0 && c.Stage == "" {
		return nil, nil // no home, and so no vault
	}
	if err := s.openAt(sets.FolderOf(c.Path)); err != nil {
		return nil, err
	}
	layers, err := s.vault.Select(s.project, sets.Choice{Sets: c.Set, Stage: c.Stage})
	if errors.Is(err, sets.ErrUnbound) && c.Stage == "" {
		return nil, nil
	}
	return append(layers.Filled(), layers.Withheld...), err
}

func (c *scanCmd) print(s *session, report scan.Report) {
	packages := map[string][]string{}
	for _, pkg := range report.Packages {
		for _, name := range pkg.Variables {
			packages[name] = append(packages[name], pkg.Path)
		}
	}
	var rows [][]string
	missing := 0
	for _, variable := range report.Variables {
		if variable.Missing {
			missing++
		} else if !c.All {
			continue
		}
		place := variable.Places[0].String()
		if more := len(variable.Places) - 1; more > 0 {
			place += fmt.Sprintf(" (+%d)", more)
		}
		state := pick(variable.Missing, "missing", pick(variable.Ambient, "system", "stored"))
		rows = append(rows, []string{variable.Name, state, variable.Need() + pick(variable.CIOnly, ", in CI", ""), place, vault.Some(packages[variable.Name])})
	}
	s.table(rows)
	printGaps(s, report.Unread, report.Partial)
	if len(report.Nested) > 0 {
		s.say("left out, as repositories of their own: %s", vault.Some(report.Nested))
	}
	if len(report.Unused) > 0 {
		s.say("stored, but not read by this code: %s", vault.Some(report.Unused))
	}
	s.say("%s read in %s: %d missing, %d of them required%s", phrase.Count(len(report.Variables), "variable"), phrase.Count(report.Files, "file"),
		missing, report.MissingRequired(), pick(missing > 0, "; `hush add NAME` stores one", ""))
}
