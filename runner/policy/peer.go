package policy

import (
	"cmp"
	"fmt"
	"net"
	"os"
)

// maxAncestors bounds the search for the program behind a process.
const maxAncestors = 16

// Peer returns the process and user at the other end of conn, as the kernel knows them.
func Peer(conn *net.UnixConn) (pid, uid int, err error) {
	raw, err := conn.SyscallConn()
	if err == nil {
		var askErr error
		err = raw.Control(func(fd uintptr) { pid, uid, askErr = peerOf(int(fd)) })
		err = cmp.Or(err, askErr)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("cannot tell who is on the socket: %w", err)
	}
	return pid, uid, nil
}

// Process is a running program. It chose its name itself, so that is foreign
// text and proves nothing.
type Process struct {
	Name string
	PID  int
}

// Behind returns the program on whose behalf pid runs: the first of it and its
// ancestors that is not hush, a shell or a wrapper, or else pid itself. Name is
// empty if pid is gone.
func Behind(pid int) Process {
	own := Process{PID: pid}
	for depth := 0; depth < maxAncestors && pid > 1; depth++ {
		name, parent, err := processInfo(pid)
		if err != nil {
			break
		}
		// What this process started acts for it, and not for whatever started it.
		ours := depth > 0 && pid == os.Getpid()
		if w, wraps := wrapperNamed(name); ours || (!wraps || w.verbs != "") && !among(shells+" hush", name) {
			return Process{name, pid}
		}
		own.Name, pid = cmp.Or(own.Name, name), parent
	}
	return own
}
