// Package manage is the part of the window that manages the vault: the
// Secrets, Sets and Projects panes, the first run, teams, the key and backups.
package manage

import (
	"sync"

	"hush/sets"
	"hush/ui/clipboard"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault/keystore"
)

const secretsPaneNumber = 1

// Desk holds what the panes know of the vault, and keeps it up to date.
type Desk struct {
	Shell *kit.Shell
	Sets  *sets.Manager

	dir       string
	now       snapshot
	listeners []func()
	secrets   *secretsPane
	sets      *setsPane
	projects  *projectsPane
	uses      uses
	clipboard *clipboard.Clipboard
	copies    int // how many values have been copied

	reading sync.Mutex
	reads   int
	follow  func(folders ...string)
}

// Open reads the vault for the project in dir, and greets a newcomer.
func Open(shell *kit.Shell, manager *sets.Manager, dir string) (*Desk, error) {
	d := &Desk{Shell: shell, Sets: manager, dir: dir, clipboard: &clipboard.Clipboard{Emit: shell.Emit, Folders: clipboardFolders()}}
	d.secrets, d.sets, d.projects = newSecretsPane(d), newSetsPane(d), newProjectsPane(d)
	notify := func(line string) { shell.Post(func() { shell.Say(kit.Waiting, "! "+line) }) }
	manager.Vault.Notify, manager.Vault.Keys.Notify = notify, notify
	if shell.ReadOnly == "" {
		manager.Vault.Keys.Prompt = d.prompt
	}
	var err error
	if d.follow, err = shell.Watch(d.refresh); err != nil {
		notify("changes made elsewhere will show only after ctrl+r: " + err.Error())
	}
	first := d.read()
	if first.project.Dir == "" {
		return nil, first.err
	}
	d.apply(first)
	d.followUses()
	shell.OnClose(d.clipboard.Close)
	if shell.ReadOnly != "" {
		return d, nil
	}
	shell.Work("", func() error {
		manager.Vault.Prune()
		return nil
	}, nil)
	switch {
	case first.key == keystore.None && first.err == nil:
		d.welcome()
	case !first.unlocked:
		d.unlock()
	}
	return d, nil
}

// Panes returns Secrets, Sets and Projects.
func (d *Desk) Panes() []kit.Pane { return []kit.Pane{d.secrets, d.sets, d.projects} }

// Project returns the project that the window was opened in.
func (d *Desk) Project() sets.Project { return d.now.project }

// Names returns the names that this project gets, sorted.
func (d *Desk) Names() []string { return sets.Layer(d.now.bound(d.now.project.Binding)).Names() }

// Count returns how many secrets there are in all the sets.
func (d *Desk) Count() (n int) {
	for _, set := range d.now.all {
		n += len(set.Secrets)
	}
	return n
}

// OnChange calls changed after each new reading of the vault.
func (d *Desk) OnChange(changed func()) { d.listeners = append(d.listeners, changed) }

// refresh reads the vault again.
func (d *Desk) refresh() {
	var next snapshot
	d.Shell.Work("", func() error {
		next = d.read()
		return nil
	}, func() { d.apply(next) })
}

// Keys returns the keys that work in every pane.
func (d *Desk) Keys() []kit.Binding {
	return []kit.Binding{
		{Key: "V", Label: "open the vault menu", Help: "vault: backup, restore, key, agents", Do: d.vaultMenu},
		d.lockKey(),
		{Key: "ctrl+r", Label: "read the vault again", Safe: true, Do: d.refresh},
	}
}

// Header returns where the window is, as plain text, and the key's styled state.
func (d *Desk) Header() (folder, sets, state string) {
	switch {
	case d.Shell.ReadOnly != "":
		state = kit.Waiting.Of("! read-only")
	case d.now.key == keystore.None:
		state = kit.Dim.Of("no key yet")
	case !d.now.unlocked:
		state = kit.Waiting.Of("vault locked")
	default:
		state = kit.Dim.Of("vault unlocked")
	}
	return phrase.Tilde(d.now.project.Folder), d.now.names(d.now.project.Binding), state
}

func (d *Desk) apply(next snapshot) {
	if next.serial < d.now.serial {
		return
	}
	if next.project.Dir == "" {
		d.now.err = next.err
	} else {
		d.now = next
	}
	d.secrets.fill()
	d.sets.fill()
	d.projects.fill()
	d.Shell.Remind(d.reminder())
	for _, changed := range d.listeners {
		changed()
	}
}

// reminder returns the most pressing thing that waits for the person.
func (d *Desk) reminder() string {
	if d.Shell.ReadOnly != "" {
		return "! " + d.Shell.ReadOnly + ". To approve, reveal or change anything, open hush in your own terminal."
	}
	if d.now.err != nil {
		return "✗ " + kit.Explain(d.now.err)
	}
	if set := d.now.urgent(); set != nil {
		return "! Set " + set.Name + " needs you: press 2, then f."
	}
	switch former, moved := d.now.former(); {
	case moved:
		return "! Was this project in " + phrase.Tilde(former.Folder) + "? Press 3, then l to get its sets back."
	case !d.now.unlocked:
		return "! The vault is locked. Press L to unlock it."
	case d.now.backedUp.IsZero() && d.now.key != keystore.None && d.now.key != keystore.Environment && len(d.now.all) > 0:
		return "! You have no backup yet. Press V, then b to make one."
	}
	return ""
}
