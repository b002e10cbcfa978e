package manage

import (
	"cmp"
	"fmt"
	"strings"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/keystore"
)

const commitHint = " Commit .hush and push."

// passOn says how a change to set reaches the team, if it has one.
func passOn(set *vault.Set) string { return kit.Unless(set.Shared, commitHint) }

func (d *Desk) share(set *vault.Set) {
	repo := d.now.project.Repo
	question := fmt.Sprintf("Move %s from your library into %s?\n\nIts values stay encrypted, for the members that you add. "+
		"Its names, notes and hosts can be read by anyone who has the repository.", set.Name, phrase.Tilde(repo.SetsDir()))
	d.Shell.Confirm("Share set", question, "share", func() {
		d.change(func() (outcome, error) {
			return outcome{text: "Shared " + set.Name + ". Press t to add people." + commitHint}, d.Sets.Vault.Share(set, repo)
		})
	})
}

func (d *Desk) role(member vault.Member) string {
	role := "member"
	if member.Admin {
		role = "admin"
	}
	if member.Key == d.now.public {
		return "you, " + role
	}
	return role
}

func (d *Desk) team(set *vault.Set) {
	me, _ := set.Member(d.now.public)
	notAdmin := kit.Unless(!me.Admin, "only an admin can")
	choices := []kit.Choice{
		{Key: "a", Label: "Add a person", Off: notAdmin, Do: func() { d.addMember(set) }},
		{Key: "c", Label: "Add a key for CI", Off: notAdmin, Do: func() { d.addCI(set) }},
	}
	for _, member := range set.Members {
		choices = append(choices, kit.Choice{Label: member.Name, Note: d.role(member), Do: func() { d.showMember(set, member, notAdmin) }})
	}
	d.Shell.Pick("Team of "+set.Name, "", choices)
}

func (d *Desk) showMember(set *vault.Set, member vault.Member, notAdmin string) {
	promote := func() {
		d.Shell.Confirm("Make an admin", member.Name+" will be able to add and remove members of "+set.Name+", you included. Only removal takes that back.", "make admin", func() {
			d.change(func() (outcome, error) {
				return outcome{text: member.Name + " is now an admin." + commitHint}, d.Sets.Vault.MakeAdmin(set, member.Name)
			})
		})
	}
	d.Shell.Show(&kit.Page{
		Title: member.Name + " in " + set.Name,
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, sentence(d.role(member)))
			sheet.Gap()
			sheet.Verbatim(kit.Dim, string(member.Key))
		},
		Keys: []kit.Binding{
			{Key: "a", Label: "make admin", Off: cmp.Or(notAdmin, kit.Unless(member.Admin, "an admin already")), Do: promote},
			{Key: "d", Label: "remove", Off: notAdmin, Do: func() { d.removeMember(set, member) }},
		},
	})
}

func (d *Desk) addMember(set *vault.Set) {
	name := kit.TextField("Name", "", "How the team knows them.").Require()
	key := kit.TextField("Public key", "", "They get it with V, then s in their window, or with `hush key show`.").Require()
	form := &kit.Form{Title: "Add a person to " + set.Name, Verb: "add", Intro: "They will be able to read every value in this set.", Fields: []*kit.Field{name, key}}
	d.ask(form, func() (outcome, error) {
		// A key that was selected in another window comes in several lines, with its borders.
		public := strings.NewReplacer(" ", "", "│", "").Replace(key.Value())
		return outcome{text: "Added " + name.Trimmed() + "." + commitHint}, d.Sets.Vault.AddMember(set, name.Trimmed(), public)
	})
}

func (d *Desk) addCI(set *vault.Set) {
	name := kit.TextField("Name", "ci", "hush makes a key for it, and shows that key once.").Require()
	d.ask(&kit.Form{Title: "Add a key for CI to " + set.Name, Verb: "add", Fields: []*kit.Field{name}}, func() (outcome, error) {
		key, err := d.Sets.Vault.AddCI(set, name.Trimmed())
		return outcome{text: "Added " + name.Trimmed() + "." + commitHint, then: func() { d.showCIKey(set, key) }}, err
	})
}

func (d *Desk) showCIKey(set *vault.Set, key string) {
	d.Shell.Show(&kit.Page{
		Title: "The key for CI, shown once", Tone: kit.Waiting, Escape: "I have stored it", OnlyEscape: true,
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "Store it in your CI's secrets as "+keystore.Variable+". Jobs then use `hush run --set "+set.Name+" -- COMMAND`. hush keeps no copy.")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, key)
		},
		Keys: []kit.Binding{{Key: "c", Label: "copy", Do: func() {
			d.copyBriefly("the key", key)
			d.showCIKey(set, key)
		}}},
	})
}

func (d *Desk) removeMember(set *vault.Set, member vault.Member) {
	question := fmt.Sprintf("Remove %s from %s? The set gets a new key. They can still read its present values in git's history, so each will need rotating.", member.Name, set.Name)
	d.Shell.Confirm("Remove member", question, "remove", func() {
		d.change(func() (outcome, error) {
			rotate, err := d.Sets.Vault.RemoveMember(set, member.Name)
			return outcome{text: "Removed " + member.Name + "." + commitHint, then: func() { d.showRotation(member.Name, rotate) }}, err
		})
	})
}

func (d *Desk) showRotation(member string, names []string) {
	if len(names) == 0 {
		return
	}
	d.Shell.Show(&kit.Page{Title: "Rotate " + phrase.Count(len(names), "secret"), Tone: kit.Waiting, Body: func(sheet *kit.Sheet) {
		sheet.Text(kit.Plain, member+" could read these. Issue new ones at their providers; each stays marked until its value changes.")
		sheet.Gap()
		for _, name := range names {
			sheet.Item(kit.Bad.Of("! "), kit.Plain, name)
		}
	}})
}

func (d *Desk) explainJoining(set *vault.Set, next func()) {
	var admins []string
	for _, member := range set.Members {
		if member.Admin {
			admins = append(admins, member.Name)
		}
	}
	d.Shell.Show(&kit.Page{
		Title: "Join set " + set.Name, Closed: next,
		Body: func(sheet *kit.Sheet) {
			sheet.Item(kit.Accent.Of("1 "), kit.Plain, "Send your public key, below, to an admin: "+vault.Some(admins)+".")
			sheet.Item(kit.Accent.Of("2 "), kit.Plain, "They add you (t on the set, or `hush team add`) and push.")
			sheet.Item(kit.Accent.Of("3 "), kit.Plain, "Pull, then press space on the set in pane 2.")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, string(d.now.public))
		},
		Keys: []kit.Binding{{Key: "c", Label: "copy the key", Do: func() {
			d.copyPublicKey()
			d.explainJoining(set, next)
		}}},
	})
}
