package secrets

import (
	"fmt"
	"slices"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func (p *Pane) usableSets() []*vault.Set {
	return slices.DeleteFunc(p.app.Now.Writable(), func(set *vault.Set) bool { return set.Usable() != nil || set.ReadOnly })
}

// offerPlain says, once for a home, that some of its secrets look like settings.
func (p *Pane) offerPlain() {
	if p.shell.ReadOnly != "" || !p.app.Now.Unlocked || p.offered {
		return
	}
	p.offered = true
	var count int
	in := p.usableSets()
	p.shell.Try("", func() (err error) {
		p.app.KeyInUse.RLock()
		defer p.app.KeyInUse.RUnlock()
		count, err = p.app.Sets.SettingsToOffer(in)
		return err
	}, func(err error) {
		if err == nil && count > 0 {
			p.app.Suggest(fmt.Sprintf("! Settings that are masked as secrets: %d. Press 1, then P to review them.", count))
		}
	})
}

// makePlain lists the secrets of all sets, with those that look like settings first and ticked.
func (p *Pane) makePlain() {
	p.app.Suggest("")
	var settings, rest []sets.Layered
	in := p.usableSets()
	p.shell.Work("Reading the values", func() (err error) {
		settings, rest, err = p.app.Sets.Settings(in)
		return err
	}, func() {
		all := slices.Concat(settings, rest)
		list := &kit.Checklist{
			Title: "Make values plain", Verb: "make plain",
			Intro: "A plain value is not masked, so agents can read it. Those that look like settings are ticked.",
			Save:  func(ticked []int) { p.savePlain(pickOut(all, ticked)) },
		}
		for i, stored := range all {
			list.Rows = append(list.Rows, kit.Tick{Label: stored.Name, Note: stored.Set.Name, On: i < len(settings)})
		}
		p.shell.Check(list)
	})
}

func (p *Pane) savePlain(chosen []sets.Layered) {
	p.app.Change(func() (app.Outcome, error) {
		undo, err := p.app.Sets.MakePlain(chosen)
		return app.Outcome{Text: "Made " + phrase.Count(len(chosen), "value") + " plain." + commitHint(chosen), Undo: undo}, err
	})
}

func pickOut(all []sets.Layered, indexes []int) (picked []sets.Layered) {
	for _, i := range indexes {
		picked = append(picked, all[i])
	}
	return picked
}

func commitHint(changed []sets.Layered) string {
	return phrase.If(slices.ContainsFunc(changed, func(stored sets.Layered) bool { return stored.Set.Shared }), app.Commit)
}
