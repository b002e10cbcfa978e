package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault/keystore"
)

func TestFirstRun(t *testing.T) {
	p := newPerson(t, "newcomer")
	p.git("init")
	p.write(".env", "STRIPE_SECRET_KEY=sk_test_FAKE_0123456789\nPORT=3000\nPORT=3001\nDB_PASSWORD=FAKE#1$HOME\n")
	p.write(".env.example", "PORT=\n")
	p.write(".env.production", "STRIPE_SECRET_KEY=sk_live_FAKE_0123456789\n")
	p.write(".env.test", "BROKEN='FAKE\n")
	p.write("../.cursor/mcp.json", "{}\n")
	t.Setenv("PATH", "")
	s := p.open().See("Welcome to hush").Press("enter").See("Passphrase for your new hush key").Press("enter")
	s.Resize(100, 40).See("Import 3 files", "Cannot import .env.test", "a new set, shop-production (always ask)").Lacks("FAKE")
	s.See(".env: 3 names for a new set, shop", "secret STRIPE_SECRET_KEY → api.stripe.com", "plain PORT", "Line 3: PORT")
	s.Press("enter").See("Delete the plaintext?", "y delete 2 files").Press("y")
	s.See("Connect your agents", "▸ Cursor").Press("enter").See("mcp.json", "y connect").Press("y").See("Updated Cursor.", "~/shop → shop")
	p.holds("shop", "PORT", "3001")
	p.holds("shop-production", "STRIPE_SECRET_KEY", "sk_live_FAKE_0123456789")
	p.uses("shop")
	if p.exists(".env") || p.exists(".env.production") || !p.exists(".env.test") {
		t.Fatal("the wrong plaintext was deleted")
	}
	if config := must(os.ReadFile(filepath.Join(p.dir, "../.cursor/mcp.json"))); !strings.Contains(string(config), `"hush"`) {
		t.Fatalf("hush is not in %s", config)
	}
}

func TestAFileThatChangedAfterItsImportIsKept(t *testing.T) {
	p := shop(t)
	p.write(".env", "API_TOKEN=FAKE-one\n")
	s := p.open().Press("i").See("▸ .env", "Another file").Press("enter").See("Import .env").Press("enter").See("Delete the plaintext?")
	p.write(".env", "API_TOKEN=FAKE-two\n")
	s.Press("y").See("was kept")
	if !p.exists(".env") {
		t.Fatal("a value that is not in the vault was deleted")
	}
}

func TestTheWelcomeIsNotInTheWay(t *testing.T) {
	p := newPerson(t, "newcomer")
	p.open().See("Welcome").Press("2").See("A set is a named group").Press("q").Quits()
	if kind := must(p.Vault.Keys.Kind()); kind != keystore.None {
		t.Fatalf("looking around made a key: %s", kind)
	}
}

func TestTabCompletesAPath(t *testing.T) {
	p := shop(t)
	p.write("config/keys-dev.json", `{"API_TOKEN": "FAKE-token"}`)
	p.write("config/keys-prod.json", "{}")
	s := p.open().Press("i").See("A .env file", "config/").Press("tab").See("keys-dev.json keys-prod.json").Press("tab").See("config/keys-▏")
	s.Type("d").Press("tab", "enter").See("Import config/keys-dev.json", "API_TOKEN")
}

func TestImportingAFamilyKeepsTrackedSettingsAndCanBeUndone(t *testing.T) {
	p := shop(t)
	p.git("init")
	p.write(".env.development", "LOG_LEVEL=debug\n")
	p.commit()
	p.write(".env", "STRIPE_SECRET_KEY=sk_test_FAKE_0123456789\n")
	p.write(".env.local", "PORT=4000\n")
	s := p.open().Press("i").See("▸ All .env files").Press("enter").See("Import 3 files", "! replaces a value")
	s.Press("enter").See("press y to import").Press("y").See("Delete the plaintext?", "y delete 2 files").Press("esc")
	p.holds("shop-local", "PORT", "4000")
	p.holds("shop-development", "LOG_LEVEL", "debug")
	s.Press("u").See("Undone")
	p.holds("shop", "STRIPE_SECRET_KEY", "sk_test_FAKE_stripe_value")
	p.holds("shop-local", "PORT", "")
}

func TestImportingIntoAnotherSet(t *testing.T) {
	p := shop(t)
	p.write(".env", "PORT=4000\n")
	s := p.open().Press("i").See("▸ .env").Press("enter").See("Import .env")
	s.Press("s").See("Import into").Press("esc").See("Import .env").Press("s", "G", "enter").Type("spare").Press("enter")
	s.See("1 name for set spare").Press("enter").See("Delete the plaintext?").Press("esc").Lacks("Import .env")
	p.holds("spare", "PORT", "4000")
}
