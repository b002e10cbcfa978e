// Package hushtest drives the real hush binary in end-to-end tests: as a
// command, on a terminal, and as an MCP server. Every test gets a home of its
// own, with no keyring and no agent's marker variables.
package hushtest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hush/runner/wire"
	"hush/vault/gittest"
)

// Patience is how long a test waits for something that should happen.
const Patience = 30 * time.Second

// Environment returns all that a process needs to run hush with this HOME.
func Environment(t testing.TB, home string) []string {
	t.Helper()
	return []string{
		"HOME=" + home,
		"PATH=" + filepath.Dir(Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TERM=xterm-256color", "LANG=C.UTF-8", "HUSH_KEYRING=off", "GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"DBUS_SESSION_BUS_ADDRESS=disabled:", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// World is one person's machine.
type World struct {
	Home string   // HOME
	Dir  string   // where commands start: a project named "shop"
	Env  []string // the whole environment of commands; later entries win

	t     testing.TB
	stdin string
}

// New returns an empty machine, which is removed when the test ends.
func New(t testing.TB) *World {
	t.Helper()
	// Not t.TempDir: its long names leave no room for a socket's path.
	root, err := os.MkdirTemp("", "hush")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	w := &World{t: t, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "shop")}
	w.Env = Environment(t, w.Home)
	t.Cleanup(func() { _ = os.Remove(wire.SparePath(w.HushHome())) }) // which a killed window leaves
	must(t, errors.Join(os.Mkdir(w.Home, 0o700), os.Mkdir(w.Dir, 0o700)))
	return w
}

// HushHome returns the folder in which hush keeps its files.
func (w *World) HushHome() string { return filepath.Join(w.Home, ".local", "share", "hush") }

// With returns the same machine with more NAME=value variables.
func (w *World) With(variables ...string) *World {
	changed := *w
	changed.Env = slices.Concat(w.Env, variables)
	return &changed
}

// In returns the same machine with commands starting in dir, which it makes.
func (w *World) In(dir string) *World {
	changed := *w
	changed.Dir = w.Path(dir)
	must(w.t, os.MkdirAll(changed.Dir, 0o700))
	return &changed
}

// Stdin returns the same machine with text on the standard input of commands.
func (w *World) Stdin(text string) *World {
	changed := *w
	changed.stdin = text
	return &changed
}

// Path resolves a name against Dir.
func (w *World) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, name)
}

// Write makes a file, and its folders. A script (#!) is made executable.
func (w *World) Write(name, content string) {
	w.t.Helper()
	mode := os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	must(w.t, os.MkdirAll(filepath.Dir(w.Path(name)), 0o700))
	must(w.t, os.WriteFile(w.Path(name), []byte(content), mode))
}

// Read returns the content of a file.
func (w *World) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.Path(name))
	must(w.t, err)
	return string(content)
}

// Command returns a command that is not started yet. It is killed when the
// test ends. The program "hush" is the binary under test.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	if program == "hush" {
		program = Binary(w.t)
	}
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Dir, w.Env, time.Second
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Exec runs any program to its end, with no terminal.
func (w *World) Exec(program string, args ...string) Result {
	w.t.Helper()
	if program == "git" {
		gittest.Need(w.t)
	}
	var stdout, stderr bytes.Buffer
	cmd := w.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(w.stdin), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the tests
	must(w.t, cmd.Start())
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	_ = cmd.Wait() // the exit code says it all
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

// Run runs hush to its end, with no terminal.
func (w *World) Run(args ...string) Result {
	w.t.Helper()
	return w.Exec("hush", args...)
}

// Must is [World.Run] for a command that has to succeed.
func (w *World) Must(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	if result.Exit != 0 {
		w.t.Fatalf("hush %s: exit %d\n%s%s", strings.Join(args, " "), result.Exit, result.Stdout, result.Stderr)
	}
	return result
}

// Eventually waits until done reports true, and tells whether it did.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Await ends the test unless done comes to report true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !Eventually(done) {
		t.Fatal("never happened:", what)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
