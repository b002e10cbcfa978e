// Package team holds the window's dialogs for shared sets: members, joining,
// conflicts and pulled changes.
package team

import (
	"cmp"
	"fmt"
	"strings"

	"hush/sets"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/reveal"
	"hush/vault"
	"hush/vault/keystore"
)

// Dialogs opens the dialogs.
type Dialogs struct {
	app      *app.App
	shell    *kit.Shell
	revealer *reveal.Revealer
}

// New returns the dialogs of a window.
func New(a *app.App, revealer *reveal.Revealer) *Dialogs { return &Dialogs{a, a.Shell, revealer} }

// Share offers to move a library set into this repository.
func (d *Dialogs) Share(set *vault.Set) {
	var stages []*vault.Set
	project := d.app.Now.Project
	d.shell.Work("", func() error {
		stages = d.app.Sets.StagesOf(project, set)
		return nil
	}, func() { d.confirmSharing(project, set, stages) })
}

func (d *Dialogs) confirmSharing(project sets.Project, set *vault.Set, stages []*vault.Set) {
	share := func(all ...*vault.Set) func() {
		text := "Shared " + vault.Some(sets.Layers{Sets: all}.SetNames()) + ". Press t to add people." + app.Commit
		return func() {
			d.app.Change(func() (app.Outcome, error) { return app.Outcome{Text: text}, d.app.Sets.Share(project, all...) })
		}
	}
	d.shell.Show(&kit.Page{
		Title: "Share set", Tone: kit.Waiting, Escape: "no",
		Keys: []kit.Binding{
			{Key: "y", Label: "share " + set.Name, Do: share(set)},
			{Key: "a", Label: "share its stages too", Off: kit.DisabledIf(len(stages) == 0, "it has no stage"), Do: share(append([]*vault.Set{set}, stages...)...)},
		},
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, fmt.Sprintf("Move %s from your library into %s?\n\nIts values stay encrypted, for the members that you add. "+
				"Its names, notes and hosts can be read by anyone who has the repository.", set.Name, phrase.Tilde(project.Repo.SetsDir())))
			if len(stages) > 0 {
				sheet.Gap()
				sheet.Text(kit.Plain, "Its stages are "+strings.Join(sets.Layers{Sets: stages}.SetNames(), ", ")+". Each has a team of its own.")
			}
		},
	})
}

// Role says what a member may do, and whether it is the person.
func (d *Dialogs) Role(member vault.Member) string {
	role := "member"
	if member.Admin {
		role = "admin"
	}
	if member.Key == d.app.Now.Public {
		return "you, " + role
	}
	return role
}

// Members lists a set's team, and what an admin can do to it.
func (d *Dialogs) Members(set *vault.Set) {
	me, _ := set.Member(d.app.Now.Public)
	notAdmin := kit.DisabledIf(!me.Admin, "only an admin can")
	choices := []kit.Choice{
		{Key: "a", Label: "Add a person", Off: notAdmin, Do: func() { d.addMember(set) }},
		{Key: "c", Label: "Add a key for CI", Off: notAdmin, Do: func() { d.addCI(set) }},
	}
	for _, member := range set.Members {
		choices = append(choices, kit.Choice{Label: member.Name, Note: d.Role(member), Do: func() { d.showMember(set, member, notAdmin) }})
	}
	d.shell.Pick("Team of "+set.Name, "", choices)
}

func (d *Dialogs) showMember(set *vault.Set, member vault.Member, notAdmin string) {
	promote := func() {
		d.shell.Confirm("Make an admin", member.Name+" will be able to add and remove members of "+set.Name+", you included. Only removal takes that back.", "make admin", func() {
			d.app.Change(func() (app.Outcome, error) {
				return app.Outcome{Text: member.Name + " is now an admin." + app.Commit}, d.app.Sets.Vault.MakeAdmin(set, member.Name)
			})
		})
	}
	d.shell.Show(&kit.Page{
		Title: member.Name + " in " + set.Name,
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, phrase.Sentence(d.Role(member)))
			sheet.Gap()
			sheet.Verbatim(kit.Dim, string(member.Key))
		},
		Keys: []kit.Binding{
			{Key: "a", Label: "make admin", Off: cmp.Or(notAdmin, kit.DisabledIf(member.Admin, "an admin already")), Do: promote},
			{Key: "d", Label: "remove", Off: notAdmin, Do: func() { d.removeMember(set, member) }},
		},
	})
}

func (d *Dialogs) addMember(set *vault.Set) {
	name := kit.TextField("Name", "", "How the team knows them.").Require()
	key := kit.TextField("Public key", "", "They get it with V, then s in their window, or with `hush key show`.").Require()
	form := &kit.Form{Title: "Add a person to " + set.Name, Verb: "add", Intro: "They will be able to read every value in this set.", Fields: []*kit.Field{name, key}}
	d.app.Ask(form, func() (app.Outcome, error) {
		// A key that was selected in another window comes in several lines, with its borders.
		public := strings.NewReplacer(" ", "", "│", "").Replace(key.Value())
		return app.Outcome{Text: "Added " + name.Trimmed() + "." + app.Commit}, d.app.Sets.Vault.AddMember(name.Trimmed(), public, set)
	})
}

func (d *Dialogs) addCI(set *vault.Set) {
	name := kit.TextField("Name", "ci", "hush makes a key for it, and shows that key once.").Require()
	d.app.Ask(&kit.Form{Title: "Add a key for CI to " + set.Name, Verb: "add", Fields: []*kit.Field{name}}, func() (app.Outcome, error) {
		key, err := d.app.Sets.Vault.AddCI(name.Trimmed(), set)
		return app.Outcome{Text: "Added " + name.Trimmed() + "." + app.Commit, Then: func() { d.showCIKey(set, key) }}, err
	})
}

func (d *Dialogs) showCIKey(set *vault.Set, key string) {
	d.shell.Show(&kit.Page{
		Title: "The key for CI, shown once", Tone: kit.Waiting, Escape: "I have stored it", OnlyEscape: true,
		Body: func(sheet *kit.Sheet) {
			sheet.Text(kit.Plain, "Store it in your CI's secrets as "+keystore.Variable+". Jobs then use `hush run --set "+set.Name+" -- COMMAND`. hush keeps no copy.")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, key)
		},
		Keys: []kit.Binding{{Key: "c", Label: "copy", Do: func() {
			d.revealer.CopyBriefly("the key", key)
			d.showCIKey(set, key)
		}}},
	})
}

func (d *Dialogs) removeMember(set *vault.Set, member vault.Member) {
	question := fmt.Sprintf("Remove %s from %s? The set gets a new key. They can still read its present values in git's history, so each will need rotating.", member.Name, set.Name)
	d.shell.Confirm("Remove member", question, "remove", func() {
		d.app.Change(func() (app.Outcome, error) {
			rotate, err := d.app.Sets.Vault.RemoveMember(set, member.Name)
			others := d.app.Sets.StillIn(sets.Project{Repo: set.Repo}, member)
			still := phrase.If(len(others) > 0, " They are still in "+vault.Some(others)+".")
			return app.Outcome{Text: "Removed " + member.Name + "." + still + app.Commit, Then: func() { d.showRotation(member.Name, rotate) }}, err
		})
	})
}

func (d *Dialogs) showRotation(member string, names []string) {
	if len(names) == 0 {
		return
	}
	d.shell.Show(&kit.Page{Title: "Rotate " + phrase.Count(len(names), "secret"), Tone: kit.Waiting, Body: func(sheet *kit.Sheet) {
		sheet.Text(kit.Plain, member+" could read these. Issue new ones at their providers; each stays marked until its value changes.")
		sheet.Gap()
		for _, name := range names {
			sheet.Item(kit.Bad.Of("! "), kit.Plain, name)
		}
	}})
}

// ExplainJoining shows the steps to join a set. next, which may be nil, follows.
func (d *Dialogs) ExplainJoining(set *vault.Set, next func()) {
	var admins []string
	for _, member := range set.Members {
		if member.Admin {
			admins = append(admins, member.Name)
		}
	}
	d.shell.Show(&kit.Page{
		Title: "Join set " + set.Name, Closed: next,
		Body: func(sheet *kit.Sheet) {
			sheet.Item(kit.Accent.Of("1 "), kit.Plain, "Send your public key, below, to an admin: "+vault.Some(admins)+".")
			sheet.Item(kit.Accent.Of("2 "), kit.Plain, "They add you (t on the set, or `hush team add`) and push.")
			sheet.Item(kit.Accent.Of("3 "), kit.Plain, "Pull"+phrase.If(len(d.app.Now.Project.WithoutStages(set)) > 0, ", then press space on the set in pane 2")+".")
			sheet.Gap()
			sheet.Verbatim(kit.Strong, string(d.app.Now.Public))
		},
		Keys: []kit.Binding{{Key: "c", Label: "copy the key", Do: func() {
			d.revealer.CopyPublicKey()
			d.ExplainJoining(set, next)
		}}},
	})
}
