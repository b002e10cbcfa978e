package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hush/runner/sandbox"
)

// eachWay runs test without a pty, and with one that is only /dev/tty.
func eachWay(t *testing.T, test func(t *testing.T, start func(Spec) (*Process, error))) {
	t.Parallel()
	for name, terminal := range map[string]*Terminal{"pipes": nil, "pty": {}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(spec Spec) (*Process, error) {
				spec.Terminal = terminal
				return Start(spec)
			})
		})
	}
}

func TestExitCodes(t *testing.T) {
	eachWay(t, func(t *testing.T, start func(Spec) (*Process, error)) {
		for text, want := range map[string]int{"true": 0, "exit 42": 42, "kill -TERM $$": 143, "kill -KILL $$": 137} {
			if got := must(must(start(script(text))).Wait()); got != want {
				t.Errorf("%s: exit %d, want %d", text, got, want)
			}
		}
	})
}

func TestStartErrors(t *testing.T) {
	dir := t.TempDir()
	file := func(name, text string, mode os.FileMode) string {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), mode))
		return filepath.Join(dir, name)
	}
	cases := []struct {
		spec Spec
		exit int
		says string
	}{
		{Spec{Path: dir + "/absent"}, 127, "not found"},
		{Spec{Path: dir}, 126, "permission denied"},
		{Spec{Path: file("data", "true\n", 0o644)}, 126, "permission denied"},
		{Spec{Path: file("crlf", "#!/bin/sh\r\n", 0o755)}, 126, "Windows line endings"},
		{Spec{Path: file("binary", "\x01\x00\x02", 0o755)}, 126, "exec format"},
		{Spec{Path: shell, Env: []string{"A=FAKE\x00"}}, 126, "NUL"},
		{Spec{Path: shell, Env: []string{"A=" + strings.Repeat("FAKE", 2<<20)}}, 126, "--file"},
		{Spec{Path: shell, Dir: dir + "/absent"}, 125, "cannot run in"},
		{Spec{Path: shell, Dir: dir + "/data"}, 125, "not a directory"},
	}
	bare := file("bare", "exit $1\n", 0o755)
	eachWay(t, func(t *testing.T, start func(Spec) (*Process, error)) {
		for _, c := range cases {
			c.spec.Args = []string{"name"}
			_, err := start(c.spec)
			if text := fmt.Sprint(err); ExitCode(err) != c.exit || !strings.Contains(text, c.says) || strings.Contains(text, "FAKE") {
				t.Errorf("exit %d, %.200s; want %d, %s", ExitCode(err), text, c.exit, c.says)
			}
		}
		if exit := must(must(start(Spec{Path: bare, Args: []string{"bare", "9"}})).Wait()); exit != 9 {
			t.Errorf("a script with no #! line: exit %d", exit)
		}
	})
}

func TestBytesPassUnchangedAndApart(t *testing.T) {
	eachWay(t, func(t *testing.T, start func(Spec) (*Process, error)) {
		input := make([]byte, 3<<20)
		must(rand.NewChaCha8([32]byte{}).Read(input))
		var stdout, stderr bytes.Buffer
		spec := script(`cat; printf %s "$A$0$PWD" >&2`)
		spec.Args, spec.Env, spec.Dir = append(spec.Args, "\xfe"), append(spec.Env, "A=first", "A=\xff\n"), "/"
		spec.Stdin, spec.Stdout, spec.Stderr = bytes.NewReader(input), &stdout, &stderr
		must(must(start(spec)).Wait())
		if !bytes.Equal(stdout.Bytes(), input) || stderr.String() != "\xff\n\xfe/" {
			t.Errorf("%d bytes of stdout, stderr %q", stdout.Len(), &stderr)
		}
	})
}

func TestOneWriterKeepsTheOrder(t *testing.T) {
	cmd, out := detached(t, `run sh -c 'for i in $(seq 200); do echo out; echo err >&2; done'`)
	if exitOf(cmd) != 0 || out.String() != strings.Repeat("out\nerr\n", 200) {
		t.Errorf("got %q", out)
	}
}

func TestStdinIsNotReadAhead(t *testing.T) {
	cmd, out := detached(t, `printf 'a\nb\n' | while read line; do run echo $line; done`)
	if exitOf(cmd) != 0 || out.String() != "a\nb\n" {
		t.Errorf("got %q", out)
	}
}

func TestUnreadStdinDoesNotHoldUpTheEnd(t *testing.T) {
	spec := script("exit 3")
	never, writer := io.Pipe()
	defer writer.Close()
	spec.Stdin = never
	if exit := must(must(Start(spec)).Wait()); exit != 3 {
		t.Errorf("exit %d", exit)
	}
}

func TestClosedStdoutGivesSIGPIPE(t *testing.T) {
	_, out := detached(t, `{ run sh -c 'trap "echo own-sigpipe >&2; exit 5" PIPE; while :; do echo y; done'; echo "exit $?" >&2; } | head -1`)
	out.see("own-sigpipe\nexit 5")
}

func TestLostOutputIsAnError(t *testing.T) {
	spec := script("echo text")
	spec.Stdout = writerFunc(func([]byte) (int, error) { return 0, syscall.ENOSPC })
	if _, err := must(Start(spec)).Wait(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestSlowReaderGetsAllThoughAGrandchildHoldsThePipe(t *testing.T) {
	eachWay(t, func(t *testing.T, start func(Spec) (*Process, error)) {
		out := &transcript{t: t}
		spec := script(`sleep 60 & echo "pid $!."; sleep 0.1; head -c 10000 /dev/zero; echo last`)
		spec.Stdout = writerFunc(func(p []byte) (int, error) {
			if out.String() == "" {
				time.Sleep(2 * linger)
			}
			return out.Write(p)
		})
		must(must(start(spec)).Wait())
		left := out.pid()
		defer syscall.Kill(left, syscall.SIGKILL) //nolint:errcheck
		if zeros := out.see("last\n"); len(zeros) != 10001 {
			t.Errorf("%d bytes came", len(zeros))
		}
		awaitState(t, left, "S")
	})
}

func TestChattyGrandchildDoesNotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	if exit := must(must(Start(script("yes & exit 4"))).Wait()); exit != 4 {
		t.Errorf("exit %d", exit)
	}
}

func TestSignalEndsTheWaitForAStuckReader(t *testing.T) {
	t.Parallel()
	cmd, out := detached(t, `mkfifo stuck; exec 3<>stuck; exec run sh -c 'head -c 100000 /dev/zero; echo written >&2' >stuck`)
	out.see("written")
	check(cmd.Process.Signal(syscall.SIGTERM))
	awaitState(t, cmd.Process.Pid, "Z")
}

func TestWholeGroupEnds(t *testing.T) {
	const stubborn = `sh -c 'trap "" TERM; echo "pid $$."; exec sleep 60' &`
	var waits []func()
	for _, terminal := range []*Terminal{nil, {}} {
		for _, c := range []struct {
			text     string
			endGroup bool
			exit     int
		}{
			{stubborn + "wait", false, 143},
			{`trap "" TERM;` + stubborn + "wait", false, 137},
			{`sleep 60 & echo "pid $!."`, true, 0},
		} {
			out := &transcript{t: t}
			spec := script(c.text)
			spec.Stdout, spec.Terminal, spec.EndGroup = out, terminal, c.endGroup
			p := must(Start(spec))
			left := out.pid()
			if !c.endGroup {
				p.Stop()
			}
			waits = append(waits, func() {
				if exit := must(p.Wait()); exit != c.exit {
					t.Errorf("%s: exit %d, want %d", c.text, exit, c.exit)
				}
				awaitState(t, left, "Z")
			})
		}
	}
	t.Parallel()
	for _, wait := range waits {
		wait()
	}
}

func TestEachSignalReachesTheWholeGroupOnce(t *testing.T) {
	cmd, out := detached(t, `exec run sh -c 'trap : INT USR1 TERM; count; exit $?'`)
	out.pid()
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGUSR1, syscall.SIGTERM} {
		check(syscall.Kill(-cmd.Process.Pid, sig))
		out.see("got " + sig.String())
	}
	if exit := exitOf(cmd); exit != 7 || strings.Count(out.String(), "got") != 3 {
		t.Errorf("exit %d after %q", exit, out)
	}
}

func TestIgnoredHangupStaysIgnored(t *testing.T) {
	_, out := detached(t, `trap "" HUP; run sh -c 'kill -HUP $$ $PPID; echo survived'`)
	out.see("survived")
}

func TestAChildUnderNohupOutlivesAHangUp(t *testing.T) {
	cmd, out := detached(t, `exec run sh -c '(trap "" HUP; exec sh -c "echo pid \$\$.; exec sleep 60 >/dev/null 2>&1") & wait'`)
	child := out.pid()
	check(cmd.Process.Signal(syscall.SIGHUP))
	if exit := exitOf(cmd); exit != 129 {
		t.Errorf("exit %d", exit)
	}
	awaitState(t, child, "S")
	check(syscall.Kill(child, syscall.SIGKILL))
}

func TestFilesArePrivateAndRemoved(t *testing.T) {
	var out bytes.Buffer
	spec := script(`echo "$KEY"; ls -ld "${KEY%/*}" "$KEY" | cut -c 1-10; cat "$KEY"`)
	spec.Env, spec.Stdout = append(spec.Env, "KEY=old"), &out
	giveFile(&spec, "KEY", "FAKE\nkey")
	must(must(Start(spec)).Wait())
	path, rest, _ := strings.Cut(out.String(), "\n")
	if rest != "drwx------\n-rw-------\nFAKE\nkey" {
		t.Errorf("got %q", rest)
	}
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder of %s: %v", path, err)
	}
}

const leavesTraces = `FILE=FAKE exec run sh -c 'trap "" HUP TERM; sleep 60 & sleep 0.1; echo "pid $$. pid $!. <$FILE>"; wait'`

func killAndFindNoTrace(t *testing.T, hush int, out *transcript) {
	t.Helper()
	command, grandchild := out.pid(), out.pid()
	out.see("<")
	path := out.see(">")
	must(os.Stat(path))
	check(syscall.Kill(-hush, syscall.SIGKILL))
	awaitState(t, command, "Z")
	awaitState(t, grandchild, "Z")
	if !eventually(func() bool { _, err := os.Stat(filepath.Dir(path)); return err != nil }) {
		t.Errorf("%s remains", path)
	}
}

func TestNothingOutlivesAKilledHush(t *testing.T) {
	cmd, out := detached(t, leavesTraces)
	killAndFindNoTrace(t, cmd.Process.Pid, out)
}

func TestNoFileStaysOpen(t *testing.T) {
	runEachWay := func() {
		for _, terminal := range []*Terminal{nil, {}} {
			for _, path := range []string{shell, "/absent"} {
				if p, err := Start(Spec{Path: path, Args: []string{"sh"}, Stdin: strings.NewReader(":"), Terminal: terminal}); err == nil {
					must(p.Wait())
				}
			}
		}
	}
	count := func() int { return len(must(os.ReadDir("/dev/fd"))) }
	runEachWay()
	before := count()
	for range 5 {
		runEachWay()
	}
	// A leader's link is closed in the background.
	if !eventually(func() bool { return count() <= before }) {
		t.Errorf("%d open files, then %d", before, count())
	}
}

func TestWhatIsNotOversizedFits(t *testing.T) {
	values := map[string]string{"SMALL": "FAKE", "EDGE": strings.Repeat("x", maxVariable-len("EDGE=")), "OVER": strings.Repeat("x", maxVariable)}
	if got := Oversized(nil, values, nil); !slices.Equal(got, []string{"OVER"}) {
		t.Errorf("got %v", got)
	}
	if got := Oversized(nil, values, values); got != nil {
		t.Errorf("of the caller's own: got %v", got)
	}
	many := map[string]string{"SMALL": "FAKE"}
	for i := range 400 {
		many[fmt.Sprint("BIG", i)] = strings.Repeat("x", 20000)
	}
	for _, values := range []map[string]string{values, many} {
		spec := script(`test "$SMALL" = FAKE`)
		skipped := Oversized(spec.Args, values, nil)
		for name, value := range values {
			if !slices.Contains(skipped, name) {
				spec.Env = append(spec.Env, name+"="+value)
			}
		}
		if exit := must(must(Start(spec)).Wait()); exit != 0 {
			t.Errorf("exit %d", exit)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for name, terminal := range map[string]*Terminal{"pipes": nil, "pty": {}} {
		b.Run(name, func(b *testing.B) {
			spec := script(":")
			spec.Terminal = terminal
			for b.Loop() {
				must(must(Start(spec)).Wait())
			}
		})
	}
}

func BenchmarkStartInSandbox(b *testing.B) {
	if err := sandbox.Available(); err != nil {
		b.Skip(err)
	}
	b.Setenv("HOME", b.TempDir())
	spec := script(":")
	spec.Sandbox = &sandbox.Config{Home: b.TempDir()}
	for b.Loop() {
		must(must(Start(spec)).Wait())
	}
}

func BenchmarkOutput(b *testing.B) {
	spec := script("exec dd if=/dev/zero bs=131072 count=4096")
	spec.Stdout = writerFunc(io.Discard.Write)
	b.SetBytes(512 << 20)
	for b.Loop() {
		must(must(Start(spec)).Wait())
	}
}
