package ui_test

import (
	"path/filepath"
	"testing"

	"hush/runner"
	"hush/runner/terms"
	"hush/ui/scenario"
)

// monorepo returns someone at the root of a repository whose package api has stages.
func monorepo(t *testing.T) *person {
	p := newPerson(t, "admin")
	p.git("init")
	p.write(".env", "ROOT_TOKEN=FAKE-root-token\n")
	p.write("api/package.json", "{}")
	p.write("api/.env", "DB_PASSWORD=FAKE-password\nDB_NAME=dev\nDATABASE_URL=postgres://app:${DB_PASSWORD}@localhost/${DB_NAME}\n")
	p.write("api/.env.local", "FLAG=local\n")
	p.write("api/.env.development", "DEBUG_TOKEN=FAKE-debug-token\n")
	p.write("api/.env.test", "DB_NAME=test\n")
	plans, _, err := p.PlanFamily(p.dir, nil)
	check(t, err)
	for _, plan := range plans {
		must(p.Import(plan, false))
	}
	return p
}

func openPackage(p *person) *scenario.Session {
	return p.open().Resize(140, 40).Press("3", "j", "o").See("DB_PASSWORD")
}

func pick(s *scenario.Session, name string) *scenario.Session {
	return s.Press("/").Type(name).Press("enter").See("▸ " + name)
}

func TestAPackagesStagesFollowAChangedValue(t *testing.T) {
	for _, fromAllSets := range []bool{false, true} {
		p := monorepo(t)
		s := openPackage(p)
		if fromAllSets {
			s.Press("a")
		}
		pick(s, "DB_PASSWORD").Press("e").Type("FAKE-new-one").Press("tab", "enter").See("Update these too?", "DATABASE_URL api-test")
		s.Press("y").See("Updated 2 more values.")
		p.holds("api-test", "DATABASE_URL", "postgres://app:FAKE-new-one@localhost/test")
	}
}

func TestAPackagesStageIsInUse(t *testing.T) {
	p := monorepo(t)
	p.add("api-staging", "DB_NAME", "FAKE-made-by-name")
	for _, stage := range []string{"test", "staging"} {
		s := pick(p.open().Press("2"), "api-"+stage).See("Used by ~/shop/api", "Stage "+stage)
		s.Press("d").See("One project uses").Close()
	}
}

func TestAPackageIsShownWithItsStages(t *testing.T) {
	s := monorepo(t).open().Resize(140, 40).Press("3", "j").See("STAGES", "test api-test", "DEBUG_TOKEN api-development")
	s.Press("o").See("DEBUG_TOKEN api-development").Press("s").See("Show a stage").Press("G", "enter").See("api, stage test", "DB_NAME api-test")
	s.Press("C", "enter").See("test and development", "≠ DB_NAME").Press("esc")
	s.Press("n").Type("SEED_TOKEN").Press("enter").Type("FAKE-seed").Press("tab", "enter").See("Added SEED_TOKEN to api-test.").Lacks("does not use")
}

func TestARestoredSetReturnsToItsPlace(t *testing.T) {
	p := monorepo(t)
	root := p.dir
	for _, deleted := range [][]string{{"api"}, {"shop"}, {"api-local", "api"}, {"api", "api-local"}} {
		for _, name := range deleted {
			must(p.Remove(p.set(name)))
		}
		p.dir = root
		s := p.open().Press("2")
		for i, name := range deleted { // oldest first
			s.Press("H").See("Deleted sets").Type("jj"[:len(deleted)-1-i]).Press("enter").See("Restored set " + name + ". It is back in use in ~/shop")
		}
		s.Close()
		p.dir = filepath.Join(root, "api")
		p.uses("shop api api-local")
		if own := p.project().Binding.Own[""]; own.ID != p.set("api").ID {
			t.Fatalf("after %v, the project's own set is %v", deleted, own)
		}
	}
	s := p.open().Press("2", "j", "d", "y").See("Deleted set api.").Press("H").See("Deleted sets").Press("enter").See("back in use")
	s.Press("u").See("Undone: Restored")
	p.uses("shop api-local")
	s.Press("u").See("Undone: Deleted")
	p.uses("shop api api-local")
	p.add("", "SEED_TOKEN", "FAKE-seed")
	p.holds("api", "SEED_TOKEN", "FAKE-seed")
	s.Press("H").See("Deleted sets").Press("enter").See("Restored set api-2. No project uses it.")
}

func TestASetIsUsedBeforeItsPersonalSet(t *testing.T) {
	p := monorepo(t)
	p.dir = filepath.Join(p.dir, "api")
	p.use("api-local")
	p.open().Press("2", "j", "space").See("now uses api.")
	p.uses("api api-local")
}

func TestWhatAgentsGetFollowsARename(t *testing.T) {
	p := monorepo(t)
	gate, api := runner.New(p.Manager), filepath.Join(p.dir, "api")
	check(t, gate.SetAgentsGet(p.dir, "ROOT_TOKEN", terms.MadeUp))
	check(t, gate.SetAgentsGet(api, "ROOT_TOKEN", terms.Real))
	check(t, gate.SetAgentsGet(api, "ROOT_TOKEN_2", terms.Nothing))
	gets := func(atRoot terms.Form) {
		t.Helper()
		if got := gate.Rules().AgentsGet; got[p.dir]["ROOT_TOKEN_2"] != atRoot || got[p.dir]["ROOT_TOKEN"] != terms.MadeUp || got[api]["ROOT_TOKEN_2"] != terms.Nothing {
			t.Fatalf("agents get %v", got)
		}
	}
	s := p.open().Press("e", "tab").Type("_2").Press("enter").See("Saved ROOT_TOKEN_2.")
	gets(terms.MadeUp)
	s.Press("u").See("Undone")
	gets("")
}
