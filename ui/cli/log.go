package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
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
	log := s.vault.Vault.Log
	if c.JSON {
		return printEventsAsJSON(s, log, cmp.Or(int(c.Last), audit.All))
	}
	const aligned = 1000 // rows are aligned, and held in memory, this many at a time
	var rows [][]string
	err := log.Each(cmp.Or(int(c.Last), defaultLogLines), func(event audit.Event) error {
		if len(rows) == aligned {
			s.table(rows)
			rows = nil
		}
		details := slices.DeleteFunc([]string{event.What, vault.Some(event.Names), event.Detail}, func(detail string) bool { return detail == "" })
		rows = append(rows, []string{phrase.Moment(event.Time), event.Who, event.Action, event.Verdict, event.Set, strings.Join(details, " · ")})
		return nil
	})
	if len(rows) == 0 && err == nil {
		s.say("nothing has happened yet")
	}
	s.table(rows)
	return err
}

// printEventsAsJSON writes the array one event at a time.
func printEventsAsJSON(s *session, log *audit.Log, last int) error {
	var item bytes.Buffer
	encoder := json.NewEncoder(&item)
	encoder.SetIndent("  ", "  ")
	encoder.SetEscapeHTML(false)
	before, end := "[\n  ", "[]\n"
	err := log.Each(last, func(event audit.Event) error {
		item.Reset()
		item.WriteString(before)
		before, end = ",\n  ", "\n]\n"
		if err := encoder.Encode(event); err != nil {
			return err
		}
		_, err := s.data().Write(bytes.TrimSuffix(item.Bytes(), []byte("\n")))
		return err
	})
	if err == nil {
		_, err = s.data().WriteString(end)
	}
	return err
}
