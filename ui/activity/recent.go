package activity

import (
	"slices"
	"strings"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
)

const usesRead, usesShown = 1000, 5

// Recent is the end of the audit log, for a secret's recent use.
type Recent struct {
	events         []audit.Event
	cursor         audit.Cursor
	reading, stale bool
}

// Follow keeps reading the log as it grows.
func Follow(a *app.App) *Recent {
	u, log := &Recent{}, a.Sets.Vault.Log
	var follow func(folders ...string)
	var read func()
	read = func() {
		u.stale = u.reading
		if u.reading {
			return
		}
		u.reading = true
		var events []audit.Event
		var unlocked bool
		cursor := u.cursor
		a.Shell.Try("", func() (err error) {
			follow(log.Dir())
			if cursor == (audit.Cursor{}) {
				events, cursor, err = log.Tail(usesRead)
			} else {
				events, cursor, err = log.Follow(cursor)
			}
			unlocked = a.Sets.Vault.Keys.Unlocked()
			return err
		}, func(err error) {
			u.reading = false
			if err == nil {
				u.events, u.cursor = append(u.events, events...), cursor
				u.events = slices.Delete(u.events, 0, max(len(u.events)-usesRead, 0))
			}
			if unlocked != a.Now.Unlocked { // a use has asked for the passphrase
				a.Refresh()
			}
			if u.stale {
				read()
			}
		})
	}
	// A watcher that cannot start has been reported already.
	follow, _ = a.Shell.Watch(read)
	read()
	return u
}

// Describe lists the latest events of a secret.
func (u *Recent) Describe(sheet *kit.Sheet, set *vault.Set, name string) {
	shown := 0
	for _, event := range slices.Backward(u.events) {
		if !slices.Contains(event.Names, name) || event.Set != "" && !slices.Contains(strings.Split(event.Set, ", "), set.Name) {
			continue
		}
		shown++
		if shown > usesShown {
			return
		} else if shown == 1 {
			sheet.Heading("RECENT ACTIVITY")
		}
		tone, glyph := mark(event)
		what := strings.TrimSpace(event.Action + " " + phrase.Tilde(event.What))
		sheet.Row(tone.Of(glyph+" ")+kit.Fit(kit.Dim.Of(phrase.Age(event.Time)), 4)+kit.Plain.Of(event.Who+"  "+what), kit.Dim.Of(event.Verdict))
	}
}
