package walk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hush/vault/gittest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return root
}

func visited(t *testing.T, root string, opts Options) (files []string, result Result) {
	t.Helper()
	var mu sync.Mutex
	result, err := Walk(t.Context(), root, opts, func() Visitor {
		return func(f *File) error {
			mu.Lock()
			defer mu.Unlock()
			if !strings.HasPrefix(f.Path(), ".git/") {
				files = append(files, f.Path())
			}
			return nil
		}
	})
	must(t, err)
	slices.Sort(files)
	return files, result
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	gittest.Need(t)
	random := rand.New(rand.NewPCG(5, 5))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	files := map[string]string{}
	for range 120 {
		files[pick("", "a/", "b/", "a/b/", "b/a/", "a/b/a/", "ab/c d/")+pick("x.log", "y.js", "ax", "x", "#x", "!x", "c.d")] = ""
	}
	root := tree(t, files)
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	git("init", "-q")
	for round := range 40 {
		if round == 10 {
			git("add", "-f", "--", "*ax")
		}
		rules := map[string]string{}
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"} {
			for range random.IntN(4) {
				parts := make([]string, 1+random.IntN(3))
				for i := range parts {
					parts[i] = pick("a", "b", "*", "**", "*.log", "?x", "[!a]*", "[a-b]", "x", `\#x`, `\!x`, "c d", "a*", "#x")
				}
				rules[file] += pick("", "", "", "!", "/", "!/") + strings.Join(parts, "/") + pick("", "", "/", "  ") + pick("\n", "\r\n")
			}
			must(t, os.WriteFile(filepath.Join(root, file), []byte(rules[file]), 0o644))
		}
		want := strings.FieldsFunc(git("ls-files", "-z", "--cached", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		slices.Sort(want)
		if got, _ := visited(t, root, Options{GitIgnore: true}); !slices.Equal(got, want) {
			t.Fatalf("rules %q\n got %q\nwant %q", rules, got, want)
		}
	}
}

func TestRulesFromAbove(t *testing.T) {
	gittest.Need(t)
	root := tree(t, map[string]string{
		".gitignore": "*.log\n/app/out\nworktrees/\n",
		"app/a.js":   "", "app/a.log": "", "app/out/b.js": "", "worktrees/w/a.js": "",
	})
	must(t, exec.Command("git", "init", "-q", root).Run())
	for dir, want := range map[string][]string{"app": {"a.js"}, "worktrees/w": {"a.js"}} {
		if got, _ := visited(t, filepath.Join(root, dir), Options{GitIgnore: true}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", dir, got)
		}
	}
}

func TestLinksAndPipes(t *testing.T) {
	root, outside := tree(t, map[string]string{"dir/file": ""}), tree(t, map[string]string{"secret": ""})
	for link, target := range map[string]string{"loop": "loop", "dir/up": "..", "broken": "absent", "same": "dir/file", "out": outside} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o644))
	files, result := visited(t, root, Options{ListLinks: true})
	if !slices.Equal(files, []string{"dir/file"}) || !slices.Equal(result.Unread, []Unread{{"out", errLinkLeaves.Error()}}) {
		t.Errorf("visited %q, unread %v", files, result.Unread)
	}
	if _, err := Walk(t.Context(), filepath.Join(root, "pipe"), Options{}, nil); err == nil {
		t.Error("a pipe was taken for a root")
	}
}

func TestUnreadableIsListed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads everything")
	}
	root := tree(t, map[string]string{"open": "", "closed": "", "shut/file": ""})
	must(t, os.Chmod(filepath.Join(root, "closed"), 0))
	must(t, os.Chmod(filepath.Join(root, "shut"), 0))
	defer os.Chmod(filepath.Join(root, "shut"), 0o755) //nolint:errcheck // so that the folder can be removed
	files, result := visited(t, root, Options{})
	want := []Unread{{"closed", "permission denied"}, {"shut/", "permission denied"}}
	if !slices.Equal(files, []string{"open"}) || !slices.Equal(result.Unread, want) {
		t.Errorf("visited %q, unread %v", files, result.Unread)
	}
}

func TestEntryBudgetKeepsTheNearestFiles(t *testing.T) {
	files := map[string]string{"top": ""}
	for i := range 50 {
		files[fmt.Sprintf("d%d/deep/file", i)] = ""
	}
	got, result := visited(t, tree(t, files), Options{MaxEntries: 60})
	if !slices.Equal(got, []string{"top"}) || result.Partial != "stopped after 60 files and folders" {
		t.Errorf("visited %q, partial %q", got, result.Partial)
	}
}

// endless reads until the walk stops it.
func endless() Visitor {
	return func(f *File) error {
		for {
			if _, err := f.Read(make([]byte, 1)); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
	}
}

func TestTimeBudgetIsPartialAndCancellingIsAnError(t *testing.T) {
	root := tree(t, map[string]string{"a": "", "b": ""})
	result, err := Walk(t.Context(), root, Options{MaxTime: 10 * time.Millisecond}, endless)
	if err != nil || result.Partial != "stopped after 10ms" || len(result.Unread) > 0 {
		t.Errorf("%+v, %v", result, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	meter := NewMeter(func(int) { cancel() })
	defer meter.Stop()
	if _, err := Walk(ctx, root, Options{Meter: meter}, endless); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTrackedFilesAreNotIgnored(t *testing.T) {
	gittest.Need(t)
	root := tree(t, map[string]string{
		".gitignore": "*.js\nconfig/\ntmp/\n", "app/kept.js": "", "app/made.js": "",
		"app/config/deep/kept.py": "", "app/config/deep/local.py": "", "app/config/other/a.py": "", "app/tmp/a.py": "",
	})
	for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "app/kept.js", "app/config/deep/kept.py"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		must(t, cmd.Run())
	}
	for dir, want := range map[string]string{"": "[.gitignore app/config/deep/kept.py app/kept.js]", "app": "[config/deep/kept.py kept.js]"} {
		if files, _ := visited(t, filepath.Join(root, dir), Options{GitIgnore: true}); fmt.Sprint(files) != want {
			t.Errorf("%q: got %v", dir, files)
		}
	}
}

func TestRulesFromOutsideTheTree(t *testing.T) {
	gittest.Need(t)
	home := tree(t, map[string]string{
		".gitconfig": "[core]\nexcludesFile = ~/ignore\nignoreCase = true\n", "ignore": "global.js\n", "main/.gitignore": "CASE.js\nv[[:digit:]].js\n",
	})
	t.Setenv("HOME", home)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"}, {"worktree", "add", "-q", "../tree"}} {
		must(t, exec.Command("git", append([]string{"-C", home + "/main"}, args...)...).Run())
	}
	must(t, os.MkdirAll(home+"/main/.git/info", 0o755))
	for _, name := range []string{"main/.git/info/exclude", "tree/global.js", "tree/case.js", "tree/v1.js", "tree/excluded.js", "tree/kept.js"} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte("excluded.js\n"), 0o644))
	}
	if got, _ := visited(t, home+"/tree", Options{GitIgnore: true}); fmt.Sprint(got) != "[.git .gitignore kept.js]" {
		t.Errorf("visited %q", got)
	}
}

func TestIgnoreFilesApplyWithNoRepository(t *testing.T) {
	gittest.Need(t)
	root := tree(t, map[string]string{"a/.gitignore": "made/\n*.log", "a/made/a.js": "", "a/b/a.log": "", "a/b/a.js": "", "a.log": ""})
	if got, _ := visited(t, root, Options{GitIgnore: true}); fmt.Sprint(got) != "[a.log a/.gitignore a/b/a.js]" {
		t.Errorf("visited %q", got)
	}
}
