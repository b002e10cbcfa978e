package proc

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"hush/runner/proc/leader"
	"hush/runner/sandbox"
	"hush/vault/crash"
)

// watchdogScript reads a process group, paths and commands until its pipe closes. hush
// kills it first, unless hush has itself been killed.
const watchdogScript = `while IFS= read -r line; do case $line in /*) set -- "$@" "$line";; \;*) last=$last$line;; *) group=$line;; esac; done
[ -z "$group" ] || kill -s KILL -- "-$group"; command -p rm -rf -- "$@"; PATH=/usr/bin:/bin; eval ":$last"`

// Guard sees that neither a command's files nor its process group outlive hush.
// It costs nothing until it has something to watch.
type Guard struct {
	start    sync.Once
	lifeline *os.File
	watchdog int // its pid; 0 on a system with no shell
	dirs     []string
}

// NewGuard returns a guard, to be released once the command has ended.
func NewGuard() *Guard { return cmp.Or(anticipatedGuard.Swap(nil), &Guard{}) }

// anticipatedGuard, if set, is the one whose watchdog [Anticipate] started.
var anticipatedGuard atomic.Pointer[Guard]

// Prepare starts the watchdog in the background, for a guard that will soon have something to watch.
func (g *Guard) Prepare() { crash.Go(func() { g.start.Do(g.startWatchdog) }) }

// PrivateDir makes a folder for real values. No sandbox shows it but that of its own run.
func (g *Guard) PrivateDir() (string, error) {
	parent, err := sandbox.PrivateParent()
	if err != nil {
		return g.TempDir() // without that folder no sandbox starts
	}
	return g.makeDir(parent)
}

// TempDir makes an owner-only temporary folder.
func (g *Guard) TempDir() (string, error) { return g.makeDir(os.TempDir()) }

func (g *Guard) makeDir(parent string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(parent, "hush-"+strings.ToLower(rand.Text()[:10])))
	if err != nil {
		return "", err
	}
	if strings.Contains(dir, "\n") {
		return "", fmt.Errorf("%q holds a line break", parent)
	}
	g.watch(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	g.dirs = append(g.dirs, dir)
	return dir, nil
}

// IfKilled has one line of shell commands run if hush is killed before [Guard.Release].
func (g *Guard) IfKilled(line string) { g.watch(";" + line) }

// watch gives the watchdog a path to remove or a process group to kill.
func (g *Guard) watch(what string) {
	g.start.Do(g.startWatchdog)
	_, _ = fmt.Fprintln(g.lifeline, what)
}

func (g *Guard) startWatchdog() {
	withholdInherited()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return
	}
	defer watched.Close()
	g.lifeline = lifeline
	g.watchdog, _ = syscall.ForkExec(leader.Shell, []string{"hush-watchdog", "-c", watchdogScript, "sh"}, &syscall.ProcAttr{
		Dir:   "/",
		Files: []uintptr{watched.Fd(), leader.Closed, leader.Closed},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
}

// dismissed counts the watchdogs that have been killed, and have yet to end.
var dismissed sync.WaitGroup

// Reap waits for them, since a container's first process may not. Call it before exiting.
func Reap() { dismissed.Wait() }

// Release removes the folders and dismisses the watchdog. Further calls do nothing.
func (g *Guard) Release() (err error) {
	for _, dir := range g.dirs {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	g.start.Do(func() {})
	if g.watchdog != 0 {
		_ = syscall.Kill(g.watchdog, syscall.SIGKILL)
		pid := g.watchdog
		dismissed.Go(crash.Guard(func() { _, _, _ = leader.Wait(pid, 0) }))
	}
	_ = g.lifeline.Close() // a nil file only gives an error
	g.dirs, g.watchdog = nil, 0
	return err
}
