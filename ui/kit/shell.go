package kit

import (
	"io"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"hush/vault/crash"
)

// Shell is what a pane can do to the window. Except for [Shell.Post] and
// [Shell.Done], its methods are called on the window's goroutine: from a key,
// or from a function given to the shell.
type Shell struct {
	// ReadOnly says why this window neither reveals nor changes anything, or is "".
	ReadOnly string
	// Focus moves to the pane with this number, from 1.
	Focus func(pane int)
	// Now is the clock.
	Now func() time.Time

	terminal io.Writer
	dialogs  []Dialog
	commands []tea.Cmd
	closers  []func()
	status   status
	undo     undoStack

	mu     sync.Mutex
	posted []func()
	wake   chan struct{}
	done   chan struct{}
}

// Then is the message that carries a function back to the window's goroutine.
type Then func()

// NewShell returns a shell that sends escape sequences to terminal.
func NewShell(terminal io.Writer) *Shell {
	s := &Shell{Now: time.Now, terminal: terminal, wake: make(chan struct{}, 1), done: make(chan struct{})}
	s.Listen(s.wake, s.runPosted)
	return s
}

// Open puts a dialog on top.
func (s *Shell) Open(dialog Dialog) { s.dialogs = append(s.dialogs, dialog) }

// Close removes a dialog, wherever it is in the stack.
func (s *Shell) Close(dialog Dialog) {
	s.dialogs = slices.DeleteFunc(s.dialogs, func(open Dialog) bool { return open == dialog })
}

// Top returns the dialog that gets the keys, or nil.
func (s *Shell) Top() Dialog {
	if len(s.dialogs) == 0 {
		return nil
	}
	return s.dialogs[len(s.dialogs)-1]
}

// Work runs work on another goroutine, then shows its error or calls then,
// which may be nil. While work is slow a spinner shows label, if there is one.
func (s *Shell) Work(label string, work func() error, then func()) {
	s.Try(label, work, func(err error) {
		if err != nil {
			s.Fail(err)
		} else if then != nil {
			then()
		}
	})
}

// Background runs work that has nothing to report on another goroutine.
func (s *Shell) Background(work func()) {
	s.start(func() Then {
		work()
		return nil
	})
}

// Try is [Shell.Work] for a caller that handles the error.
func (s *Shell) Try(label string, work func() error, then func(error)) {
	finish := s.spin(label)
	s.start(func() Then {
		err := work()
		return func() {
			finish()
			then(err)
		}
	})
}

// After calls then once, after a delay.
func (s *Shell) After(delay time.Duration, then func()) {
	s.start(func() Then {
		select {
		case <-time.After(delay):
			return then
		case <-s.done:
			return nil
		}
	})
}

// Listen calls then for each signal on the channel, until it is closed.
func (s *Shell) Listen(signals <-chan struct{}, then func()) {
	s.start(func() Then {
		select {
		case _, open := <-signals:
			if open {
				return func() {
					s.Listen(signals, then)
					then()
				}
			}
		case <-s.done:
		}
		return nil
	})
}

// Post calls then on the window's goroutine. It is for any goroutine, keeps
// the order of calls and never blocks.
func (s *Shell) Post(then func()) {
	s.mu.Lock()
	s.posted = append(s.posted, then)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Shell) runPosted() {
	s.mu.Lock()
	posted := s.posted
	s.posted = nil
	s.mu.Unlock()
	for _, then := range posted {
		then()
	}
}

// Emit sends an escape sequence, such as a bell or a title, to the terminal.
func (s *Shell) Emit(sequence string) { _, _ = io.WriteString(s.terminal, sequence) }

// Quit closes the window without asking.
func (s *Shell) Quit() { s.commands = append(s.commands, tea.Quit) }

// OnClose calls clean when the window closes, for whatever reason. It may block.
func (s *Shell) OnClose(clean func()) { s.closers = append(s.closers, clean) }

// Done is closed when the window closes.
func (s *Shell) Done() <-chan struct{} { return s.done }

// Shut ends the shell's waits and runs what was given to [Shell.OnClose], last first.
func (s *Shell) Shut() {
	close(s.done)
	for _, clean := range slices.Backward(s.closers) {
		clean()
	}
}

// Commands returns the work that was asked for since the last call.
func (s *Shell) Commands() tea.Cmd {
	commands := s.commands
	s.commands = nil
	return tea.Batch(commands...)
}

func (s *Shell) start(command func() Then) {
	s.commands = append(s.commands, func() (msg tea.Msg) {
		var crashed error
		defer func() {
			if crashed != nil {
				msg = Then(func() { panic(crashed) })
			}
		}()
		defer crash.Catch(&crashed)
		// bubbletea keeps a batch of commands until the last one ends, and a wait may last as long as the window.
		run := command
		command = nil
		if then := run(); then != nil {
			return then
		}
		return nil
	})
}
