// Package leader starts this program again as the parent of a command, for what
// Go cannot do between fork and exec: make a sandbox, set a umask, and be to a
// command on a pty what a shell is to a job. The kernel stops a process group,
// on Ctrl-Z or on reading from the background, only if it has a parent in its
// own session; and only from there can it be given the foreground.
//
// A leader runs in init, so any program with this package can be one. It starts
// before the program's other packages are initialised, in a third of the time,
// as long as this package imports no more than os, os/signal and strconv do.
package leader

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"unsafe"
)

// name is what a leader is called in its arguments.
const name = "hush-session"

func init() {
	if len(os.Args) == 1 && os.Args[0] == name {
		lead(os.Stdin)
		syscall.Exit(0)
	}
}

// The bytes that follow an order. Each is announced by the doorbell, since a leader has no goroutine to wait for them.
const (
	toForeground = 'f'
	toBackground = 'b'
	doorbell     = syscall.SIGUSR1
)

// job is the leader's side of its command.
type job struct {
	link *os.File
	tty  int // -1 without one
	pid  int
}

func lead(link *os.File) {
	// When its pty hangs up, the leader must live to end the command or to report its end.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	fds := receiveFiles(link)
	var order Order
	if receive(link, &order) != nil || len(fds) != len(order.numbers) {
		return
	}
	j := job{link: link, tty: -1}
	files := map[int]uintptr{}
	for i, number := range order.numbers {
		if number == terminal {
			j.tty = fds[i]
		} else {
			files[number] = uintptr(fds[i])
		}
	}
	started := j.start(order, files)
	for _, fd := range files {
		_ = syscall.Close(int(fd))
	}
	if started.pid == 0 {
		_ = send(link, &started)
		return
	}
	if j.tty < 0 {
		j.announce(started)
		j.tell(0)
		return
	}
	// Only now, or the command would not inherit the signals as hush had them.
	signal.Ignore(syscall.SIGTTOU)
	signals := make(chan os.Signal, 64)
	signal.Notify(signals, syscall.SIGCHLD, doorbell, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP, syscall.SIGWINCH)
	j.announce(started)
	for j.tell(syscall.WUNTRACED | syscall.WNOHANG) {
		switch sig := <-signals; sig {
		case syscall.SIGCHLD:
		case doorbell:
			j.obey()
		default: // from the terminal, while the leader holds the foreground
			_ = syscall.Kill(-j.pid, sig.(syscall.Signal))
		}
	}
}

func (j *job) start(order Order, files map[int]uintptr) report {
	sys := &syscall.SysProcAttr{Setsid: true}
	if j.tty >= 0 {
		sys = &syscall.SysProcAttr{Setpgid: true, Foreground: order.Foreground, Ctty: j.tty}
		if errno := ioctl(j.tty, syscall.TIOCSCTTY, nil); errno != 0 {
			return report{errno: errno}
		}
	}
	if order.Sandbox != nil {
		if err := order.Sandbox.Enter(sys, j.tty); err != nil {
			return report{failure: err.Error()}
		}
	}
	if order.Umask >= 0 {
		syscall.Umask(order.Umask)
	}
	pid, err := order.Start(files, sys)
	j.pid = pid
	errno, _ := errors.AsType[syscall.Errno](err)
	return report{pid: pid, errno: errno}
}

// announce reports the command's start, and kills it if hush dies before its watchdog knows of it.
func (j *job) announce(started report) {
	_ = send(j.link, &started) // a failure shows at the read
	if n, _ := j.link.Read(make([]byte, 1)); n == 0 {
		_ = syscall.Kill(-j.pid, syscall.SIGKILL)
	}
}

// tell reports a change of the command's status, if there is one, and whether it lives on.
func (j *job) tell(options int) (lives bool) {
	changed, status, err := Wait(j.pid, options)
	if !changed {
		return err == nil
	}
	ended := status.Exited() || status.Signaled()
	if ended && j.tty >= 0 {
		// When a leader exits, the group in the foreground is hung up on.
		j.giveForeground(os.Getpid())
		_ = syscall.Close(j.tty) // so that the output ends before this process does
	}
	_ = send(j.link, &report{status: status})
	return !ended
}

func (j *job) obey() {
	places := make([]byte, 256)
	n, _, _ := syscall.Recvfrom(int(j.link.Fd()), places, syscall.MSG_DONTWAIT)
	for _, place := range places[:max(n, 0)] {
		var holder int32 // a job of the command's own is left alone
		_ = ioctl(j.tty, syscall.TIOCGPGRP, &holder)
		switch {
		case place == toForeground && int(holder) == os.Getpid():
			j.giveForeground(j.pid)
		case place == toBackground && int(holder) == j.pid:
			j.giveForeground(os.Getpid())
		}
		_ = syscall.Kill(-j.pid, syscall.SIGCONT)
	}
}

func (j *job) giveForeground(group int) { _ = ioctl(j.tty, syscall.TIOCSPGRP, new(int32(group))) }

func ioctl(fd int, request uintptr, value *int32) syscall.Errno {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(value)))
	return errno
}

// MaxFiles is the most descriptors that one order can carry.
const MaxFiles = 250

func receiveFiles(link *os.File) (all []int) {
	rights := make([]byte, syscall.CmsgSpace(4*MaxFiles))
	_, size, _, _, err := syscall.Recvmsg(int(link.Fd()), make([]byte, 1), rights, 0)
	if err != nil {
		return nil
	}
	messages, _ := syscall.ParseSocketControlMessage(rights[:size])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		all = append(all, fds...)
	}
	for _, fd := range all {
		syscall.CloseOnExec(fd)
	}
	return all
}
