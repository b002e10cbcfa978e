package vault_test

import (
	"errors"
	"io/fs"
	"log"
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

func TestMain(m *testing.M) {
	// git runs this binary as its merge driver.
	vault.Program = os.Executable
	if len(os.Args) == 5 && os.Args[1] == vault.MergeCommand {
		err := vault.Open(os.Getenv("HUSH_HOME")).MergeFiles(os.Args[2], os.Args[3], os.Args[4])
		if errors.Is(err, vault.ErrMergeConflict) {
			log.Print(err)
			os.Exit(vault.MergeConflictExit)
		} else if err != nil {
			log.Fatal(err)
		}
		return
	}
	for name, value := range map[string]string{
		"HUSH_KEYRING": "off", "HUSH_IDENTITY": "", "USER": "lead", "GORACE": "atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.DevNull,
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		_ = os.Setenv(name, value)
	}
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} {
		_ = os.Unsetenv(name)
	}
	m.Run()
}

type values = map[string]string

// machine is one person's home, and their clone. Its set is named "shop".
type machine struct {
	*vault.Vault
	t    testing.TB
	repo vault.Repo
}

func newMachine(t testing.TB) *machine {
	root := t.TempDir()
	dir := filepath.Join(root, "shop")
	return &machine{vault.Open(filepath.Join(root, "home")), t, vault.Repo{ID: dir, Dir: dir}}
}

// library returns a machine with a library set.
func library(t testing.TB, secrets values) *machine {
	m := newMachine(t)
	_, _, err := m.Create("shop", put(secrets))
	m.ok(err)
	return m
}

// team returns a machine that has shared a set and committed it.
func team(t testing.TB, secrets values) *machine {
	m := library(t, secrets)
	m.ok(os.Mkdir(m.repo.Dir, 0o700))
	m.git("init", "-q", "--template=", "-b", "main")
	m.ok(m.Share(m.set(), m.repo))
	m.commit()
	return m
}

// clone returns a machine with a key of its own and a clone of m's repository.
func (m *machine) clone(options ...string) *machine {
	other := newMachine(m.t)
	_, err := other.Keys.Ensure()
	m.ok(err)
	m.git(slices.Concat([]string{"clone", "-q", "--template="}, options, []string{m.repo.Dir, other.repo.Dir})...)
	return other
}

// invite returns a new member who has used the set.
func (m *machine) invite(name string) *machine {
	m.t.Helper()
	other := m.clone()
	m.ok(m.AddMember(name, other.key(), m.set()))
	other.pull(m)
	_, err := other.Trust(other.set())
	m.ok(err)
	return other
}

func (m *machine) key() string {
	id, err := m.Keys.Ensure()
	m.ok(err)
	return string(id.Public())
}

func (m *machine) git(args ...string) string {
	m.t.Helper()
	out, err := m.tryGit(args...)
	if err != nil {
		m.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (m *machine) tryGit(args ...string) (string, error) {
	gittest.Need(m.t)
	cmd := exec.Command("git", append([]string{"-C", m.repo.Dir, "-c", "maintenance.auto=false"}, args...)...)
	cmd.Env = append(os.Environ(), "HUSH_HOME="+m.Home)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m *machine) commit() {
	m.t.Helper()
	if m.git("add", "-Av") != "" {
		m.git("commit", "-qm", "change")
	}
}

// pull commits on both sides and merges. A conflict that the driver reports is committed as it is.
func (m *machine) pull(from *machine) {
	m.t.Helper()
	m.commit()
	from.commit()
	out, err := m.tryGit("pull", "-q", "--no-rebase", "--no-edit", from.repo.Dir, "HEAD")
	if err != nil && strings.Contains(out, "settle it in hush's window") {
		m.git("commit", "-qam", "merge")
	} else if err != nil {
		m.t.Fatalf("git pull: %v\n%s", err, out)
	}
}

func (m *machine) set() *vault.Set {
	m.t.Helper()
	set := m.ProjectSet(m.repo, "shop")
	if set == nil {
		set = m.LibrarySet("shop")
	}
	if set == nil {
		m.t.Fatal("there is no set named shop")
	}
	return set
}

func (m *machine) file() string {
	m.t.Helper()
	data, err := os.ReadFile(m.set().Path)
	m.ok(err)
	return string(data)
}

func (m *machine) write(text string) {
	m.t.Helper()
	m.ok(os.WriteFile(m.set().Path, []byte(text), 0o600))
}

// line returns the file's first line for a name, with its line end.
func (m *machine) line(name string) string {
	m.t.Helper()
	for line := range strings.Lines(m.file()) {
		if strings.HasPrefix(line, name+" ") {
			return line
		}
	}
	m.t.Fatalf("no line for %s", name)
	return ""
}

func (m *machine) replace(old, text string) {
	m.t.Helper()
	if !strings.Contains(m.file(), old) {
		m.t.Fatalf("the file does not hold %q", old)
	}
	m.write(strings.Replace(m.file(), old, text, 1))
}

func put(secrets values) func(*vault.Draft) error {
	return func(d *vault.Draft) error {
		for name, value := range secrets {
			entry, _ := d.Get(name)
			entry.Name, entry.Value = name, secret.New(value)
			if err := d.Put(entry); err != nil {
				return err
			}
		}
		return nil
	}
}

func (m *machine) edit(edit func(*vault.Draft) error) vault.Change {
	m.t.Helper()
	change, err := m.Edit(m.set(), edit)
	m.ok(err)
	return change
}

func (m *machine) put(name, value string) vault.Change {
	m.t.Helper()
	return m.edit(put(values{name: value}))
}

func (m *machine) update(name string, change func(*vault.Entry)) vault.Change {
	m.t.Helper()
	return m.edit(func(d *vault.Draft) error { return d.Update(name, change) })
}

func (m *machine) remove(name string) vault.Change {
	m.t.Helper()
	return m.edit(func(d *vault.Draft) error { return d.Delete(name) })
}

func (m *machine) expel(name string) []string {
	m.t.Helper()
	rotate, err := m.RemoveMember(m.set(), name)
	m.ok(err)
	return rotate
}

func (m *machine) secret(name string) vault.Secret {
	m.t.Helper()
	secret, ok := m.set().Secret(name)
	if !ok {
		m.t.Fatalf("no secret named %s", name)
	}
	return secret
}

func (m *machine) read(set *vault.Set) (values, error) {
	entries, err := m.Entries(set)
	got := values{}
	for _, entry := range entries {
		got[entry.Name] = entry.Value.Reveal()
	}
	return got, err
}

func (m *machine) has(want values) {
	m.t.Helper()
	m.hasIn(m.set(), want)
}

func (m *machine) hasIn(set *vault.Set, want values) {
	m.t.Helper()
	if got, err := m.read(set); err != nil || !maps.Equal(got, want) {
		m.t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

// refuses checks that the set gives no value, for this reason.
func (m *machine) refuses(why string) {
	m.t.Helper()
	_, err := m.Entries(m.set())
	m.fails(err, why)
}

// notices checks that there is one notice for each text.
func (m *machine) notices(want ...string) {
	m.t.Helper()
	if got := m.set().Notices; !slices.EqualFunc(got, want, strings.Contains) {
		m.t.Fatalf("notices are %q, want %q", got, want)
	}
}

// remembers checks the history's values, newest first.
func (m *machine) remembers(want ...string) {
	m.t.Helper()
	earlier, _, err := m.History(m.set(), vault.RecentChanges)
	m.ok(err)
	var got []string
	for _, e := range earlier {
		got = append(got, e.Value.Reveal())
	}
	same(m.t, got, want...)
}

func (m *machine) ok(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// fails checks that an error says why, gives a next step and quotes no value.
func (m *machine) fails(err error, why string) {
	m.t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), "\nhint: ") || strings.Contains(err.Error(), "FAKE") {
		m.t.Fatalf("got error %v, want one that says %q", err, why)
	}
}

func second[T any](_ T, err error) error { return err }

func same[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func names(members []vault.Member) (names []string) {
	for _, member := range members {
		names = append(names, member.Name)
	}
	slices.Sort(names)
	return names
}

// files returns the content of every file below dir.
func (m *machine) files(dir string) values {
	found := values{}
	m.ok(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		found[path] = string(data)
		return err
	}))
	return found
}

func alwaysAsk(on bool) func(*vault.Draft) error {
	return func(d *vault.Draft) error {
		d.AlwaysAsk = on
		return nil
	}
}
