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
	p.open().See("API_KEY empty", "counts as missing").Press("e").Type("FAKE-filled").Press("tab", "enter").See("Saved API_KEY.").Lacks("empty")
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
	p.open().See("likely no secret: 3 values").Close()
	s := p.open().See("no backup yet").Press("P").See("[x] DEBUG", "[ ] DATABASE_URL").Lacks("likely no secret")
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
