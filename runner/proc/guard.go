package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"hush/vault/crash"
	"hush/vault/hint"
)

// watchdogScript reads the command's process group, then waits for the pipe to
// close. hush kills it first, unless hush has itself been killed.
const watchdogScript = `read group && { read never; kill -s KILL -- "-$group"; }; for dir; do [ -z "$dir" ] || command -p rm -rf -- "$dir"; done`

// guard owns a command's private files, and sees that neither they nor its
// process group outlive hush.
type guard struct {
	dir      string
	scratch  string
	lifeline *os.File
	started  chan struct{}
	watchdog int // its pid; 0 on a system with no shell
}

// newGuard writes files and returns NAME=path for each.
func newGuard(files map[string]string, scratch string) (g *guard, paths []string, err error) {
	g = &guard{scratch: scratch, started: make(chan struct{})}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	g.lifeline = lifeline
	if len(files) > 0 {
		g.dir, err = privateDir()
	}
	crash.Go(func() { g.startWatchdog(watched) })
	if err == nil {
		paths, err = g.write(files)
	}
	if err != nil {
		err = hint.With(fmt.Errorf("cannot write a private file: %w", err), "check that TMPDIR is a folder with free space")
		return nil, nil, errors.Join(err, g.release())
	}
	return g, paths, nil
}

// privateDir prefers memory, so that a value never reaches a disk.
func privateDir() (string, error) {
	if dir, err := os.MkdirTemp("/dev/shm", "hush-"); err == nil {
		return dir, nil
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "hush-")
}

func (g *guard) startWatchdog(watched *os.File) {
	defer close(g.started)
	defer watched.Close()
	g.watchdog, _ = syscall.ForkExec(shell, []string{"hush-watchdog", "-c", watchdogScript, "sh", g.dir, g.scratch}, &syscall.ProcAttr{
		Dir:   "/",
		Files: []uintptr{watched.Fd(), closedFile, closedFile},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
}

// closedFile, in place of a descriptor, leaves that one closed in a new process.
const closedFile = ^uintptr(0)

func (g *guard) write(files map[string]string) (paths []string, err error) {
	for name, content := range files {
		if name != filepath.Base(name) {
			return nil, fmt.Errorf("%q is not a variable's name", name)
		}
		<-g.started
		path := filepath.Join(g.dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return nil, err
		}
		paths = append(paths, name+"="+path)
	}
	return paths, nil
}

func (g *guard) watch(group int) {
	_, _ = fmt.Fprintln(g.lifeline, group)
}

// release removes the files and dismisses the watchdog.
func (g *guard) release() error {
	err := os.RemoveAll(g.dir)
	<-g.started
	if g.watchdog != 0 {
		_ = syscall.Kill(g.watchdog, syscall.SIGKILL)
		_, _ = waitFor(g.watchdog, 0)
	}
	return errors.Join(err, g.lifeline.Close())
}
