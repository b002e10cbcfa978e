package runner_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/httpcall"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
)

// frozenHome was written by the first release, for the project /usr. Never regenerate it.
func frozenHome(t *testing.T) *sets.Manager {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HUSH_KEYRING", "off")
	t.Setenv("HUSH_IDENTITY", "")
	if _, err := os.Stat("/usr/bin/echo"); err != nil {
		t.Skip("its grants are for programs in /usr/bin")
	}
	manager := sets.Open(filepath.Join(t.TempDir(), "home"))
	must(t, os.CopyFS(manager.Vault.Home, os.DirFS("testdata/v1-home")))
	must(t, os.Chmod(manager.Vault.Keys.Path(), 0o600))
	// A record's age is in its name.
	records, err := filepath.Glob(manager.Vault.HistoryDir() + "/*")
	must(t, err)
	_, rest, _ := strings.Cut(filepath.Base(records[0]), "-")
	must(t, os.Rename(records[0], filepath.Join(manager.Vault.HistoryDir(), fmt.Sprint(time.Now().UnixNano(), "-", rest))))
	return manager
}

func frozenRun(run runner.Run, args ...string) runner.Request {
	run.Args, run.Environ = args, []string{"HOME=/home/you", "PATH=/usr/bin"}
	return runner.Request{Caller: runner.Caller{Agent: true}, Dir: "/usr", Sets: []string{"shop"}, Run: &run}
}

func frozenCall(path string) runner.Request {
	return runner.Request{Caller: runner.Caller{Agent: true}, Dir: "/usr", HTTP: &httpcall.Call{URL: "http://localhost:9" + path, Headers: []string{"Authorization: Bearer $LOCAL_TOKEN"}}}
}

func TestTheFirstReleasesGrantsHoldAndCoverNothingNew(t *testing.T) {
	gate := runner.New(frozenHome(t))
	for name, c := range map[string]struct {
		request runner.Request
		covered bool
	}{
		"exact":            {frozenRun(runner.Run{}, "true", "exact"), true},
		"prefix":           {frozenRun(runner.Run{}, "echo", "prefix", "two"), true},
		"flags":            {frozenRun(runner.Run{Only: []string{"PORT"}, Stdin: "SESSION_SECRET", Files: []string{"DATABASE_URL"}}, "true", "flags"), true},
		"stand-ins":        {frozenRun(runner.Run{}, "true", "stand-ins"), true},
		"an exact call":    {frozenCall("/v1/exact"), true},
		"a prefix call":    {frozenCall("/v2/things/2/parts"), true},
		"another command":  {frozenRun(runner.Run{}, "true", "other"), false},
		"another call":     {frozenCall("/v1/other"), false},
		"a real value":     {frozenRun(runner.Run{Real: []string{"GITHUB_TOKEN"}}, "true", "exact"), false},
		"another name":     {frozenRun(runner.Run{As: map[string]string{"KEY": "GITHUB_TOKEN"}}, "true", "exact"), false},
		"a .env file":      {frozenRun(runner.Run{Dotenv: true}, "true", "exact"), false},
		"an opened socket": {frozenRun(runner.Run{Allow: []string{"docker"}}, "true", "exact"), false},
	} {
		if got := granted(t, gate, c.request); got != c.covered {
			t.Errorf("%s: granted is %v", name, got)
		}
	}
	must(t, gate.SetAgentsGet("/usr", "GITHUB_TOKEN", terms.Real))
	if granted(t, gate, frozenRun(runner.Run{}, "true", "stand-ins")) || !granted(t, gate, frozenRun(runner.Run{}, "true", "exact")) {
		t.Error("only a grant that was given for real values should cover them")
	}
}

func TestTheFirstReleasesPolicyHistoryAndLogAreWhole(t *testing.T) {
	manager := frozenHome(t)
	gate := runner.New(manager)
	if stored := gate.Rules(); fmt.Sprint(stored.Lists, stored.Problem, len(stored.Grants)) != "{[printenv] [terraform]}6" {
		t.Errorf("rules: %+v", stored)
	}
	earlier, _, err := manager.Vault.History(manager.Vault.LibrarySet("shop"), vault.RecentChanges)
	if err != nil || len(earlier) != 1 || earlier[0].Value.Reveal() != "FAKE-first-session-secret" {
		t.Errorf("history: %v, %v", earlier, err)
	}
	if events, _, err := manager.Vault.Log.Tail(audit.All); err != nil || len(events) != 21 {
		t.Errorf("the log has %d events: %v", len(events), err)
	}
}

func TestTheFirstReleaseCannotEraseNewChoices(t *testing.T) {
	gate := runner.New(frozenHome(t))
	released, err := os.ReadFile(filepath.Join(gate.Home(), "policy.json"))
	must(t, err)
	must(t, gate.SetAgentsGet("/usr", "SESSION_SECRET", terms.MadeUp))
	p, err := gate.Plan(frozenRun(runner.Run{}, "true", "new"))
	must(t, err)
	approval, err := gate.Approve(p, runner.Answer{Verdict: runner.Always})
	must(t, err)
	must(t, gate.Remember(approval, runner.Answer{Verdict: runner.Always}))
	// It rewrites this one file, with the fields that it knows.
	if now, _ := os.ReadFile(filepath.Join(gate.Home(), "policy.json")); !bytes.Equal(now, released) {
		t.Errorf("policy.json now holds:\n%s", now)
	}
	if !granted(t, gate, frozenRun(runner.Run{}, "true", "new")) {
		t.Error("the new grant does not hold")
	}
}
