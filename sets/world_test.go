package sets

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/vault"
	"hush/vault/gittest"
	"hush/vault/secret"
)

type values = map[string]string

// world is a machine whose user's home is root/home. Folders are named from root.
type world struct {
	*Manager
	t    testing.TB
	root string
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, root: realPath(t.TempDir())}
	for name, value := range (values{"HOME": w.dir("home"), "HUSH_KEYRING": "off", "HUSH_IDENTITY": ""}) {
		t.Setenv(name, value)
	}
	w.Manager = Open(filepath.Join(w.root, "home", ".local", "share", "hush"))
	return w
}

func (w *world) dir(name string) string {
	path := filepath.Join(w.root, name)
	w.ok(os.MkdirAll(path, 0o700))
	return path
}

func (w *world) write(name, text string) string {
	path := filepath.Join(w.dir(filepath.Dir(name)), filepath.Base(name))
	w.ok(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (w *world) git(dir string, args ...string) {
	w.t.Helper()
	gittest.Need(w.t)
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = w.dir(dir), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (w *world) repo(dir string) {
	w.git(dir, "init", "-q", "--template=")
	w.git(dir, "commit", "-q", "--allow-empty", "-m", "start")
}

func (w *world) in(dir string) Project {
	w.t.Helper()
	p, err := w.Project(w.dir(dir))
	w.ok(err)
	return p
}

func (w *world) find(dir, name string) *vault.Set {
	w.t.Helper()
	set, err := w.Find(w.in(dir), name)
	w.ok(err)
	return set
}

func (w *world) add(dir, set, name, value string) Saved {
	w.t.Helper()
	saved, err := w.Add(Target{Project: w.in(dir), Set: set}, New{Name: name, Value: secret.New(value)})
	w.ok(err)
	return saved
}

func (w *world) use(dir string, here bool, names ...string) {
	w.t.Helper()
	sets, err := w.FindAll(w.in(dir), names)
	w.ok(err)
	_, _, err = w.Use(w.in(dir), here, sets)
	w.ok(err)
}

// plan writes a file, and plans its import from the file's own folder.
func (w *world) plan(name, text string) *Import {
	w.t.Helper()
	path := w.write(name, text)
	plan, err := w.PlanFile(Target{Project: w.in(filepath.Dir(name))}, path)
	w.ok(err)
	return plan
}

func (w *world) imports(name, text string) Saved {
	w.t.Helper()
	saved, err := w.Import(w.plan(name, text), true)
	w.ok(err)
	return saved
}

// uses checks the sets that a folder gets.
func (w *world) uses(dir string, want ...string) {
	w.t.Helper()
	if got := (Layers{Sets: w.Bound(w.in(dir))}).SetNames(); !slices.Equal(got, want) {
		w.t.Fatalf("%s uses %v, want %v", dir, got, want)
	}
}

func (w *world) holds(set *vault.Set, want values) {
	w.t.Helper()
	set, err := w.Vault.Reload(set)
	w.ok(err)
	entries, err := w.Vault.Entries(set)
	w.ok(err)
	got := values{}
	for _, entry := range entries {
		got[entry.Name] = entry.Value.Reveal()
	}
	if !maps.Equal(got, want) {
		w.t.Fatalf("%s holds %q, want %q", set.Name, got, want)
	}
}

func (w *world) secret(dir, name string) Layered {
	w.t.Helper()
	layers, err := w.Resolve(w.in(dir), nil)
	w.ok(err)
	secret, err := layers.Need(name)
	w.ok(err)
	return secret
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// fails checks that an error says why, gives a next step and quotes no value.
func (w *world) fails(err error, why string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), "\nhint: ") || strings.Contains(err.Error(), "FAKE") {
		w.t.Fatalf("got error %v, want one that says %q", err, why)
	}
}

func (w *world) says(notices []string, want ...string) {
	w.t.Helper()
	if !slices.EqualFunc(notices, want, strings.Contains) {
		w.t.Fatalf("notices are %q, want %q", notices, want)
	}
}

func second[T any](_ T, err error) error { return err }

func same[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
