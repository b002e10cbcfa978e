package dotenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hush/runner/deliver/delivertest"
	"hush/vault/safefile"
)

func start(t *testing.T, dir, value string) (*delivertest.Run, error) {
	run := delivertest.NewRun(t)
	run.Setenv("A", value)
	return run, New(dir, []string{"A", "WITHHELD"}, Quoted).Start(run.Run)
}

func mustStart(t *testing.T, dir string) *delivertest.Run {
	t.Helper()
	run, err := start(t, dir, "FAKE")
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

func TestRunsShareTheFileUntilTheLastEnds(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, ".env")
	first, second := mustStart(t, dir), mustStart(t, dir)
	target, _ := os.Readlink(link)
	if _, err := start(t, dir, "FAKE-other"); err == nil || !strings.Contains(err.Error(), "other values") {
		t.Fatalf("a run with other values got %v", err)
	}
	_, _ = first.End()
	holds(t, link, "A=FAKE\n")
	_, _ = second.End()
	if _, err := os.Lstat(link); err == nil || safefile.Exists(filepath.Dir(target)) {
		t.Fatal("the link or its file is left")
	}
}

func TestARealFileIsNeverTouched(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, ".env")
	_ = os.Symlink("/nonexistent/"+prefix+"left/env", link) // from before a restart
	run := mustStart(t, dir)
	_, _ = os.Remove(link), os.WriteFile(link, []byte("mine"), 0o600)
	if notes, _ := run.End(); len(notes) != 1 || !strings.Contains(notes[0].What, "may hold the values") {
		t.Errorf("the notes are %v", notes)
	}
	if _, err := start(t, dir, "FAKE"); err == nil || Check(dir) == nil {
		t.Fatal("an existing file was not refused")
	}
	holds(t, link, "mine")
}

func TestGitNeverSeesIt(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
		if err != nil {
			t.Skipf("git: %v", err)
		}
		return string(out)
	}
	git("init", "-q", "--template=")
	run := mustStart(t, dir)
	if status := git("status", "--porcelain"); status != "" {
		t.Fatal(status)
	}
	git("add", "-f", ".env")
	_, _ = run.End()
	if _, err := start(t, dir, "FAKE"); err == nil || !strings.Contains(err.Error(), "git would see") {
		t.Fatalf("a tracked .env got %v", err)
	}
}

func TestReadersGetEachValueAsText(t *testing.T) {
	const source, makefile = `. ./.env; printf %s "$A"`, "A = default\ninclude .env\nexport\nall:\n\t@printf %s \"$$A\"\n"
	for _, value := range []string{"", "postgres://a:b@c/d?e=f&g=h", "a b #c", "$HOME $(echo no);", `it's "x" \n\`, "one\ntwo\n", "a>made", `"open`} {
		for _, c := range []struct{ makefile, line string }{{"", source}, {makefile, source}, {makefile, "make -s"}} {
			if _, err := exec.LookPath("make"); err != nil && c.line != source {
				continue
			}
			dir, run := t.TempDir(), delivertest.NewRun(t)
			_ = os.WriteFile(filepath.Join(dir, "Makefile"), []byte(c.makefile), 0o600)
			run.Setenv("A", value)
			if err := New(dir, []string{"A"}, SyntaxFor([]string{"script"}, nil, dir)).Start(run.Run); err != nil {
				t.Fatal(err)
			}
			run.Unsetenv("A")
			cmd := run.Command("/bin/sh", "-c", c.line)
			cmd.Dir = dir
			got, err := cmd.CombinedOutput()
			if _, made := os.Stat(filepath.Join(dir, "made")); err != nil || string(got) != value || made == nil {
				t.Errorf("%+v read %q as %q, %v", c, value, got, err)
			}
		}
	}
}

func TestNodeGetsNoValueThatItWouldMisread(t *testing.T) {
	dir, env := t.TempDir(), map[string]string{"A": "it's", "B": `it's "$x"`}
	if content, left := format([]string{"A", "B"}, env, SyntaxFor([]string{"npm"}, nil, dir)); content != "A=\"it's\"\n" || len(left) != 1 {
		t.Errorf("got %q, without %v", content, left)
	}
	_ = os.WriteFile(filepath.Join(dir, "compose.yaml"), nil, 0o600)
	if _, left := format([]string{"A", "B"}, env, SyntaxFor([]string{"npm"}, nil, dir)); left != nil {
		t.Errorf("Compose would lack %v", left)
	}
}

func TestWithNoMakefileEachValueHasOneLine(t *testing.T) {
	if content, _ := format([]string{"A"}, map[string]string{"A": "a&b"}, SyntaxFor(nil, nil, t.TempDir())); content != "A='a&b'\n" {
		t.Errorf("got %q", content)
	}
}
