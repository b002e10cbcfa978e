// Package sharing tests the real binary with several homes, git clones and writers at once.
package sharing

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hush/ui/hushtest"
	"hush/vault/identity"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("HUSH_IDENTITY")
	identity.WorkFactor = 4
	m.Run()
}

const setFile = ".hush/sets/shop.hush"

type person struct {
	*hushtest.World
	t *testing.T
}

func newPerson(t *testing.T) person { return person{hushtest.New(t), t} }

func (p person) with(variables ...string) person { return person{p.With(variables...), p.t} }

// newTeam returns someone who has shared a set and committed it.
func newTeam(t *testing.T, env string) person {
	lead := newPerson(t)
	lead.git("init", "-q", "--template=")
	lead.Stdin(env).Must("import", "-")
	lead.Must("sets", "share", "shop")
	lead.commit()
	return lead
}

func (p person) git(args ...string) {
	p.t.Helper()
	if r := p.Exec("git", append([]string{"-c", "maintenance.auto=false"}, args...)...); r.Exit != 0 {
		p.t.Fatalf("git %v: %s%s", args, r.Stdout, r.Stderr)
	}
}

func (p person) commit() {
	p.git("add", "-A")
	p.git("commit", "-qm", "change", "--allow-empty")
}

func (p person) clone() person {
	p.commit()
	other := newPerson(p.t)
	other.git("clone", "-q", "--template=", p.Dir, ".")
	return other
}

func (p person) pull(from person) {
	p.t.Helper()
	p.commit()
	from.commit()
	p.git("pull", "-q", "--no-rebase", "--no-edit", from.Dir, "HEAD")
}

// pullConflict is a pull at which git must stop.
func (p person) pullConflict(from person) {
	p.t.Helper()
	p.commit()
	from.commit()
	r := p.Exec("git", "pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", from.Dir, "HEAD")
	if p.says(r.Stderr, "then `git add` the file"); r.Exit == 0 || strings.Contains(p.Read(setFile), "<<<<<<<") {
		p.t.Fatalf("git did not stop, or merged as text: %+v", r)
	}
}

func (p person) invite(name string) person {
	other := p.clone()
	p.Must("team", "add", name, strings.TrimSpace(other.Must("key", "show").Stdout), "--set", "shop")
	other.pull(p)
	other.says(other.Must("use", "shop").Stderr, "pinned its admins")
	return other
}

func (p person) add(name, value string) { p.Stdin(value).Must("add", name, "--set", "shop") }

// gets checks the variables, all named X_…, that a command is given, and returns what hush said.
func (p person) gets(want string, flags ...string) string {
	p.t.Helper()
	args := append(append([]string{"run"}, flags...), "--", "sh", "-c", `test "$(echo $(env | grep ^X_ | sort))" = "$WANT" || ! env | grep ^X_`)
	r := p.With("WANT=" + want).Run(args...)
	if r.Exit != 0 {
		p.t.Fatalf("the command did not get %s: exit %d\n%s%s", want, r.Exit, r.Stdout, r.Stderr)
	}
	return r.Stderr
}

func (p person) says(text, want string) {
	p.t.Helper()
	if !strings.Contains(text, want) || strings.Contains(text, "FAKE") {
		p.t.Fatalf("got %q, want %q and no value", text, want)
	}
}

func (p person) fails(r hushtest.Result, why string) {
	p.t.Helper()
	if p.says(r.Stderr, why); r.Exit == 0 || r.Stdout != "" || !strings.Contains(r.Stderr, "hint: ") {
		p.t.Fatalf("got %+v, want a failure with a next step", r)
	}
}

func (p person) cannotRun(why string, flags ...string) {
	p.t.Helper()
	p.fails(p.Run(append(append([]string{"run"}, flags...), "--", "echo", "ran")...), why)
}

func (p person) line(file, name string) string {
	_, rest, _ := strings.Cut(p.Read(file), "\n"+name+" ")
	rest, _, _ = strings.Cut(rest, "\n")
	return name + " " + rest
}

func TestAMemberReadsAndAnOutsiderDoesNot(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_A=FAKE-alpha")
	lead.gets("X_A=FAKE-alpha")
	lead.invite("teammate").gets("X_A=FAKE-alpha")

	outsider := lead.clone()
	outsider.cannotRun("`hush key show`")
	outsider.says(outsider.Must("status").Stdout, "the available sets are shop; to join")
	outsider.says(outsider.Must("list", "--set", "shop").Stdout, "X_A")
	outsider.cannotRun("not a member", "--set", "shop")
	outsider.Must("key", "show")
	outsider.cannotRun("not a member", "--set", "shop")
	outsider.fails(outsider.Run("use", "shop"), "not a member")
	outsider.fails(outsider.Stdin("FAKE-planted").Run("add", "X_B", "--set", "shop"), "not a member")
}

func TestBranchesMergeAndTwoEditsStopTheRun(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_A=FAKE-alpha\nX_B=FAKE-beta\nX_D=FAKE-delta")
	mate := lead.invite("teammate")
	lead.Must("rm", "X_B", "--set", "shop")
	lead.add("X_D", "FAKE-delta2")
	mate.add("X_A", "FAKE-alpha2")
	mate.add("X_C", "FAKE-gamma")
	lead.pull(mate)
	mate.pull(lead)
	for _, p := range []person{lead, mate} {
		if said := p.gets("X_A=FAKE-alpha2 X_C=FAKE-gamma X_D=FAKE-delta2"); said != "" {
			t.Errorf("a clean merge got the notice %q", said)
		}
	}
	lead.add("X_A", "FAKE-same")
	mate.add("X_A", "FAKE-same")
	lead.pull(mate)
	lead.add("X_A", "FAKE-ours")
	mate.add("X_A", "FAKE-theirs")
	lead.pullConflict(mate)
	lead.cannotRun("X_A was changed on two branches")
	lead.says(strings.Join(strings.Fields(lead.Must("list").Stdout), " "), "X_A shop conflict X_C shop secret")
	lead.says(lead.Must("list", "--json").Stdout, `"conflict": true`)
	lead.says(lead.MCP().Call("hush_list_secrets", nil).Text, "X_A (shop, in conflict)\nX_C (shop)")
}

func TestARemovedMemberNeitherReadsNorPlants(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "PORT=3000")
	lead.add("X_A", "FAKE-alpha")
	mate, leaver := lead.invite("teammate"), lead.invite("leaver")
	lead.says(lead.Must("team", "rm", "leaver", "--set", "shop").Stdout, "X_A\n")
	lead.add("X_A", "FAKE-rotated")
	mate.pull(lead)
	mate.gets("X_A=FAKE-rotated")

	before := leaver.Read(setFile)
	leaver.pull(lead)
	leaver.cannotRun("not a member")
	leaver.Write(setFile, before)
	leaver.add("X_A", "FAKE-planted")
	mate.pull(leaver)
	mate.says(mate.gets("X_A=FAKE-rotated"), "uses its own copy")
	mate.fails(mate.Stdin("FAKE-later").Run("add", "X_B", "--set", "shop"), "writes nothing")

	lead.Write(setFile, lead.Read(setFile)+leaver.line(setFile, "X_A")+"\n")
	lead.cannotRun("retired key")
}

func TestAMovedOrEditedLineIsRefused(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_B=FAKE-beta")
	lead.Stdin("FAKE-alpha").Must("add", "X_A", "--set", "shop", "--host", "api.example.com")
	lead.Stdin("FAKE-live").Must("add", "X_A", "--set", "prod")
	lead.Must("sets", "share", "prod")
	const prodFile = ".hush/sets/prod.hush"
	good, own, foreign := lead.Read(setFile), lead.line(setFile, "X_A"), lead.line(prodFile, "X_A")
	for line, why := range map[string]string{
		strings.Replace(own, "X_A", "X_C", 1):                 "changed outside hush",
		strings.Replace(own, "example.com", "example.net", 1): "changed outside hush",
		strings.Replace(own, " hosts=api.example.com", "", 1): "changed outside hush",
		foreign: "retired key",
		strings.Replace(foreign, strings.Fields(foreign)[3], strings.Fields(own)[3], 1): "changed outside hush",
	} {
		lead.Write(setFile, strings.Replace(good, own, line, 1))
		lead.cannotRun(why)
	}
	lead.Write(setFile, lead.Read(prodFile))
	lead.cannotRun("refused")
}

func TestGitCleanLosesNothing(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.git("init", "-q", "--template=")
	p.Stdin("X_A=FAKE-alpha").Must("import", "-")
	p.Must("sets", "share", "shop")
	p.add("X_B", "FAKE-beta")
	p.git("clean", "-fdxq")
	p.says(p.gets("X_A=FAKE-alpha X_B=FAKE-beta"), "hush sets share shop")
	p.Must("sets", "share", "shop")
	p.says(p.Read(setFile), "X_B")
}

func TestCI(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_A=FAKE-alpha")
	key := lead.Must("team", "add-ci", "ci", "--set", "shop").Stdout
	ci := lead.clone().with("HUSH_IDENTITY=" + key)
	ci.says(ci.gets("X_A=FAKE-alpha", "--set", "shop"), "pinned its admins")
	for path, content := range files(t, ci.Home) {
		if strings.Contains(content, strings.TrimSpace(key)) {
			t.Errorf("%s holds the key", path)
		}
	}

	oneNotice := func(said string) {
		t.Helper()
		if ci.says(said, "read-only"); strings.Count(said, "\n") != 1 {
			t.Errorf("want one notice, got %q", said)
		}
	}
	oneNotice(ci.with("HOME="+ci.Path(setFile)).gets("X_A=FAKE-alpha", "--set", "shop"))

	// A mode means nothing to root, who hands over to another user.
	locked := lead.clone().with("HUSH_IDENTITY=" + key)
	binary := locked.Path("hush")
	locked.Exec("cp", hushtest.Binary(t), binary)
	locked.Exec("chmod", "-R", "a+rX", filepath.Dir(locked.Home))
	locked.Exec("chmod", "a-w", locked.Home)
	cmd := locked.Command(binary, "run", "--set", "shop", "--", "sh", "-c", `test "$X_A" = FAKE-alpha -a -z "$HUSH_IDENTITY"`)
	if cmd.SysProcAttr = (&syscall.SysProcAttr{Setsid: true}); os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	said, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Skipf("no other user can run it here: %v", err)
	} else if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	oneNotice(string(said))
}

func TestOneCIKeyOpensSeveralSets(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_A=FAKE-alpha")
	lead.Stdin("FAKE-beta").Must("add", "X_B", "--set", "extra")
	lead.Must("sets", "share", "extra")
	lead.Must("team", "add-ci", "taken", "--set", "extra")
	before := lead.Read(setFile)
	lead.fails(lead.Run("team", "add-ci", "taken", "--set", "shop", "--set", "extra"), "already has a member")
	if lead.Read(setFile) != before {
		t.Error("one set was changed, though the other refused")
	}
	key := lead.Must("team", "add-ci", "ci", "--set", "shop", "--set", "extra").Stdout
	lead.clone().with("HUSH_IDENTITY="+key).gets("X_A=FAKE-alpha X_B=FAKE-beta", "--set", "shop", "--set", "extra")
}

func TestGitRevertsOneOfTwoNewNames(t *testing.T) {
	t.Parallel()
	lead := newTeam(t, "X_A=FAKE-alpha")
	lead.add("X_B", "FAKE-bad")
	lead.commit()
	lead.add("X_C", "FAKE-gamma")
	lead.commit()
	lead.with("CLAUDECODE=1").git("revert", "--no-edit", "HEAD~")
	lead.says(lead.gets("X_A=FAKE-alpha X_C=FAKE-gamma"), "after a revert, accept it")
	if said := lead.gets("X_A=FAKE-alpha X_C=FAKE-gamma"); said != "" {
		t.Errorf("the next run is told again: %s", said)
	}
	lead.git("revert", "--no-edit", "HEAD~")
	lead.says(lead.gets("X_A=FAKE-alpha"), "for X_B, X_C")
}

func TestTwoPeopleShareASetOfOneName(t *testing.T) {
	t.Parallel()
	lead, other := newTeam(t, "X_A=FAKE-alpha"), newTeam(t, "X_A=FAKE-other")
	lead.pullConflict(other)
	lead.cannotRun("`hush sets rename shop NEW-NAME`")
	lead.Must("sets", "rename", "shop", "store")
	other.pull(lead)
	lead.gets("X_A=FAKE-alpha")
	other.gets("X_A=FAKE-other")
}

func TestABackupGivesEveryValueBack(t *testing.T) {
	t.Parallel()
	old := newTeam(t, "X_A=FAKE-alpha")
	old.Stdin("FAKE-mine").Must("add", "X_B")
	backup := old.backup()
	fresh := person{newPerson(t).In(old.Dir), t}
	old.Exec("rm", "-r", old.HushHome(), ".hush")
	fresh.Stdin("FAKE passphrase\n").Must("restore", backup)
	fresh.gets("X_A=FAKE-alpha X_B=FAKE-mine")
	ownerOnly(t, fresh.HushHome())
}

func TestLeaksSearchesAConflictAndFailsOnASetThatDoesNotOpen(t *testing.T) {
	t.Parallel()
	values := []string{"FAKE-settled-7Hq2LmX9vB", "FAKE-ours-4Tz8KpW3nD", "FAKE-theirs-6Yc1RjU5gF"}
	lead := newTeam(t, "X_A=FAKE-alpha\nX_TOKEN="+values[0])
	mate := lead.invite("teammate")
	lead.add("X_A", values[1])
	mate.add("X_A", values[2])
	lead.pullConflict(mate)
	leaks := func(exit int, want string) {
		t.Helper()
		if r := lead.Run("leaks", "--staged", "--json"); r.Exit != exit || !strings.Contains(r.Stdout, want) {
			t.Errorf("got %+v, want exit %d and %s", r, exit, want)
		}
	}
	for _, value := range values {
		lead.Write("oops.txt", value)
		lead.git("add", "-A")
		leaks(1, "oops.txt")
	}
	good := lead.Read(setFile)
	for _, damaged := range []string{good[:len(good)/4], strings.Replace(good, "X_TOKEN secret", "X_OTHER secret", 1)} {
		lead.Write(setFile, damaged)
		leaks(2, `"partial": "this project uses a set that does not open: shop"`)
	}
	lead.Stdin("FAKE passphrase\n").Must("key", "lock")
	lead.Start().See("Unlock the vault").Type("FAKE passphrase").Press("enter").See("vault unlocked")
	leaks(2, "does not open: shop")
}

// withStages returns someone who has shared a set and two stages, and a teammate in all but production.
func withStages(t *testing.T) (lead, mate person) {
	lead = newTeam(t, "X_EMPTY_TOKEN=\nDB_HOST=old.internal")
	lead.add("X_A", "FAKE-secret-9Vb2Nx7Q")
	for _, stage := range []string{"shop-test", "shop-production"} {
		lead.Stdin("FAKE-"+stage).Must("add", "X_A", "--set", stage)
		lead.Must("sets", "share", stage)
	}
	mate = lead.clone()
	added := lead.Must("team", "add", "mate", strings.TrimSpace(mate.Must("key", "show").Stdout), "--set", "shop", "--set", "shop-test")
	lead.says(added.Stderr, "`hush use shop`")
	mate.pull(lead)
	mate.Must("use", "shop")
	return lead, mate
}

func TestStagesInHintsAndRemovals(t *testing.T) {
	t.Parallel()
	lead, mate := withStages(t)
	mate.Must("leaks")
	mate.says(mate.Must("use", "shop", "shop-test").Stderr, "with `hush use shop`, only that stage's")
	removed := lead.Must("team", "rm", "mate", "--set", "shop")
	if lead.says(removed.Stderr, "`hush team rm mate --set shop-test`"); removed.Stdout != "X_A\n" {
		t.Errorf("to rotate: %q", removed.Stdout)
	}
}

func TestWritingBackUndoesNothingOfTheTeams(t *testing.T) {
	t.Parallel()
	lead, mate := withStages(t)
	lead.Stdin("DB_HOST=new.internal").Must("import", "-", "--replace", "--set", "shop")
	lead.add("X_B", "FAKE-bad")
	mate.pull(lead)
	mate.says(mate.Must("run", "--", "true").Stderr, "waits for a yes")
	mate.Write(setFile, strings.Replace(mate.Read(setFile), mate.line(setFile, "X_B")+"\n", "", 1)) // as a revert does
	mate.commit()
	mate.add("X_C", "FAKE-uncommitted")
	want := files(t, mate.Path(".hush"))
	delete(want, mate.Path(".hush/sets/shop-production.hush"))

	mate.Exec("rm", "-r", ".hush")
	mate.says(mate.Must("sets", "share", "shop", "--stages").Stderr, "delete them for the team: .hush/sets/shop-production.hush;")
	if got := files(t, mate.Path(".hush")); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	mate.Exec("rm", "-r", ".hush")
	if mate.add("X_D", "FAKE-delta"); mate.line(setFile, "DB_HOST") != lead.line(setFile, "DB_HOST") {
		t.Error("a change to the set undid the pulled one")
	}
}
