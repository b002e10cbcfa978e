package proc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	patience = 20 * time.Second
	shell    = "/bin/sh"
)

// tools is a folder in which the test binary goes by the names of the programs below.
var tools string

func TestMain(m *testing.M) {
	programs := map[string]func(){"run": runProgram, "count": countProgram, "poller": pollerProgram}
	if program, found := programs[filepath.Base(os.Args[0])]; found {
		program()
		syscall.Exit(0)
	}
	tools = must(os.MkdirTemp("", "tools"))
	defer os.RemoveAll(tools)
	for name := range programs {
		check(os.Symlink(must(os.Executable()), filepath.Join(tools, name)))
	}
	m.Run()
}

// runProgram is `hush run` without the masking. All messages pass through JSON,
// as they do when the command runs in another process.
func runProgram() {
	caller := NewCaller()
	spec := Spec{
		Path: must(exec.LookPath(os.Args[1])), Args: os.Args[1:], Env: os.Environ(),
		Stdin: caller.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Terminal: viaJSON(caller.Terminal), Screen: caller.Screen,
		OnEvent: func(event Event) { caller.Handle(viaJSON(event)) },
	}
	spec.Files, spec.SameAs, spec.Umask = caller.Inherited()
	if SharedOutput() {
		spec.Stderr = spec.Stdout
	}
	if text := os.Getenv("FEED"); text != "" {
		spec.Stdin = strings.NewReader(text)
	}
	if text := os.Getenv("FILE"); text != "" {
		giveFile(&spec, "FILE", text)
	}
	controls, relayed := caller.Attach(), make(chan Control)
	go func() {
		for control := range controls {
			relayed <- viaJSON(control)
		}
	}()
	spec.Controls, spec.TypeAhead = relayed, caller.TypeAhead
	exit, err := must(Start(spec)).Wait()
	caller.Close()
	check(err)
	syscall.Exit(exit)
}

func giveFile(spec *Spec, name, text string) {
	spec.Guard = NewGuard()
	path := filepath.Join(must(spec.Guard.PrivateDir()), name)
	check(os.WriteFile(path, []byte(text), 0o600))
	spec.Env = append(spec.Env, name+"="+path)
}

// countProgram names each signal that it gets, and ends a little after SIGTERM.
func countProgram() {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGHUP, syscall.SIGWINCH)
	fmt.Printf("pid %d.\n", os.Getpid())
	for sig := range signals {
		fmt.Println("got", sig)
		if sig == syscall.SIGTERM {
			time.AfterFunc(100*time.Millisecond, func() { syscall.Exit(7) })
		}
	}
}

// pollerProgram, like an event loop, reads only once there is something to read.
func pollerProgram() {
	fmt.Println("polling")
	for !readable(os.Stdin) {
		time.Sleep(5 * time.Millisecond)
	}
	var word string
	must(fmt.Scan(&word))
	fmt.Printf("polled <%s>\n", word)
}

func viaJSON[T any](sent T) (received T) {
	check(json.Unmarshal(must(json.Marshal(sent)), &received))
	return received
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func testEnv() []string {
	return []string{"PATH=" + tools + ":" + os.Getenv("PATH"), "TERM=dumb", "LC_ALL=C", "PS1=prompt> "}
}

func script(text string) Spec {
	return Spec{Path: shell, Args: []string{"sh", "-c", text}, Env: testEnv()}
}

// transcript collects output for a test to wait on.
type transcript struct {
	t    *testing.T
	mu   sync.Mutex
	text bytes.Buffer
	seen int
}

func (o *transcript) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// see waits for text after what was last seen, and returns what came before it.
func (o *transcript) see(text string) (before string) {
	o.t.Helper()
	if !eventually(func() bool { return strings.Contains(o.String()[o.seen:], text) }) {
		o.t.Fatalf("no %q after byte %d of %q", text, o.seen, o.String())
	}
	before, _, _ = strings.Cut(o.String()[o.seen:], text)
	o.seen += len(before) + len(text)
	return before
}

// pid waits for "pid N.".
func (o *transcript) pid() int {
	o.t.Helper()
	o.see("pid ")
	return must(strconv.Atoi(o.see(".")))
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(3 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// awaitState waits until the first letter of pid's state is one of states; Z includes gone.
func awaitState(t *testing.T, pid int, states string) {
	t.Helper()
	var state string
	if !eventually(func() bool {
		listed, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		state = strings.TrimSpace(string(listed)) + "Z"
		return strings.Contains(states, state[:1])
	}) {
		t.Fatalf("process %d is in state %s, want one of %s", pid, state[:1], states)
	}
}

// detached starts a shell script with no terminal.
func detached(t *testing.T, text string) (*exec.Cmd, *transcript) {
	out := &transcript{t: t}
	cmd := exec.Command(shell, "-c", text)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = testEnv(), t.TempDir(), out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return cmd, out
}

func exitOf(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
