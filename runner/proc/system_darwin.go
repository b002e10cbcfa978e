package proc

import (
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModesRequest = unix.TIOCGETA
	setModesRequest = unix.TIOCSETA
	disabledKey     = 0xff
)

// maxEnvironment returns the most bytes that a command's arguments and
// environment may take together.
func maxEnvironment() int {
	limit, _ := unix.SysctlUint32("kern.argmax")
	return max(int(limit), 256<<10)
}

func refuseDumps() {} // macOS does so by default

func growPipe(int) {} // pipes here grow by themselves

// suspend stops this process, and with wholeJob the rest of its group. It returns
// once continued, or at once if there is no shell to continue it. It uses SIGSTOP
// since os/signal cannot give a signal that it has caught its default action back.
func suspend(_ syscall.Signal, wholeJob bool) {
	if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
		return
	}
	target := os.Getpid()
	if wholeJob {
		target = 0
	}
	_ = unix.Kill(target, unix.SIGSTOP)
	time.Sleep(settle) // the stop may reach this thread after Kill returns
}

// pathOf returns the path of an open file, or "".
func pathOf(fd int) string {
	path := new([unix.PathMax]byte)
	var pinned runtime.Pinner // fcntl takes the address as a number
	pinned.Pin(path)
	defer pinned.Unpin()
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(path))))
	return unix.ByteSliceToString(path[:])
}
