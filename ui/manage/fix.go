package manage

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
)

// fixes lists what the person can do about a shared set's trouble.
func (d *Desk) fixes(set *vault.Set) (fixes []kit.Choice) {
	add := func(label string, do func()) { fixes = append(fixes, kit.Choice{Label: label, Do: do}) }
	if d.now.outsider(set) {
		add("Join this set: you are not a member yet", func() { d.withKey(func() { d.explainJoining(set, nil) }) })
		return fixes
	}
	fixes = d.questions(set, func(string) bool { return true })
	switch {
	case set.Shared && set.Err != nil || set.ReadOnly:
		add("Write your trusted copy over the repository's file", func() {
			d.writeBack(set, "What only the repository's file has is then left only in git's history.")
		})
	case set.OwnCopy:
		add("Write your trusted copy back: the file is not in this checkout", func() { d.writeBack(set, "") })
	case len(set.Behind) > 0:
		add("Write back the newer "+vault.Some(set.Behind), func() { d.writeBack(set, "This checkout has older values than hush has seen.") })
		if len(set.Held) == 0 {
			add("Forget them: their branch was abandoned", func() {
				d.repin(set, "Forget the newer values?", "hush takes this checkout's "+set.Name+" as the latest. Its own copy can be restored for 30 days.", "forget them")
			})
		}
	}
	if errors.Is(set.Err, vault.ErrUntrusted) || set.ReadOnly {
		add("Trust the repository's file and its admins instead", func() {
			d.repin(set, "Trust other admins?", "Whoever wrote "+phrase.Tilde(set.Path)+" will decide which values your commands get, and can read what you add. "+
				"Go on only if `git log` and your team confirm the change.", "trust them")
		})
	}
	return fixes
}

// questions lists a set's conflicts and held changes, for the wanted names.
func (d *Desk) questions(set *vault.Set, wanted func(name string) bool) (choices []kit.Choice) {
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

func (d *Desk) fix(set *vault.Set) {
	switch fixes := d.fixes(set); len(fixes) {
	case 0:
		d.Shell.Fail(set.Err)
	case 1:
		fixes[0].Do()
	default:
		d.Shell.Pick("Set "+set.Name+" needs you", whyBehind(set), fixes)
	}
}

// whyBehind says what lies behind a choice of two copies, since git often mends it.
func whyBehind(set *vault.Set) string {
	switch {
	case set.Err != nil:
		return sentence(problem.Of(set.Err).What)
	case set.ReadOnly:
		return "This checkout has an older member list than hush has seen, so hush uses its own copy. On an old branch, pull or merge: nothing more is needed."
	case len(set.Behind) > 0:
		return "This checkout has older values than hush has seen. On an old branch, pull or merge: nothing more is needed."
	}
	return ""
}

// settle runs one answer, and says how many questions are left.
func (d *Desk) settle(set *vault.Set, text string, answer func() error) {
	d.change(func() (outcome, error) {
		return outcome{text: text, then: func() {
			if fresh := d.now.byID[idOf(set)]; fresh != nil && len(fresh.Conflicts)+len(fresh.Held) > 0 {
				d.Shell.Say(kit.Good, fmt.Sprintf("✓ %s %d more to go: press f.", text, len(fresh.Conflicts)+len(fresh.Held)))
			}
		}}, answer()
	})
}

func (d *Desk) showConflict(set *vault.Set, conflict vault.Conflict) {
	if conflict.Kind == vault.Members {
		d.showMemberConflict(set, conflict)
		return
	}
	name := cmp.Or(conflict.Name, "the description")
	keep := func(choice *vault.Choice) func() {
		return func() {
			d.settle(set, "Settled "+name+"."+commitHint, func() error { return d.Sets.Vault.Pick(set, conflict, choice) })
		}
	}
	var choices []kit.Choice
	for _, version := range conflict.Choices {
		choices = append(choices, kit.Choice{Label: summary(conflict, version), Note: phrase.Ago(version.At) + " by " + version.By, Do: func() {
			d.showVersion(set, conflict, version, keep(&version))
		}})
	}
	if conflict.Name != "" {
		choices = append(choices, kit.Choice{Label: "Neither: delete " + name, Do: func() {
			d.Shell.Confirm("Delete secret", "Delete "+name+" from "+set.Name+"? Its values can be restored for 30 days.", "delete", keep(nil))
		}})
	}
	d.Shell.Pick("Conflict in "+set.Name, "After a merge, "+conflict.String()+". The set cannot be used until you pick what to keep. Choose one to see it first.", choices)
}

func summary(conflict vault.Conflict, version vault.Choice) string {
	switch {
	case version.Deleted:
		return "Deleted"
	case conflict.Name == "":
		return fmt.Sprintf("%q", version.Note) + kit.Unless(version.AlwaysAsk, ", always ask")
	}
	return "A " + kindOf(version.Plain) + " value, " + phrase.Count(version.Length, "byte") + kit.Unless(version.RetiredKey, ", retired key")
}

func (d *Desk) showVersion(set *vault.Set, conflict vault.Conflict, version vault.Choice, keep func()) {
	valueless := version.Deleted || conflict.Name == ""
	d.Shell.Show(&kit.Page{
		Title: "Keep this version?", Tone: kit.Waiting, Escape: "back", Closed: func() { d.showConflict(set, conflict) },
		Body: func(sheet *kit.Sheet) {
			sheet.Fact("Of", kit.Plain, cmp.Or(conflict.Name, "the description"))
			sheet.Fact("Version", kit.Plain, summary(conflict, version))
			sheet.Fact("Changed", kit.Plain, phrase.Moment(version.At)+" by "+version.By)
			if !valueless {
				sheet.Fact("Hosts", kit.Plain, cmp.Or(strings.Join(version.Hosts, ", "), "any"))
				sheet.Fact("Note", kit.Plain, cmp.Or(version.Note, "none"))
			}
			if version.RetiredKey {
				sheet.Gap()
				sheet.Item(kit.Bad.Of("! "), kit.Plain, "A removed member holds the key of this version, and could have written it.")
			}
		},
		Keys: []kit.Binding{
			{Key: "y", Label: "keep it", Do: keep},
			{Key: "r", Label: "reveal", Off: kit.Unless(valueless, "this version has no value"), Do: func() {
				d.showVersion(set, conflict, version, keep)
				d.reveal(set, conflict.Name, func() (secret.Value, error) { return d.Sets.Vault.ChoiceValue(set, version) })
			}},
		},
	})
}

func (d *Desk) showMemberConflict(set *vault.Set, conflict vault.Conflict) {
	list := func(members []vault.Member) string {
		names := make([]string, len(members))
		for i, member := range members {
			names[i] = member.Name + kit.Unless(member.Admin, " (admin)")
		}
		return strings.Join(names, ", ")
	}
	d.Shell.Show(&kit.Page{
		Title: "Conflict in " + set.Name, Tone: kit.Waiting, Escape: "later",
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "Two branches changed the team. Joining keeps everyone whom neither removed.")
			sheet.Gap()
			for i, members := range conflict.Lists {
				sheet.Fact(fmt.Sprint("Branch ", i+1), kit.Plain, list(members))
			}
			sheet.Fact("Joined", kit.Strong, list(conflict.Joined))
		},
		Keys: []kit.Binding{{Key: "y", Label: "join them", Do: func() {
			d.settle(set, "Joined the member lists."+commitHint, func() error { return d.Sets.Vault.JoinMembers(set, conflict) })
		}}},
	})
}

func (d *Desk) showHeld(set *vault.Set, held vault.Held) {
	d.Shell.Show(&kit.Page{
		Title: "Accept a pulled change?", Tone: kit.Waiting, Escape: "later",
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "A change to "+set.Name+" "+held.Change+". `git log` shows who made it.")
			sheet.Gap()
			sheet.Text(kit.Plain, "Until you accept it, the earlier protection applies here. Rejecting writes that back for the whole team.")
		},
		Keys: []kit.Binding{
			{Key: "y", Label: "accept", Do: func() {
				d.settle(set, "Accepted the change.", func() error { return d.Sets.Vault.AcceptHeld(set, held) })
			}},
			{Key: "r", Label: "reveal", Off: kit.Unless(held.Name == "", "this change has no value"), Do: func() {
				d.showHeld(set, held)
				d.reveal(set, held.Name, func() (secret.Value, error) { return d.Sets.Vault.HeldValue(set, held) })
			}},
			{Key: "x", Label: "reject", Do: func() {
				d.settle(set, "Rejected the change."+commitHint, func() error { return d.Sets.Vault.RejectHeld(set, held) })
			}},
		},
	})
}

func (d *Desk) writeBack(set *vault.Set, why string) {
	d.Shell.Confirm("Write back", "Write hush's trusted copy of "+set.Name+" to "+phrase.Tilde(set.Path)+"? "+why, "write it", func() {
		d.settle(set, "Wrote "+set.Name+" back."+commitHint, func() error { return d.Sets.Vault.WriteBack(set) })
	})
}

func (d *Desk) repin(set *vault.Set, title, question, yes string) {
	d.Shell.Confirm(title, question, yes, func() {
		d.change(func() (outcome, error) {
			notices, err := d.Sets.Vault.Repin(set)
			return outcome{text: "Now trusting the repository's " + set.Name + ".", notices: notices}, err
		})
	})
}
