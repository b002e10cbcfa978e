package team

import (
	"cmp"
	"fmt"
	"strings"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/secret"
)

func (d *Dialogs) showConflict(set *vault.Set, conflict vault.Conflict) {
	if conflict.Kind == vault.Members {
		d.showMemberConflict(set, conflict)
		return
	}
	name := cmp.Or(conflict.Name, "the description")
	keep := func(choice *vault.Choice) func() {
		return func() {
			d.settle(set, "Settled "+name+"."+app.Commit, func() error { return d.app.Sets.Vault.Pick(set, conflict, choice) })
		}
	}
	var choices []kit.Choice
	var latest, earlier []vault.Choice
	for _, version := range conflict.Choices {
		if version.Earlier {
			earlier = append(earlier, version)
		} else {
			latest = append(latest, version)
		}
	}
	for i, version := range append(latest, earlier...) {
		label := fmt.Sprintf("%d. %s%s%s", i+1, phrase.If(version.Earlier, "Superseded: "), summary(conflict, version), phrase.If(version.UsedHere, ", last used here"))
		choices = append(choices, kit.Choice{Label: label, Note: changed(version), Do: func() {
			d.showVersion(set, conflict, version, keep(&version))
		}})
	}
	if conflict.Name != "" {
		choices = append(choices, kit.Choice{Label: "Neither: delete " + name, Do: func() {
			d.shell.Confirm("Delete secret", "Delete "+name+" from "+set.Name+"? Its values can be restored for 30 days.", "delete", keep(nil))
		}})
	}
	d.shell.Pick("Conflict in "+set.Name, "After a merge, "+conflict.String()+". The set cannot be used until you pick what to keep. Choose one to see or reveal it first."+
		phrase.If(earlier != nil, " Keep a superseded version only if a revert was meant to bring it back."), choices)
}

// changed gives the second, since two versions may be moments apart.
func changed(version vault.Choice) string {
	return version.At.Local().Format("Jan 2 15:04:05") + " by " + version.By
}

func summary(conflict vault.Conflict, version vault.Choice) string {
	switch {
	case version.Deleted:
		return "Deleted"
	case conflict.Name == "":
		return fmt.Sprintf("%q", version.Note) + phrase.If(version.AlwaysAsk, ", always ask")
	}
	return "A " + app.Kind(version.Plain) + " value, " + phrase.Count(version.Length, "byte") + phrase.If(version.RetiredKey, ", retired key")
}

func (d *Dialogs) showVersion(set *vault.Set, conflict vault.Conflict, version vault.Choice, keep func()) {
	valueless := version.Deleted || conflict.Name == ""
	d.shell.Show(&kit.Page{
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
			{Key: "r", Label: "reveal", Off: kit.DisabledIf(valueless, "this version has no value"), Do: func() {
				d.showVersion(set, conflict, version, keep)
				d.revealer.Show(set, conflict.Name, func() (secret.Value, error) { return d.app.Sets.Vault.ChoiceValue(set, version) })
			}},
		},
	})
}

func (d *Dialogs) showMemberConflict(set *vault.Set, conflict vault.Conflict) {
	list := func(members []vault.Member) string {
		names := make([]string, len(members))
		for i, member := range members {
			names[i] = member.Name + phrase.If(member.Admin, " (admin)")
		}
		return strings.Join(names, ", ")
	}
	d.shell.Show(&kit.Page{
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
			d.settle(set, "Joined the member lists."+app.Commit, func() error { return d.app.Sets.Vault.JoinMembers(set, conflict) })
		}}},
	})
}
