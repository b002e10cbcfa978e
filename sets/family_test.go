package sets

import (
	"maps"
	"os"
	"strings"
	"testing"

	"hush/vault/dotenv"
	"hush/vault/secret"
)

// importFamily writes files below dir and imports them as `hush import` there does.
func (w *world) importFamily(dir string, files values) (plans []*Import, others []string) {
	w.t.Helper()
	for name, text := range files {
		w.write(dir+"/"+name, text)
	}
	plans, others, err := w.PlanFamily(w.dir(dir), nil)
	w.ok(err)
	for _, plan := range plans {
		w.ok(second(w.Import(plan, false)))
	}
	return plans, others
}

func (w *world) gives(dir, stage string, want values) {
	w.t.Helper()
	layers, err := w.Select(w.in(dir), Choice{Stage: stage})
	w.ok(err)
	got := values{}
	for _, stored := range layers.Secrets {
		value, err := w.Vault.Value(stored.Set, stored.Name)
		w.ok(err)
		got[stored.Name] = value.Reveal()
	}
	if !maps.Equal(got, want) {
		w.t.Fatalf("stage %s of %s gives %q, want %q", stage, dir, got, want)
	}
}

func TestAFamilyGivesWhatItsFrameworkDid(t *testing.T) {
	files := values{
		".env": "DB=shop\nWHO=base\nURL=db/${DB}", ".env.local": "WHO=local\nMINE=${DB}", ".env.development": "WHO=dev",
		".env.test": "DB=shop_test", ".env.production": "WHO=prod", ".env.example": "NO=1", ".env.bak": "NO=1",
	}
	for framework, who := range map[string][3]string{
		"express": {"local", "local", "prod"}, "vite": {"dev", "local", "prod"}, "next": {"local", "base", "local"},
	} {
		w := newWorld(t)
		files["package.json"] = `{"dependencies": {"` + framework + `": "1"}}`
		_, others := w.importFamily("shop", files)
		w.says(others, ".env.bak")
		w.uses("shop", "shop", "shop-local")
		mine := "shop"
		if framework == "next" {
			mine = "" // it does not look in the files beneath
		}
		w.gives("shop", "development", values{"DB": "shop", "URL": "db/shop", "MINE": mine, "WHO": who[0]})
		test := values{"DB": "shop_test", "URL": "db/shop_test", "MINE": "shop_test", "WHO": who[1]}
		if framework == "next" {
			delete(test, "MINE")
		}
		w.gives("shop", "test", test)
		w.gives("shop", "production", values{"DB": "shop", "URL": "db/shop", "MINE": mine, "WHO": who[2]})
		w.holds(w.find("shop", "shop-test"), values{"DB": "shop_test", "URL": "db/shop_test"})
		w.importFamily("shop", nil) // again, with nothing to replace
	}
}

func TestPackagesGetTheirOwnSets(t *testing.T) {
	w := newWorld(t)
	w.repo("mono")
	_, others := w.importFamily("mono", values{
		".env": "A=root", "apps/web/package.json": "{}", "apps/web/.env": "B=web", "apps/web/.env.test": "B=test", "apps/admin/.env": "B=admin",
	})
	w.says(others, "apps/admin/.env")
	w.gives("mono/apps/web", "test", values{"A": "root", "B": "test"})
	for path, want := range (values{"mono/apps/admin/.env": "admin", "mono/config/.env": "mono", "elsewhere/.env": "mono"}) {
		plan, err := w.PlanFile(Target{Project: w.in("mono")}, w.write(path, "C=1"))
		w.ok(err)
		same(t, []string{plan.SetName}, want)
	}
}

func TestProductionStartsAsAlwaysAsk(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.write("shop/.env.staging", "PORT=80")
	w.git("shop", "add", ".")
	plans, _ := w.importFamily("shop", values{".env.production": "API_TOKEN=FAKE0a1b2c3d4e5f6", ".env.test": "PORT=1"})
	same(t, []bool{w.find("shop", "shop-production").AlwaysAsk, w.find("shop", "shop-staging").AlwaysAsk}, true, false)
	same(t, []bool{plans[0].Deletable(), plans[1].Deletable(), plans[2].Deletable()}, true, false, true)
}

func TestPlaceholdersReplaceNothing(t *testing.T) {
	w := newWorld(t)
	set := w.add("shop", "", "API_KEY", "FAKE-real").Set
	for _, placeholder := range []string{"[SENSITIVE]", "***", "••••", "", "<your key>", "sk_live_****1234", "$(gh auth token)", "your-key-here"} {
		plan := w.plan("shop/.env", "PORT=1\nAPI_KEY='"+placeholder+"'")
		w.ok(second(w.Import(plan, true)))
		w.holds(set, values{"API_KEY": "FAKE-real", "PORT": "1"})
		same(t, []bool{plan.Deletable()}, placeholder != "sk_live_****1234")
		if len(plan.Notes) != 1 || plan.Notes[0].Line != 2 || !strings.HasPrefix(plan.Notes[0].Text, "skipped") {
			t.Errorf("%q: notes are %v", placeholder, plan.Notes)
		}
	}
}

func TestImportTakesPlainNamesAndSiblingsHosts(t *testing.T) {
	w := newWorld(t)
	file, err := dotenv.Read(strings.NewReader("ACME_URL=https://api.acme.test/v1\nACME_TOKEN=FAKE0a1b2c3d4e\nAPP_URL=https://shop.test\nAPP_KEY=FAKE1a1b2c3d4e\nMAP_KEY=FAKE2a1b2c3d4e"))
	w.ok(err)
	plan, err := w.PlanImport(Target{Project: w.in("shop"), Plain: []string{"MAP_KEY", "MISSPELT"}}, file)
	w.ok(err)
	w.fails(Check([]*Import{plan}, true), "plain name 2")
	w.ok(second(w.Import(plan, false)))
	same(t, append(w.secret("shop", "ACME_TOKEN").Hosts, w.secret("shop", "APP_KEY").Hosts...), "api.acme.test")
	same(t, []bool{w.secret("shop", "MAP_KEY").Plain}, true)
}

func TestAddGoesWhereTheValueComesFrom(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.importFamily("shop", values{".env": "A=1\nB=1", ".env.local": "B=2"})
	same(t, []string{w.add("shop", "", "B", "3").Set.Name, w.add("shop", "", "C", "3").Set.Name}, "shop-local", "shop")
	w.ok(w.Share(w.in("shop"), w.find("shop", "shop")))
	w.says(w.add("shop", "", "A", "4").Notices, `the team keeps the old value of A, in the shared set "shop"`)
}

func TestStagesGoAlongWithARename(t *testing.T) {
	w := stagedWorld(t)
	set := w.find("shop", "shop")
	w.add("shop", "store-test", "A", "FAKE-taken")
	w.fails(w.Rename(set, "store", w.StagesOf(w.in("shop"), set)...), "nothing was renamed")
	w.ok(w.Rename(set, "mall", w.StagesOf(w.in("shop"), set)...))
	w.selects(command("npm test"), "test: mall mine mall-test")
}

func TestValuesThatContainAChangedOne(t *testing.T) {
	w := newWorld(t)
	old := values{"DB_PASSWORD": "FAKE/old", "URL": "postgres://app:FAKE%2Fold@db.test/app", "FLAGS": "-p FAKE/old", "OTHER": "FAKE/other"}
	var text strings.Builder
	for name, value := range old {
		text.WriteString(name + "='" + value + "'\n")
	}
	w.importFamily("shop", values{".env": text.String(), ".env.production": text.String()})
	saved, err := w.Add(Target{Project: w.in("shop")}, New{Name: "DB_PASSWORD", Value: secret.New("FAKE@new")})
	w.ok(err)
	undo, err := w.UpdateDependents(w.Dependents(w.in("shop"), saved))
	w.ok(err)
	w.holds(saved.Set, values{"DB_PASSWORD": "FAKE@new", "URL": "postgres://app:FAKE%40new@db.test/app", "FLAGS": "-p FAKE@new", "OTHER": "FAKE/other"})
	w.holds(w.find("shop", "shop-production"), old)
	w.ok(undo())
	old["DB_PASSWORD"] = "FAKE@new"
	w.holds(saved.Set, old)
}

func TestDescribeShowsOnlyHarmlessPlainValues(t *testing.T) {
	w := newWorld(t)
	w.imports("shop/.env", "PORT=3000\nDEBUG=true\nAPI_URL=http://localhost:4000/v1\nAPP_NAME=shop\nAPI_KEY=\"FAKE0a1b2c3d4e\\n\"")
	w.add("shop", "", "PIN", "1234")
	var previews []string
	for _, name := range []string{"PORT", "DEBUG", "API_URL", "APP_NAME", "PIN"} {
		previews = append(previews, w.Describe(w.secret("shop", name)).Preview)
	}
	same(t, previews, "3000", "true", "http://localhost:4000/v1", "••••••", "••••••")
	w.says([]string{w.Describe(w.secret("shop", "API_KEY")).Flaw}, "line break")
}

func TestAKeyGetsItsHostFromTheFilesBelowIt(t *testing.T) {
	w := newWorld(t)
	w.importFamily("shop", values{
		".env":            "ACME_URL=https://sandbox.acme.test\nACME_TOKEN=FAKE0a1b2c3d4e",
		".env.local":      "ACME_TOKEN=FAKE1a1b2c3d4e",
		".env.test":       "ACME_TOKEN=FAKE2a1b2c3d4e",
		".env.production": "ACME_URL=https://api.acme.test\nACME_TOKEN=FAKE3a1b2c3d4e",
	})
	for set, host := range (values{"shop-local": "sandbox.acme.test", "shop-test": "sandbox.acme.test", "shop-production": "api.acme.test"}) {
		stored, _ := w.Vault.LibrarySet(set).Secret("ACME_TOKEN")
		same(t, stored.Hosts, host)
	}
}

func TestReferencesAreReadAsTheFrameworkReadsThem(t *testing.T) {
	const env = "WHO=me\nURL=x/$WHO/$NOBODY\nQUOTED='${WHO}'\nHASH=\\$2b\\$WHO\nPORT=${PORT:-3000}"
	for framework, want := range map[string]values{
		"next":    {"WHO": "you", "URL": "x/you/$NOBODY", "QUOTED": "you", "HASH": "$2b$WHO", "PORT": "3000"},
		"express": {"WHO": "you", "URL": "x/$WHO/$NOBODY", "QUOTED": "${WHO}", "HASH": `\$2b\$WHO`, "PORT": "${PORT:-3000}"},
	} {
		w := newWorld(t)
		w.importFamily("shop", values{"package.json": `{"dependencies": {"` + framework + `": "1"}}`, ".env": env, ".env.test": "WHO=you"})
		w.gives("shop", "test", want)
	}
}

func TestReferencesAcrossAFrameworksFiles(t *testing.T) {
	for framework, cdn := range (values{"next": "/cdn", "vite": "https://prod.test/v1/cdn"}) {
		w := newWorld(t)
		plans, _ := w.importFamily("shop", values{
			"package.json": `{"dependencies": {"` + framework + `": "1"}}`,
			".env":         "DEEP=${API}/x\nAPI=https://${HOST}/v1", ".env.local": "HOST=${WHO}.test\nWHO=me",
			".env.test": "HOST=ci.test", ".env.production.local": "HOST=prod.test\nCDN=$API/cdn",
		})
		w.gives("shop", "development", values{"DEEP": "https://me.test/v1/x", "API": "https://me.test/v1", "HOST": "me.test", "WHO": "me"})
		w.gives("shop", "production", values{"DEEP": "https://prod.test/v1/x", "API": "https://prod.test/v1", "HOST": "prod.test", "WHO": "me", "CDN": cdn})
		w.holds(w.find("shop", "shop-test"), values{"DEEP": "https://ci.test/v1/x", "API": "https://ci.test/v1", "HOST": "ci.test"})
		same(t, []bool{plans[0].Deletable()}, true)
	}
}

func TestAFileThatNeedsTheEnvironmentIsNotOfferedForDeletion(t *testing.T) {
	for _, set := range []string{"", "other"} {
		w := newWorld(t)
		w.write("shop/package.json", `{"dependencies": {"vite": "1"}}`)
		plan, err := w.PlanFile(Target{Project: w.in("shop"), Set: set}, w.write("shop/.env", "URL=http://$HOST:$PORT\nHOST=localhost"))
		w.ok(err)
		saved, err := w.Import(plan, false)
		w.ok(err)
		w.holds(saved.Set, values{"URL": "http://localhost:$PORT", "HOST": "localhost"})
		if len(plan.Notes) != 1 || plan.Notes[0].Name != "URL" || plan.Deletable() {
			t.Errorf("notes are %v, and deletable is %v", plan.Notes, plan.Deletable())
		}
	}
}

func TestAReferenceToANameOfADeletedFileIsNotEmptied(t *testing.T) {
	w := newWorld(t)
	w.importFamily("shop", values{"package.json": `{"dependencies": {"vite": "1"}}`, ".env": "HOST=dev.test", ".env.test": "HOST=ci.test"})
	w.ok(os.Remove(w.write("shop/.env", "")))
	plans, _ := w.importFamily("shop", values{".env.local": "CDN=https://${HOST}/cdn"})
	w.holds(w.find("shop", "shop-local"), values{"CDN": "https://${HOST}/cdn"})
	same(t, []bool{plans[0].Deletable()}, false)
}

func TestRailsKeysAreImportedByTheirFiles(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	for _, c := range []struct{ file, stage, key string }{
		{"master.key", "development", strings.Repeat("fa4e", 8)}, {"credentials/production.key", "production", strings.Repeat("0fa4", 8)},
	} {
		plan, err := w.PlanFile(Target{Project: w.in("shop")}, w.write("shop/config/"+c.file, c.key))
		w.ok(err)
		w.ok(second(w.Import(plan, false)))
		w.gives("shop", c.stage, values{"RAILS_MASTER_KEY": c.key})
	}
}

func TestAProjectWithEnvFilesIsToldToImportThem(t *testing.T) {
	w := newWorld(t)
	w.importFamily("blog", values{".env": "A=1"})
	w.write("shop/.env.local", "B=2")
	w.fails(second(w.Resolve(w.in("shop"), nil)), "`hush import` stores its .env files")
}
