package keystore

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	"filippo.io/age/plugin"

	"hush/vault/identity"
	"hush/vault/startup"
)

// TestMain lets the test binary play other programs, each with a bus of its own.
func TestMain(m *testing.M) {
	startup.Finish()
	identity.WorkFactor = 8
	if filepath.Base(os.Args[0]) == "age-plugin-pin" {
		os.Exit(pinPlugin())
	}
	if action := os.Getenv("TEST_ACTION"); action != "" {
		act(Open(os.Getenv("TEST_HOME")), action)
		return
	}
	os.Setenv("HUSH_KEYRING", "off")
	os.Unsetenv(Variable)
	m.Run()
}

// act prints the kind of store and the public key, or the error.
func act(s *Store, action string) {
	var err error
	switch action {
	case "ensure":
		_, err = s.Ensure()
	case "as an agent":
		s.NoDialogs = true
		_, err = s.Identity()
	case "peek":
		fmt.Println(s.Unprompted())
		return
	case "lock":
		err = s.MoveToPassphrase("FAKE phrase")
	case "unlock":
		err = errors.Join(s.Unlock("FAKE phrase"), s.MoveToDefault())
	}
	if err != nil {
		fmt.Println("error:", err)
		return
	}
	id, _ := s.Identity()
	kind, _ := s.Kind()
	fmt.Println(kind, id.Public())
}

func inProcess(home, action string, env ...string) string {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append([]string{"TEST_ACTION=" + action, "TEST_HOME=" + home, "GORACE=atexit_sleep_ms=0"}, env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Sprint(err, string(out))
	}
	return strings.TrimSpace(string(out))
}

func createAtOnce(t *testing.T, home string, kind Kind, env ...string) string {
	t.Helper()
	var results [16]string
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = inProcess(home, "ensure", env...) })
	}
	wg.Wait()
	for _, result := range results {
		if result != results[0] || !strings.HasPrefix(result, string(kind)+" hush_age1") {
			t.Fatalf("processes disagree:\n%s\n%s", results[0], result)
		}
	}
	return results[0]
}

func answers(list ...string) func(Question) (string, error) {
	return func(Question) (string, error) {
		if len(list) == 0 {
			return "", errors.New("asked once too often")
		}
		answer := list[0]
		list = list[1:]
		return answer, nil
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fresh(t *testing.T) (*Store, *identity.Identity) {
	t.Helper()
	s := Open(filepath.Join(t.TempDir(), "home"))
	id, err := s.Ensure()
	check(t, err)
	return s, id
}

func content(t *testing.T, s *Store) string {
	t.Helper()
	data, err := os.ReadFile(s.Path())
	check(t, err)
	return string(data)
}

func wantKey(t *testing.T, s *Store, kind Kind, want *identity.Identity) {
	t.Helper()
	id, err := s.Identity()
	check(t, err)
	if got, _ := s.Kind(); got != kind || id.Secret() != want.Secret() {
		t.Fatalf("store is %s, want %s; same key: %v", got, kind, id.Secret() == want.Secret())
	}
}

func TestFirstKeyGoesToAnOwnerOnlyAgeFile(t *testing.T) {
	s := Open(filepath.Join(t.TempDir(), "home"))
	var notices []string
	s.Notify = func(line string) { notices = append(notices, line) }
	if _, err := s.Identity(); !errors.Is(err, ErrAbsent) {
		t.Fatalf("got %v, want ErrAbsent", err)
	}
	id, err := s.Ensure()
	check(t, err)
	wantKey(t, Open(s.home), File, id)
	if info, _ := os.Stat(s.Path()); info.Mode().Perm() != 0o600 || len(notices) != 1 {
		t.Errorf("mode %v, notices %q", info.Mode(), notices)
	}
	if _, err := age.ParseIdentities(strings.NewReader(content(t, s))); err != nil {
		t.Error(err)
	}
}

func TestSixteenProcessesMakeOneKey(t *testing.T) {
	createAtOnce(t, t.TempDir(), File, "HUSH_KEYRING=off")
}

func TestFirstPassphrase(t *testing.T) {
	for kind, typed := range map[Kind][]string{File: {""}, Passphrase: {"FAKE", "FAKE"}, None: {"FAKE", "FAKF"}} {
		s := Open(t.TempDir())
		s.Prompt = answers(typed...)
		_, err := s.Ensure()
		if got, _ := s.Kind(); got != kind || (err != nil) != (kind == None) {
			t.Errorf("%q: store %s, error %v", typed, got, err)
		}
	}
}

func TestPassphrase(t *testing.T) {
	s, id := fresh(t)
	check(t, s.MoveToPassphrase("FAKE phrase"))
	if strings.Contains(content(t, s), id.Secret()) {
		t.Fatal("the key is still in the clear")
	}
	s.Forget()
	if _, err := s.Ensure(); !errors.Is(err, ErrLocked) || s.Unlocked() {
		t.Fatalf("got %v, want ErrLocked", err)
	}
	if public, _ := s.Public(); public != id.Public() {
		t.Error("the public key needs no unlocking")
	}
	for _, wrong := range []string{"", "other"} {
		if err := s.Unlock(wrong); !errors.Is(err, ErrWrongPassphrase) {
			t.Errorf("Unlock(%q) = %v", wrong, err)
		}
	}
	s.Prompt = answers("typo", "FAKE phrase")
	wantKey(t, s, Passphrase, id)
	check(t, s.MoveToFile())
	wantKey(t, Open(s.home), File, id)
}

func TestParallelCallsAskOnce(t *testing.T) {
	s, _ := fresh(t)
	check(t, s.MoveToPassphrase("FAKE"))
	s.Forget()
	var asked atomic.Int32
	s.Prompt = func(Question) (string, error) { asked.Add(1); return "FAKE", nil }
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { _, _ = s.Identity() })
	}
	wg.Wait()
	if asked.Load() != 1 || !s.Unlocked() {
		t.Errorf("asked %d times", asked.Load())
	}
}

func TestDamagedRecordIsNeverReplaced(t *testing.T) {
	s, id := fresh(t)
	other, _ := identity.Generate()
	good := content(t, s)
	for name, text := range map[string]string{
		"empty":     "",
		"cut":       good[:len(good)-9],
		"newer":     strings.Replace(good, "identity: 1", "identity: 2", 1),
		"other key": strings.Replace(good, id.Secret(), other.Secret(), 1),
	} {
		check(t, os.WriteFile(s.Path(), []byte(text), 0o600))
		_, err := Open(s.home).Ensure()
		if err == nil || strings.Contains(err.Error(), "AGE-SECRET") || !strings.Contains(err.Error(), "hint:") || content(t, s) != text {
			t.Errorf("%s: %v", name, err)
		}
	}
	check(t, os.WriteFile(s.Path(), []byte("\ufeff"+strings.ReplaceAll(good, "\n", "\r\n")), 0o600))
	wantKey(t, Open(s.home), File, id)
}

func TestEnvironmentWinsAndWritesNothing(t *testing.T) {
	id, _ := identity.Generate()
	home := filepath.Join(t.TempDir(), "none")
	t.Setenv(Variable, id.Secret()+"\n")
	_, err := Open(home).Ensure()
	check(t, err)
	wantKey(t, Open(home), Environment, id)
	if Open(home).MoveToFile() == nil {
		t.Error("a supplied key was stored")
	}
	t.Setenv(Variable, "FAKE-not-a-key")
	if _, err := Open(home).Ensure(); err == nil || strings.Contains(err.Error(), "FAKE") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(home); err == nil {
		t.Error("the home was made")
	}
}

func TestAdopt(t *testing.T) {
	occupied, id := fresh(t)
	s := Open(t.TempDir())
	check(t, s.Adopt(id))
	check(t, s.Adopt(id))
	wantKey(t, Open(s.home), File, id)

	other, _ := identity.Generate()
	if err := occupied.Adopt(other); !errors.Is(err, ErrOtherKey) {
		t.Errorf("got %v, want ErrOtherKey", err)
	}
}

func TestAdoptReplacesOnlyADamagedRecord(t *testing.T) {
	s, id := fresh(t)
	check(t, s.MoveToPassphrase("forgotten"))
	sealed, err := os.ReadFile(s.Path())
	check(t, err)
	for text, replaced := range map[string]bool{
		string(sealed): false,
		"# hush identity: 1\n# store: keyring\n# item: far\n# public: " + string(id.Public()) + "\n": false,
		"# hush identity: 2\n":           false,
		string(sealed[:len(sealed)-200]): true,
		"oops\n":                         true,
	} {
		s := Open(t.TempDir())
		s.Prompt = func(q Question) (string, error) { return "a wrong guess", nil }
		check(t, os.WriteFile(s.Path(), []byte(text), 0o600))
		if err := s.Adopt(id); !errors.Is(err, errNewer) {
			check(t, err)
		}
		now, _ := os.ReadFile(s.Path())
		kept, _ := filepath.Glob(s.Path() + ".before-*")
		if string(now) != text != replaced || len(kept) > 0 != replaced {
			t.Errorf("%.40q became %.40q, beside %q", text, now, kept)
		}
	}
}

// pinPlugin is a hardware key in software: its identity holds an X25519 key,
// which it uses only when given the PIN.
func pinPlugin() int {
	p, _ := plugin.New("pin")
	p.HandleIdentityAsRecipient(func(data []byte) (age.Recipient, error) {
		key, err := age.ParseX25519Identity(string(data))
		return key.Recipient(), err
	})
	p.HandleIdentity(func(data []byte) (age.Identity, error) {
		key, err := age.ParseX25519Identity(string(data))
		return pinIdentity{p, key}, err
	})
	return p.Main()
}

type pinIdentity struct {
	plugin *plugin.Plugin
	key    age.Identity
}

func (id pinIdentity) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	if pin, _ := id.plugin.RequestValue("PIN:", true); pin != "1234" {
		return nil, errors.New("wrong PIN")
	}
	return id.key.Unwrap(stanzas)
}

func TestPlugin(t *testing.T) {
	install := func() {
		bin := t.TempDir()
		self, _ := os.Executable()
		check(t, os.Symlink(self, filepath.Join(bin, "age-plugin-pin")))
		t.Setenv("PATH", bin)
		t.Setenv("GORACE", "atexit_sleep_ms=0")
	}
	s, id := fresh(t)
	hardware, _ := age.GenerateX25519Identity()
	file := filepath.Join(t.TempDir(), "identity.txt")
	check(t, os.WriteFile(file, []byte("# made by the plugin\r\n"+plugin.EncodeIdentity("pin", []byte(hardware.String()))+"\r\n"), 0o600))
	if err := s.MoveToPlugin(file); err == nil || !strings.Contains(err.Error(), "not on PATH") {
		t.Errorf("with no plugin: %v", err)
	}
	install()
	s.Prompt = answers("0000")
	if s.MoveToPlugin(file) == nil {
		t.Error("moved to a plugin that could not give the key back")
	}
	wantKey(t, Open(s.home), File, id)

	s.Prompt = answers("1234")
	check(t, s.MoveToPlugin(file))
	s = Open(s.home)
	if _, err := s.Identity(); !errors.Is(err, ErrLocked) || strings.Contains(content(t, s), id.Secret()) {
		t.Errorf("got %v, want ErrLocked", err)
	}
	check(t, s.Unlock("1234"))
	wantKey(t, s, Plugin, id)

	install()
	if err := Open(s.home).Unlock("1234"); err == nil || !strings.Contains(err.Error(), "PATH leads to") {
		t.Errorf("another program of that name: %v", err)
	}
}
