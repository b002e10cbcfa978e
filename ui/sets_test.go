package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault"
)

func TestASetsLife(t *testing.T) {
	p := shop(t)
	s := p.open().Type("2nci").Press("tab").Type("For builds").Press("tab", "space").See("always ask").Press("enter")
	s.See("Made set ci.", "▸ ci asks", "For builds", "always ask: no grant covers it")
	s.Press("space").See("~/shop → shop + ci").Press("e").Type("-builds")
	must(p.Vault.Edit(p.set("ci"), func(d *vault.Draft) error { d.Description = "Changed meanwhile"; return nil }))
	s.Press("enter").See("Renamed ci to ci-builds.", "shop + ci-builds", "Changed meanwhile")
	s.Press("d").See("Delete set ci-builds and its 0 secrets? One project").Press("y").See("Deleted set")
	p.uses("shop")
	s.Press("u").See("Undone")
	p.uses("shop ci-builds")
	s.Press("g", "D").See("shop-copy").Press("enter").See("▸ shop-copy").Press("d", "y").See("Deleted set shop-copy")
	s.Press("H").See("Deleted sets").Press("enter").See("Restored set shop-copy.")
	p.holds("shop-copy", "STRIPE_SECRET_KEY", "sk_test_FAKE_stripe_value")
}

func TestComparingShowsNoValue(t *testing.T) {
	p := shop(t)
	p.add("", "REGION", "FAKE-region")
	p.add("shop-prod", "REGION", "FAKE-region")
	p.open().Press("2", "c", "enter").See("1 only in shop", "< DATABASE_URL", "≠ STRIPE_SECRET_KEY", "= REGION").Lacks("FAKE")
}

func TestAnExportImportsBackUnchanged(t *testing.T) {
	const awkward = "FAKE 'a' \"b\" $c #d\n\\e\n"
	for _, file := range []string{"out.env", "out.json"} {
		p := shop(t)
		p.add("", "AWKWARD", awkward)
		s := p.open().Press("2", "x").See("NOT encrypted").Press("ctrl+u").Type(file).Press("enter").See("Exported shop to ~/shop/" + file)
		if mode := must(os.Stat(filepath.Join(p.dir, file))).Mode(); mode != 0o600 {
			t.Fatalf("the export has mode %v", mode)
		}
		s.Press("x", "ctrl+u").Type(file).Press("enter").See("already exists").Press("esc")
		s.Press("j", "i")
		if file == "out.env" { // hush finds this one by itself
			s.See("Another file").Press("G", "enter")
		}
		s.See("A .env file or flat JSON").Type("absent").Press("enter").See("no such file").Press("ctrl+u").Type(file).Press("enter")
		s.See("! replaces a value", "y import, replacing 1 value").Press("y").See("Delete the plaintext?").Press("enter").Gone("Delete the")
		p.holds("shop-prod", "AWKWARD", awkward)
		if !p.exists(file) {
			t.Fatal("the file was deleted without a yes")
		}
	}
}

func TestLayeringAProject(t *testing.T) {
	p := shop(t)
	s := p.open().Press("3", "a").See("Add a set to ~/shop").Press("enter").See("STRIPE_SECRET_KEY shop-prod over shop")
	s.Press("1", "j").See("Shadows the value in shop")
	s.Press("3", "r").See("Later sets win").Press("J", "enter").See("STRIPE_SECRET_KEY shop over shop-prod")
	p.uses("shop-prod shop")
	s.Press("2", "g", "o").See("set shop-prod", "Shadowed by the value in shop")
	s.Press("3", "x", "2").See("no longer uses shop.")
	p.uses("shop-prod")
	s.Press("u").See("Undone").Press("d").See("Forget ~/shop?").Press("y").See("~/shop → no set").Press("u").See("→ shop-prod + shop")
}

func TestAddingAndRelinkingAProject(t *testing.T) {
	p := shop(t)
	blog, journal := filepath.Join(p.dir, "..", "ブログ"), filepath.Join(p.dir, "..", "journal")
	check(t, os.Mkdir(blog, 0o700))
	s := p.open().Press("3", "n").Type("~/ブ").See("tab complete").Press("tab", "enter").See("Add a set to ~/ブログ").Press("j", "enter").See("▸ ~/ブログ → shop-prod")
	s.Press("o").See("▸ STRIPE_SECRET_KEY shop-prod", "1 of 1")
	check(t, os.Rename(blog, journal))
	s.Press("3", "ctrl+r").See("! moved", "Press l").Press("l", "ctrl+u").Type("~/journal").Press("enter").See("~/journal → shop-prod")
	p.dir = journal
	p.uses("shop-prod")
}

func TestADamagedSetSaysSo(t *testing.T) {
	p := shop(t)
	s := p.open()
	check(t, os.WriteFile(p.set("shop-prod").Path, []byte("scribble"), 0o600))
	s.See("Set shop-prod needs you").Press("2").See("▸ shop-prod ✗ unusable", "is damaged").Press("x").See("Cannot use x (export): the set is unusable")
}

func TestAnySetMovesToAnyPlace(t *testing.T) {
	p := shop(t)
	p.add("ci", "CI_TOKEN", "FAKE-ci")
	p.add("late", "LATE_TOKEN", "FAKE-late")
	p.use("shop", "shop-prod", "ci")
	s := p.open().Press("3", "r", "G", "K", "K", "K").See("▸ 1 ci", "3 shop-prod").Press("esc")
	p.uses("shop shop-prod ci")
	s.Press("r", "G", "K")
	p.use("late", "shop", "shop-prod", "ci")
	s.Press("enter").See("in the new order")
	p.uses("shop ci shop-prod late")
	p.use("ci")
	s.Press("u").See("have changed meanwhile")
	p.uses("ci")
}

func TestUndoTakesBackWhatWasDoneLast(t *testing.T) {
	p := shop(t)
	s := p.open().Type("nAPI_TOKEN").Press("enter").Type("FAKE-token").Press("enter").See("Added API_TOKEN")
	s.Press("2", "e").Type("-dev").Press("tab").Type("For laptops").Press("enter").See("Renamed shop to shop-dev")
	s.Press("D", "enter").See("Made set shop-dev-copy.").Press("?").See("undo: Made set shop-dev-copy.").Press("esc")
	s.Press("u").See("Undone: Made").Lacks("▸ shop-dev-copy").Press("u").See("Undone: Renamed", "~/shop → shop ").Lacks("For laptops")
	s.Press("x", "enter").See("Exported").Press("u", "1").See("This cannot be undone: Exported", "again to undo: Added API_TOKEN")
	p.holds("shop", "API_TOKEN", "FAKE-token")
	s.Press("u").See("Undone: Added")

	s.Type("2nci").Press("enter").See("Made set ci.")
	p.add("ci", "CI_TOKEN", "FAKE-ci")
	s.Press("u").See("so it was kept")
	p.holds("ci", "CI_TOKEN", "FAKE-ci")
}

func TestASetIsMadeWhereOneIsAskedFor(t *testing.T) {
	p := newPerson(t, "admin")
	p.add("", "API_TOKEN", "FAKE-token")
	s := p.open().Press("m").See("▸ A new set…").Press("enter").Type("personal").Press("enter").See("Moved API_TOKEN to personal. This project does not use that set.")
	p.holds("personal", "API_TOKEN", "FAKE-token")
	s.Press("3", "a", "G", "enter").Type("local").Press("enter").See("now uses local.")
	p.uses("shop local")
}

func TestAProjectThatMovedIsOfferedItsSets(t *testing.T) {
	p := shop(t)
	moved := filepath.Join(p.dir, "..", "code", "shop")
	check(t, os.Mkdir(filepath.Dir(moved), 0o700))
	check(t, os.Rename(p.dir, moved))
	p.dir = moved
	p.open().See("Was this project in ~/shop?").Press("3", "l", "enter").See("~/code/shop → shop")
	p.uses("shop")
}

func TestALongListOfSetsLeavesTheFolderInTheHeader(t *testing.T) {
	p := shop(t)
	long := strings.Repeat("staging-", 7) + "eu"
	p.add(long, "REGION", "FAKE-region")
	p.use("shop", long)
	p.open().Resize(60, 20).See("hush ~/shop → shop + staging-")
}
