package proc

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Interrupt ends this process by SIGINT, because a shell leaves a loop or a script
// only for that, and not for an exit code. wholeJob is for a Ctrl-C typed in raw
// mode, which the rest of the job has not had. It returns if there is no shell at
// a terminal to tell.
func Interrupt(wholeJob bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return
	}
	defer tty.Close()
	if session, _ := unix.Getsid(0); session == os.Getpid() || !inForeground(tty) || signal.Ignored(syscall.SIGINT) {
		return
	}
	target := os.Getpid()
	if wholeJob {
		target = 0
	}
	signal.Reset(syscall.SIGINT)
	_ = unix.Kill(target, syscall.SIGINT)
	time.Sleep(time.Second) // another thread may take the signal
}
