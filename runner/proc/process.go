// Package proc runs a command so that it behaves as it would if run directly,
// while its output passes through writers that can mask it.
//
// It has two sides. [Start] is the command's. [Caller] is that of the process
// whose terminal and signals the command should have. They talk only through
// [Terminal], [Control], [Event] and byte streams, so they may be in one
// process or at the two ends of a socket.
package proc

import (
	"errors"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hush/runner/proc/leader"
	"hush/runner/sandbox"
	"hush/scan/mask"
	"hush/vault/crash"
)

// stopGrace is how long a command has between SIGTERM and SIGKILL.
const stopGrace = 3 * time.Second

// Spec describes a command to start.
type Spec struct {
	Path string   // the program, already resolved
	Args []string // Args[0] is the name it was called by
	Env  []string // the whole environment
	Dir  string

	// Guard, which may be nil, holds the command's files. It is released when the command ends.
	Guard *Guard

	// Stdin is handed over if it is a file, else copied. If it is nil the command
	// reads the terminal where Terminal.Stdin says so, else nothing.
	Stdin io.Reader
	// Stdout and Stderr get the streams that are not terminals; nil discards.
	// If they are the same pointer the command gets one pipe, which keeps the order.
	Stdout, Stderr io.Writer

	// Files are the command's further descriptors, by number. They are not closed.
	Files map[int]*os.File
	// SameAs are those that lead to its stdout, stderr or terminal. See [Caller.Inherited].
	SameAs map[int]int
	Umask  *int // nil for this process's

	// Sandbox, if not nil, confines the command. If that fails, it does not start.
	Sandbox *sandbox.Config

	Terminal *Terminal // if not nil, the command gets a pty like it
	Screen   io.Writer // gets all that is written to that pty
	// TypeAhead is input for that pty which the caller's terminal has already echoed.
	TypeAhead []byte

	Controls <-chan Control // from [Caller.Attach]; may be nil
	OnEvent  func(Event)    // for [Caller.Handle]; may be nil

	// Background, if not nil, lets a child that outlives the command go on writing
	// to this process's own stdout and stderr once it has ended. It returns what
	// to mask there. Without it such a child gets SIGPIPE.
	Background func() []mask.Secret

	// EndGroup ends what the command leaves running in its process group. Without
	// it that happens only after Stop or SIGTERM.
	EndGroup bool
}

// Process is a started command.
type Process struct {
	pid      int      // also its process group
	session  *session // nil if it is hush's own child
	onEvent  func(Event)
	endGroup bool

	deadline atomic.Pointer[time.Time] // once asked to end: when what is left is killed
	stopOnce sync.Once
	exited   chan struct{} // the command has ended
	done     chan struct{} // and its output is delivered
	exit     int
	killer   syscall.Signal
	err      error
}

// Start starts a command in a session and process group of its own.
// [ExitCode] gives the exit code for its errors.
func Start(spec Spec) (*Process, error) {
	p := &Process{
		onEvent:  spec.OnEvent,
		endGroup: spec.EndGroup,
		exited:   make(chan struct{}),
		done:     make(chan struct{}),
	}
	if p.onEvent == nil {
		p.onEvent = func(Event) {}
	}
	withholdInherited()
	guard := spec.Guard
	if guard == nil {
		guard = NewGuard()
	}
	guard.Prepare() // while the command is started
	streams, err := openStreams(spec)
	if err == nil {
		err = p.launch(spec, streams)
	}
	streams.closeCommandEnds()
	if err != nil {
		streams.close()
		return nil, errors.Join(err, guard.Release())
	}
	guard.watch(strconv.Itoa(p.pid))
	if p.session != nil {
		p.session.leader.Watched()
	}
	streams.start()
	crash.Go(func() { p.obey(spec.Controls) })
	crash.Go(func() { p.finish(streams, guard, spec.Background) })
	return p, nil
}

func (p *Process) launch(spec Spec, streams *streams) (err error) {
	if err := checkDir(spec.Dir); err != nil {
		return err
	}
	order := leader.Order{Umask: -1, Foreground: spec.Terminal != nil && spec.Terminal.Foreground}
	order.Command = leader.Command{Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir}
	if spec.Umask != nil && *spec.Umask != ownUmask() {
		order.Umask = *spec.Umask & 0o777
	}
	if spec.Sandbox != nil {
		if err := spec.Sandbox.Apply(&order); err != nil {
			return err
		}
	}
	if spec.Terminal == nil && spec.Sandbox == nil && order.Umask < 0 {
		p.pid, err = order.Start(streams.descriptors(), &syscall.SysProcAttr{Setsid: true})
	} else {
		p.session, p.pid, err = startSession(order, streams, spec.TypeAhead)
	}
	if err != nil && spec.Sandbox != nil && sandbox.Available() != nil {
		return sandbox.Available()
	} else if err != nil {
		return startError(spec.Path, err)
	}
	return nil
}

// Wait returns the command's exit code, or 128+n if signal n ended it, once its
// output has been written and its files are gone. The writers are not closed.
// An error means that output was lost or a file remains; the code still holds.
func (p *Process) Wait() (exit int, err error) {
	<-p.done
	return p.exit, p.err
}

// PID returns the command's process.
func (p *Process) PID() int { return p.pid }

// Signal returns, after [Process.Wait], the signal that ended the command, or 0.
func (p *Process) Signal() syscall.Signal { return p.killer }

// Stop sends SIGTERM to the whole group, and SIGKILL to what is left of it three
// seconds later. It does not wait.
func (p *Process) Stop() {
	p.stopOnce.Do(func() {
		p.signal(syscall.SIGTERM)
		p.signal(syscall.SIGCONT)
		crash.Go(func() {
			select {
			case <-p.exited:
			case <-time.After(stopGrace):
				p.signal(syscall.SIGKILL)
			}
		})
	})
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Process) signal(sig syscall.Signal) {
	if p.hasExited() { // the group's number may be another's by now
		return
	}
	if sig == syscall.SIGTERM { // SIGHUP may mean reload, and nohup is there to outlive it
		p.deadline.Store(new(time.Now().Add(stopGrace)))
	}
	_ = syscall.Kill(-p.pid, sig)
}

func (p *Process) finish(streams *streams, guard *Guard, background func() []mask.Secret) {
	var status syscall.WaitStatus
	var err error
	if p.session == nil {
		_, status, err = leader.Wait(p.pid, 0)
	} else {
		status, err = p.session.wait(p.onEvent)
	}
	switch {
	case err != nil:
		p.exit = exitFailure
		p.signal(syscall.SIGKILL)
	case status.Signaled():
		p.exit, p.killer = 128+int(status.Signal()), status.Signal()
	default:
		p.exit = status.ExitStatus()
	}
	if p.endGroup && p.deadline.Load() == nil {
		p.Stop()
	}
	close(p.exited)
	if deadline := p.deadline.Load(); deadline != nil {
		killGroupAt(p.pid, *deadline)
	}
	// The files go first: a slow reader can hold up the output for any time.
	slow := time.AfterFunc(2*linger, crash.Guard(func() { p.onEvent(ended) }))
	p.err = errors.Join(err, guard.Release(), streams.drain(background))
	slow.Stop()
	close(p.done)
}

// killGroupAt waits for a process group to empty, and kills it at the deadline.
func killGroupAt(group int, deadline time.Time) {
	for syscall.Kill(-group, 0) == nil {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-group, syscall.SIGKILL)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
