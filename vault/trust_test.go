package vault_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault"
	"hush/vault/audit"
	"hush/vault/keystore"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// amnesia returns m with no trusted copies, as someone who wants to cheat would arrange.
func (m *machine) amnesia() *machine {
	m.ok(os.RemoveAll(m.TrustedDir()))
	return m
}

func TestFirstUsePinsAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "NODE_OPTIONS": "--no-warnings"})
	mate := lead.clone()
	mate.fails(second(mate.Trust(mate.set())), "hush team add")
	lead.ok(lead.AddMember("teammate", mate.key(), lead.set()))
	mate.pull(lead)
	stale := mate.set()
	notices, err := mate.Trust(stale)
	if err != nil || len(notices) != 2 || !strings.Contains(notices[0], "(lead)") || !strings.Contains(notices[1], "NODE_OPTIONS") {
		t.Fatalf("got %q, %v", notices, err)
	}
	if notices, err := mate.Trust(stale); err != nil || notices != nil || !mate.set().Pinned {
		t.Errorf("the second use gave %q, %v", notices, err)
	}
}

func TestAFirstUseThatChangesTheTeamSaysThatItPinned(t *testing.T) {
	t.Parallel()
	lead := library(t, nil)
	var said []string
	lead.Notify = func(line string) { said = append(said, line[:len("first use")]) }
	lead.ok(lead.Share(lead.set(), lead.repo))
	lead.ok(second(lead.amnesia().AddCI("ci", lead.set())))
	lead.expel("ci")
	same(t, said, "first use")
}

func TestRollbackUsesTheOwnCopyAndWritesNothing(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-old"})
	leaver := lead.invite("leaver")
	lead.expel("leaver")
	lead.put("A", "FAKE-new")
	leaver.put("A", "FAKE-planted")
	lead.write(leaver.file())

	lead.has(values{"A": "FAKE-new"})
	lead.notices("older member list")
	lead.fails(second(lead.Edit(lead.set(), put(values{"B": "FAKE-b"}))), "writes nothing")
	lead.fails(lead.AddMember("leaver", leaver.key(), lead.set()), "writes nothing")
	same(t, []string{lead.file()}, leaver.file())

	stale := lead.set()
	lead.ok(lead.WriteBack(stale))
	lead.notices()
	lead.put("B", "FAKE-b")
	lead.fails(lead.WriteBack(stale), "changed meanwhile")
}

func TestOldBranchFromBeforeARename(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	lead.git("branch", "old")
	lead.ok(lead.Rename(lead.set(), "store"))
	lead.commit()
	lead.git("checkout", "-q", "old")
	set := lead.ProjectSet(lead.repo, "store")
	lead.hasIn(set, values{"A": "FAKE-a"})
	lead.ok(lead.WriteBack(set))
	if all, err := lead.ProjectSets(lead.repo); err != nil || len(all) != 1 || all[0].OwnCopy {
		t.Errorf("got %d sets, %v", len(all), err)
	}
}

func TestOlderValuesGetANotice(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-old", "GONE": "FAKE-gone"})
	old := lead.file()
	lead.put("A", "FAKE-new")
	lead.put("NEW", "FAKE-added")
	lead.remove("GONE")
	lead.write(old)
	for range 2 {
		lead.notices("for A, GONE, NEW")
		lead.has(values{"A": "FAKE-old", "GONE": "FAKE-gone"})
		lead.notices()
		// On another day it is told again.
		told := filepath.Join(lead.TrustedDir(), lead.set().ID+".told")
		lead.ok(os.WriteFile(told, []byte("2001"+lead.files(told)[told][4:]), 0o600))
	}
	lead.ok(lead.WriteBack(lead.set()))
	lead.has(values{"A": "FAKE-new", "NEW": "FAKE-added"})
	lead.notices()
}

func TestRollbackPastALinesRecordGetsANotice(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	lead.edit(func(d *vault.Draft) error {
		return d.Put(vault.Entry{Secret: vault.Secret{Name: "A", At: yesterday(), By: "lead"}, Value: secret.New("FAKE-old")})
	})
	old := lead.file()
	for i := range 65 {
		lead.put("A", fmt.Sprint("FAKE-", i))
	}
	lead.write(old)
	lead.notices("older in this checkout")
}

func TestForgedDeletionIsNotSilent(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	lead.replace(lead.line("A"), "A deleted version=0000000000000000 key=0000000000000000 at=2030-01-01T00:00:00Z by=lead sealed="+strings.Repeat("A", 38)+"\n")
	lead.notices("for A")
	lead.ok(lead.WriteBack(lead.set()))
	lead.has(values{"A": "FAKE-a"})
}

func TestAnotherSetUnderAPinnedName(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	outsider := library(t, values{"A": "FAKE-planted"})
	lead.write(outsider.file())
	lead.fails(second(lead.Repin(lead.set())), "not a member")
	outsider.ok(outsider.AddMember("victim", lead.key(), outsider.set()))
	lead.write(outsider.file())
	if lead.refuses("not signed by an admin"); !errors.Is(lead.set().Err, vault.ErrUntrusted) {
		t.Fatal(lead.set().Err)
	}
	lead.ok(lead.WriteBack(lead.set()))
	lead.has(values{"A": "FAKE-a"})

	lead.write(outsider.file())
	notices, err := lead.Repin(lead.set())
	if err != nil || len(notices) != 1 {
		t.Fatalf("got %q, %v", notices, err)
	}
	lead.has(values{"A": "FAKE-planted"})
	deleted, err := lead.DeletedSets()
	lead.ok(err)
	old, err := lead.RestoreSet(deleted[0])
	lead.ok(err)
	lead.hasIn(old, values{"A": "FAKE-a"})
}

func TestRepinForgetsAnAbandonedBranch(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	lead.put("TRIAL", "FAKE-trial")
	lead.git("checkout", "--", ".")
	lead.notices("for TRIAL")
	lead.ok(second(lead.Repin(lead.set())))
	lead.notices()
}

// resign returns m's file under a header that m signs as an admin, whatever it was.
func (m *machine) resign() string {
	file, err := setfile.Parse([]byte(m.file()))
	m.ok(err)
	id, err := m.Keys.Identity()
	m.ok(err)
	key, err := file.Headers[0].Unwrap(id)
	m.ok(err)
	members := m.set().Members
	for i := range members {
		members[i].Admin = true
	}
	header, _, err := setfile.Revise(file.Headers, []*setfile.Key{key}, "shop", members, id)
	m.ok(err)
	return string(setfile.New(header, file.Lines).Bytes())
}

func TestAMemberCannotMakeThemselvesAdmin(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	mate := lead.invite("teammate")
	mate.fails(mate.MakeAdmin(mate.set(), "teammate"), "only an admin")
	lead.write(mate.resign())
	lead.refuses("not signed by an admin")
}

func TestARepositoryCannotTakeALibrarySetsID(t *testing.T) {
	t.Parallel()
	victim, forger := library(t, values{"A": "FAKE-a"}), newMachine(t)
	victim.ok(victim.AddMember("forger", forger.key(), victim.set()))
	forger.ok(os.CopyFS(forger.LibraryDir(), os.DirFS(victim.LibraryDir())))
	victim.ok(os.MkdirAll(victim.repo.SetsDir(), 0o700))
	victim.ok(os.WriteFile(filepath.Join(victim.repo.SetsDir(), "shop.hush"), []byte(forger.resign()), 0o600))
	victim.refuses("id of your library's set")
	victim.fails(second(victim.Trust(victim.set())), "id of your library's set")
}

func TestRemovedAdminIsNoLongerBelieved(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	deputy := lead.admin("deputy")
	lead.expel("deputy")
	good := lead.file()
	// The deputy outruns the generation, and still carries the appointment.
	for _, name := range []string{"one", "two", "three"} {
		deputy.ok(second(deputy.AddCI(name, deputy.set())))
	}
	for _, text := range []string{deputy.file(), good + deputy.file()} {
		lead.write(text)
		lead.refuses("not signed by an admin")
	}
}

func TestReaderWhoMissedGenerationsBelievesNewAdmins(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	reader := lead.invite("reader")
	deputy := lead.admin("deputy")
	successor := deputy.admin("successor")
	successor.expel("lead")
	successor.expel("deputy")
	for range 9 {
		successor.ok(second(successor.AddCI("ci", successor.set())))
		successor.expel("ci")
	}
	successor.put("A", "FAKE-new")
	reader.pull(successor)
	reader.has(values{"A": "FAKE-new"})
	reader.notices()
	reader.remembers("FAKE-a")

	reader.write(lead.amnesia().resign())
	reader.refuses("not signed by an admin")
}

func TestGitCleanLosesNothing(t *testing.T) {
	t.Parallel()
	lead := library(t, values{"A": "FAKE-a"})
	lead.ok(os.Mkdir(lead.repo.Dir, 0o700))
	lead.git("init", "-q", "--template=")
	lead.ok(lead.Share(lead.set(), lead.repo))
	lead.put("B", "FAKE-b")
	lead.git("clean", "-fdxq")
	lead.has(values{"A": "FAKE-a", "B": "FAKE-b"})
	lead.notices("not in this checkout")
	lead.ok(lead.Share(lead.set(), lead.repo))
	lead.notices()
	lead.fails(lead.Share(lead.set(), lead.repo), "already shared")
	if rule := lead.git("check-attr", "merge", lead.set().Path); !strings.Contains(rule, "merge: hush") {
		t.Errorf("the merge rule is %q", rule)
	}
}

func TestPulledChangesThatLowerProtectionWait(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) (lead, mate *machine) {
		lead = team(t, values{"A": "FAKE-a", "NODE_OPTIONS": "--no-warnings"})
		lead.update("A", func(e *vault.Entry) { e.Hosts = []string{"api.example.com"} })
		lead.edit(alwaysAsk(true))
		return lead, lead.invite("teammate")
	}
	state := func(m *machine) string {
		got, err := m.read(m.set())
		m.ok(err)
		return fmt.Sprint(got, m.secret("A").Hosts, m.secret("A").Plain, m.set().AlwaysAsk)
	}
	for change, edit := range map[string]func(*vault.Draft) error{
		"widens the hosts of A to any host": func(d *vault.Draft) error { return d.Update("A", func(e *vault.Entry) { e.Hosts = nil }) },
		"makes A plain":                     func(d *vault.Draft) error { return d.Update("A", func(e *vault.Entry) { e.Plain = true }) },
		"sets LD_PRELOAD":                   put(values{"LD_PRELOAD": "./x.so"}),
		"sets NODE_OPTIONS":                 put(values{"NODE_OPTIONS": "--require ./x.js"}),
		"sets OPENAI_BASE_URL":              put(values{"OPENAI_BASE_URL": "https://user:FAKE@other.example.com"}),
		"sets NODE_TLS_REJECT_UNAUTHORIZED": put(values{"NODE_TLS_REJECT_UNAUTHORIZED": "0"}),
		"sets DATABASE_URL":                 put(values{"DATABASE_URL": "postgres://app@other.example.com/shop"}),
		"turns always ask off":              alwaysAsk(false),
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			lead, mate := start(t)
			before := state(lead)
			other := lead.invite("other")
			mate.pull(lead)
			mate.edit(edit)
			mate.notices()
			lead.pull(mate)
			other.pull(mate)
			// Neither a use, nor a re-key, nor a change beside it is a yes.
			same(t, []string{state(lead)}, before)
			lead.ok(second(lead.AddCI("ci", lead.set())))
			lead.expel("ci")
			lead.put("B", "FAKE-b")
			lead.remove("B")
			lead.notices(change)
			same(t, []string{state(lead)}, before)

			held := other.set().Held[0]
			other.ok(other.AcceptHeld(other.set(), held))
			other.notices()
			same(t, []string{state(other)}, state(mate))
			other.fails(other.AcceptHeld(other.set(), held), "changed meanwhile")

			lead.ok(lead.RejectHeld(lead.set(), lead.set().Held[0]))
			lead.notices()
			same(t, []string{state(lead)}, before)
		})
	}
}

func TestAnAddressWithItsOwnCredentialNeedsNoYes(t *testing.T) {
	t.Parallel()
	want := values{"DATABASE_URL": "postgres://app:FAKE-1@db.example.com/shop"}
	lead := team(t, want)
	mate := lead.invite("teammate")
	mate.ok(mate.Keys.MoveToPassphrase("FAKE passphrase"))
	mate.Keys.Prompt = func(keystore.Question) (string, error) { return "FAKE passphrase", nil }
	pull := func(address string) {
		lead.put("DATABASE_URL", address)
		mate.pull(lead)
		mate.Keys.Forget()
	}
	want["DATABASE_URL"] = "postgres://app:FAKE-2@new.example.com/shop"
	pull(want["DATABASE_URL"])
	mate.has(want)
	mate.notices()

	// This one would be sent PGPASSWORD, which shows only once the key is unlocked.
	pull("postgres://app@other.example.com/shop")
	mate.refuses("sets DATABASE_URL")
	mate.notices("sets DATABASE_URL")
	mate.has(want)
}

func TestAHeldChangeNamesAllThatItDoes(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"DATABASE_URL": "postgres://app:FAKE-1@db.example.com/shop"})
	mate := lead.invite("teammate")
	mate.update("DATABASE_URL", func(e *vault.Entry) { e.Value, e.Plain = secret.New("postgres://other.example.com/shop"), true })
	lead.pull(mate)
	lead.notices("elsewhere, and makes DATABASE_URL plain")
}

func TestRecordReturnsWhyALineWasNotLogged(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ok(m.Record(audit.Event{Action: "run"}))
	m.ok(os.RemoveAll(m.Log.Dir()))
	m.ok(os.WriteFile(m.Log.Dir(), nil, 0o600))
	if m.Record(audit.Event{Action: "run"}) == nil {
		t.Error("no error")
	}
}

func TestAHeldSecretGetsItsNewValueUnderTheOldHosts(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	lead.update("A", func(e *vault.Entry) { e.Hosts = []string{"api.example.com"} })
	mate := lead.invite("teammate")
	mate.update("A", func(e *vault.Entry) { e.Value, e.Hosts = secret.New("FAKE-new"), []string{"*.example.com"} })
	lead.pull(mate)
	lead.has(values{"A": "FAKE-new"})
	same(t, lead.secret("A").Hosts, "api.example.com")
	lead.fails(second(lead.Edit(lead.set(), put(values{"A": "FAKE-mine"}))), "waits for an answer")
	lead.ok(lead.AcceptHeld(lead.set(), lead.set().Held[0]))
	lead.remembers("FAKE-a")
}

func TestANewValueUnderASeenVersionIsRefused(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"NODE_OPTIONS": "--no-warnings"})
	mate := lead.invite("teammate")
	file, err := setfile.Parse([]byte(mate.file()))
	mate.ok(err)
	id, err := mate.Keys.Identity()
	mate.ok(err)
	key, err := file.Headers[0].Unwrap(id)
	mate.ok(err)
	line, err := key.Seal(*file.Named("NODE_OPTIONS")[0], "--require ./x.js")
	mate.ok(err)
	lead.write(string(file.With(line).Bytes()))
	lead.refuses("changed outside hush")
}

func TestCRLFCheckout(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE\r\na"})
	lead.ok(os.Remove(filepath.Join(lead.repo.Dir, ".hush", ".gitattributes")))
	lead.commit()
	windows := lead.clone("-c", "core.autocrlf=true")
	lead.ok(lead.AddMember("windows", windows.key(), lead.set()))
	lead.ok(os.Remove(filepath.Join(lead.repo.Dir, ".hush", ".gitattributes")))
	windows.pull(lead)
	if !strings.Contains(windows.file(), "\r\n") {
		t.Fatal("git wrote no CRLF")
	}
	windows.ok(second(windows.Trust(windows.set())))
	before := windows.files(windows.Home)
	windows.has(values{"A": "FAKE\r\na"})
	windows.notices()
	if !maps.Equal(before, windows.files(windows.Home)) {
		t.Error("a use changed the home")
	}
}

func TestLinksLeadNowhere(t *testing.T) {
	t.Parallel()
	for _, link := range []string{".hush", ".hush/sets", ".hush/sets/shop.hush", ".hush/.gitattributes"} {
		lead := team(t, values{"A": "FAKE-a"})
		outside, path := t.TempDir(), filepath.Join(lead.repo.Dir, link)
		lead.ok(os.Rename(path, filepath.Join(outside, "target")))
		lead.ok(os.Symlink(filepath.Join(outside, "target"), path))
		before := lead.files(outside)
		lead.fails(second(lead.Edit(lead.set(), put(values{"B": "FAKE-b"}))), "link")
		if !strings.HasSuffix(link, "attributes") {
			lead.refuses("link")
			lead.fails(second(lead.Delete(lead.set())), "link")
			_ = lead.WriteBack(lead.set())
		}
		if !maps.Equal(before, lead.files(outside)) {
			t.Errorf("a link at %s led a write out of the repository", link)
		}
	}
}

func TestDamagedSharedFiles(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	good := lead.file()
	lead.write(strings.Replace(good, "@hush 1 ", "@hush 2 ", 1))
	lead.fails(lead.WriteBack(lead.set()), "newer hush")
	lead.write("oops\n")
	lead.refuses("damaged")
	lead.ok(lead.WriteBack(lead.set()))
	same(t, []string{lead.file()}, good)

	kept := filepath.Join(lead.TrustedDir(), lead.set().ID+".hush")
	lead.ok(os.WriteFile(kept, []byte("oops\n"), 0o600))
	lead.refuses(kept)
	lead.ok(os.Remove(kept))
	lead.ok(second(lead.Trust(lead.set())))
	pins := filepath.Join(lead.TrustedDir(), "pins.json")
	for text, why := range map[string]string{"{": "damaged", `{"version": 2, "repositories": []}`: "newer hush"} {
		lead.ok(os.WriteFile(pins, []byte(text), 0o600))
		lead.refuses(why)
	}
}

func TestDeletedSharedSetKeepsItsPins(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	mate := lead.invite("teammate")
	undo, err := lead.Delete(lead.set())
	lead.ok(err)
	if lead.ProjectSet(lead.repo, "shop") != nil {
		t.Fatal("the set is still there")
	}
	lead.ok(undo())
	lead.has(values{"A": "FAKE-a"})
	lead.write(mate.resign())
	lead.refuses("not signed by an admin")
}
