package cli

import (
	"errors"
	"strings"

	"hush/sets"
	"hush/vault/problem"
)

// setsFlag is embedded by the commands that read the project's sets.
type setsFlag struct {
	Set []string `predictor:"set" placeholder:"SET" help:"Use this set in place of the project's. Repeats; later sets win."`
}

// stageFlag is embedded by the commands that can pick a stage.
type stageFlag struct {
	Stage string `placeholder:"NAME" help:"Use this stage's values, such as test or production."`
}

type listCmd struct {
	setsFlag
	stageFlag
	jsonFlag
}

func (*listCmd) Help() string {
	return example("It shows each name with the set that wins for it, and unlocks nothing.", "hush list", "hush list --stage production --json")
}

func (c *listCmd) Run(s *session) error {
	layers, err := s.layers(sets.Choice{Sets: c.Set, Stage: c.Stage})
	if errors.Is(err, sets.ErrUnbound) {
		s.report(err)
	} else if err != nil {
		return err
	} else if err := layers.Usable(); err != nil {
		s.report(err)
	} else if len(layers.Secrets) == 0 {
		s.report(problem.New("there are no secrets in "+strings.Join(layers.SetNames(), ", "), "`hush import .env` or `hush add NAME` stores some"))
	}
	type item struct {
		Name     string `json:"name"`
		Set      string `json:"set"`
		Plain    bool   `json:"plain"`
		Conflict bool   `json:"conflict,omitempty"`
		Empty    bool   `json:"empty,omitempty"`
	}
	items, rows := []item{}, [][]string{}
	for _, secret := range layers.Listing() {
		items = append(items, item{secret.Name, secret.Set.Name, secret.Plain, secret.InConflict, secret.Empty()})
		kind := pick(secret.InConflict, "conflict", pick(secret.Plain, "plain", "secret"))
		rows = append(rows, []string{secret.Name, secret.Set.Name, kind, pick(secret.Empty(), "empty", pick(secret.Rotate == "", "", "rotate"))})
	}
	if c.JSON {
		return s.json(items)
	}
	s.table(rows)
	return nil
}
