package proc

import (
	"fmt"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Terminal describes a caller's terminal.
type Terminal struct {
	Size  Size          `json:"size"`
	Modes *unix.Termios `json:"modes,omitempty"` // nil for the system's defaults

	// Which of the standard files are this terminal. With none, it is only /dev/tty.
	Stdin  bool `json:"stdin,omitempty"`
	Stdout bool `json:"stdout,omitempty"`
	Stderr bool `json:"stderr,omitempty"`

	// Foreground says that the command has the keyboard from the start.
	Foreground bool `json:"foreground,omitempty"`
}

// Size is a terminal's size in characters and pixels.
type Size = unix.Winsize

// openPTY returns a new pty like t. Its master takes deadlines.
func openPTY(t Terminal) (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open a terminal for the command: %w", err)
	}
	defer blocking.Close()
	if t.Modes != nil {
		_ = setModes(tty, t.Modes)
	}
	resize(tty, t.Size)
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		_ = tty.Close()
		return nil, nil, fmt.Errorf("cannot open a terminal for the command: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "pty"), tty, nil
}

// typeUnechoed puts as many keys as fit into a pty that no command has yet, and returns the rest.
func typeUnechoed(master, tty *os.File, keys []byte) (rest []byte) {
	modes := modesOf(tty)
	if modes == nil {
		return keys
	}
	silent := *modes
	silent.Lflag &^= unix.ECHO | unix.ECHONL
	_ = setModes(tty, &silent)
	var n int
	control(master, func(fd int) { n, _ = unix.Write(fd, keys) })
	readable(tty) // Linux takes keys in later, unless it is asked for them
	_ = setModes(tty, modes)
	return keys[max(n, 0):]
}

func resize(tty *os.File, size Size) {
	control(tty, func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) })
}

func sizeOf(tty *os.File) (size Size) {
	control(tty, func(fd int) {
		if got, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil {
			size = *got
		}
	})
	return size
}

// modesOf returns nil for a file that is not a terminal.
func modesOf(file *os.File) (modes *unix.Termios) {
	control(file, func(fd int) {
		if got, err := unix.IoctlGetTermios(fd, getModesRequest); err == nil {
			modes = got
		}
	})
	return modes
}

// setModes discards no input.
func setModes(tty *os.File, modes *unix.Termios) (err error) {
	control(tty, func(fd int) { err = unix.IoctlSetTermios(fd, setModesRequest, modes) })
	return err
}

// foregroundGroup returns 0 unless tty is this process's controlling terminal.
func foregroundGroup(tty *os.File) (group int) {
	control(tty, func(fd int) {
		if got, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
			group = got
		}
	})
	return group
}

func inForeground(tty *os.File) bool {
	group := foregroundGroup(tty)
	return group == 0 || group == unix.Getpgrp()
}
