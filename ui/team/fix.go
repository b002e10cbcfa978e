package team

import (
	"errors"
	"fmt"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
)

// Fixes lists what the person can do about a shared set's trouble.
func (d *Dialogs) Fixes(set *vault.Set) (fixes []kit.Choice) {
	add := func(label string, do func()) { fixes = append(fixes, kit.Choice{Label: label, Do: do}) }
	if d.app.Now.Outsider(set) {
		add("Join this set: you are not a member yet", func() { d.app.WithKey(func() { d.ExplainJoining(set, nil) }) })
		return fixes
	}
	fixes = d.Questions(set, func(string) bool { return true })
	switch {
	case set.Shared && errors.Is(set.Err, vault.ErrTwoSets):
		add("Give your set another name", func() { d.separate(set) })
	case set.Shared && set.Err != nil || set.ReadOnly:
		add("Write your trusted copy over the repository's file", func() {
			d.writeBack(set, "What only the repository's file has is then left only in git's history.")
		})
	case set.OwnCopy:
		add("Write your trusted copy back: the file is not in this checkout", func() { d.writeBack(set, "") })
	case len(set.Behind) > 0:
		names := vault.Some(set.Behind)
		add("Accept this checkout's "+names+", as after a revert", func() {
			d.shell.Confirm("Accept this checkout", "Take what this checkout has for "+names+" as the latest? The later values can be restored for 30 days.", "accept it", func() {
				d.settle(set, "Accepted this checkout.", func() error { return d.app.Sets.Vault.AcceptRevert(set) })
			})
		})
		add("Write the later "+names+" into this checkout", func() { d.writeBack(set, "Once you commit it, the whole team gets the later values.") })
	}
	if errors.Is(set.Err, vault.ErrUntrusted) || set.ReadOnly {
		add("Trust the repository's file and its admins instead", func() {
			d.repin(set)
		})
	}
	return fixes
}

// Questions lists a set's conflicts and held changes, for the wanted names.
func (d *Dialogs) Questions(set *vault.Set, wanted func(name string) bool) (choices []kit.Choice) {
	for _, conflict := range set.Conflicts {
		if wanted(conflict.Name) {
			choices = append(choices, kit.Choice{Label: "Conflict: " + conflict.String(), Do: func() { d.showConflict(set, conflict) }})
		}
	}
	for _, held := range set.Held {
		if wanted(held.Name) {
			choices = append(choices, kit.Choice{Label: "A pulled change " + held.Change, Do: func() { d.showHeld(set, held) }})
		}
	}
	return choices
}

// Fix opens the way to deal with a set's trouble, or a choice of several.
func (d *Dialogs) Fix(set *vault.Set) {
	switch fixes := d.Fixes(set); len(fixes) {
	case 0:
		d.shell.Fail(set.Err)
	case 1:
		fixes[0].Do()
	default:
		d.shell.Pick("Set "+set.Name+" needs you", whyBehind(set), fixes)
	}
}

// whyBehind says what lies behind a choice of two copies, since git often mends it.
func whyBehind(set *vault.Set) string {
	switch {
	case set.Err != nil:
		return phrase.Sentence(problem.Of(set.Err).What)
	case set.ReadOnly:
		return "This checkout has an older member list than hush has seen, so hush uses its own copy. On an old branch, pull or merge: nothing more is needed."
	case len(set.Behind) > 0:
		return "This checkout has older values than hush has seen, and commands get them. After a revert, accept it. If the later ones are on another branch, nothing is needed."
	}
	return ""
}

// settle runs one answer, and says how many questions are left.
func (d *Dialogs) settle(set *vault.Set, text string, answer func() error) {
	d.app.Change(func() (app.Outcome, error) {
		return app.Outcome{Text: text, Then: func() {
			if fresh := d.app.Now.ByID[app.SetID(set)]; fresh != nil && len(fresh.Conflicts)+len(fresh.Held) > 0 {
				d.shell.Say(kit.Good, fmt.Sprintf("✓ %s %d more to go: press f.", text, len(fresh.Conflicts)+len(fresh.Held)))
			}
		}}, answer()
	})
}

func (d *Dialogs) showHeld(set *vault.Set, held vault.Held) {
	d.shell.Show(&kit.Page{
		Title: "Accept a pulled change?", Tone: kit.Waiting, Escape: "later",
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "A change to "+set.Name+" "+held.Change+". `git log` shows who made it.")
			sheet.Gap()
			sheet.Text(kit.Plain, "Until you accept it, the earlier protection applies here. Rejecting writes that back for the whole team.")
		},
		Keys: []kit.Binding{
			{Key: "y", Label: "accept", Do: func() {
				d.settle(set, "Accepted the change.", func() error { return d.app.Sets.Vault.AcceptHeld(set, held) })
			}},
			{Key: "r", Label: "reveal", Off: kit.DisabledIf(held.Name == "", "this change has no value"), Do: func() {
				d.showHeld(set, held)
				d.revealer.Show(set, held.Name, func() (secret.Value, error) { return d.app.Sets.Vault.HeldValue(set, held) })
			}},
			{Key: "x", Label: "reject", Do: func() {
				d.settle(set, "Rejected the change."+app.Commit, func() error { return d.app.Sets.Vault.RejectHeld(set, held) })
			}},
		},
	})
}

func (d *Dialogs) separate(set *vault.Set) {
	var taken []string
	for _, other := range d.app.Now.All {
		taken = append(taken, other.Name)
	}
	name := d.app.Sets.Vault.FreeName(set.Name, taken...)
	d.shell.Confirm("Two sets of one name", "Two branches each shared a set named "+set.Name+". Rename yours to "+name+"? Your projects keep it, and the other keeps the name.", "rename it", func() {
		d.settle(set, "Your set is now "+name+"."+app.Commit, func() error { return d.app.Sets.Rename(set, name) })
	})
}

func (d *Dialogs) writeBack(set *vault.Set, why string) {
	d.shell.Confirm("Write back", "Write hush's trusted copy of "+set.Name+" to "+phrase.Tilde(set.Path)+"? "+why, "write it", func() {
		d.settle(set, "Wrote "+set.Name+" back."+app.Commit, func() error { return d.app.Sets.Vault.WriteBack(set) })
	})
}

func (d *Dialogs) repin(set *vault.Set) {
	question := "Whoever wrote " + phrase.Tilde(set.Path) + " will decide which values your commands get, and can read what you add. " +
		"Go on only if `git log` and your team confirm the change."
	d.shell.Confirm("Trust other admins?", question, "trust them", func() {
		d.app.Change(func() (app.Outcome, error) {
			notices, err := d.app.Sets.Vault.Repin(set)
			return app.Outcome{Text: "Now trusting the repository's " + set.Name + ".", Notices: notices}, err
		})
	})
}

// Trouble names, in a word or two, what is amiss with a set.
func (d *Dialogs) Trouble(set *vault.Set) string {
	switch {
	case set.Err != nil:
		return "✗ unusable"
	case d.app.Now.Outsider(set):
		return "! not joined"
	case len(set.Conflicts) > 0:
		return "! conflict"
	case len(set.Held) > 0:
		return "! review"
	case set.OwnCopy || len(set.Behind) > 0:
		return "! behind"
	}
	return ""
}
