package proc

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"hush/vault/crash"
)

// leaderName is the name under which this program, started again, is a leader.
const leaderName = "hush-session"

// init rather than main starts the leader, so that any program with this package
// can be one, test binaries included.
func init() {
	if len(os.Args) == 1 && os.Args[0] == leaderName {
		lead(os.Stdin)
		syscall.Exit(0)
	}
}

// leader is to a command on a pty what a shell is to a job. The kernel stops a
// process group, on Ctrl-Z or on reading from the background, only if it has a
// parent in its own session; and only from there can it be given the foreground.
type leader struct {
	tty     *os.File
	command int
}

// launch is the first message to a leader; controls follow. JSON strings cannot
// hold every byte, so its texts are bytes.
type launch struct {
	Path, Dir  []byte
	Args, Env  [][]byte
	Foreground bool
}

// report is a leader's message: first PID or Errno, then each change of Status.
type report struct {
	PID    int
	Errno  syscall.Errno
	Status syscall.WaitStatus
}

func newLaunch(c command, inForeground bool) launch {
	return launch{[]byte(c.Path), []byte(c.Dir), convert[[]byte](c.Args), convert[[]byte](c.Env), inForeground}
}

func (l launch) command() command {
	return command{string(l.Path), convert[string](l.Args), convert[string](l.Env), string(l.Dir)}
}

func convert[To, From string | []byte](texts []From) []To {
	converted := make([]To, len(texts))
	for i, text := range texts {
		converted[i] = To(text)
	}
	return converted
}

func lead(link *os.File) {
	orders, reports := json.NewDecoder(link), json.NewEncoder(link)
	files := receiveFiles(link)
	var order launch
	if len(files) != 4 || orders.Decode(&order) != nil {
		return
	}
	stdio, l := files[:3], leader{tty: files[3]}
	err := unix.IoctlSetInt(int(l.tty.Fd()), unix.TIOCSCTTY, 0)
	if err == nil {
		l.command, err = order.command().start(descriptors(stdio...),
			&syscall.SysProcAttr{Setpgid: true, Foreground: order.Foreground, Ctty: int(l.tty.Fd())})
	}
	if errno, failed := errors.AsType[syscall.Errno](err); failed {
		_ = reports.Encode(report{Errno: errno})
		return
	}
	_ = reports.Encode(report{PID: l.command})
	for _, file := range stdio {
		_ = file.Close()
	}
	signal.Ignore(syscall.SIGTTOU) // only now, or the command would inherit it
	l.passOnKeySignals()
	crash.Go(func() { l.obey(orders) })
	for {
		status, err := waitFor(l.command, syscall.WUNTRACED)
		if err != nil {
			return
		}
		ended := status.Exited() || status.Signaled()
		if ended {
			// When a leader exits, the group in the foreground is hung up on.
			l.giveForeground(os.Getpid())
			_ = l.tty.Close() // so that the output ends before this process does
		}
		if _ = reports.Encode(report{Status: status}); ended {
			return
		}
	}
}

func receiveFiles(link *os.File) (files []*os.File) {
	rights := make([]byte, syscall.CmsgSpace(4*4))
	_, size, _, _, err := syscall.Recvmsg(int(link.Fd()), make([]byte, 1), rights, 0)
	if err != nil {
		return nil
	}
	messages, _ := syscall.ParseSocketControlMessage(rights[:size])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		for _, fd := range fds {
			syscall.CloseOnExec(fd)
			files = append(files, os.NewFile(uintptr(fd), "stream"))
		}
	}
	return files
}

// passOnKeySignals covers a Ctrl-C that overtakes the order to give the command
// the foreground.
func (l leader) passOnKeySignals() {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP)
	crash.Go(func() {
		for sig := range signals {
			_ = syscall.Kill(-l.command, sig.(syscall.Signal))
		}
	})
}

func (l leader) obey(orders *json.Decoder) {
	for {
		var c Control
		if orders.Decode(&c) != nil {
			return
		}
		holder := foregroundGroup(l.tty) // a job of the command's own is left alone
		switch {
		case c.Resize != nil && *c.Resize != sizeOf(l.tty):
			resize(l.tty, *c.Resize)
			if holder == os.Getpid() {
				_ = syscall.Kill(-l.command, syscall.SIGWINCH)
			}
		case c.Continue == foreground && holder == os.Getpid():
			l.giveForeground(l.command)
		case c.Continue == background && holder == l.command:
			l.giveForeground(os.Getpid())
		}
		if c.Continue != "" {
			_ = syscall.Kill(-l.command, syscall.SIGCONT)
		}
	}
}

func (l leader) giveForeground(group int) {
	_ = unix.IoctlSetPointerInt(int(l.tty.Fd()), unix.TIOCSPGRP, group)
}
