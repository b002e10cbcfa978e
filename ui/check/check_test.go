package check_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hush/runner/gatetest"
	"hush/runner/policy"
	"hush/ui"
	"hush/ui/scenario"
	"hush/vault/gittest"
)

type project struct {
	*gatetest.World
	t *testing.T
}

func newProject(t *testing.T) project {
	for _, marker := range policy.Markers() {
		t.Setenv(marker.Variable, "")
	}
	for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(variable, "")
	}
	return project{gatetest.New(t), t}
}

func (p project) write(name, text string) {
	path := filepath.Join(p.Dir, name)
	gatetest.Must(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	gatetest.Must(p.t, os.WriteFile(path, []byte(text), 0o700))
}

func (p project) git(args ...string) {
	gittest.Need(p.t)
	git := exec.Command("git", append([]string{"-c", "user.name=tester", "-c", "user.email=tester@example.com"}, args...)...)
	git.Dir = p.Dir
	gatetest.Must(p.t, git.Run())
}

func (p project) openIn(dir string) *scenario.Session {
	window, err := ui.New(ui.Options{Home: p.Sets.Vault.Home, Dir: dir}, io.Discard)
	gatetest.Must(p.t, err)
	return scenario.Start(p.t, window)
}

func TestOneKeyAddsAMissingName(t *testing.T) {
	p := newProject(t)
	p.write("app.py", "import os\nos.environ['SMTP_PASSWORD']\nos.getenv('LOG_STYLE', 'text')\nos.environ['API_KEY']\nos.getenv('MAPS_TOKEN')\n")
	s := p.openIn(p.Dir).See("! 1 missing").Press("6").See("app.py:2", "Press n to add it.", "MAPS_TOKEN no default", "1 more not stored", "DB_PASSWORD unused")
	s.Press("n").Type("FAKE-smtp-password").Press("enter").See("may need 1 more").Gone("missing")
	s.Press("end", "k", "k", "k").See("what uses it may fail").Press("n").See("Value").Type("FAKE-maps-token").Press("enter").See("has what it needs")
}

func TestALeakIsFoundUnaskedAndGoesWithItsFile(t *testing.T) {
	p := newProject(t)
	const name = "old\x1b[2J.env"
	p.write(name, "\n\nKEY="+gatetest.APIKey+"\n")
	s := p.openIn(p.Dir).See("! 1 leak", "API_KEY leaked").Press("6").See(`old\x1b[2J.env:3`, "Rotate API_KEY").Lacks("FAKE")
	gatetest.Must(t, os.Remove(filepath.Join(p.Dir, name)))
	s.Press("r").See("files clean").Lacks("leak")
}

func TestHistoryAndTranscriptsAreSearchedWhenAsked(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.write("config.txt", gatetest.APIKey)
	p.git("add", ".")
	p.git("commit", "-qm", "add")
	p.git("rm", "-q", "config.txt")
	p.git("commit", "-qm", "remove")
	p.write("../.claude/projects/shop/1.jsonl", `{"text": "`+gatetest.Password+`"}`)
	s := p.openIn(p.Dir).Press("6").See("Git history press h", "clean").Lacks("leak")
	s.Press("h").See("config.txt:1", "Rotate API_KEY at the provider")
	s.Press("a").See("! 2 leaks").Press("j").See("~/.claude/projects/shop/1.jsonl", "Rotate DB_PASSWORD").Lacks("FAKE")
	s.Press("i").See("Check each commit?").Press("y").Until("for the hook", func() bool {
		hook, _ := os.ReadFile(filepath.Join(p.Dir, ".git/hooks/pre-commit"))
		return strings.Contains(string(hook), "leaks --staged")
	})
}

func TestALongCheckCanBeStopped(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	git, err := exec.LookPath("git")
	gatetest.Must(t, err)
	s := p.openIn(p.Dir).Press("6").See("clean")
	p.write("../bin/git", "#!/bin/sh\ncase \"$*\" in *rev-parse*) exec "+git+" \"$@\";; esac\nexec sleep 60\n")
	t.Setenv("PATH", filepath.Join(p.Dir, "../bin")+":"+os.Getenv("PATH"))
	s.Press("h").See("checking…").Click("Git history").See("Press x to stop").Press("x").See("Not checked: you stopped it.").Lacks("checking…")
}

func TestNothingIsUnlockedUnasked(t *testing.T) {
	p := newProject(t)
	p.write("notes.txt", gatetest.APIKey)
	gatetest.Must(t, p.Sets.Vault.Keys.MoveToPassphrase("FAKE phrase"))
	s := p.openIn(p.Dir).See("Unlock the vault").Press("esc", "6", "j").See("Not checked: it needs your key.").Lacks("Passphrase")
	s.Press("r").See("Passphrase for your hush key").Type("FAKE phrase").Press("enter").See("notes.txt:1")
}

func TestAFolderThatIsNoProjectIsReadOnlyWhenAsked(t *testing.T) {
	p := newProject(t)
	p.write("notes.txt", gatetest.APIKey)
	p.openIn(filepath.Dir(p.Dir)).Press("6").Wait(400 * time.Millisecond).See("Files press r").Press("r").See("shop/notes.txt:1")
}
