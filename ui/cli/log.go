package cli

import (
	"cmp"
	"math"
	"strings"

	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
)

const defaultLogLines = 50

type logCmd struct {
	Last uint32 `short:"n" placeholder:"N" help:"Show the last N events: 50 by default, or all of them with --json."`
	jsonFlag
}

func (*logCmd) Help() string {
	return example("Every use, refusal and change, oldest first. It holds names, and never a value.", "hush log -n 200", "hush log --json")
}

func (c *logCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	all := defaultLogLines
	if c.JSON {
		all = math.MaxInt
	}
	events, _, err := s.vault.Vault.Log.Tail(cmp.Or(int(c.Last), all))
	if err != nil {
		return err
	}
	if c.JSON {
		return s.json(append([]audit.Event{}, events...))
	}
	if len(events) == 0 {
		s.say("nothing has happened yet")
	}
	var rows [][]string
	for _, event := range events {
		var details []string
		for _, detail := range []string{event.What, vault.Some(event.Names), event.Detail} {
			if detail != "" {
				details = append(details, detail)
			}
		}
		rows = append(rows, []string{phrase.Moment(event.Time), event.Who, event.Action, event.Verdict, event.Set, strings.Join(details, " · ")})
	}
	s.table(rows)
	return nil
}
