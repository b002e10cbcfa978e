package ui_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"hush/ui/hushtest"
	"hush/vault"
	"hush/vault/identity"
)

// team returns an admin and a teammate who share the set shop, each in a clone.
func team(t *testing.T) (admin, teammate *person) {
	program := hushtest.Binary(t)
	vault.Program = func() (string, error) { return program, nil } // git's merge driver
	t.Cleanup(func() { vault.Program = nil })
	admin = shop(t)
	admin.git("init")
	teammate = newPerson(t, "teammate")
	check(t, admin.Vault.Share(admin.set("shop"), admin.project().Repo))
	check(t, admin.Vault.AddMember("teammate", string(must(teammate.Vault.Keys.Ensure()).Public()), admin.set("shop")))
	admin.commit()
	teammate.git("clone", admin.dir, ".")
	_, _, err := teammate.Use(teammate.project(), false, []*vault.Set{teammate.set("shop")})
	check(t, err)
	return admin, teammate
}

func (p *person) pull(from *person) { p.git("pull", "--no-rebase", "--no-edit", from.dir, "main") }

// stopsAt runs a merge that git leaves for the window to settle.
func (p *person) stopsAt(args ...string) {
	p.t.Helper()
	if out, err := p.tryGit(args...); err == nil || !strings.Contains(string(out), "settle it in hush's window") {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func TestSharingJoiningAndRemoving(t *testing.T) {
	admin := shop(t)
	admin.git("init")
	s := admin.open().Press("2", "s").See("Move shop from your library into ~/shop/.hush/sets?").Press("y").See("Shared shop.", "admin you, admin")
	admin.commit()

	teammate := newPerson(t, "teammate")
	teammate.git("clone", admin.dir, ".")
	joining := teammate.open().Press("esc").See("Set shop needs you").Press("2").See("! not joined").Press("f").See("Passphrase").Press("enter")
	joining.See("Join set shop", "to an admin: admin.", "hush_age1").Press("c", "esc").See("Copied your public key.")
	key := string(must(teammate.Vault.Keys.Public()))
	if !teammate.terminal.has(ansi.SetSystemClipboard(key)) {
		t.Fatal("the public key was not copied")
	}

	s.Press("t").See("Team of shop").Type("ateammate").Press("enter").Paste(key[:60] + "  │\r│  " + key[60:]).See("Add a person").Press("enter").See("Added teammate.")
	admin.commit()
	teammate.pull(admin)
	joining.Gone("not joined").Press("space").See("pinned its admins", "DATABASE_URL").Press("1", "r").See("FAKE-password")

	s.Press("t", "G", "enter").See("teammate in shop").Press("a").See("Make an admin").Press("y").See("teammate is now an admin.")
	s.Press("t", "G", "enter", "d").See("git's history").Press("y").See("Rotate 2 secrets", "! STRIPE_SECRET_KEY").Press("esc")
	s.Press("1").See("DATABASE_URL rotate !", "teammate could read this value").Press("e").Type("FAKE-rotated").Press("enter").See("Saved DATABASE_URL. Commit .hush", "DATABASE_URL shop", "KEY rotate !")
}

func TestAKeyForCIIsShownOnce(t *testing.T) {
	admin, _ := team(t)
	s := admin.open().Press("2", "t", "c", "enter").See("shown once").Press("enter").See("shown once")
	key := regexp.MustCompile(`AGE-SECRET-KEY-1\w+`).FindString(s.Screen())
	if _, member := admin.set("shop").Member(must(identity.Parse(key)).Public()); !member {
		t.Fatal("the key that was shown is no member")
	}
	s.Press("esc").Lacks("AGE-SECRET").See("ci member")
}

func TestASupersededVersionComesLastInAConflict(t *testing.T) {
	admin, _ := team(t)
	for _, value := range []string{"FAKE-1", "FAKE-22", "FAKE-333"} {
		admin.add("shop", "TRIAL", value)
		admin.commit()
	}
	admin.stopsAt("revert", "--no-edit", "HEAD~")
	admin.open().Press("2").See("! conflict").Press("f").See("1. A secret value, 8 bytes", "2. Superseded: A secret value, 6 bytes")
}

func TestPickingInAConflict(t *testing.T) {
	admin, teammate := team(t)
	admin.add("shop", "DATABASE_URL", "FAKE-ours")
	admin.commit()
	teammate.add("shop", "DATABASE_URL", "FAKE-theirs-longer")
	teammate.commit()
	s := admin.open()
	admin.stopsAt("pull", "--no-rebase", teammate.dir, "main")
	s.See("Set shop needs you").Press("2").See("! conflict").Press("f").See("DATABASE_URL was changed on two branches", "9 bytes, last used here", "Neither").Lacks("FAKE")
	s.Click("18 bytes").Press("enter").See("Keep this version?", "by teammate").Press("r").See("FAKE-theirs-longer").Press("esc", "y").See("Settled DATABASE_URL.")
	admin.commit()
	admin.holds("shop", "DATABASE_URL", "FAKE-theirs-longer")
}

func TestNamesThatWaitStayInTheSecretsPane(t *testing.T) {
	admin, teammate := team(t)
	admin.add("shop", "DATABASE_URL", "FAKE-ours")
	admin.commit()
	teammate.add("shop", "DATABASE_URL", "FAKE-theirs")
	teammate.add("shop", "NODE_OPTIONS", "--require FAKE-script")
	teammate.commit()
	admin.stopsAt("pull", "--no-rebase", teammate.dir, "main")
	s := admin.open().See("▸ DATABASE_URL conflict !", "NODE_OPTIONS review !", "Press f.").Press("f", "enter", "y").See("Settled DATABASE_URL.")
	s.Press("g", "j", "f").See("Accept a pulled change?").Lacks("FAKE").Press("r").See("--require FAKE-script").Press("esc", "y").See("Accepted", "NODE_OPTIONS shop")
}

func TestAnOldBranchIsToldToPull(t *testing.T) {
	admin, _ := team(t)
	must(admin.Vault.RemoveMember(admin.set("shop"), "teammate"))
	admin.git("checkout", "--", ".")
	admin.open().Press("2", "f").See("older member list", "pull or merge", "Write your trusted copy")
}

func TestJoiningTwoMemberLists(t *testing.T) {
	admin, _ := team(t)
	admin.git("checkout", "-b", "side")
	must(admin.Vault.AddCI("ci", admin.set("shop")))
	admin.commit()
	admin.git("checkout", "main")
	must(admin.Vault.Repin(admin.set("shop")))
	must(admin.Vault.AddCI("deploy", admin.set("shop")))
	admin.commit()
	admin.stopsAt("merge", "--no-edit", "side")
	admin.open().Press("2", "f").See("Two branches changed the team.").Press("y").See("Joined the member lists.", "ci member", "deploy member")
}

func TestAnsweringPulledChanges(t *testing.T) {
	admin, teammate := team(t)
	teammate.update("STRIPE_SECRET_KEY", func(e *vault.Entry) { e.Hosts = nil })
	teammate.update("DATABASE_URL", func(e *vault.Entry) { e.Plain = true })
	teammate.commit()
	admin.pull(teammate)
	s := admin.open().See("A pulled change").Press("2").See("! review").Press("f").See("widens the hosts").Press("enter")
	s.See("Accept a pulled change?", "DATABASE_URL").Press("x").See("Rejected the change.", "1 more to go")
	s.Press("f").See("Accept a pulled change?").Press("y").See("Accepted the change.").Lacks("! review")
	if secrets := admin.set("shop").Secrets; secrets[0].Plain || len(secrets[1].Hosts) > 0 {
		t.Fatalf("the answers did not hold: %+v", secrets)
	}
}

func TestWritingTheTrustedCopyBack(t *testing.T) {
	admin, _ := team(t)
	s := admin.open().Press("2")
	check(t, os.RemoveAll(admin.dir+"/.hush"))
	s.See("! behind").Press("f").See("Write hush's trusted copy").Press("y").See("Wrote shop back.")
	if !admin.exists(".hush/sets/shop.hush") {
		t.Fatal("the file is not back")
	}
}

func TestASetSignedByAStrangerIsRefusedUntilTrusted(t *testing.T) {
	admin, _ := team(t)
	stranger := newPerson(t, "stranger")
	stranger.add("", "PLANTED", "FAKE-planted")
	check(t, stranger.Vault.Share(stranger.set("shop"), stranger.project().Repo))
	check(t, stranger.Vault.AddMember("admin", string(must(admin.Vault.Keys.Public())), stranger.set("shop")))
	admin.write(".hush/sets/shop.hush", string(must(os.ReadFile(stranger.set("shop").Path))))
	s := admin.open().Press("2").See("✗ unusable").Lacks("PLANTED").Press("f").See("Write your trusted copy over").Press("j", "enter")
	s.See("Trust other admins?").Press("y").See("Now trusting")
	admin.holds("shop", "PLANTED", "FAKE-planted")
}

func TestForgettingAnAbandonedBranch(t *testing.T) {
	admin, _ := team(t)
	admin.add("shop", "TRIAL", "FAKE-trial")
	admin.git("checkout", "--", ".")
	s := admin.open().Press("2").See("behind").Press("f").See("Accept this checkout's TRIAL, as after a revert").Press("enter")
	s.See("as the latest?").Press("y").See("Accepted this checkout")
	if behind := admin.set("shop").Behind; behind != nil {
		t.Errorf("it is still behind on %v", behind)
	}
}

func TestAnErrorNamesAKeyAndNotACommand(t *testing.T) {
	admin, _ := team(t)
	s := admin.open().Press("2", "t", "a").See("Add a person to shop").Type("ci").Press("enter").Type("nonsense").Press("enter")
	s.See("that is not a hush public key", "→ s in the vault menu (V) shows one")
}
