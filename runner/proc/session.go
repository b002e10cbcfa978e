package proc

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hush/runner/proc/leader"
	"hush/vault/crash"
)

// session is a command that a leader has started.
type session struct {
	leader *leader.Leader
	master *os.File // nil without a pty
	keys   chan []byte
	ended  chan struct{}
}

// anticipated, if set, returns the leader that [Anticipate] started.
var anticipated atomic.Pointer[func() (*leader.Leader, error)]

// Anticipate says that this process is about to start a command, outside any
// sandbox. Its watchdog, and on a terminal its leader, then start up while the vault is being read.
func Anticipate(onTerminal bool) {
	withholdInherited()
	ownUmask() // it would have to wait for those forks
	guard := &Guard{}
	anticipatedGuard.Store(guard)
	if !onTerminal {
		guard.Prepare()
		return
	}
	spawn := sync.OnceValues(func() (*leader.Leader, error) { return leader.Spawn(nil) })
	anticipated.Store(&spawn)
	crash.Go(func() {
		_, _ = spawn() // first, since it takes the longer to be ready
		guard.start.Do(guard.startWatchdog)
	})
}

func spawnLeader(order leader.Order) (*leader.Leader, error) {
	if order.Sandbox == nil {
		if early := anticipated.Swap(nil); early != nil {
			return (*early)()
		}
	}
	return leader.Spawn(order.Sandbox)
}

func startSession(order leader.Order, streams *streams, typeAhead []byte) (s *session, pid int, err error) {
	s = &session{master: streams.master, keys: make(chan []byte, 256), ended: make(chan struct{})}
	if len(typeAhead) > 0 && s.master != nil {
		s.keys <- typeUnechoed(streams.master, streams.tty, typeAhead)
	}
	if s.leader, err = spawnLeader(order); err != nil {
		return nil, 0, fmt.Errorf("starting its session: %w", err)
	}
	if pid, err = s.leader.Start(order, streams.descriptors(), streams.tty); err != nil {
		s.close()
		return nil, 0, err
	}
	if s.master != nil {
		crash.Go(s.typeKeys)
	}
	return s, pid, nil
}

// typeKeys is apart from apply so that a command which reads no keys still gets signals.
func (s *session) typeKeys() {
	for {
		select {
		case keys := <-s.keys:
			_, _ = s.master.Write(keys)
		case <-s.ended:
			return
		}
	}
}

func (s *session) apply(c Control) {
	switch {
	case c.Resize != nil:
		resize(s.master, *c.Resize)
	case c.HangUp:
		_ = s.master.Close()
	case c.Continue != "":
		s.leader.Continue(c.Continue == foreground)
	default:
		select {
		case s.keys <- c.Keys:
		case <-s.ended:
		}
	}
}

// wait passes on each stop of the command, and returns how it ended.
func (s *session) wait(onEvent func(Event)) (syscall.WaitStatus, error) {
	defer s.close()
	for {
		status, err := s.leader.Next()
		switch {
		case err != nil || status.Exited() || status.Signaled():
			return status, err
		case status.StopSignal() == syscall.SIGTTIN || status.StopSignal() == syscall.SIGTTOU:
			onEvent(wantsKeys)
		default:
			time.Sleep(settle)
			onEvent(suspended)
		}
	}
}

func (s *session) close() {
	close(s.ended)
	crash.Go(s.leader.Close)
}
