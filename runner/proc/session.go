package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hush/vault/crash"
)

// session is hush's end of a command that runs on a pty, under a [leader].
type session struct {
	leader  int
	link    *os.File
	reports *json.Decoder
	master  *os.File
	keys    chan []byte
	ended   chan struct{}
}

var errLeaderLost = errors.New("the process that watched over the command was killed")

func startSession(cmd command, streams *streams, inForeground bool, typeAhead []byte) (s *session, pid int, err error) {
	s = &session{master: streams.master, keys: make(chan []byte, 256), ended: make(chan struct{})}
	if len(typeAhead) > 0 {
		s.keys <- typeUnechoed(streams.master, streams.tty, typeAhead)
	}
	if err := s.startLeader(streams); err != nil {
		return nil, 0, fmt.Errorf("starting its session: %w", err)
	}
	var started report
	switch {
	case json.NewEncoder(s.link).Encode(newLaunch(cmd, inForeground)) != nil, s.reports.Decode(&started) != nil:
		err = errLeaderLost
	case started.Errno != 0:
		err = started.Errno
	default:
		crash.Go(s.typeKeys)
		return s, started.PID, nil
	}
	s.close()
	return nil, 0, err
}

// anticipated, if set, returns the leader that [Anticipate] started.
var anticipated atomic.Pointer[func() (idleLeader, error)]

// idleLeader waits for its command, and exits if the link closes first.
type idleLeader struct {
	pid  int
	link *os.File
}

// Anticipate says that this process is about to start a command on a terminal.
// Its leader then starts up while the vault is being read.
func Anticipate() {
	leader := sync.OnceValues(spawnLeader)
	anticipated.Store(&leader)
	crash.Go(func() { _, _ = leader() })
}

func spawnLeader() (leader idleLeader, err error) {
	program, err := ownProgram()
	if err != nil {
		return leader, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return leader, err
	}
	defer theirs.Close()
	pid, err := syscall.ForkExec(program, []string{leaderName}, &syscall.ProcAttr{
		Env:   []string{"DBUS_SESSION_BUS_ADDRESS=disabled:"}, // the keyring's init starts no bus
		Files: []uintptr{theirs.Fd(), closedFile, closedFile},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return leader, errors.Join(err, ours.Close())
	}
	return idleLeader{pid, ours}, nil
}

// startLeader sends the command's files over a socket, which leaves descriptors
// that hush inherited, such as make's or a shell's 3<file, in their places.
func (s *session) startLeader(streams *streams) error {
	spawn := spawnLeader
	if early := anticipated.Swap(nil); early != nil {
		spawn = *early
	}
	leader, err := spawn()
	if err != nil {
		return err
	}
	s.leader, s.link, s.reports = leader.pid, leader.link, json.NewDecoder(leader.link)
	var files []int
	for _, fd := range descriptors(append(streams.stdio[:], streams.tty)...) {
		files = append(files, int(fd))
	}
	if err = syscall.Sendmsg(int(s.link.Fd()), []byte{0}, syscall.UnixRights(files...), nil, 0); err != nil {
		s.close()
	}
	return err
}

func socketPair() (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "session"), os.NewFile(uintptr(fds[1]), "session"), nil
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
	if len(c.Keys) == 0 {
		_ = json.NewEncoder(s.link).Encode(c)
		return
	}
	select {
	case s.keys <- c.Keys:
	case <-s.ended:
	}
}

// wait passes on each stop of the command, and returns how it ended.
func (s *session) wait(onEvent func(Event)) (syscall.WaitStatus, error) {
	defer s.close()
	for {
		var change report
		if s.reports.Decode(&change) != nil {
			return 0, errLeaderLost
		}
		switch status := change.Status; {
		case status.Exited() || status.Signaled():
			return status, nil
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
	_ = s.link.Close()
	crash.Go(func() { _, _ = waitFor(s.leader, 0) })
}
