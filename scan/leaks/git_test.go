package leaks

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hush/scan/git"
	"hush/vault/gittest"
)

type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(write(t, t.TempDir(), map[string]string{"config": "[user]\nname=ci\nemail=ci@example.com\n"}), "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t, write(t, t.TempDir(), nil)}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repository) try(args ...string) (string, error) {
	gittest.Need(r)
	cmd := exec.Command("git", args...)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (r repository) git(args ...string) string {
	r.Helper()
	out, err := r.try(args...)
	if err != nil {
		r.Fatalf("git %v: %s", args, out)
	}
	return out
}

func (r repository) commit(message string, files map[string]string) string {
	write(r, r.dir, files)
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", message)
	return r.git("rev-parse", "HEAD")
}

func TestStaged(t *testing.T) {
	r := newRepository(t)
	write(t, r.dir, map[string]string{"sub/a \"b\"\n.txt": "\n" + key, "gone": key, "kept": key})
	r.git("add", "-A")
	write(t, r.dir, map[string]string{"sub/a \"b\"\n.txt": "clean now", "untracked": key})
	expect(t, scan(t, filepath.Join(r.dir, "sub"), Options{Scope: Staged}), "", "gone:1 KEY", "kept:1 KEY", "sub/a \"b\"\n.txt:2 KEY")
	r.git("commit", "-q", "-m", "first")
	r.git("rm", "-q", "gone")
	expect(t, scan(t, r.dir, Options{Scope: Staged}), "")
}

func TestHistory(t *testing.T) {
	r := newRepository(t)
	expect(t, scan(t, r.dir, Options{Scope: History}), "")
	first := r.commit("first", map[string]string{".env": "A=1\n" + key, "a.zip": zipped(key), "log.gz": gzipped(key)})
	r.commit("second", map[string]string{".env": "A=1\nB=2\n" + key})
	r.commit("third\n\nwas "+key, map[string]string{".env": ""})
	r.git("checkout", "-q", "-b", "side")
	r.commit("side", map[string]string{"side": password})
	r.git("checkout", "-q", "main")
	r.git("merge", "-q", "--no-ff", "--no-commit", "side")
	r.commit("merge", map[string]string{"merged": key})
	for _, text := range []string{key, "clean"} {
		write(t, r.dir, map[string]string{"stashed": text})
		r.git("stash", "-u")
	}
	r.git("tag", "-a", "v1", "-m", "release\n"+password)
	r.git("tag", "light")
	report := scan(t, r.dir, Options{Scope: History})
	expect(t, report, "", "(commit message):3 KEY", "(tag message):2 PASSWORD", ".env:2 KEY", "log.gz:1 KEY", "merged:1 KEY", "side:1 PASSWORD", "stashed:1 KEY", "a.zip unread")
	if got := report.Leaks[2].Place(); got != first[:10]+" .env:2" {
		t.Errorf("placed at %s", got)
	}
	r.git("clone", "-q", "--depth=1", "file://"+r.dir, "shallow")
	if report := scan(t, filepath.Join(r.dir, "shallow"), Options{Scope: History}); !strings.Contains(report.Partial, "shallow") {
		t.Errorf("%+v", report)
	}
}

func TestNoRepository(t *testing.T) {
	gittest.Need(t)
	newRepository(t)
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	_, staged := Scan(t.Context(), dir, secrets, Options{Scope: Staged})
	_, history := Scan(t.Context(), dir, secrets, Options{Scope: History})
	_, hook := InstallHook(t.Context(), dir, "")
	for _, err := range []error{staged, history, hook} {
		if err == nil || !strings.Contains(err.Error(), "is not in a git repository") {
			t.Errorf("got %v", err)
		}
	}
}

// fakeHush refuses a commit while a file named leak exists.
func fakeHush(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "it's hush")
	must(t, os.WriteFile(path, []byte("#!/bin/sh\necho \"hush $*\"\n[ ! -e leak ]\n"), 0o755))
	return path
}

func TestHookKeepsWhatWasThere(t *testing.T) {
	const script = "#!/bin/sh\necho theirs\nexit 0\n"
	for name, c := range map[string]struct {
		prepare func(path string) error
		output  string
	}{
		"none":   {func(string) error { return nil }, "hush leaks --staged"},
		"script": {func(path string) error { return os.WriteFile(path, []byte(script), 0o755) }, "hush leaks --staged\ntheirs"},
		"off":    {func(path string) error { return os.WriteFile(path, []byte(script), 0o644) }, "hush leaks --staged"},
		"other language": {func(path string) error {
			return os.WriteFile(path, []byte("#!/usr/bin/awk -f\nBEGIN { print \"theirs\" }\n"), 0o755)
		}, "hush leaks --staged\ntheirs"},
		"link": {func(path string) error {
			_ = os.WriteFile(path+".real", []byte(script), 0o755)
			return os.Symlink("pre-commit.real", path)
		}, "hush leaks --staged\ntheirs"},
	} {
		t.Run(name, func(t *testing.T) {
			r, program := newRepository(t), fakeHush(t)
			must(t, c.prepare(filepath.Join(r.dir, ".git/hooks/pre-commit")))
			for _, again := range []bool{false, true} {
				if hook, err := InstallHook(t.Context(), r.dir, program); err != nil || hook.Already != again {
					t.Fatalf("%+v, %v", hook, err)
				}
			}
			if got := r.git("commit", "-q", "--allow-empty", "-m", "clean"); got != c.output {
				t.Errorf("the hook printed %q", got)
			}
			write(t, r.dir, map[string]string{"leak": ""})
			if _, err := r.try("commit", "--allow-empty", "-m", "leak"); err == nil {
				t.Error("the commit went through")
			}
		})
	}
}

func TestHookGoesWhereGitLooks(t *testing.T) {
	r, program := newRepository(t), fakeHush(t)
	r.commit("first", map[string]string{"sub/a": ""})
	worktree := filepath.Join(t.TempDir(), "w")
	r.git("worktree", "add", "-q", worktree)
	if hook, err := InstallHook(t.Context(), filepath.Join(worktree, "sub"), program); err != nil || hook.Path != r.dir+"/.git/hooks/pre-commit" {
		t.Errorf("%+v, %v", hook, err)
	}
	r.git("config", "core.hooksPath", "team-hooks")
	hook, err := InstallHook(t.Context(), filepath.Join(r.dir, "sub"), program)
	text, _ := os.ReadFile(r.dir + "/team-hooks/pre-commit")
	if err != nil || !strings.Contains(string(text), "hush leaks --staged") || strings.Contains(string(text), filepath.Dir(program)) {
		t.Errorf("%+v, %v:\n%s", hook, err, text)
	}
}

func TestHookGoesWhereItsManagerLooks(t *testing.T) {
	const lefthook, generated = "#!/bin/sh\ncall_lefthook run pre-commit\n", "#!/bin/sh\n# File generated by pre-commit\n"
	const command = "    hush-leaks:\n      run: hush leaks --staged\n"
	for name, c := range map[string]struct {
		hooksPath  string
		files      map[string]string
		path, want string
	}{
		"husky":                    {".husky/_", map[string]string{".husky/_/pre-commit": "#!/bin/sh\n", ".husky/pre-commit": "npm test\n"}, ".husky/pre-commit", hookCheck("") + "npm test\n"},
		"husky in a package":       {"web/.husky/_", map[string]string{"web/.husky/_/pre-commit": "#!/bin/sh\n"}, "web/.husky/pre-commit", hookCheck("")},
		"husky, not yet installed": {"", map[string]string{".husky/commit-msg": ""}, ".husky/pre-commit", hookCheck("")},
		"pre-commit":               {"", map[string]string{".git/hooks/pre-commit": generated}, ".git/hooks/pre-commit.legacy", "#!/bin/sh\n" + hookCheck("")},
		"lefthook":                 {"", map[string]string{".git/hooks/pre-commit": lefthook, "lefthook.toml": ""}, "lefthook-local.yml", "pre-commit:\n  commands:\n" + command},
		"lefthook with commands": {"", map[string]string{".lefthook.yml": "", ".lefthook-local.yaml": "pre-commit:\n  parallel: true\n  commands:\n    a:\n      run: b\npre-push:"},
			".lefthook-local.yaml", "pre-commit:\n  parallel: true\n  commands:\n" + command + "    a:\n      run: b\npre-push:\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			if c.hooksPath != "" {
				r.git("config", "core.hooksPath", c.hooksPath)
			}
			write(t, r.dir, c.files)
			for _, again := range []bool{false, true} {
				if hook, err := InstallHook(t.Context(), r.dir, ""); err != nil || hook.Already != again {
					t.Fatalf("%+v, %v", hook, err)
				}
			}
			if got, _ := os.ReadFile(filepath.Join(r.dir, c.path)); string(got) != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestGitDoesNotGetTheKey(t *testing.T) {
	t.Setenv("HUSH_IDENTITY", "FAKE-key")
	if strings.Contains(strings.Join(git.Command(t.Context(), ".").Environ(), " "), "FAKE-key") {
		t.Error("it is in git's environment")
	}
}
