// Package app is what the window's panes share: the vault as it was last read,
// and the way to change it and report the outcome.
package app

import (
	"sync"
	"time"

	"hush/runner"
	"hush/runner/queue"
	"hush/sets"
	"hush/ui/clipboard"
	"hush/ui/kit"
	"hush/vault"
)

// App holds what the panes know of the vault, and keeps it up to date.
type App struct {
	Shell *kit.Shell
	Sets  *sets.Manager
	// Gate and Queue are the window's own: its timed grants, and the requests on its socket.
	Gate      *runner.Gate
	Queue     *queue.Queue
	Dir       string // the working folder
	Now       Snapshot
	Clipboard *clipboard.Clipboard
	// RevealTime and ClipboardTime are how long a value stays on the screen and on the clipboard.
	RevealTime, ClipboardTime time.Duration

	// The panes supply these, so that one can lead to another.
	ShowSecrets   func(Scope)
	SelectSet     func(setID string)
	SelectProject func(sets.Binding)

	// KeyInUse is read-locked by background work that has found the key unlocked,
	// so that locking the vault meanwhile cannot make it ask for the passphrase.
	KeyInUse sync.RWMutex

	// Suggestion is shown while nothing more pressing waits for the person.
	Suggestion string

	listeners []func()
	reader    *kit.Reader
	reading   sync.Mutex
	reads     int
	follow    func(folders ...string)
}

// Scope says whose secrets the Secrets pane lists. The zero Scope is this project's.
type Scope struct {
	Stage   string // of this project, or of Folder's
	Folder  string // of another project
	SetID   string
	AllSets bool
}

// Open reads the vault for the project in dir, and watches it for changes.
func Open(shell *kit.Shell, manager *sets.Manager, dir string) (*App, error) {
	a := &App{
		Shell: shell, Sets: manager, Dir: dir, RevealTime: 15 * time.Second, ClipboardTime: 30 * time.Second,
		Clipboard: &clipboard.Clipboard{Emit: shell.Emit, Folders: clipboard.SystemFolders()},
	}
	a.Gate = runner.New(manager)
	a.Queue = queue.New(a.Gate)
	notify := func(line string) { shell.Post(func() { shell.Say(kit.Waiting, "! "+line) }) }
	manager.Vault.Notify, manager.Vault.Keys.Notify = notify, notify
	a.reader = shell.NewReader(func() (work, then func()) {
		var next Snapshot
		return func() { next = a.read() }, func() { a.apply(next) }
	})
	var err error
	a.follow, err = shell.Watch(a.Refresh)
	if err != nil {
		notify("changes made elsewhere will show only after ctrl+r: " + err.Error())
	}
	a.Now = a.read()
	if a.Now.Project.Dir == "" {
		return nil, a.Now.Err
	}
	shell.OnClose(a.Clipboard.Close)
	if shell.ReadOnly == "" {
		shell.Background(manager.Vault.Prune)
	}
	return a, nil
}

// OnChange calls changed after each new reading of the vault.
func (a *App) OnChange(changed func()) { a.listeners = append(a.listeners, changed) }

// Refresh reads the vault again. A burst of calls makes two readings at most.
func (a *App) Refresh() { a.reader.Run() }

func (a *App) apply(next Snapshot) {
	if next.serial < a.Now.serial {
		return
	}
	if next.Project.Dir == "" {
		a.Now.Err = next.Err
	} else {
		a.Now = next
	}
	a.notify()
}

// Suggest sets [App.Suggestion].
func (a *App) Suggest(text string) {
	a.Suggestion = text
	a.notify()
}

func (a *App) notify() {
	for _, changed := range a.listeners {
		changed()
	}
}

// Target names set for a write from dir. A nil set is the project's own.
func (a *App) Target(dir string, set *vault.Set) (sets.Target, error) {
	project, err := a.Sets.Project(dir)
	switch {
	case set == nil || err != nil:
		return sets.Target{Project: project}, err
	case !set.Shared:
		return sets.Target{Project: project, Set: "library:" + set.Name}, nil
	case set.Repo.ID != project.Repo.ID:
		project, err = a.Sets.Project(set.Repo.Dir)
	}
	return sets.Target{Project: project, Set: "project:" + set.Name}, err
}

// WithKey makes the person's key if there is none, and goes on.
func (a *App) WithKey(then func()) {
	if a.Now.Public != "" {
		then()
		return
	}
	a.Change(func() (Outcome, error) {
		if _, err := a.Sets.Vault.Keys.Ensure(); err != nil {
			return Outcome{}, err
		}
		kind, err := a.Sets.Vault.Keys.Kind()
		return Outcome{Text: "Made your key. It is " + kind.Where() + ".", Then: then}, err
	})
}
