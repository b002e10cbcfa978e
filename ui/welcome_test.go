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
	s.See("Import .env", "a new set, shop", "secret STRIPE_SECRET_KEY → api.stripe.com", "plain PORT", "Line 3: PORT").Lacks("FAKE")
	s.Press("enter").See("Delete the plaintext?").Press("y").See("Import .env.production", "shop-production")
	s.Press("enter").See("Delete the plaintext?").Press("esc").See("Cannot import .env.test").Lacks("FAKE").Press("esc")
	s.See("Connect your agents", "▸ Cursor").Press("enter").See("mcp.json", "y connect").Press("y").See("Updated Cursor.", "~/shop → shop")
	p.holds("shop", "PORT", "3001")
	p.holds("shop-production", "STRIPE_SECRET_KEY", "sk_live_FAKE_0123456789")
	p.uses("shop")
	if p.exists(".env") || !p.exists(".env.production") {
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

func TestNoFileIsSkippedByAccident(t *testing.T) {
	p := newPerson(t, "newcomer")
	p.write(".env", "PORT=3000\n")
	p.write(".env.local", "PORT=4000\n")
	s := p.open().Press("enter").See("Passphrase").Press("enter").See("Import .env").Press("enter").See("Delete the plaintext?").Press("enter")
	s.See("Import .env.local").Press("enter").See("Import .env.local", "press y to import")
	s.Press("s").See("Import into").Press("esc").See("Import .env.local").Press("s", "G", "enter").Type("local").Press("enter")
	s.See("1 name for set local").Press("enter").See("Delete the plaintext?").Press("esc").Lacks("Import .env")
	p.holds("shop", "PORT", "3000")
	p.holds("local", "PORT", "4000")
}

func TestTabCompletesAPath(t *testing.T) {
	p := shop(t)
	p.write("config/keys-dev.json", `{"API_TOKEN": "FAKE-token"}`)
	p.write("config/keys-prod.json", "{}")
	s := p.open().Press("i").See("A .env file", "config/").Press("tab").See("keys-dev.json keys-prod.json").Press("tab").See("config/keys-▏")
	s.Type("d").Press("tab", "enter").See("Import config/keys-dev.json", "API_TOKEN")
}
