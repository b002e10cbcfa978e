// Package ui is hush's full-screen window: the root model and its terminal.
// The panes are in packages of their own, built from [hush/ui/kit].
package ui

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hush/runner/agents"
	"hush/runner/search"
	"hush/sets"
	"hush/ui/activity"
	"hush/ui/app"
	"hush/ui/check"
	"hush/ui/kit"
	"hush/ui/menu"
	"hush/ui/projects"
	"hush/ui/requests"
	"hush/ui/reveal"
	"hush/ui/secrets"
	"hush/ui/setspane"
)

// Options says what a window manages.
type Options struct {
	Home string // hush's home
	Dir  string // the working folder
	// Now is the clock by which a card waits for the keyboard to rest, if it is set.
	Now func() time.Time
	// Serve, if it is set, adds to what the window answers on its socket.
	Serve func(*app.App)
	// Opened is called before the first frame, if it is set.
	Opened func(*app.App)
}

// Run opens the window on this terminal, and returns when it is closed.
func Run(options Options) error {
	window, err := New(options, os.Stdout)
	if err != nil {
		return err
	}
	// A hang-up's signal can come after the failed read that ends show, and must not cut the closing short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer window.Close()
	return show(window, os.Stdin, os.Stdout)
}

// New returns a window that sends bells, titles and copied text to terminal.
func New(options Options, terminal io.Writer) (*Window, error) {
	w := newWindow(terminal)
	if options.Now != nil {
		w.shell.Now = options.Now
	}
	if agent, found := agents.Current(options.Home, true); found {
		w.shell.ReadOnly = agent.Why + ", so this is an agent's shell"
	}
	a, err := app.Open(w.shell, sets.Open(options.Home), options.Dir)
	if err != nil {
		w.Close()
		return nil, err
	}
	revealer := reveal.New(a)
	globals := menu.New(a, revealer) // before the socket opens: a request that was held arrives at once, and may need the key
	if w.shell.ReadOnly == "" {
		search.Serve(a.Queue, a.Sets, a.Now.Project)
		if options.Serve != nil {
			options.Serve(a)
		}
		a.Queue.Serve()
		w.shell.OnClose(a.Queue.Close)
	}
	secretsPane := secrets.New(a, revealer)
	w.panes = []kit.Pane{secretsPane, setspane.New(a, revealer), projects.New(a), requests.New(a), activity.New(a), check.New(a, secretsPane)}
	w.header = func() (folder, sets, state string) { return header(a) }
	w.global = globals.Keys
	globals.Greet()
	remind := func() { w.shell.Remind(reminder(a)) }
	a.OnChange(remind)
	remind()
	if options.Opened != nil {
		options.Opened(a)
	}
	return w, nil
}

func newWindow(terminal io.Writer) *Window {
	w := &Window{shell: kit.NewShell(terminal), global: func() []kit.Binding { return nil }}
	w.shell.Focus = func(pane int) { w.focusOn(pane - 1) }
	return w
}
