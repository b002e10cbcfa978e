package proc

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxStall is how long a reader may hold up a hush that has been told to end.
const maxStall = 1500 * time.Millisecond

// endIfStalled ends this process by the signal that it passed on, if its output
// is not being read. The watchdog then removes what is left.
func (c *Caller) endIfStalled() {
	if writable(os.Stdout) && writable(os.Stderr) {
		c.lastFlow = time.Now()
	}
	if time.Since(c.lastFlow) < maxStall {
		return
	}
	if c.console != nil {
		c.console.release()
	}
	signal.Reset(c.toldToEnd)
	_ = syscall.Kill(os.Getpid(), c.toldToEnd)
}

func writable(file *os.File) bool {
	ready := 1
	control(file, func(fd int) {
		var files unix.FdSet
		files.Set(fd)
		ready, _ = unix.Select(fd+1, nil, &files, nil, &unix.Timeval{})
	})
	return ready != 0
}
