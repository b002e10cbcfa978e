package proc

import (
	"syscall"
	"time"
)

// Control is a message from the caller to the command. One field is set.
type Control struct {
	Signal   syscall.Signal `json:"signal,omitempty"`
	Resize   *Size          `json:"resize,omitempty"`
	Keys     []byte         `json:"keys,omitempty"` // typed at the terminal
	Continue Place          `json:"continue,omitempty"`
	HangUp   bool           `json:"hang_up,omitempty"` // the terminal has gone
}

// Place says whether a command that continues has the keyboard.
type Place string

const (
	foreground Place = "foreground"
	background Place = "background"
)

// Event is a message from the command to the caller. A command that has stopped
// stays so until a [Control] continues it.
type Event string

const (
	suspended Event = "suspended"
	wantsKeys Event = "wants-keys" // it stopped on using the terminal from the background
	ended     Event = "ended"      // and a slow reader holds up its output
)

// settle lets what a command wrote before it stopped, such as leaving the
// alternate screen, reach the terminal ahead of the shell's prompt.
const settle = 50 * time.Millisecond

// obey carries out controls until the output is delivered.
func (p *Process) obey(controls <-chan Control) {
	for {
		select {
		case control, open := <-controls:
			if !open {
				return
			}
			p.apply(control)
		case <-p.done:
			return
		}
	}
}

func (p *Process) apply(c Control) {
	onPTY := p.session != nil && p.session.master != nil
	switch {
	case c.Signal == syscall.SIGTSTP && (!onPTY || p.hasExited()):
		// The kernel drops SIGTSTP for a group whose parent is in another session.
		p.signal(syscall.SIGSTOP)
		p.onEvent(suspended)
	case c.Signal != 0:
		p.signal(c.Signal)
	case onPTY:
		p.session.apply(c)
	case c.Continue != "":
		p.signal(syscall.SIGCONT)
	}
}
