package cli

import (
	"cmp"
	"fmt"
	"strings"

	"hush/runner/queue"
	"hush/sets"
	"hush/ui/phrase"
	"hush/vault/keystore"
	"hush/vault/problem"
)

type statusCmd struct {
	Short bool `help:"One short line, for a status bar."`
	jsonFlag
}

func (*statusCmd) Help() string {
	return example("It unlocks nothing.", "hush status", "hush status --short")
}

func (c *statusCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	requests, err := queue.StatusOf(s.vault.Vault.Home)
	if err != nil {
		return err
	}
	layers := sets.Layer(s.vault.Bound(s.project))
	names := strings.Join(layers.SetNames(), ", ")
	if c.Short {
		s.print("hush: %s%s", cmp.Or(names, "no set"), pick(requests.Waiting > 0, fmt.Sprintf(" ● %d waiting", requests.Waiting), ""))
		return nil
	}
	key, keyErr := s.vault.Vault.Keys.Kind()
	if err := cmp.Or(keyErr, layers.Usable()); err != nil {
		defer s.report(err)
	}
	if c.JSON {
		return s.json(struct {
			Project string        `json:"project"`
			Sets    []string      `json:"sets"`
			Secrets int           `json:"secrets"`
			Key     keystore.Kind `json:"key"`
			queue.Status
		}{s.project.Folder, layers.SetNames(), len(layers.Secrets), key, requests})
	}
	used := names + " (" + phrase.Count(len(layers.Secrets), "secret") + ")"
	if names == "" {
		used = "none: " + s.vault.WaysToASet(s.project).In(problem.Op.Command)
	}
	s.table([][]string{
		{"project", s.project.Folder},
		{"sets", used},
		{"key", pick(keyErr == nil, key.Where(), "unreadable")},
		{"window", pick(requests.Window, "open", "closed: `hush` in a terminal opens it")},
		{"requests", fmt.Sprintf("%d waiting, %d running", requests.Waiting, requests.Running)},
	})
	return nil
}
