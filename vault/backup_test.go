package vault_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/vault"
)

const passphrase = "FAKE passphrase"

func (m *machine) backup() string {
	m.t.Helper()
	path := filepath.Join(m.t.TempDir(), "backup.age")
	m.ok(m.Backup(path, passphrase, []byte("[]")))
	return path
}

// restore runs twice, and the second run must add nothing.
func (m *machine) restore(path string) vault.Restored {
	m.t.Helper()
	restored, err := m.Restore(path, passphrase)
	m.ok(err)
	before := m.files(m.LibraryDir())
	again, err := m.Restore(path, passphrase)
	if m.ok(err); len(again.Sets) > 0 || !maps.Equal(before, m.files(m.LibraryDir())) {
		m.t.Fatalf("a second restore added %v", again.Sets)
	}
	return restored
}

func TestRestoreOnAnEmptyMachine(t *testing.T) {
	t.Parallel()
	old := team(t, values{"A": "FAKE-a"})
	old.put("UNPUSHED", "FAKE-b")
	personal, _, err := old.Create("personal", put(values{"P": "FAKE-\xff"}))
	old.ok(err)
	old.ok(os.WriteFile(filepath.Join(old.LibraryDir(), "._personal.hush"), nil, 0o600))
	if !old.LastBackup().IsZero() {
		t.Error("there is a backup already")
	}
	path := old.backup()
	old.ok(os.RemoveAll(old.repo.Dir))

	m := newMachine(t)
	restored := m.restore(path)
	same(t, restored.Sets, "personal")
	same(t, restored.Notices, "your key is back, in an owner-only file, with no passphrase")
	same(t, []string{m.key(), m.LibrarySet("personal").ID}, old.key(), personal.ID)
	m.hasIn(m.LibrarySet("personal"), values{"P": "FAKE-\xff"})
	m.hasIn(m.PinnedSet(m.PinnedIDs()[0]), values{"A": "FAKE-a", "UNPUSHED": "FAKE-b"})
	if old.LastBackup().IsZero() || m.LastBackup().IsZero() {
		t.Error("the reminder goes on")
	}
}

func TestRestoreDestroysNothing(t *testing.T) {
	t.Parallel()
	old := library(t, values{"A": "FAKE-old"})
	path := old.backup()
	same(t, old.restore(path).Unchanged, "shop")

	old.put("A", "FAKE-mine")
	stranger := library(t, values{"A": "FAKE-mine"})
	_, _, err := stranger.Create("shop-restored", nil)
	stranger.ok(err)
	for m, name := range map[*machine]string{old: "shop-restored", stranger: "shop-restored-2"} {
		key := m.key()
		same(t, m.restore(path).Sets, name)
		m.has(values{"A": "FAKE-mine"})
		m.hasIn(m.LibrarySet(name), values{"A": "FAKE-old"})
		same(t, []string{m.key()}, key)
	}
}

func TestRestoreMendsADamagedSetAndKeepsItsNewerValues(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-a", "B": "FAKE-b"})
	path := m.backup()
	m.edit(put(values{"B": "FAKE-b2", "C": "FAKE-c", "D": "FAKE-d"}))
	m.replace("A secret", "A plain")
	m.replace(m.line("D"), m.line("D")[:40]+"\n")
	damaged := m.file()
	restored, err := m.Restore(path, passphrase)
	m.ok(err)
	same(t, restored.Sets, "shop")
	m.has(values{"A": "FAKE-a", "B": "FAKE-b2", "C": "FAKE-c"})
	if !strings.Contains(restored.Notices[0], "changed since: A; lost, and not in the backup: D;") {
		t.Errorf("the notice is %q", restored.Notices[0])
	}
	if !slices.Contains(slices.Collect(maps.Values(m.files(m.LibraryDir()))), damaged) {
		t.Error("the damaged file was not kept")
	}
}

func TestRestoreOpensSetsToAKeyThatWasMadeOverThem(t *testing.T) {
	t.Parallel()
	old := library(t, values{"A": "FAKE-a"})
	path := old.backup()
	m := newMachine(t)
	m.key()
	m.ok(os.CopyFS(m.LibraryDir(), os.DirFS(old.LibraryDir())))
	m.refuses("hush restore")
	m.restore(path)
	m.has(values{"A": "FAKE-a"})
	same(t, []string{m.set().ID}, old.set().ID)
}

func TestRestoreMakesNoDoubleOfASetSharedSince(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-old"})
	path := m.backup()
	m.ok(m.Share(m.set(), m.repo))
	m.put("A", "FAKE-new")
	same(t, m.restore(path).Sets, "shop-restored")
	m.has(values{"A": "FAKE-new"})
}

func TestRestoreLeavesNewerPinsAlone(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	leaver := lead.invite("leaver")
	path := lead.backup()
	lead.expel("leaver")
	lead.restore(path)
	lead.write(leaver.file())
	lead.notices("older member list")
}

func TestBadBackups(t *testing.T) {
	t.Parallel()
	old := library(t, values{"A": "FAKE-a"})
	path := old.backup()
	old.fails(old.Backup(path, passphrase, nil), "already exists")
	old.fails(old.Backup(path+"2", "", nil), "needs a passphrase")

	m, whole := newMachine(t), old.files(path)[path]
	m.fails(second(m.Restore(path, "other")), "wrong passphrase")
	m.fails(second(m.Restore(path+"2", passphrase)), "no such file")
	for _, text := range []string{"", "A=FAKE-a\n", whole[:len(whole)-1]} {
		m.ok(os.WriteFile(path, []byte(text), 0o600))
		m.fails(second(m.Restore(path, passphrase)), "not a hush backup")
	}
	if _, err := os.Stat(m.Home); err == nil {
		t.Error("a failed restore made a home")
	}
}

func TestALibrarySetThatIsCutAtALinesEndIsDamaged(t *testing.T) {
	m := library(t, values{"A": "FAKE-a", "B": "FAKE-b"})
	backup, whole := m.backup(), m.file()
	for end := range len(whole) - 1 {
		if whole[end] == '\n' {
			m.write(whole[:end+1])
			m.refuses("is damaged")
		}
	}
	m.restore(backup)
	m.has(values{"A": "FAKE-a", "B": "FAKE-b"})
	m.write(strings.TrimSuffix(m.file(), "======== end of the set\n"))
	m.refuses("cut short")
}
