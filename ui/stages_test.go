package ui_test

import (
	"testing"

	"hush/sets"
	"hush/vault"
	"hush/vault/secret"
)

func TestShowingAndComparingStages(t *testing.T) {
	p := shop(t)
	p.add("shop-test", "DATABASE_URL", "postgres://app:FAKE-password@localhost/test")
	p.add("shop-development", "DEBUG_TOKEN", "FAKE-debug-token")
	s := p.open().See("DEBUG_TOKEN", "s stage").Press("s").See("Show a stage", "production", "test 2 names, with shop-test")
	s.Press("G", "enter").See("stage test", "DATABASE_URL shop-test", "Shadows the value in shop").Lacks("▸ DEBUG_TOKEN")
	s.Press("C", "enter").See("test and development", "1 only in development", "≠ DATABASE_URL", "= STRIPE_SECRET_KEY").Lacks("FAKE").Press("esc")
	s.Press("n").Type("SEED_TOKEN").Press("enter").Type("FAKE-seed").Press("tab", "enter").See("Added SEED_TOKEN to shop-test.").Lacks("does not use")
	s.Press("esc").Lacks("stage test").Press("2").See("shop-test stage").Press("G").See("Stage test", "Used by ~/shop")
	s.Press("3").See("STAGES", "production shop-prod")
}

func TestAnEmptyValueIsMarked(t *testing.T) {
	p := shop(t)
	must(p.Write(sets.Target{Project: p.project()}, func(d *vault.Draft) error {
		return d.Put(vault.Entry{Secret: vault.Secret{Name: "API_KEY"}, Value: secret.New("")})
	}))
	p.write("app.py", "import os\nKEY = os.environ['API_KEY']\n")
	s := p.open().See("API_KEY empty", "counts as missing", "1 missing")
	s.Press("6", "n").See("Edit API_KEY in shop").Type("FAKE-filled").Press("tab", "enter").See("Saved API_KEY.").Lacks("empty")
}

func TestSettingsAreOfferedOnceAndMadePlainTogether(t *testing.T) {
	p := shop(t)
	p.add("", "PORT", "3000")
	p.add("", "DEBUG", "true")
	p.add("shop-prod", "PORT", "8080")
	plain := func(set, name string) bool {
		stored, _ := p.set(set).Secret(name)
		return stored.Plain
	}
	p.open().See("masked as secrets: 3").Close()
	s := p.open().See("no backup yet").Press("P").See("[x] DEBUG", "[ ] DATABASE_URL").Lacks("masked as secrets")
	s.Press("space").See("make plain (2)").Press("y").See("Made 2 values plain.")
	if !plain("shop", "PORT") || !plain("shop-prod", "PORT") || plain("shop", "DEBUG") || plain("shop", "DATABASE_URL") {
		t.Fatal("the wrong values are plain")
	}
	s.Press("u").See("Undone")
	if plain("shop", "PORT") || plain("shop-prod", "PORT") {
		t.Fatal("undoing left a value plain")
	}
	s.Press("P").See("[x] PORT")
	p.add("shop-prod", "PORT", "FAKE-now-a-credential")
	s.Press("y").See("PORT was changed elsewhere")
	if plain("shop", "PORT") || plain("shop-prod", "PORT") {
		t.Fatal("a refused change left a value plain")
	}
}

func TestRenamingAndSharingTakeStagesAlong(t *testing.T) {
	p := shop(t)
	p.git("init")
	s := p.open().Press("2", "e").See("follow a new name").Press("ctrl+u").Type("store").Press("enter").See("Renamed shop to store, with 1 stage.")
	p.holds("store-prod", "STRIPE_SECRET_KEY", "sk_live_FAKE_stripe_value")
	s.Press("u").See("Undone", "shop-prod").Press("s").See("Its stages are shop-prod.").Press("a").See("Shared shop, shop-prod.")
	if !p.exists(".hush/sets/shop-prod.hush") {
		t.Fatal("the stage was not shared")
	}
}

func TestAChangedValueIsOfferedToThoseThatContainIt(t *testing.T) {
	p := shop(t)
	p.add("", "DB_PASSWORD", "FAKE-password")
	s := p.open().Press("j", "e").Type("FAKE-new-one").Press("tab", "enter").See("Update these too?", "DATABASE_URL shop").Lacks("FAKE")
	s.Press("y").See("Updated 1 more value.")
	p.holds("shop", "DATABASE_URL", "postgres://app:FAKE-new-one@db.internal/shop")
}
