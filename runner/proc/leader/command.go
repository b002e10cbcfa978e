package leader

import (
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
)

// Shell runs a script that has no #! line.
const Shell = "/bin/sh"

// Closed, in place of a descriptor, leaves that number closed in a new process.
const Closed = ^uintptr(0)

// Command is a program to execute.
type Command struct {
	Path, Dir string
	Args, Env []string
}

// Start forks and executes c, with each of files under its number. As in a
// shell, a text file with no #! line is a shell script.
func (c Command) Start(files map[int]uintptr, sys *syscall.SysProcAttr) (pid int, err error) {
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Sys: sys}
	for number, fd := range files {
		for len(attr.Files) <= number {
			attr.Files = append(attr.Files, Closed)
		}
		attr.Files[number] = fd
	}
	pid, err = syscall.ForkExec(c.Path, c.Args, attr)
	if errors.Is(err, syscall.ENOEXEC) && len(c.Args) > 0 && isText(c.Path) {
		return syscall.ForkExec(Shell, append([]string{"sh", c.Path}, c.Args[1:]...), attr)
	}
	return pid, err
}

func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 256))
	return err == nil && !slices.Contains(head, 0)
}

// Wait is wait4, tried again when a signal interrupts it.
func Wait(pid, options int) (changed bool, status syscall.WaitStatus, err error) {
	for {
		got, err := syscall.Wait4(pid, &status, options, nil)
		if !errors.Is(err, syscall.EINTR) {
			return got > 0, status, os.NewSyscallError("wait", err)
		}
	}
}
