package cli

import (
	"context"
	"fmt"
	"slices"

	"hush/runner/queue"
	"hush/scan"
	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
)

type scanCmd struct {
	Path string `arg:"" default:"." help:"The folder to read; this one by default."`
	All  bool   `help:"List every variable, not only the missing ones that are required or in an example file."`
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
		return scan.Needs(ctx, c.Path, scan.Options{Have: have.All, Packages: have.Packages, Progress: progress})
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

func (c *scanCmd) stored(s *session) (queue.Names, error) {
	if _, err := vault.Home(); err != nil && len(c.Set) == 0 && c.Stage == "" {
		return queue.Names{}, nil // no home, and so no vault
	}
	if err := s.openAt(sets.FolderOf(c.Path)); err != nil {
		return queue.Names{}, err
	}
	return queue.Stored(s.vault, s.project, sets.Choice{Sets: c.Set, Stage: c.Stage})
}

func (c *scanCmd) print(s *session, report scan.Report) {
	packages := map[string][]string{}
	for _, pkg := range report.Packages {
		for _, name := range pkg.Variables {
			packages[name] = append(packages[name], pkg.Path)
		}
	}
	var rows [][]string
	add := func(variables []scan.Variable, need func(scan.Variable) string) {
		for _, variable := range variables {
			place := variable.Places[0].String()
			if more := len(variable.Places) - 1; more > 0 {
				place += fmt.Sprintf(" (+%d)", more)
			}
			state := pick(variable.Missing, "missing", pick(variable.Ambient, "system", "stored"))
			rows = append(rows, []string{variable.Name, state, need(variable) + pick(variable.CIOnly, ", in CI", ""), place, vault.Some(packages[variable.Name])})
		}
	}
	missing := report.Missing()
	rest := slices.Concat(missing.Credentials, missing.Others)
	add(missing.Required, scan.Variable.Need)
	add(missing.Example, func(scan.Variable) string { return "in the example" })
	if c.All {
		add(rest, scan.Variable.Need)
		add(slices.DeleteFunc(slices.Clone(report.Variables), func(variable scan.Variable) bool { return variable.Missing }), scan.Variable.Need)
	}
	s.table(rows)
	printGaps(s, report.Unread, report.Partial)
	if len(report.Nested) > 0 {
		s.say("left out, as repositories of their own: %s", vault.Some(report.Nested))
	}
	if len(report.Unused) > 0 {
		s.say("stored, but not read by this code: %s", vault.Some(report.Unused))
	}
	if len(rest) > 0 && !c.All {
		s.say("%d more %s read but not stored%s; --all lists them", len(rest), pick(len(rest) == 1, "is", "are"),
			pick(len(missing.Credentials) > 0, " ("+phrase.Count(len(missing.Credentials), "credential")+")", ""))
	}
	s.say("%s read in %s: %d required and missing%s", phrase.Count(len(report.Variables), "variable"), phrase.Count(report.Files, "file"),
		len(missing.Required), pick(len(missing.Required)+len(missing.Example) > 0, "; `hush add NAME` stores one", ""))
}
