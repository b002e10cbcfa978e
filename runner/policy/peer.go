package policy

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"slices"

	"hush/runner/sandbox"
)

// maxAncestors bounds a process's line of descent.
const maxAncestors = 256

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
	// Started tells it from a later process with the same PID. Its unit is the system's.
	Started uint64
}

// Is reports whether p and other are one process, whatever it has executed since.
func (p Process) Is(other Process) bool { return p.PID == other.PID && p.Started == other.Started }

// Lives reports whether p is still running.
func (p Process) Lives() bool {
	now, _, err := processInfo(p.PID)
	return err == nil && now.Is(p)
}

// Ancestors returns pid, its parent and so on, short of init. It is empty if pid is gone.
func Ancestors(pid int) (line []Process) {
	for pid > 1 && len(line) < maxAncestors {
		process, parent, err := processInfo(pid)
		if err != nil || len(line) > 0 && process.Started > line[len(line)-1].Started {
			break // the parent has gone, and its number may be another's
		}
		line, pid = append(line, process), parent
	}
	return line
}

// Behind returns the program on whose behalf pid runs: the first of it and its
// ancestors that is not hush, a shell or a wrapper, or else pid itself. Name is
// empty if pid is gone.
func Behind(pid int) Process {
	line := Ancestors(pid)
	for depth, process := range line {
		// What this process started acts for it, and not for whatever started it.
		ours := depth > 0 && process.PID == os.Getpid()
		// A leader is called exe, after the link that it is started by. Beyond a sandbox's is the person.
		if depth > 0 && process.Name == "exe" && sandbox.Holds(process.PID) {
			return named(line[depth-1])
		}
		w, wraps := wrapperNamed(process.Name)
		if ours || (!wraps || w.verbs != nil) && !slices.Contains(shells, process.Name) && process.Name != "hush" && process.Name != "exe" {
			return named(process)
		}
	}
	if len(line) == 0 {
		return Process{PID: pid}
	}
	return line[0]
}
