package sets

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/secret"
)

func TestOwnSetsAreNamedAfterTheFolder(t *testing.T) {
	w := newWorld(t)
	for _, c := range [][2]string{
		{"a/shop", "shop"}, {"b/Shop", "Shop-2"}, {"my app (old)", "my-app-old"}, {".config", "config"}, {"ブログ", "project"},
		{strings.Repeat("n", 200), strings.Repeat("n", 40)},
	} {
		saved := w.add(c[0], "", "A", "FAKE-a")
		if w.uses(c[0], c[1]); !saved.Created || !saved.InUse || saved.Notices != nil {
			t.Errorf("%s: got %+v", c[0], saved)
		}
	}
	w.says(w.add("a/shop", "extra", "A", "FAKE-a").Notices, "does not use set \"extra\"")
	w.uses("a/shop", "shop")
}

func TestStagesGetASetOfTheirOwn(t *testing.T) {
	for name, want := range (values{
		".env": "", ".env.local": "local", "secrets.env": "", "app.json": "", "latest.json": "", ".env.json": "",
		".env.production": "production", ".env.Staging.local": "local-staging", ".env.test": "test", "prod.env": "prod", "secrets-qa.json": "qa",
	}) {
		if got := ownKeyOf(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	w := newWorld(t)
	same(t, []string{w.imports("shop/.env.production", "A=FAKE-live").Stage}, "production")
	w.uses("shop")
	w.imports("shop/.env", "A=FAKE-dev")
	w.ok(w.Rename(w.find("shop", "shop-production"), "live"))
	w.imports("shop/.env.production", "B=FAKE-live")
	w.uses("shop", "shop")
	w.holds(w.find("shop", "live"), values{"A": "FAKE-live", "B": "FAKE-live"})
}

func TestAnImportReplacesOnlyWithAYes(t *testing.T) {
	w := newWorld(t)
	set := w.imports("shop/.env", "A=FAKE-a\nB=FAKE-b").Set
	plan := w.plan("shop/.env", "A=FAKE-a\nB=FAKE-new\nC=FAKE-c")
	same(t, plan.Replaced(), "B")
	_, err := w.Import(plan, false)
	w.fails(err, "--replace")
	w.holds(set, values{"A": "FAKE-a", "B": "FAKE-b"})
	w.fails(w.DeleteSource(plan, set), "was kept")

	saved, err := w.Import(plan, true)
	w.ok(err)
	same(t, append(saved.Added, saved.Changed...), "C", "B")
	w.ok(w.DeleteSource(plan, set))
	if _, err := os.Stat(plan.Path); err == nil {
		t.Error("the file is still there")
	}

	plan = w.plan("shop/.env", "D=FAKE-d")
	w.add("shop", "", "D", "FAKE-meanwhile")
	w.fails(second(w.Import(plan, false)), "would change")
}

func TestAFailedFirstWriteLeavesNothing(t *testing.T) {
	w := newWorld(t)
	target := Target{Project: w.in("shop")}
	w.fails(second(w.PlanImport(target, dotenv.File{})), "holds no variables")
	w.fails(second(w.PlanImport(target, dotenv.File{Entries: []dotenv.Entry{{Name: "A", Value: "[redacted:A]"}}})), "hush marker")
	w.fails(second(w.Add(target, New{Name: "A"})), "no value was given")
	w.fails(second(w.Add(target, New{Name: "A", Value: secret.New("FAKE-a")}, New{Name: "B", Value: secret.New("FAKE-note"), Note: "FAKE-note"})), "holds its value")
	target.Set, target.Shared = "team", true
	w.ok(os.Symlink("elsewhere", filepath.Join(w.dir("shop"), ".hush")))
	w.fails(second(w.Add(target, New{Name: "A", Value: secret.New("FAKE-a")})), "link")
	if library, _ := w.Vault.Library(); len(library) > 0 || w.in("shop").Binding.Folder != "" {
		t.Error("a set or a binding was left")
	}
}

func TestPlainIsDecidedForEachValue(t *testing.T) {
	w := newWorld(t)
	plain := func(want ...bool) {
		t.Helper()
		same(t, []bool{w.secret("shop", "PORT").Plain, w.secret("shop", "DATABASE_URL").Plain, w.secret("shop", "API_TOKEN").Plain}, want...)
	}
	w.imports("shop/.env", "PORT=3000\nDATABASE_URL=postgres://localhost/shop\nAPI_TOKEN=FAKE0a1b2c3d4e5f6g7h8")
	plain(true, true, false)
	w.add("shop", "", "PORT", "4000")
	w.add("shop", "", "DATABASE_URL", "postgres://app:FAKE0a1b2c3d@db.example.com/shop")
	plain(true, false, false)
	w.imports("shop/.env", "DATABASE_URL=postgres://localhost/shop\nAPI_TOKEN=changeme")
	plain(true, false, false)
	target := Target{Project: w.in("shop")}
	w.fails(second(w.Add(target, New{Name: "API_TOKEN", Value: secret.New("changeme"), Plain: true})), "only the window")
	w.fails(second(w.Add(target, New{Name: "PORT", Value: secret.New("1"), MustBeNew: true})), "already exists")
}

func TestHostsComeFromTheCatalogueOnce(t *testing.T) {
	w := newWorld(t)
	w.imports("shop/.env", "OPENAI_API_KEY=FAKE0a1b2c3d4e5f6g7h8")
	same(t, []bool{slices.Contains(w.secret("shop", "OPENAI_API_KEY").Hosts, "api.openai.com")}, true)
	w.imports("local/.env", "OPENAI_API_KEY=FAKE0a1b2c3d4e5f6g7h8\nOPENAI_BASE_URL=https://gateway.example.com/v1")
	same(t, w.secret("local", "OPENAI_API_KEY").Hosts)

	w.ok(second(w.Add(Target{Project: w.in("shop")}, New{Name: "OPENAI_API_KEY", Value: secret.New("FAKE-2"), Hosts: []string{"https://Mine.example.com/v1"}, Note: "mine"})))
	w.add("shop", "", "OPENAI_API_KEY", "FAKE-3")
	w.imports("shop/.env", "OPENAI_API_KEY=FAKE-4")
	secret := w.secret("shop", "OPENAI_API_KEY")
	same(t, append(secret.Hosts, secret.Note), "mine.example.com", "mine")
}

func TestReviseKeepsWhatOthersChanged(t *testing.T) {
	w := newWorld(t)
	set := w.add("shop", "", "A", "FAKE-a").Set
	was := w.secret("shop", "A").Secret
	w.add("shop", "", "A", "FAKE-meanwhile")
	form := vault.Entry{Secret: was}
	form.Note = "a note"
	w.ok(second(w.Revise(set, was, form, false)))
	w.holds(set, values{"A": "FAKE-meanwhile"})
	form.Value = secret.New("FAKE-mine")
	w.fails(second(w.Revise(set, was, form, false)), "changed elsewhere")
	w.ok(second(w.Revise(set, was, form, true)))
	w.holds(set, values{"A": "FAKE-mine"})
}

func TestARevertedValueIsMarkedAgain(t *testing.T) {
	w := newWorld(t)
	set := w.add("shop", "", "A", "FAKE-known").Set
	w.ok(second(w.Vault.AddCI("ci", set)))
	w.ok(second(w.Vault.RemoveMember(set, "ci")))
	w.add("shop", "", "A", "FAKE-rotated")
	same(t, []string{w.secret("shop", "A").Rotate}, "")
	earlier, _, err := w.Vault.History(set, vault.RecentChanges)
	w.ok(err)
	w.ok(second(w.Revert(set, earlier[0])))
	w.holds(set, values{"A": "FAKE-known"})
	same(t, []string{w.secret("shop", "A").Rotate}, "ci")
}

func TestTrimInput(t *testing.T) {
	for input, want := range (values{"a\n": "a", "a\r\n": "a", "a \t\n": "a \t", "a\nb\n": "a\nb\n", "a\n\n": "a\n\n", "\n": ""}) {
		same(t, []string{TrimInput(input)}, want)
	}
}

func BenchmarkImport10000(b *testing.B) {
	w := newWorld(b)
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "SERVICE_%d_API_KEY=FAKE_%035d\n", i, i)
	}
	for i := 0; b.Loop(); i++ {
		w.imports(fmt.Sprint("shop", i, "/.env"), text.String())
	}
}
