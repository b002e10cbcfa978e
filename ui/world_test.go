package ui_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hush/runner/policy"
	"hush/sets"
	"hush/ui"
	"hush/ui/app"
	"hush/ui/scenario"
	"hush/vault"
	"hush/vault/gittest"
	"hush/vault/identity"
	"hush/vault/secret"
)

func init() { identity.WorkFactor = 4 }

// person is a hush home with a project, reached the way the command line does.
type person struct {
	*sets.Manager
	t        testing.TB
	dir      string
	terminal terminal
	// hurried makes revealed and copied values go after a moment.
	hurried     bool
	toolFolders []string // where the window looks for clipboard tools
}

// terminal keeps the escape sequences that the window emits.
type terminal struct {
	sync.Mutex
	text strings.Builder
}

func (t *terminal) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.text.Write(p)
}

func (t *terminal) has(text string) bool {
	t.Lock()
	defer t.Unlock()
	return strings.Contains(t.text.String(), text)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPerson returns someone on an empty machine, which becomes HOME.
func newPerson(t testing.TB, name string) *person {
	home := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "hush")))) // short enough for a socket
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, marker := range policy.Markers() {
		t.Setenv(marker.Variable, "")
	}
	for _, variable := range []string{"HUSH_IDENTITY", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HUSH_KEYRING", "off")
	t.Setenv("HOME", home)
	t.Setenv("USER", name)
	p := &person{Manager: sets.Open(filepath.Join(home, "vault")), t: t, dir: filepath.Join(home, "shop")}
	check(t, os.Mkdir(p.dir, 0o700))
	return p
}

// shop returns someone with a project that uses the set shop, and a spare set.
func shop(t testing.TB) *person {
	p := newPerson(t, "admin")
	p.add("", "STRIPE_SECRET_KEY", "sk_test_FAKE_stripe_value")
	p.add("", "DATABASE_URL", "postgres://app:FAKE-password@db.internal/shop")
	p.add("shop-prod", "STRIPE_SECRET_KEY", "sk_live_FAKE_stripe_value")
	return p
}

func (p *person) open() *scenario.Session {
	p.t.Helper()
	window, err := ui.New(ui.Options{Home: p.Vault.Home, Dir: p.dir, Opened: func(a *app.App) {
		a.Clipboard.Folders = p.toolFolders
		if p.hurried {
			a.RevealTime, a.ClipboardTime = 150*time.Millisecond, 150*time.Millisecond
		}
	}}, &p.terminal)
	check(p.t, err)
	return scenario.Start(p.t, window)
}

func (p *person) project() sets.Project { return must(p.Project(p.dir)) }

func (p *person) set(name string) *vault.Set { return must(p.Find(p.project(), name)) }

func (p *person) add(set, name, value string) {
	must(p.Add(sets.Target{Project: p.project(), Set: set}, sets.New{Name: name, Value: secret.New(value)}))
}

func (p *person) update(name string, change func(*vault.Entry)) {
	must(p.Vault.Edit(p.set("shop"), func(d *vault.Draft) error { return d.Update(name, change) }))
}

// holds checks a stored value, or with "" that there is none.
func (p *person) holds(set, name, want string) {
	p.t.Helper()
	if got, _ := p.Vault.Value(p.set(set), name); got.Reveal() != want {
		p.t.Fatalf("%s in %s is %q, want %q", name, set, got, want)
	}
}

func (p *person) use(names ...string) {
	_, _, err := p.Use(p.project(), false, must(p.FindAll(p.project(), names)))
	check(p.t, err)
}

func (p *person) uses(want string) {
	p.t.Helper()
	if got := strings.Join(sets.Layers{Sets: p.Bound(p.project())}.SetNames(), " "); got != want {
		p.t.Fatalf("the project uses %q, want %q", got, want)
	}
}

func (p *person) write(name, text string) {
	path := filepath.Join(p.dir, name)
	check(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(p.t, os.WriteFile(path, []byte(text), 0o600))
}

func (p *person) exists(name string) bool {
	_, err := os.Stat(filepath.Join(p.dir, name))
	return err == nil
}

func (p *person) git(args ...string) {
	p.t.Helper()
	if out, err := p.tryGit(args...); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p *person) tryGit(args ...string) ([]byte, error) {
	gittest.Need(p.t)
	git := exec.Command("git", append([]string{"-c", "user.name=tester", "-c", "user.email=tester@example.com", "-c", "init.defaultBranch=main"}, args...)...)
	git.Dir, git.Env = p.dir, append(os.Environ(), "HUSH_HOME="+p.Vault.Home)
	return git.CombinedOutput()
}

func (p *person) commit() {
	p.git("add", "-A")
	p.git("commit", "-qm", "change")
}
