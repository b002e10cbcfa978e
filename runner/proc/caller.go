package proc

import (
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"hush/vault/crash"
)

// lookInterval is how often a caller without the keyboard looks whether to take it.
const lookInterval = 100 * time.Millisecond

// Caller lends this process's terminal and signals to one command.
//
// A command whose input and output are both the terminal gets the keyboard at
// once. Any other may share the terminal with a pager or a shell, and gets the
// keyboard only when it asks for it.
type Caller struct {
	Terminal *Terminal // for [Spec]; nil if this process has none
	Stdin    io.Reader // for [Spec]; nil if it is the terminal
	Screen   io.Writer // for [Spec]; nil with no terminal
	// TypeAhead is for [Spec], once attached.
	TypeAhead []byte

	console  *console
	controls chan Control
	events   chan Event
	signals  chan os.Signal
	closing  chan struct{}
	closed   chan struct{} // nil until attached
	wanted   bool          // the command should have the keyboard whenever this process may
	detached bool
	hungUp   bool   // the terminal has gone, and the command's with it
	endEarly func() // see catchEarly
	sawCtrlC bool   // in raw mode, where it signals nobody on this terminal

	toldToEnd syscall.Signal // SIGTERM or SIGHUP, once one has come
	lastFlow  time.Time      // since then, when the output could last be written
}

// NewCaller describes this process. Its terminal and signals act as before until [Caller.Attach].
func NewCaller() *Caller {
	c := &Caller{
		Stdin:    os.Stdin,
		controls: make(chan Control, 16),
		events:   make(chan Event, 16),
		signals:  make(chan os.Signal, 16),
		closing:  make(chan struct{}),
	}
	c.endEarly = c.catchEarly()
	if writesTo(os.Stdin, os.Stdout) || writesTo(os.Stdin, os.Stderr) {
		c.Stdin = struct{ io.Reader }{os.Stdin} // copied, or the command could write to it unmasked
	}
	c.console, c.Terminal = openConsole()
	if c.console != nil {
		c.Screen = c.console
		c.wanted = c.Terminal.Stdin && c.Terminal.Stdout
		if c.Terminal.Stdin {
			c.Stdin = nil
		}
	}
	return c
}

// SharedOutput reports whether this process's stdout and stderr are one file or
// pipe, as after 2>&1. The command should then get one writer for both.
func SharedOutput() bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(stdout, stderr)
}

// Attach turns this process's signals, keys and size changes into controls, until
// [Caller.Close]. Call it once, just before the command starts. The terminal may be
// raw from then on, so hush's own messages belong before it or after Close.
func (c *Caller) Attach() <-chan Control {
	c.endEarly()
	c.catch(slices.Concat(fatalSignals(), harmlessSignals(), []os.Signal{syscall.SIGTSTP}))
	if c.console != nil {
		c.send(Control{Resize: new(c.console.size())})
		if place := c.claim(); (place == foreground) != c.Terminal.Foreground {
			c.send(Control{Continue: place})
		}
		if c.console.held() {
			c.TypeAhead = c.console.keyboard.takeWaiting()
		}
	}
	c.closed = make(chan struct{})
	crash.Go(c.relay)
	return c.controls
}

// Handle takes an event from the command.
func (c *Caller) Handle(event Event) {
	select {
	case c.events <- event:
	case <-c.closing:
	}
}

// Close restores the terminal and the signals, and closes the channel of controls.
// Call it after the last output is written. Further calls do nothing.
func (c *Caller) Close() {
	select {
	case <-c.closing:
		return
	default:
		close(c.closing)
	}
	if c.closed != nil {
		<-c.closed
	}
	if c.console != nil {
		c.console.close()
	}
	crash.Go(func() { // hush is mostly about to exit, and need not wait
		c.endEarly()
		signal.Stop(c.signals)
	})
	close(c.controls)
}

// SawCtrlC reports, after [Caller.Close], whether a Ctrl-C went to the command alone.
func (c *Caller) SawCtrlC() bool { return c.sawCtrlC }

func (c *Caller) send(control Control) {
	select {
	case c.controls <- control:
	case <-c.closing:
	}
}

func (c *Caller) relay() {
	defer close(c.closed)
	for {
		var keys <-chan []byte
		var look, stall <-chan time.Time
		if c.toldToEnd != 0 {
			stall = time.After(lookInterval)
		}
		switch {
		case c.console == nil || c.detached || c.hungUp:
		case c.console.gone():
			c.hungUp = true
			c.console.release()
			c.send(Control{HangUp: true})
		case c.console.held():
			keys = c.console.keyboard.keys
		case c.wanted || c.Terminal.Stdin:
			look = time.After(lookInterval)
		}
		select {
		case typed, open := <-keys:
			if !open {
				c.console.release()
				continue
			}
			c.sawCtrlC = c.sawCtrlC || slices.Contains(typed, c.console.saved.Cc[syscall.VINTR])
			c.send(Control{Keys: typed})
		case <-stall:
			c.endIfStalled()
		case <-look:
			c.look()
		case sig := <-c.signals:
			c.onSignal(sig.(syscall.Signal))
		case event := <-c.events:
			c.onEvent(event)
		case <-c.closing:
			return
		}
	}
}

// look finds the two reasons to take the keyboard that no signal announces: fg
// on a running job, and a line typed for a command that polls before it reads.
func (c *Caller) look() {
	c.wanted = c.wanted || c.console.lineIgnored()
	if c.claim() == foreground {
		c.resume()
	}
}

func (c *Caller) onSignal(sig syscall.Signal) {
	switch {
	case sig == syscall.SIGPIPE:
		// Caught so that the write fails instead, which closes the command's pipe.
	case sig == syscall.SIGCONT:
		// After a SIGSTOP, the shell will have put its own modes back.
		if c.console != nil && c.console.held() && !c.console.intact() {
			c.console.release()
			c.resume()
		}
	case sig == syscall.SIGWINCH && c.console != nil:
		c.send(Control{Resize: new(c.console.size())})
	default:
		if c.toldToEnd == 0 && (sig == syscall.SIGTERM || sig == syscall.SIGHUP) {
			c.toldToEnd, c.lastFlow = sig, time.Now()
		}
		c.send(Control{Signal: sig})
	}
}

func (c *Caller) onEvent(event Event) {
	switch {
	case event == ended:
		c.detach()
		return
	case c.console == nil:
		suspend(syscall.SIGTSTP, false)
	case event == suspended:
		// A Ctrl-Z typed in raw mode has not reached the rest of the job.
		wholeJob := c.console.held()
		c.console.release()
		suspend(syscall.SIGTSTP, wholeJob)
	case event == wantsKeys:
		c.wanted = true
		if !c.console.inForeground() {
			time.Sleep(settle)
			suspend(syscall.SIGTTIN, true)
		}
		if c.claim() == background {
			time.Sleep(lookInterval) // the command will ask again at once
		}
	}
	c.resume()
}

// detach lets signals end this process again, now that there is no command to get them.
func (c *Caller) detach() {
	c.wanted, c.detached = false, true
	if c.console != nil {
		c.console.release()
	}
	signal.Stop(c.signals)
	signal.Notify(c.signals, syscall.SIGPIPE, syscall.SIGTSTP)
}

func (c *Caller) resume() {
	if c.console != nil {
		c.send(Control{Resize: new(c.console.size())})
	}
	c.send(Control{Continue: c.claim()})
}

// claim takes the keyboard if the command wants it and this process may.
func (c *Caller) claim() Place {
	if c.wanted && c.console.take() {
		return foreground
	}
	return background
}
