package sets

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hush/vault"
)

const frozen = "../vault/testdata/v1"

// isFrozenHome checks what the frozen home and its backup have in common.
func (w *world) isFrozenHome() {
	w.t.Helper()
	bindings, err := w.Bindings()
	w.ok(err)
	var got []string
	for _, binding := range bindings {
		got = append(got, fmt.Sprint(binding.Folder, " ", binding.Here, " ", binding.Own["production"].Name))
	}
	same(w.t, got, "/home/you/shop false shop-production", "/home/you/shop-hotfix true ")
	w.holds(w.Bound(Project{Binding: bindings[1]})[0], values{"API_KEY": "FAKE-live"})

	w.ok(w.Relink(bindings[0], w.dir("shop")))
	sets := w.Bound(w.in("shop"))
	w.holds(sets[0], values{"TOKEN": "FAKE-token"})
	w.holds(sets[1], values{"2FA_SEED": "FAKE-seed", "API_KEY": "FAKE-rotated", "EMPTY": "", "PORT": "4000"})
	same(w.t, []bool{sets[1].Pinned, sets[1].Repo.Dir == w.dir("shop"), w.Vault.LastBackup().IsZero()}, true, true, false)
}

func TestVersion1Home(t *testing.T) {
	w := newWorld(t)
	w.ok(os.CopyFS(w.Vault.Home, os.DirFS(frozen+"/home")))
	w.ok(os.Chmod(w.Vault.Keys.Path(), 0o600))
	// A record's age is in its name.
	records, err := os.ReadDir(w.Vault.HistoryDir())
	w.ok(err)
	for _, record := range records {
		_, rest, _ := strings.Cut(record.Name(), "-")
		w.ok(os.Rename(filepath.Join(w.Vault.HistoryDir(), record.Name()), filepath.Join(w.Vault.HistoryDir(), fmt.Sprint(time.Now().UnixNano(), "-", rest))))
	}
	w.isFrozenHome()

	earlier, _, err := w.Vault.History(w.Vault.LibrarySet("personal"), vault.RecentChanges)
	w.ok(err)
	same(t, []string{earlier[0].Name, earlier[0].Value.Reveal(), earlier[0].By}, "TOKEN", "FAKE-old-\xff", "lead")
	deleted, err := w.Vault.DeletedSets()
	w.ok(err)
	scratch, err := w.Vault.RestoreSet(deleted[0])
	w.ok(err)
	w.holds(scratch, values{"OLD": "FAKE-scratch"})
}

func TestVersion1Backup(t *testing.T) {
	w := newWorld(t)
	w.ok(second(w.Restore(frozen+"/backup.age", "FAKE passphrase")))
	w.isFrozenHome()
}

func TestBindingsFollowSetsSealedForAnotherKey(t *testing.T) {
	w := newWorld(t)
	w.add("mine", "shop-production", "API_KEY", "FAKE-mine")
	for range 2 {
		restored, err := w.Restore(frozen+"/backup.age", "FAKE passphrase")
		w.ok(err)
		w.says(restored.Notices[:1], "keeps its own key")
	}
	bindings, err := w.Bindings()
	w.ok(err)
	w.holds(w.Bound(Project{Binding: bindings[1]})[0], values{"API_KEY": "FAKE-live"})
	w.holds(w.Vault.LibrarySet("shop-production"), values{"API_KEY": "FAKE-mine"})
}
