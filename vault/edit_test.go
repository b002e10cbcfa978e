package vault_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hush/vault"
	"hush/vault/secret"
	"hush/vault/setfile"
)

func yesterday() time.Time { return time.Now().Add(-24 * time.Hour) }

func TestAnyNameAndValueComesBack(t *testing.T) {
	t.Parallel()
	want := values{
		"2FA_SEED": "FAKE-digit-first", "_": "", "a.b-c": "FAKE \r\n\t\xff\xfe é", "A": "<<<<<<< FAKE\n", "A-": "FAKE", "A_": "FAKE",
		strings.Repeat("N", 256): strings.Repeat("F", setfile.MaxValue),
	}
	m := library(t, want)
	note := "a, b=c 100% + \n\x1b[2J é\xff"
	m.update("A", func(e *vault.Entry) { e.Note = note })
	m.has(want)
	if got := m.secret("A"); got.Note != note || got.By != "lead" || got.Length != len(want["A"]) {
		t.Errorf("got %+v", got)
	}
}

func TestOneChangeChangesOneLine(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c"})
	before, old := m.file(), m.line("B")
	if m.put("B", "FAKE-b"); m.file() != before {
		t.Error("the same value was written again")
	}
	same(t, m.put("B", "FAKE-new").Changed, "B")
	same(t, []string{m.file()}, strings.Replace(before, old, m.line("B"), 1))
}

func TestBadEditsChangeNothing(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-value", "B": "FAKE-b"})
	before := m.files(m.Home)
	many := make([]string, 65)
	for i := range many {
		many[i] = fmt.Sprint("h", i)
	}
	for why, change := range map[string]func(*vault.Entry){
		"not a valid name": func(e *vault.Entry) { e.Name = "FAKE value" },
		"already has B":    func(e *vault.Entry) { e.Name = "B" },
		"limit of 1 MiB":   func(e *vault.Entry) { e.Value = secret.New(strings.Repeat("F", setfile.MaxValue+1)) },
		"NUL":              func(e *vault.Entry) { e.Value = secret.New("FAKE\x00") },
		"hush marker":      func(e *vault.Entry) { e.Value = secret.New("Bearer [redacted:A]") },
		"at most 4096":     func(e *vault.Entry) { e.Note = strings.Repeat("n", setfile.MaxNote+1) },
		"holds its value":  func(e *vault.Entry) { e.Note = "it is FAKE-value" },
		"not a host name":  func(e *vault.Entry) { e.Hosts = []string{"FAKE/value"} },
		"at most 64 hosts": func(e *vault.Entry) { e.Hosts = many },
	} {
		m.fails(second(m.Edit(m.set(), func(d *vault.Draft) error { return errors.Join(put(values{"C": "FAKE-c"})(d), d.Update("A", change)) })), why)
	}
	m.fails(second(m.Edit(m.set(), func(d *vault.Draft) error { return d.Delete("NOPE") })), "no secret named")
	for _, name := range []string{"", "../x", "a/b", ".hidden", "a b", strings.Repeat("n", 65)} {
		_, _, err := m.Create(name, nil)
		m.fails(err, "not a valid name")
	}
	if !maps.Equal(before, m.files(m.Home)) {
		t.Error("the home changed")
	}
}

func TestASetStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	m := library(t, nil)
	big, value := values{}, strings.Repeat("F", setfile.MaxValue)
	for i := range 48 {
		big[fmt.Sprint("K", i)] = value
	}
	m.fails(second(m.Edit(m.set(), put(big))), "limit of 64 MiB")
	m.ok(os.Truncate(m.set().Path, setfile.MaxFile+1))
	m.refuses("larger than the limit")
}

func TestUndo(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-0", "B": "FAKE-b"})
	first := m.put("A", "FAKE-1")
	changes := []vault.Change{
		first, m.put("A", "FAKE-2"), m.put("NEW", "FAKE-new"), m.remove("B"),
		m.update("A", func(e *vault.Entry) { e.Name = "RENAMED" }),
		m.edit(func(d *vault.Draft) error { d.Description, d.AlwaysAsk = "live", true; return nil }),
	}
	m.fails(first.Undo(), "changed meanwhile")
	for _, change := range slices.Backward(changes) {
		m.ok(change.Undo())
	}
	m.has(values{"A": "FAKE-0", "B": "FAKE-b"})
	if set := m.set(); set.Description != "" || set.AlwaysAsk {
		t.Errorf("the set is still %q, %v", set.Description, set.AlwaysAsk)
	}
}

func TestHistoryIsEncryptedAndPruned(t *testing.T) {
	t.Parallel()
	m := team(t, values{"A": "FAKE-0"})
	m.put("A", "FAKE-1")
	m.update("A", func(e *vault.Entry) { e.Note = "the value is the same" })
	m.put("A", "FAKE-2")
	m.remove("A")
	m.remembers("FAKE-2", "FAKE-1", "FAKE-0")
	for path, content := range m.files(m.Home) {
		if strings.Contains(content, "FAKE") {
			t.Errorf("%s holds a value", path)
		}
	}

	records := slices.Sorted(maps.Keys(m.files(m.HistoryDir())))
	for i, age := range []time.Duration{vault.KeepHistory + time.Hour, vault.KeepHistory - time.Hour} {
		_, rest, _ := strings.Cut(filepath.Base(records[i]), "-")
		m.ok(os.Rename(records[i], filepath.Join(m.HistoryDir(), fmt.Sprint(time.Now().Add(-age).UnixNano(), "-", rest))))
	}
	m.has(values{})
	if left := len(m.files(m.HistoryDir())); left != 2 {
		t.Errorf("a use left %d records, want 2", left)
	}
	m.ok(os.WriteFile(records[2], []byte("oops"), 0o600))
	m.remembers("FAKE-1")
}

func TestALargeHistoryIsReadAndPrunedInPart(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-0"})
	m.put("A", "FAKE-1")
	plant := func(age time.Duration, content string) string {
		path := filepath.Join(m.HistoryDir(), fmt.Sprint(time.Now().Add(-age).UnixNano(), "-", m.set().ID, ".age"))
		m.ok(os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	for _, content := range m.files(m.HistoryDir()) {
		for i := range 250 {
			plant(time.Duration(i+1)*time.Minute, content)
		}
	}
	expired := plant(vault.KeepHistory+time.Hour, "")
	for changes, want := range map[int]int{10: 10, 251: 251, 300: 251} {
		if earlier, more, err := m.History(m.set(), changes); err != nil || len(earlier) != want || more != (want < 251) {
			t.Errorf("%d changes gave %d values, %v, %v", changes, len(earlier), more, err)
		}
	}
	if _, err := os.Stat(expired); err == nil {
		t.Error("the expired record is still there")
	}
}

func TestRenameDuplicateDelete(t *testing.T) {
	t.Parallel()
	want := values{"A": "FAKE-a"}
	m := library(t, want)
	stale := m.set()
	duplicate, err := m.Duplicate(stale, "copy")
	m.ok(err)
	m.fails(m.Rename(stale, "COPY"), "already exists")
	m.ok(m.Rename(stale, "Shop"))
	m.fails(second(m.Edit(stale, put(want))), "renamed, moved or deleted")
	if renamed := m.LibrarySet("Shop"); renamed.ID != stale.ID || duplicate.ID == stale.ID {
		t.Error("a rename keeps the id, and a duplicate gets its own")
	}

	undo, err := m.Delete(duplicate)
	m.ok(err)
	deleted, err := m.DeletedSets()
	m.ok(err)
	m.ok(undo())
	m.fails(undo(), "already exists")
	restored, err := m.RestoreSet(deleted[0])
	m.ok(err)
	m.hasIn(restored, want)
	same(t, []string{restored.Name}, "copy-2")

	m.ok(os.Rename(restored.Path, filepath.Join(m.LibraryDir(), "shop2.hush")))
	m.fails(m.LibrarySet("shop2").Err, `holds the set named "copy-2"`)
	m.ok(second(m.Delete(m.LibrarySet("shop2"))))
}

func TestCopyAndMove(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c"})
	other, _, err := m.Create("other", put(values{"B": "FAKE-other", "D": "FAKE-d"}))
	m.ok(err)
	m.ok(second(m.Copy(m.set(), other, "A", false)))
	m.fails(second(m.Move(m.set(), other, "B", false)), "another value")

	move, err := m.Move(m.set(), other, "B", true)
	m.ok(err)
	m.has(values{"A": "FAKE-a", "C": "FAKE-c"})
	m.hasIn(m.LibrarySet("other"), values{"A": "FAKE-a", "B": "FAKE-b", "D": "FAKE-d"})
	m.ok(move.Undo())
	m.has(values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c"})
	m.hasIn(m.LibrarySet("other"), values{"A": "FAKE-a", "B": "FAKE-other", "D": "FAKE-d"})
}

func TestOneSnapshotServesManyGoroutines(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"B": "FAKE-b"})
	mate := lead.invite("teammate")
	mate.put("A", "FAKE-a")
	lead.pull(mate)
	stale, want := lead.set(), values{"A": "FAKE-a", "B": "FAKE-b"}
	var group sync.WaitGroup
	for i := range 8 {
		name := fmt.Sprint("K", i)
		want[name] = "FAKE"
		group.Go(func() {
			if err := errors.Join(second(lead.Entries(stale)), second(lead.Edit(stale, put(values{name: "FAKE"})))); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	lead.has(want)
}
