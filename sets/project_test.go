package sets

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"hush/vault/secret"
)

func TestWorktreesShareAProjectAndClonesDoNot(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.git("shop", "worktree", "add", "-q", "../feature")
	w.git("shop", "worktree", "add", "-q", ".agents/nested")
	w.git(".", "clone", "-q", "shop", "clone")
	w.add("feature/src", "", "A", "FAKE-a")
	w.ok(os.Symlink("shop", filepath.Join(w.root, "link")))
	for _, dir := range []string{"shop", "shop/src/deep", "feature", "shop/.agents/nested", "link"} {
		w.uses(dir, "shop")
	}
	same(t, []string{w.in("feature/src").Root()}, w.dir("feature"))
	w.uses("clone")
	w.repo("shop/vendor/library")
	w.uses("shop/vendor/library")

	w.write("impostor/.git", "gitdir: "+w.dir("shop/.git/worktrees/feature"))
	w.uses("impostor")
}

func TestWorktreesOfABareRepository(t *testing.T) {
	w := newWorld(t)
	w.repo("origin")
	w.git(".", "clone", "-q", "--bare", "origin", "shop.git")
	w.git("shop.git", "worktree", "add", "-q", "../one")
	w.git("shop.git", "worktree", "add", "-q", "../two")
	w.add("one", "", "A", "FAKE-a")
	w.uses("two", "shop")
}

func TestHereAndSubFolders(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.git("shop", "worktree", "add", "-q", "../feature")
	w.add("shop", "", "A", "FAKE-a")
	w.add("shop", "staging", "A", "FAKE-staging")
	w.add("shop", "api", "A", "FAKE-api")
	w.use("feature", true, "staging")
	w.use("shop/api", false, "shop", "api")
	w.uses("shop", "shop")
	w.uses("feature/web", "staging")
	w.uses("feature/api/src", "shop", "api")
	w.uses("shop/api-docs", "shop")

	w.imports("feature/web/.env", "B=FAKE-b")
	w.uses("feature/web", "staging", "web")
	w.uses("shop/web", "shop")

	w.use("feature", false, "api")
	w.uses("feature", "api")
	w.uses("shop", "api")
}

func TestPlainFolders(t *testing.T) {
	w := newWorld(t)
	w.add("notes", "", "A", "FAKE-a")
	same(t, []string{w.add("notes/deep/er", "", "B", "FAKE-b").Set.Name}, "notes")
	w.uses("notes-old")
	w.repo("notes/cloned")
	w.uses("notes/cloned")

	w.ok(w.Vault.Share(w.find("notes/deep", "notes"), w.in("notes/deep").Repo))
	same(t, []string{w.secret("notes/deep", "A").Set.Path}, filepath.Join(w.root, "notes/.hush/sets/notes.hush"))
	w.fails(second(w.Project(filepath.Join(w.root, "absent"))), "there is no folder")
}

func TestTheHomeFolderReachesNothingBelowIt(t *testing.T) {
	w := newWorld(t)
	w.add(".", "", "ABOVE", "FAKE-above")
	w.uses("home")
	w.repo("home")
	w.write("home/.hush/vault.json", "another tool's")
	saved := w.add("home", "", "A", "FAKE-a")
	w.uses("home", "home")
	w.uses("home/code/shop")
	if w.in("home/code/shop").Git {
		t.Error("a repository of dotfiles makes every folder its own")
	}
	w.fails(w.Vault.Share(saved.Set, w.in("home").Repo), "not a project")
}

func TestARepositoryCannotHoldHushsHome(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.fails(second(Open(w.dir("shop/.hush-home")).Project(w.dir("shop"))), "inside this repository")
}

func TestSomethingElseNamedDotHushDoesNotStopAnAdd(t *testing.T) {
	w := newWorld(t)
	w.write("file/.hush", "another tool's")
	w.ok(os.Symlink(w.dir("elsewhere"), filepath.Join(w.dir("link"), ".hush")))
	for _, dir := range []string{"file", "link"} {
		w.add(dir, "", "A", "FAKE-a")
		w.uses(dir, dir)
	}
}

func TestAPathThatIsNotUTF8IsRefusedWhole(t *testing.T) {
	w := newWorld(t)
	if os.Mkdir(filepath.Join(w.root, "caf\xe9"), 0o700) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	w.fails(second(w.Add(Target{Project: w.in("caf\xe9")}, New{Name: "A", Value: secret.New("FAKE-a")})), "not UTF-8")
	if library, err := w.Vault.Library(); err != nil || len(library) > 0 {
		t.Errorf("%d sets were left, %v", len(library), err)
	}
}

func TestRelinkFollowsAMovedProject(t *testing.T) {
	w := newWorld(t)
	w.repo("shop")
	w.ok(w.Vault.Share(w.add("shop", "", "A", "FAKE-a").Set, w.in("shop").Repo))
	w.imports("shop/api/.env", "B=FAKE-b")
	w.add("taken", "", "C", "FAKE-c")
	binding := w.in("shop").Binding
	w.ok(os.Rename(w.dir("shop"), filepath.Join(w.root, "store")))
	w.uses("store")

	w.fails(w.Relink(binding, w.dir("taken")), "already a project")
	w.ok(w.Relink(binding, w.dir("store")))
	w.git("store", "clean", "-fdxq")
	w.uses("store/api", "shop", "api")
	same(t, []string{w.secret("store", "A").Set.Repo.Dir}, w.dir("store"))
}

func TestUnbindRemoveAndRename(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a", "b", "c"} {
		w.add("shop", name, "A", "FAKE-"+name)
	}
	w.use("shop", false, "c", "a", "b", "c")
	w.ok(w.Rename(w.find("shop", "a"), "first"))
	same(t, []string{w.in("shop").Binding.Sets[0].Name}, "first")
	undoRemove, err := w.Remove(w.find("shop", "b"))
	w.ok(err)
	w.uses("shop", "first", "c")
	w.ok(undoRemove())
	undoUnbind, err := w.Unbind(w.in("shop").Binding)
	w.ok(err)
	_, err = w.Resolve(w.in("shop"), nil)
	if w.fails(err, "the available sets are b, c, first"); !errors.Is(err, ErrUnbound) {
		t.Error(err)
	}
	w.ok(undoUnbind())
	w.uses("shop", "first", "b", "c")
	_, _, errRebind := w.Rebind(w.in("shop").Binding, nil, func(refs []Ref) []Ref { return append(refs, refs[0]) })
	w.ok(errRebind)
	w.uses("shop", "b", "c", "first")

	// A new set of the same name is not the one that was bound.
	w.ok(os.Remove(w.find("shop", "b").Path))
	w.add("shop", "b", "A", "FAKE-other")
	w.fails(second(w.Resolve(w.in("shop"), nil)), "no longer there")
}

func TestDamagedBindingsAreNotOverwritten(t *testing.T) {
	w := newWorld(t)
	w.add("shop", "", "A", "FAKE-a")
	p := w.in("other")
	for text, why := range (values{"{": "damaged", `{"version": 2}`: "newer hush", `{"version": 2, "projects": {}}`: "newer hush"}) {
		w.ok(os.WriteFile(w.bindingsPath(), []byte(text), 0o600))
		w.fails(second(w.Add(Target{Project: p}, New{Name: "A", Value: secret.New("FAKE-a")})), why)
		data, err := os.ReadFile(w.bindingsPath())
		w.ok(err)
		same(t, []string{string(data)}, text)
	}
}
