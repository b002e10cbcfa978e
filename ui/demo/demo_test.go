package demo_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"hush/ui/hushtest"
)

// bareMachine is an agent's shell with no program on its PATH. The test fails
// if the demo leaves anything in its home or temporary folder.
func bareMachine(t *testing.T) *hushtest.World {
	t.Parallel()
	w, temp := hushtest.New(t), t.TempDir()
	list := func() (paths []string) {
		for _, root := range []string{w.Home, temp} {
			_ = filepath.WalkDir(root, func(path string, _ os.DirEntry, err error) error {
				paths = append(paths, path)
				return err
			})
		}
		return paths
	}
	before := list()
	t.Cleanup(func() {
		if after := list(); len(after) != len(before) {
			t.Errorf("the demo left files behind: %v", after)
		}
	})
	return w.With("TMPDIR="+temp, "PATH=/nowhere", "CODEX_THREAD_ID=1", "HUSH_IDENTITY=not a key")
}

func TestWithNoTerminalItPrintsTheExchange(t *testing.T) {
	out := bareMachine(t).Must("demo").Stdout
	for _, want := range []string{"hush run --why", "with stand-ins only?", "key is sk_test_", "@127.0.0.1:", "Use this secret?", "Bearer [redacted:STRIPE_SECRET_KEY]"} {
		if !strings.Contains(out, want) || strings.Contains(out, "FAKE") {
			t.Fatalf("want %q and no value in:\n%s", want, out)
		}
	}
}

func TestANewcomerAnswersEachRequest(t *testing.T) {
	window := bareMachine(t).Start("demo").Resize(80, 24)
	open := func(title string) *hushtest.Terminal {
		window.See("1 request waiting").Press("4", "enter").See(title)
		time.Sleep(350 * time.Millisecond)
		return window
	}
	open("Run this command").Press("o").See("with stand-ins only?")
	time.Sleep(350 * time.Millisecond)
	window.Press("G", "y").See("What the agent got", "key is sk_test_")
	open("Use this secret?").Press("n").See("What the agent got", "denied")
	open("Add a secret").Type("FAKE-typed").Press("enter").See("That was the demo.")
	if code := window.Press("q").Wait(); code != 0 || strings.Contains(window.Output(), "FAKE") {
		t.Fatalf("exit %d, or a value was shown", code)
	}
}

func TestASignalLeavesNothingBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			window := bareMachine(t).Start("demo").See("1 request waiting")
			if err := window.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			window.Wait()
		})
	}
}

func TestAClosedPipeLeavesNothingBehind(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = reader.Close()
	demo := bareMachine(t).Command("hush", "demo")
	demo.Stdout = writer
	_ = demo.Run() // how it ends does not matter
}
