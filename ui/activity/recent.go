package activity

import (
	"slices"
	"strings"
	"time"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
)

const usesRead, usesShown = 1000, 5

// Recent is the end of the audit log, for a secret's recent use.
type Recent struct {
	events []audit.Event
	cursor audit.Cursor
}

// Follow keeps reading the log as it grows, and tells of each file in which a command leaves a secret.
func Follow(a *app.App) *Recent {
	r, log, opened := &Recent{}, a.Sets.Vault.Log, time.Now()
	var follow func(folders ...string)
	reader := a.Shell.NewReader(func() (work, then func()) {
		var events []audit.Event
		var unlocked bool
		cursor := r.cursor
		work = func() {
			follow(log.Dir())
			events, cursor, _ = log.Search(cursor, usesRead, "") // the Activity pane shows a failure
			unlocked = a.Sets.Vault.Keys.Unlocked()
		}
		return work, func() {
			for _, event := range events {
				if event.Action == audit.Leak && event.Time.After(opened) {
					a.Shell.Say(kit.Bad, "A command of "+event.Who+" left "+event.What+".")
				}
			}
			r.events, r.cursor = append(r.events, events...), cursor
			r.events = slices.Delete(r.events, 0, max(len(r.events)-usesRead, 0))
			if unlocked != a.Now.Unlocked { // a use has asked for the passphrase
				a.Refresh()
			}
		}
	})
	// A watcher that cannot start has been reported already.
	follow, _ = a.Shell.Watch(reader.Run)
	reader.Run()
	return r
}

// Describe lists the latest events of a secret.
func (r *Recent) Describe(sheet *kit.Sheet, set *vault.Set, name string) {
	shown := 0
	for _, event := range slices.Backward(r.events) {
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
		sheet.Row(tone.Of(glyph+" ")+kit.Fit(kit.Dim.Of(phrase.Age(event.Time)), 4)+kit.Plain.Of(event.Who+"  "+what), kit.Dim.Of(shortVerdict(event.Verdict)))
	}
}
