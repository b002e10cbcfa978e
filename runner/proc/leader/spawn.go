package leader

import (
	"errors"
	"os"
	"runtime"
	"syscall"

	"hush/runner/sandbox/confine"
)

// ErrLost means that a leader ended before its command.
var ErrLost = errors.New("the process that watched over the command was killed")

// Leader is hush's side of a leader. It waits for an order, and exits if it is closed first.
type Leader struct {
	pid  int
	link *os.File
}

// Spawn starts a leader. With a sandbox, its order must have the same one.
func Spawn(sandbox *confine.Plan) (*Leader, error) {
	attr := &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Setsid: true}}
	if sandbox != nil {
		attr.Dir = "/"
		confine.Namespaces(attr.Sys)
	}
	pid, link, err := Again(name, attr)
	if err != nil {
		return nil, err
	}
	l := &Leader{pid, link}
	if sandbox != nil {
		if err := sandbox.MapIDs(pid); err != nil {
			l.Close()
			return nil, err
		}
	}
	return l, nil
}

// Again starts this program under another name, with a socket as its standard
// input, and attr's files from number 3 on. It returns the socket's other end.
func Again(name string, attr *syscall.ProcAttr) (pid int, link *os.File, err error) {
	program := "/proc/self/exe" // which works even after an upgrade has replaced the file
	if runtime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return 0, nil, err
		}
	}
	link, theirs, err := socketPair()
	if err != nil {
		return 0, nil, err
	}
	defer theirs.Close()
	attr.Env = []string{"DBUS_SESSION_BUS_ADDRESS=disabled:", "TERM=dumb", "GOMAXPROCS=1"} // no init waits, and fewer threads start
	attr.Files = append([]uintptr{theirs.Fd(), Closed, Closed}, attr.Files...)
	if pid, err = syscall.ForkExec(program, []string{name}, attr); err != nil {
		_ = link.Close()
		return 0, nil, os.NewSyscallError("clone", err)
	}
	return pid, link, nil
}

func socketPair() (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "leader"), os.NewFile(uintptr(fds[1]), "leader"), nil
}

// Start has the leader start a command with files, in a session on tty unless
// that is nil. An error that is a bare [syscall.Errno] comes from executing it.
func (l *Leader) Start(order Order, files map[int]uintptr, tty *os.File) (pid int, err error) {
	var fds []int
	for number, fd := range files {
		order.numbers, fds = append(order.numbers, number), append(fds, int(fd))
	}
	if tty != nil {
		order.numbers, fds = append(order.numbers, terminal), append(fds, int(tty.Fd()))
	}
	if err := syscall.Sendmsg(int(l.link.Fd()), []byte{0}, syscall.UnixRights(fds...), nil, 0); err != nil {
		return 0, os.NewSyscallError("sendmsg", err)
	}
	var started report
	switch {
	case send(l.link, &order) != nil, receive(l.link, &started) != nil:
		return 0, ErrLost
	case started.failure != "":
		return 0, errors.New(started.failure)
	case started.errno != 0:
		return 0, started.errno
	}
	return started.pid, nil
}

// Watched tells the leader that its command is now looked after. Call it once, before [Leader.Next].
func (l *Leader) Watched() { _, _ = l.link.Write([]byte{0}) }

// Next waits for the command to stop or end.
func (l *Leader) Next() (syscall.WaitStatus, error) {
	var change report
	if receive(l.link, &change) != nil {
		return 0, ErrLost
	}
	return change.status, nil
}

// Continue continues a command on a pty, with or without the foreground.
func (l *Leader) Continue(inForeground bool) {
	place := byte(toBackground)
	if inForeground {
		place = toForeground
	}
	if _, err := l.link.Write([]byte{place}); err == nil {
		_ = syscall.Kill(l.pid, doorbell)
	}
}

// Close waits for a leader whose command has ended, or never started.
func (l *Leader) Close() {
	_ = l.link.Close()
	_, _, _ = Wait(l.pid, 0)
}
