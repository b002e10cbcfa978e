package ui_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"hush/runner"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
	"hush/vault/secret"
)

func TestAddingKeepsAPasteWhole(t *testing.T) {
	const pem = "-----BEGIN FAKE KEY-----\n\tFAKE line\n-----END FAKE KEY-----\n"
	p := shop(t)
	s := p.open().Type("nbad name").Press("enter").See("▸ Name", "not a valid name").Lacks("argument")
	s.Press("tab").Paste(pem).See("3 lines").Lacks("FAKE").Press("enter").See("▸ Name", "not a valid name")
	s.Press("ctrl+u").Type("DATABASE_URL").Press("enter").See("already exists in shop")
	s.Press("ctrl+u").Type("TLS_KEY").Press("tab", "tab", "tab").Type("no/host").Press("tab").Type("for the edge").Press("enter").See("▸ Hosts", "✗")
	s.Press("ctrl+u").Type("api.example.com").Press("enter")
	s.See("Added TLS_KEY to shop.", "▸ TLS_KEY", "Hosts api.example.com", "Note for the edge")
	p.holds("shop", "TLS_KEY", pem)
	s.Press("u").See("Undone").Lacks("▸ TLS_KEY")
	p.holds("shop", "TLS_KEY", "")
}

func TestAPasteThatArrivesAsKeysStaysInTheValue(t *testing.T) {
	p := shop(t)
	s := p.open().Type("nTLS_KEY").Press("enter").Type("-----BEGIN FAKE-----").Press("enter", "tab").Type("dyq").Press("enter", "enter").Type("end").Press("enter")
	s.See("4 lines, 31 characters").Press("enter").See("Added TLS_KEY")
	p.holds("shop", "TLS_KEY", "-----BEGIN FAKE-----\n\tdyq\n\nend\n")
}

func TestAPastedLineOfAnEnvFileShowsNoValue(t *testing.T) {
	p := shop(t)
	s := p.open().See("no backup yet").Press("n").Lacks("no backup yet").Paste("A=FAKE-one\rB=FAKE-two\r").See("→ paste a value").Lacks("FAKE")
	s.Paste("export API_TOKEN='FAKE token'\r").See("Name API_TOKEN", "10 characters").Lacks("FAKE").Press("enter").See("Added API_TOKEN")
	p.holds("shop", "API_TOKEN", "FAKE token")
	s.Press("n").Paste("TLS_KEY=\"FAKE-one\rFAKE-two\"\r").See("2 lines").Press("enter").See("Added TLS_KEY")
	p.holds("shop", "TLS_KEY", "FAKE-one\nFAKE-two")
}

func TestGeneratingIntoAnotherSet(t *testing.T) {
	p := shop(t)
	s := p.open().Type("nSESSION_KEY").Press("ctrl+g", "tab", "tab", "right").See("‹ shop-prod ›", "64 characters").Press("enter")
	s.See("Added SESSION_KEY to shop-prod.", "set shop-prod", "▸ SESSION_KEY").Press("esc").See("DATABASE_URL")
	if value := must(p.Vault.Value(p.set("shop-prod"), "SESSION_KEY")); !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(value.Reveal()) {
		t.Fatalf("generated %q", value)
	}
}

func TestEditingRenamingAndRestoring(t *testing.T) {
	p := shop(t)
	s := p.open().Press("e").See("Edit DATABASE_URL in shop").Type("FAKE-second").Press("enter").See("Saved DATABASE_URL.")
	p.holds("shop", "DATABASE_URL", "FAKE-second")
	s.Press("h").See("DATABASE_URL, 45 bytes").Press("enter", "r").See("FAKE-password@db").Press("esc").See("Restore DATABASE_URL?")
	s.Press("y").See("Restored DATABASE_URL.")
	s.Press("e", "tab").Type("_OLD").Press("shift+tab", "shift+tab", "space", "enter").See("Saved DATABASE_URL_OLD", "▸ DATABASE_URL_OLD", "it is a plain value")
	p.holds("shop", "DATABASE_URL_OLD", "postgres://app:FAKE-password@db.internal/shop")
	s.Press("e").Type("sk_live_FAKE_0123456789abcdefghij").Press("enter").Gone("it is a plain value")
}

func TestDeletingAsksAndCanBeTakenBack(t *testing.T) {
	p := shop(t)
	s := p.open().Press("d").See("Delete DATABASE_URL from shop? One project uses this set.").Press("enter").See("▸ DATABASE_URL")
	s.Press("d", "y").See("Deleted DATABASE_URL. Press u to undo.").Press("u").See("Undone")
	s.Press("g", "d", "y").See("Deleted DATABASE_URL. Press u")
	p.holds("shop", "DATABASE_URL", "")
	s.Press("H").See("Deleted secrets").Press("enter", "y").See("Restored DATABASE_URL.")
	p.holds("shop", "DATABASE_URL", "postgres://app:FAKE-password@db.internal/shop")
}

func TestUndoGoesBackStepByStepAndWaitsForASave(t *testing.T) {
	p := shop(t)
	s := p.open().Type("nAPI_TOKEN").Press("enter").Type("FAKE-one").Press("enter").See("Added API_TOKEN")
	s.Press("e").Type("FAKE-two").Press("enter").See("Saved API_TOKEN")
	s.Press("d", "y", "u", "u").See("Undone: Saved API_TOKEN")
	p.holds("shop", "API_TOKEN", "FAKE-one")
	p.add("", "API_TOKEN", "FAKE-from-elsewhere")
	s.Press("u").See("has changed meanwhile")
	p.holds("shop", "API_TOKEN", "FAKE-from-elsewhere")
}

func TestMovingAndDuplicating(t *testing.T) {
	p := shop(t)
	s := p.open().Press("m").See("Move DATABASE_URL to").Press("enter").See("Moved DATABASE_URL to shop-prod. That set is for stage production alone.")
	p.holds("shop", "DATABASE_URL", "")
	s.Press("D", "enter").See("shop-prod already has STRIPE_SECRET_KEY").Press("y").See("Duplicated")
	p.holds("shop-prod", "STRIPE_SECRET_KEY", "sk_test_FAKE_stripe_value")
	s.Press("u").See("Undone: Duplicated").Press("u").See("Undone: Moved")
	p.holds("shop-prod", "STRIPE_SECRET_KEY", "sk_live_FAKE_stripe_value")
	p.holds("shop-prod", "DATABASE_URL", "")
}

func TestRevealHidesAndCopyClears(t *testing.T) {
	p := shop(t)
	p.hurried = true
	s := p.open().Press("j").Lacks("FAKE").Press("r").See("sk_test_FAKE_stripe_value").Gone("FAKE").See("RECENT ACTIVITY", "you reveal")
	s.Press("c").See("Copied STRIPE_SECRET_KEY.").Lacks("FAKE")
	s.Until("for the clipboard to be cleared", func() bool {
		return p.terminal.has(ansi.SetSystemClipboard("sk_test_FAKE_stripe_value") + ansi.ResetSystemClipboard)
	})
}

func TestCopyingReachesTheDesktopToo(t *testing.T) {
	p := shop(t)
	p.open().Press("c").See("If nothing pastes").Close()
	p.hurried = true
	p.toolFolders = []string{p.dir}
	t.Setenv("SSH_CONNECTION", "")
	check(t, os.WriteFile(filepath.Join(p.dir, "pbcopy"), []byte("#!/bin/sh\n{ cat; echo '|'; } >> copied\n"), 0o700))
	p.open().Press("j", "c").See("Copied").Lacks("If nothing pastes").Until("for the copy and the clearing", func() bool {
		copied, _ := os.ReadFile(filepath.Join(p.dir, "copied"))
		return string(copied) == "sk_test_FAKE_stripe_value|\n|\n"
	})
}

func TestQuittingClearsTheClipboard(t *testing.T) {
	p := shop(t)
	p.open().Press("c").See("Copied").Press("q").Quits()
	if !p.terminal.has(ansi.ResetSystemClipboard) {
		t.Fatal("the value stayed on the clipboard")
	}
}

func TestChangesMadeElsewhereAppearAndSurviveAForm(t *testing.T) {
	p := shop(t)
	s := p.open().Press("e").Type("FAKE-from-the-form")
	p.add("", "ADDED_MEANWHILE", "FAKE-meanwhile")
	p.update("DATABASE_URL", func(e *vault.Entry) { e.Note = "noted meanwhile" })
	s.See("ADDED_MEANWHILE").Press("enter").See("Saved", "▸ DATABASE_URL", "noted meanwhile")
	p.holds("shop", "ADDED_MEANWHILE", "FAKE-meanwhile")
	p.holds("shop", "DATABASE_URL", "FAKE-from-the-form")

	s.Press("e").Type("FAKE-late")
	p.add("", "DATABASE_URL", "FAKE-from-the-command-line")
	s.Press("enter").See("DATABASE_URL was changed elsewhere meanwhile")
	p.holds("shop", "DATABASE_URL", "FAKE-from-the-command-line")
	s.Press("enter").Until("for the save", func() bool { return must(p.Vault.Value(p.set("shop"), "DATABASE_URL")).Reveal() == "FAKE-late" })
}

func TestAVaultMadeAfterTheWindowOpenedAppears(t *testing.T) {
	p := newPerson(t, "admin")
	s := p.open().Press("esc").See("No secrets yet. Press n")
	p.add("", "FIRST_TOKEN", "FAKE-first")
	s.See("▸ FIRST_TOKEN", "~/shop → shop")
}

func TestAMissingNameIsOneKeyFromItsForm(t *testing.T) {
	p := shop(t)
	p.write("mail.py", "import os\npassword = os.environ['SMTP_PASSWORD']\n")
	p.write("notes.txt", "sk_test_FAKE_stripe_value\n")
	s := p.open().See("SMTP_PASSWORD missing !", "STRIPE_SECRET_KEY leaked !").Press("G").See("This value is in notes.txt:1")
	s.Press("k").See("READ AT", "mail.py:2").Press("n").Type("FAKE-smtp").Press("enter").See("Added SMTP_PASSWORD").Lacks("missing !")
	p.holds("shop", "SMTP_PASSWORD", "FAKE-smtp")
}

func TestFilterSearchesNamesAndNeverValues(t *testing.T) {
	s := shop(t).open().Press("a").See("all sets", "1 of 3").Type("/stripe").See("1 of 2")
	s.Press("ctrl+u").Type("FAKE").See("No match")
}

func TestAnAgentsShellOnlyLooks(t *testing.T) {
	p := shop(t)
	t.Setenv("CODEX_THREAD_ID", "1")
	s := p.open().See("read-only", "CODEX_THREAD_ID is set", "DATABASE_URL").Lacks("r reveal")
	for pane, keys := range map[string]string{"1": "necrdmDhHiVLu", "2": "fnestdDcixH ", "3": "axrlnd"} {
		for _, key := range keys {
			s.Press(pane).Type(string(key)).See("! Cannot", "CODEX_THREAD_ID").Lacks("esc ")
		}
	}
	s.Press("1", "?", "r").See("Keys in Secrets").Lacks("FAKE")
	if p.terminal.has("\x1b]52") {
		t.Fatal("something was copied")
	}
}

func TestForeignTextStaysText(t *testing.T) {
	p := shop(t)
	long := strings.Repeat("A_VERY_LONG_NAME_", 6)
	p.add("", long, "FAKE-long")
	p.update(long, func(e *vault.Entry) {
		e.Note = "決済サービスの本番用の鍵です。取り扱いに注意してください \x1b[2J\u202e"
	})
	p.open().See(`\x1b[2J\u202e`, "決済").Press("e", "tab", "tab", "tab").See("▸ Note").Press("esc", "d").See("Delete secret")
}

func TestChoosingWhatAgentsGet(t *testing.T) {
	p := shop(t)
	p.add("", "SESSION_SECRET", "FAKE-session-0123456789")
	s := p.open().See("Agents get ◇ stand-in").Press("j").See("Agents get ◆ real", "no stand-in:")
	s.Press("A").See("real (now)").Press("s").See("What agents get for SESSION_SECRET").Press("m").See("Agents get ○ made-up")
	s.Press("A").See("▸ m ○ made-up (now)").Press("esc").Gone("(now)")
	s.Press("a").See("all sets").Gone("Agents get").Press("A").See("each project chooses").Close()
	switches := must(runner.New(p.Manager).AgentsGet(p.project(), must(p.Resolve(p.project(), nil))))
	if switches[1].Name != "SESSION_SECRET" || switches[1].Form != terms.MadeUp {
		t.Fatalf("the gate has %+v", switches)
	}
}

func TestChoosingWhatAgentsGetInAnotherProject(t *testing.T) {
	p := shop(t)
	blog := must(p.Project(t.TempDir()))
	must(p.Add(sets.Target{Project: blog}, sets.New{Name: "BLOG_SECRET", Value: secret.New("FAKE-blog-0123456789")}))
	s := p.open().Press("3", "j", "o").See("▸ BLOG_SECRET", "Agents get ◆ real")
	s.Press("A").See("real (now)").Press("n").See("Agents get × nothing").Close()
}
