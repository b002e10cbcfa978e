package proc

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModesRequest = unix.TCGETS
	setModesRequest = unix.TCSETS
	disabledKey     = 0
)

// maxEnvironment returns the most bytes that a command's arguments and
// environment may take together.
func maxEnvironment() int {
	var stack unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &stack)
	return int(max(min(stack.Cur/4, 6<<20), 128<<10))
}

// refuseDumps keeps this process's memory from core files and other processes.
func refuseDumps() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

func growPipe(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize) }

// suspend stops this process with sig, and with wholeJob the rest of its group.
// It returns once continued, or at once if there is no shell to continue it.
func suspend(sig syscall.Signal, wholeJob bool) {
	// os/signal cannot give a signal that it has caught its default action back.
	type action [4]uint64 // the handler comes first
	swap := func(next action) (previous action) {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig),
			uintptr(unsafe.Pointer(&next)), uintptr(unsafe.Pointer(&previous)), 8, 0, 0)
		return previous
	}
	const byDefault, ignore = 0, 1
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer swap(swap(action{ignore}))
	if wholeJob {
		_ = unix.Kill(0, sig)
	}
	swap(action{byDefault})
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), sig) // at this thread, which so stops before it returns
}

// pathOf returns the path of an open file, or "".
func pathOf(fd int) string {
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return path
}
