package sets

import (
	"os"
	"path/filepath"
	"testing"

	"hush/vault"
	"hush/vault/secret"
)

func TestLaterSetsWin(t *testing.T) {
	w := newWorld(t)
	w.imports("shop/.env", "A=FAKE-1\nB=FAKE-1\nC=FAKE-1")
	w.add("shop", "middle", "B", "FAKE-2")
	w.add("shop", "top", "B", "FAKE-3")
	w.add("shop", "top", "AA", "FAKE-3")
	w.use("shop", false, "shop", "middle", "top")
	layers, err := w.Resolve(w.in("shop"), nil)
	w.ok(err)
	same(t, layers.Names(), "A", "AA", "B", "C")
	description := w.Describe(w.secret("shop", "B"))
	same(t, append(description.Shadows, description.Set), "shop", "middle", "top")
	w.says(w.add("shop", "", "B", "FAKE-4").Notices, `set "top" comes later and wins here for B`)
	w.fails(second(layers.Need("NOPE")), "hush add NOPE")
	w.fails(second(layers.Need("FAKE value")), "not a valid name")

	layers, err = w.Resolve(w.in("shop"), []string{"middle", "top", "middle"})
	w.ok(err)
	same(t, layers.SetNames(), "top", "middle")
	w.fails(second(w.Resolve(w.in("shop"), []string{"../sets/top"})), "no set named")
}

func TestASharedSetIsWrittenOnlyByName(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.ok(w.Vault.Share(w.add("shop", "", "A", "FAKE-a").Set, w.in("shop").Repo))
	w.uses("shop", "shop")
	w.fails(second(w.Holder(w.in("shop"), "", "A")), "add --set shop")
	w.ok(second(w.Holder(w.in("shop"), "shop", "A")))
	w.add("shop", "", "A", "FAKE-mine")
	w.uses("shop", "shop", "shop-2")
	w.holds(w.find("shop", "shop"), values{"A": "FAKE-a"})

	// Another project can use it too.
	_, _, err := w.Use(w.in("tools"), false, w.Bound(w.in("shop"))[:1])
	w.ok(err)
	w.holds(w.find("tools", "shop"), values{"A": "FAKE-a"})
	entries, closed, err := w.Everything(w.in("elsewhere"))
	if err != nil || len(entries) != 2 || len(closed) != 0 {
		t.Errorf("got %v, %v, %v", entries, closed, err)
	}
}

func TestARepositoryCannotTakeALibrarySetsName(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.ok(second(w.Add(Target{Project: w.in("shop"), Set: "dev", Shared: true}, New{Name: "A", Value: secret.New("FAKE-project")})))
	w.add("other", "dev", "A", "FAKE-library")
	w.uses("shop")
	w.fails(second(w.Find(w.in("shop"), "dev")), "library:dev or project:dev")
	w.use("shop", false, "library:dev", "project:dev")
	w.uses("shop", "library:dev", "project:dev")
	for _, where := range []string{"library", "project"} {
		w.use("shop", false, where+":dev")
		w.holds(w.find("shop", "dev"), values{"A": "FAKE-" + where})
		w.holds(w.secret("shop", "A").Set, values{"A": "FAKE-" + where})
	}
}

func TestALibraryCopyFromBeforeTheSetWasShared(t *testing.T) {
	w := newWorld(t)
	set := w.add("shop", "", "A", "FAKE-old").Set
	early, err := os.ReadFile(set.Path)
	w.ok(err)
	w.ok(w.Vault.Share(set, w.in("shop").Repo))
	w.add("shop", "shop", "A", "FAKE-new")
	w.ok(os.RemoveAll(w.Vault.TrustedDir()))
	w.ok(os.WriteFile(set.Path, early, 0o600))
	w.says(w.secret("shop", "A").Set.Notices, "--set project:shop ")
	w.use("shop", false, "project:shop")
	w.holds(w.secret("shop", "A").Set, values{"A": "FAKE-new"})
	w.holds(w.find("shop", "shop"), values{"A": "FAKE-new"})
}

func TestARestoredCopyOfAStageYieldsToTheSharedOne(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	base := w.imports("shop/.env", "A=FAKE-a").Set
	stage := w.imports("shop/.env.test", "A=FAKE-old\nGONE=FAKE-gone").Set
	w.ok(w.Share(w.in("shop"), base))
	backup := filepath.Join(w.root, "backup.age")
	w.ok(w.Backup(backup, "FAKE passphrase"))
	w.ok(w.Share(w.in("shop"), stage))
	w.ok(second(w.Vault.Edit(w.find("shop", "shop-test"), func(d *vault.Draft) error { return d.Delete("GONE") })))
	w.add("shop", "shop-test", "A", "FAKE-new")
	w.ok(os.RemoveAll(w.Vault.Home))
	w.ok(second(w.Restore(backup, "FAKE passphrase")))

	layers := w.selects(command("pytest"), "test: shop shop-test")
	w.says(layers.Notices(), "stage test, from set shop-test")
	same(t, layers.Names(), "A")
	w.holds(layers.Secrets[0].Set, values{"A": "FAKE-new"})
}

func TestADamagedSetStopsOnlyItsOwnUses(t *testing.T) {
	w := newWorld(t)
	w.add("other", "", "A", "FAKE-a")
	w.ok(os.WriteFile(w.add("shop", "", "A", "FAKE-a").Set.Path, nil, 0o600))
	w.fails(second(w.Resolve(w.in("shop"), nil)), filepath.Join(w.Vault.LibraryDir(), "shop.hush"))
	w.fails(second(w.Add(Target{Project: w.in("shop")}, New{Name: "B", Value: secret.New("FAKE-b")})), "damaged")
	w.holds(w.secret("other", "A").Set, values{"A": "FAKE-a"})
	w.ok(second(w.Remove(w.find("shop", "shop"))))
	w.uses("shop")
}
