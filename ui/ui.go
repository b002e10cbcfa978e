// Package ui is hush's full-screen window: the root model and its terminal.
// The panes are in packages of their own, built from [hush/ui/kit].
package ui

import (
	"io"
	"os"

	"hush/ui/kit"
)

// Run opens the window on this terminal, and returns when it is closed.
func Run(options Options) error {
	window := New(options, os.Stdout)
	defer window.Close()
	return show(window, os.Stdin, os.Stdout)
}

// Options says what a window manages.
type Options struct {
	Home string // hush's home
	Dir  string // the working folder
}

// New returns a window that sends bells, titles and copied text to terminal.
func New(options Options, terminal io.Writer) *Window {
	w := newWindow(terminal)
	w.header = func() (place, state string) { return options.Dir, "" }
	return w
}

func newWindow(terminal io.Writer) *Window {
	w := &Window{shell: kit.NewShell(terminal), global: func() []kit.Binding { return nil }}
	w.shell.Focus = func(pane int) { w.focusOn(pane - 1) }
	return w
}
