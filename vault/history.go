package vault

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hush/vault/safefile"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// KeepHistory is how long replaced and deleted values are kept.
const KeepHistory = 30 * 24 * time.Hour

// record is one file of the history, encrypted to the person's key.
type record struct {
	Version int         `json:"version"`
	Set     string      `json:"set"`
	Values  []keptValue `json:"values,omitempty"`
	File    []byte      `json:"file,omitempty"` // a whole set that was deleted
	at      time.Time
}

type keptValue struct {
	Name   string    `json:"name"`
	Value  []byte    `json:"value"`
	Plain  bool      `json:"plain,omitempty"`
	Hosts  []string  `json:"hosts,omitempty"`
	Note   string    `json:"note,omitempty"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Rotate string    `json:"rotate,omitempty"`
}

// Earlier is a value that was replaced or deleted.
type Earlier struct {
	Entry
	Until time.Time
}

// DeletedSet is a set that can be brought back.
type DeletedSet struct {
	Name string
	At   time.Time
	file []byte
}

// HistoryDir returns the folder of the replaced values.
func (v *Vault) HistoryDir() string { return filepath.Join(v.Home, "history") }

// RecentChanges is how far back to look at first, since each change is a file to decrypt.
const RecentChanges = 500

// History returns the earlier values of a set's latest changes, newest first, and whether there are more.
func (v *Vault) History(set *Set, changes int) (earlier []Earlier, more bool, err error) {
	records, more, err := v.records(changes, func(owner string) bool { return owner == set.ID })
	for _, r := range records {
		for _, kept := range r.Values {
			was := Secret{Name: kept.Name, Plain: kept.Plain, Hosts: kept.Hosts, Note: kept.Note, By: kept.By, At: kept.At, Length: len(kept.Value), Rotate: kept.Rotate}
			earlier = append(earlier, Earlier{Entry{was, secret.New(string(kept.Value))}, r.at})
		}
	}
	return earlier, more, err
}

// maxReplaced bounds the changes that [Vault.Replaced] reads, since every tool call waits for it.
const maxReplaced = 200

// Replaced returns the values that the latest changes to any set ended, as far as they can be read.
func (v *Vault) Replaced() (entries []Entry) {
	records, _, _ := v.records(maxReplaced, func(owner string) bool { return owner != wholeSet })
	for _, r := range records {
		for _, kept := range r.Values {
			entries = append(entries, Entry{Secret{Name: kept.Name, Plain: kept.Plain}, secret.New(string(kept.Value))})
		}
	}
	return entries
}

// DeletedSets returns the sets in the history, newest first.
func (v *Vault) DeletedSets() (deleted []DeletedSet, err error) {
	records, _, err := v.records(RecentChanges, func(owner string) bool { return owner == wholeSet })
	for _, r := range records {
		deleted = append(deleted, DeletedSet{r.Set, r.at, r.File})
	}
	return deleted, err
}

// RestoreSet copies a deleted set's secrets into a new library set.
func (v *Vault) RestoreSet(deleted DeletedSet) (*Set, error) {
	old := &Set{Name: deleted.Name, Path: v.HistoryDir()}
	file, err := old.parse(deleted.file)
	if err != nil {
		return nil, err
	}
	old.peek = v.peeker(old)
	old.read(file, file.Heads()...)
	return v.Duplicate(old, v.FreeName(deleted.Name))
}

// Prune deletes what has been in the history for longer than [KeepHistory].
// Every use calls it, so a large history is gone through only once an hour.
func (v *Vault) Prune() {
	const large = 200
	dir, err := os.Open(v.HistoryDir())
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(large)
	if len(names) == large {
		mark := filepath.Join(v.Home, "pruned")
		if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < time.Hour {
			return
		}
		_ = safefile.Write(mark, nil)
		rest, _ := dir.Readdirnames(0)
		names = append(names, rest...)
	}
	for _, name := range names {
		if at, _, ok := parseRecordName(name); ok && time.Since(at) > KeepHistory {
			_ = os.Remove(filepath.Join(v.HistoryDir(), name))
		}
	}
}

// wholeSet stands for the set's id in the name of a record that holds a file.
const wholeSet = "set"

// withHistory runs replace, which puts next in old's place, once the values that
// this ends are in the history.
func (o *opened) withHistory(old, next *setfile.File, replace func() error) error {
	r := record{Set: o.set.Name}
	for _, line := range old.Lines {
		if !line.Valued() || o.kept[line.Version] || slices.ContainsFunc(next.Named(line.Name), line.Equal) {
			continue
		}
		value, err := o.value(line)
		stays := slices.ContainsFunc(next.Named(line.Name), func(other *setfile.Line) bool {
			now, err := o.value(other)
			return other.Valued() && err == nil && now == value
		})
		if err == nil && !stays {
			o.kept[line.Version] = true
			r.Values = append(r.Values, keptValue{line.Name, []byte(value), line.Kind == setfile.Plain, line.Hosts, line.Note, line.By, line.At, line.Rotate})
		}
	}
	if r.Values == nil {
		return replace()
	}
	return o.vault.addToHistory(r, o.set.ID, replace)
}

// addToHistory adds r to the history and runs destroy. If that fails, r goes again.
func (v *Vault) addToHistory(r record, owner string, destroy func() error) error {
	key, err := v.Keys.Public()
	if err != nil {
		return err
	}
	r.Version = homeVersion
	plain, err := json.Marshal(r)
	if err != nil {
		return err
	}
	sealed, err := key.Encrypt(plain)
	if err != nil {
		return err
	}
	path := filepath.Join(v.HistoryDir(), fmt.Sprintf("%d-%s.age", time.Now().UnixNano(), owner))
	if err = safefile.Write(path, sealed); err != nil {
		return err
	}
	if err = destroy(); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// records returns the latest records of the wanted owners, newest first.
func (v *Vault) records(limit int, wanted func(owner string) bool) (records []record, more bool, err error) {
	v.Prune()
	names, err := safefile.List(v.HistoryDir())
	// The names start with times of one length, so they sort by age.
	for _, name := range slices.Backward(names) {
		at, owner, ok := parseRecordName(name)
		if !ok || !wanted(owner) || time.Since(at) > KeepHistory {
			continue
		}
		if limit == 0 {
			return records, true, nil
		}
		limit--
		id, err := v.Keys.Identity()
		if err != nil {
			return nil, false, err
		}
		// A record that another key wrote, or a damaged one, does not hide the rest.
		sealed, _ := safefile.Read(filepath.Join(v.HistoryDir(), name), 2*setfile.MaxFile)
		plain, _ := id.Decrypt(sealed)
		r := record{at: at}
		if json.Unmarshal(plain, &r) == nil && r.Version == homeVersion {
			records = append(records, r)
		}
	}
	return records, false, err
}

func parseRecordName(name string) (at time.Time, owner string, ok bool) {
	name, ok = strings.CutSuffix(name, ".age")
	stamp, owner, _ := strings.Cut(name, "-")
	nanos, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(0, nanos), owner, ok && err == nil
}
