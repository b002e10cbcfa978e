package sharing

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hush/sets"
)

var firstCommand = regexp.MustCompile("`hush ([^`]+)`")

// follow runs the first command that hush's message names.
func (p person) follow(message, backup string) {
	p.t.Helper()
	named := firstCommand.FindStringSubmatch(message)
	if named == nil {
		p.t.Fatalf("no command is named in %q", message)
	}
	p.Stdin("FAKE passphrase\n").Must(strings.Fields(strings.Replace(named[1], "FILE", backup, 1))...)
}

// fix returns doctor's first fault, or its first fix for the policy.
func (p person) fix() string {
	report := p.Run("doctor").Stdout
	for _, mark := range []string{"✗", "!  policy"} {
		if _, rest, found := strings.Cut(report, mark); found {
			return strings.Join(strings.SplitN(rest, "\n", 3)[:2], "\n")
		}
	}
	return ""
}

func TestEachFileOfTheHomeLostOrDamaged(t *testing.T) {
	t.Parallel()
	p := newTeam(t, "X_A=FAKE-alpha")
	p.Stdin("FAKE-old").Must("add", "X_B")
	p.Stdin("FAKE-beta").Must("add", "X_B")
	p.Must("policy", "ask", "agents")
	backup, whole := p.backup(), filepath.Join(p.Home, "whole")
	p.Exec("cp", "-a", p.HushHome(), whole)

	harms := map[string]func(path, content string){
		"lost": func(path, _ string) { _ = os.Remove(path) },
		"cut":  func(path, content string) { p.Write(path, content[:len(content)/2]) },
		"edited": func(path, content string) {
			data := []byte(content)
			data[len(data)*9/10] ^= 1
			p.Write(path, string(data))
		},
	}
	walk(t, whole, func(original string, info fs.FileInfo) {
		if !info.Mode().IsRegular() || info.Size() == 0 {
			return
		}
		file := strings.TrimPrefix(original, whole)
		for how, harm := range harms {
			t.Log(file, "is", how)
			p.Exec("sh", "-c", `rm -rf "$2" && cp -a "$1" "$2"`, "sh", whole, p.HushHome())
			harm(p.HushHome()+file, p.Read(original))
			if fix := p.fix(); fix != "" {
				p.follow(fix, backup)
			} else if r := p.Run("run", "--", "true"); r.Exit != 0 {
				p.follow(r.Stderr, backup)
			}
			p.gets("X_A=FAKE-alpha X_B=FAKE-beta")
			if fix := p.fix(); fix != "" {
				t.Errorf("doctor still says %s", fix)
			}
		}
	})
}

func TestNoNewKeyIsMadeOverSetsThatNeedAnother(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.Stdin("X_A=FAKE-alpha").Must("import", "-")
	key := filepath.Join(p.HushHome(), "identity")
	p.Exec("rm", key)
	for _, args := range [][]string{{"key", "show"}, {"key", "lock"}, {"sets", "new", "other"}, {"add", "X_B", "--set", "other"}, {"policy", "ask", "agents"}} {
		p.fails(p.Stdin("FAKE-value").Run(args...), "`hush restore FILE`")
	}
	if _, err := os.Stat(key); err == nil {
		t.Error("a key was made")
	}
}

func (p person) backup() string {
	p.t.Helper()
	path := filepath.Join(p.Home, "backup.age")
	if err := sets.Open(p.HushHome()).Backup(path, "FAKE passphrase"); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func TestRestoredBindingsUseTheSetThatIsHere(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.git("init", "-q", "--template=")
	p.Stdin("X_A=FAKE-old").Must("import", "-")
	backup := p.backup()
	p.add("X_A", "FAKE-rotated")
	for _, since := range [][]string{{"list"}, {"sets", "rename", "shop", "store"}, {"sets", "share", "store"}} {
		p.Must(since...)
		p.Exec("rm", filepath.Join(p.HushHome(), "projects.json"))
		p.says(p.Stdin("FAKE passphrase\n").Must("restore", backup).Stderr, "restored bindings")
		p.gets("X_A=FAKE-rotated")
	}
}

func TestTheOnlyAdminGetsBackInAfterLosingTheHome(t *testing.T) {
	t.Parallel()
	p := newTeam(t, "X_A=FAKE-alpha")
	backup, key := p.backup(), p.Must("key", "show").Stdout
	p.Exec("rm", "-r", p.HushHome())
	p.cannotRun("`hush restore FILE`")
	p.fails(p.Run("use", "shop"), "`hush restore FILE`")
	p.says(p.Run("doctor").Stdout, "`hush restore FILE`")
	p.Must("key", "show")
	p.says(p.Stdin("FAKE passphrase\n").Must("restore", backup).Stderr, "that one is kept as")
	p.gets("X_A=FAKE-alpha")
	p.says(p.Must("key", "show").Stdout, key)
}

func TestARestoreLeavesALockedKeyLocked(t *testing.T) {
	t.Parallel()
	p := newTeam(t, "X_A=FAKE-alpha")
	backup, key := p.backup(), filepath.Join(p.HushHome(), "identity")
	p.Stdin("FAKE forgotten\n").Must("key", "lock")
	locked := p.Read(key)
	p.says(p.Stdin("FAKE passphrase\n").Must("restore", backup).Stderr, "move "+key+" away and restore again")
	if p.Read(key) != locked {
		t.Fatal("the locked key was replaced")
	}
	p.Exec("mv", key, key+".forgotten")
	p.says(p.Stdin("FAKE passphrase\n").Must("restore", backup).Stderr, "your key is back")
	p.gets("X_A=FAKE-alpha")
}
