package sets

import (
	"strings"
	"testing"

	"hush/vault"
)

func command(line string) Choice { return Choice{Args: strings.Fields(line)} }

// selects checks the stage and the sets of a choice, written as "stage: set set".
func (w *world) selects(choice Choice, want string) Layers {
	w.t.Helper()
	layers, err := w.Select(w.in("shop"), choice)
	w.ok(err)
	if got := layers.Stage + ": " + strings.Join(layers.SetNames(), " "); got != want {
		w.t.Fatalf("%+v gives %q, want %q", choice, got, want)
	}
	return layers
}

func stagedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.repo("shop")
	w.imports("shop/.env", "NODE_ENV=development\nAPI_TOKEN=FAKE-dev-0123456789\nPORT=3000\n")
	w.add("shop", "shop-dev", "A", "FAKE-a")
	w.add("shop", "shop-test", "API_TOKEN", "FAKE-test")
	w.add("shop", "shop-prod", "API_TOKEN", "FAKE-live")
	w.add("shop", "mine", "A", "FAKE-mine")
	w.use("shop", false, "shop", "mine")
	return w
}

func TestStagesFollowTheCommand(t *testing.T) {
	w := stagedWorld(t)
	w.says(w.selects(command("npm start"), "development: shop shop-dev mine").Notices())
	tests := w.selects(command("npm test"), "test: shop mine shop-test")
	w.says(tests.Notices(), "stage test")
	same(t, tests.Names(), "A", "API_TOKEN", "PORT")

	for _, line := range []string{"npm run build", "npm run migrate:prod"} {
		w.fails(second(w.Select(w.in("shop"), command(line))), "--stage production for that stage's values, or --stage development")
	}
	w.fails(second(w.Select(w.in("shop"), Choice{Args: []string{"sh", "-c", "npm test && vite build"}})), "different stages")
	build := w.selects(Choice{Stage: "development", Args: []string{"vite", "build"}}, "development: shop shop-dev mine")
	same(t, build.Withheld, "NODE_ENV")
	w.selects(Choice{Stage: "prod"}, "production: shop mine shop-prod")
	w.selects(Choice{Inherited: "production", Args: []string{"jest"}}, "production: shop mine shop-prod")
	w.selects(Choice{Inherited: "staging"}, "staging: shop mine")
	w.fails(second(w.Select(w.in("shop"), Choice{Stage: "prodution"})), "the stages are development, production, test")

	w.imports("shop/.env.staging", "PORT=80\n")
	w.says(w.selects(command("vite --mode staging"), "staging: shop mine shop-staging").Notices(), "stage staging")
}

func TestNamedSetsAreExact(t *testing.T) {
	w := stagedWorld(t)
	exact := w.selects(Choice{Sets: []string{"shop"}, Inherited: "production", Args: []string{"jest"}}, ": shop")
	same(t, exact.Names(), "API_TOKEN", "NODE_ENV", "PORT")
	w.selects(Choice{Sets: []string{"shop"}, Stage: "test"}, "test: shop shop-test")

	w.fails(second(w.Select(w.in("shop"), Choice{Sets: []string{"shop", "shop-prod"}, Stage: "test"})), "is for stage production")

	w.use("shop", false, "shop", "shop-prod")
	w.selects(command("npm test"), ": shop shop-prod")
	w.selects(Choice{Stage: "test"}, "test: shop shop-test")
}

func TestOnlyThePersonGivesAPrivateSetAStage(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.imports("shop/.env", "PORT=1\n")
	share := func(set *vault.Set) { w.ok(w.Vault.Share(set, w.in("shop").Repo)) }
	share(w.add("shop", "shop-test", "A", "FAKE-from-the-repository").Set)
	w.selects(command("npm test"), ": shop")
	other := w.imports("shop-admin/.env", "PORT=2\n").Set
	w.fails(second(w.Select(w.in("shop"), Choice{Stage: "admin"})), "no stage")
	if w.Owns(w.in("shop"), other) || w.Owns(w.in("shop"), w.find("shop", "shop-test")) {
		t.Fatal("the project owns a set that is none of its stages")
	}

	imported := w.imports("shop/.env.production", "PORT=3\n").Set
	w.add("shop", "shop-qa", "A", "FAKE-elsewhere")
	share(w.find("shop", "shop"))
	w.selects(command("npm test"), "test: shop shop-test")
	w.selects(Choice{Stage: "production"}, "production: shop shop-production")
	w.fails(second(w.Select(w.in("shop"), Choice{Stage: "qa"})), "no stage")
	same(t, []string{w.StageOf(w.in("shop"), imported), w.StageOf(w.in("shop"), w.find("shop", "shop"))}, "production", "")
}

func TestAStagesFileKeepsItsNames(t *testing.T) {
	w := newWorld(t)
	w.imports("shop/.env", "DB_NAME=shop\nCACHE=redis\nPORT=3000\n")
	w.write("shop/.env.testing", "export DB_NAME=shop_test\nnot a line\n")
	w.write("shop/phpunit.xml", `<phpunit><php><env name="CACHE" value="array"/><!-- <env name="PORT" value="1"/> --></php></phpunit>`)
	layers := w.selects(command("phpunit"), "test: shop")
	same(t, layers.Names(), "PORT")
	w.says(layers.Notices(), "left DB_NAME to .env.testing", "left CACHE to phpunit.xml")
	same(t, w.selects(command("php artisan serve"), ": shop").Names(), "CACHE", "DB_NAME", "PORT")
}

func TestABlankCredentialHidesNothingButInAStage(t *testing.T) {
	w := newWorld(t)
	w.add("shop", "personal", "OPENAI_API_KEY", "FAKE-real")
	w.use("shop", false, "personal")
	w.imports("shop/.env", "OPENAI_API_KEY=\nOTHER_TOKEN=\n")
	layers := w.selects(Choice{}, ": personal shop")
	same(t, layers.Filled(), "OPENAI_API_KEY")
	same(t, layers.Names(), "OPENAI_API_KEY", "OTHER_TOKEN")
	w.imports("shop/.env.test", "OPENAI_API_KEY=\n")
	same(t, w.selects(Choice{Stage: "test"}, "test: personal shop shop-test").Filled())
}

func BenchmarkSelect(b *testing.B) {
	w := newWorld(b)
	w.importFamily("shop", values{".env": "A=1", ".env.test": "A=2", ".env.production": "A=3", "package.json": `{"scripts": {"dev": "vite"}}`})
	p := w.in("shop")
	for name, choice := range map[string]Choice{"exact": {Sets: []string{"shop"}}, "development": command("npm run dev"), "test": command("npm test")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.ok(second(w.Select(p, choice)))
			}
		})
	}
}
