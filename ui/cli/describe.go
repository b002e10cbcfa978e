package cli

import (
	"cmp"
	"slices"
	"strings"

	"hush/sets"
	"hush/ui/phrase"
)

type describeCmd struct {
	Name string `arg:"" predictor:"secret" help:"The secret's name."`
	setsFlag
	stageFlag
	jsonFlag
}

func (*describeCmd) Help() string {
	return example("The preview shows a provider's public prefix at most; a plain number, boolean or local URL is shown in full.", "hush describe STRIPE_SECRET_KEY")
}

func (c *describeCmd) Run(s *session) error {
	layers, err := s.layers(sets.Choice{Sets: c.Set, Stage: c.Stage})
	if err != nil {
		return err
	}
	secret, err := layers.Need(c.Name)
	if err != nil {
		return cmp.Or(layers.Usable(), err)
	}
	about := s.vault.Describe(secret)
	if c.JSON {
		return s.json(about)
	}
	s.table(slices.DeleteFunc([][]string{
		{"name", about.Name},
		{"set", about.Set},
		{"kind", handling(about.Plain, nil)},
		{"preview", about.Preview},
		{"length", phrase.Count(about.Length, "byte")},
		{"flaw", pick(secret.Empty(), "it is empty, and counts as missing", about.Flaw)},
		{"hosts", cmp.Or(strings.Join(about.Hosts, ", "), "any")},
		{"changed", phrase.Moment(about.At) + " by " + about.By},
		{"note", about.Note},
		{"wins over", strings.Join(about.Shadows, ", ")},
		{"rotate", pick(about.Rotate == "", "", about.Rotate+" was removed, and could read this value")},
	}, func(row []string) bool { return row[1] == "" }))
	return nil
}
