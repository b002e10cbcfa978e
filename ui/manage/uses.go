package manage

import (
	"slices"
	"strings"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault/audit"
)

const usesRead, usesShown = 1000, 5

// uses is the end of the audit log, for a secret's recent use.
type uses struct {
	events         []audit.Event
	cursor         audit.Cursor
	reading, stale bool
}

func (d *Desk) followUses() {
	u, log := &d.uses, d.Sets.Vault.Log
	var follow func(folders ...string)
	var read func()
	read = func() {
		if u.stale = u.reading; u.reading {
			return
		}
		u.reading = true
		var events []audit.Event
		var unlocked bool
		cursor := u.cursor
		d.Shell.Try("", func() (err error) {
			follow(log.Dir())
			if cursor == (audit.Cursor{}) {
				events, cursor, err = log.Tail(usesRead)
			} else {
				events, cursor, err = log.Follow(cursor)
			}
			unlocked = d.Sets.Vault.Keys.Unlocked()
			return err
		}, func(err error) {
			if u.reading = false; err == nil {
				u.events, u.cursor = append(u.events, events...), cursor
				u.events = slices.Delete(u.events, 0, max(len(u.events)-usesRead, 0))
			}
			if unlocked != d.now.unlocked { // a use has asked for the passphrase
				d.refresh()
			}
			if u.stale {
				read()
			}
		})
	}
	// A watcher that cannot start has been reported already.
	follow, _ = d.Shell.Watch(read)
	read()
}

func (u *uses) describe(sheet *kit.Sheet, row secretRow) {
	shown := 0
	for _, event := range slices.Backward(u.events) {
		if !slices.Contains(event.Names, row.Name) || event.Set != "" && !slices.Contains(strings.Split(event.Set, ", "), row.Set.Name) {
			continue
		}
		if shown++; shown > usesShown {
			return
		} else if shown == 1 {
			sheet.Heading("RECENT ACTIVITY")
		}
		tone, glyph := Mark(event)
		what := strings.TrimSpace(event.Action + " " + phrase.Tilde(event.What))
		sheet.Row(tone.Of(glyph+" ")+kit.Fit(kit.Dim.Of(phrase.Age(event.Time)), 4)+kit.Plain.Of(event.Who+"  "+what), kit.Dim.Of(event.Verdict))
	}
}

// Mark returns an event's glyph: allowed, refused, or a change.
func Mark(event audit.Event) (kit.Tone, string) {
	switch {
	case event.Refusal():
		return kit.Bad, "✗"
	case event.Verdict != "":
		return kit.Good, "✓"
	}
	return kit.Dim, "·"
}
