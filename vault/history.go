package vault

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hush/vault/identity"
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

// History returns the set's earlier values, of every name, newest first.
func (v *Vault) History(set *Set) (earlier []Earlier, err error) {
	records, err := v.records(set.ID)
	for _, r := range records {
		for _, kept := range r.Values {
			was := Secret{Name: kept.Name, Plain: kept.Plain, Hosts: kept.Hosts, Note: kept.Note, By: kept.By, At: kept.At, Length: len(kept.Value), Rotate: kept.Rotate}
			earlier = append(earlier, Earlier{Entry{was, secret.New(string(kept.Value))}, r.at})
		}
	}
	return earlier, err
}

// maxReplaced bounds the changes that [Vault.Replaced] reads, since every tool call waits for it.
const maxReplaced = 200

// Replaced returns the values that the latest changes to any set ended, as far as they can be read.
func (v *Vault) Replaced() (entries []Entry) {
	names, _ := safefile.List(v.HistoryDir())
	slices.Sort(names) // they start with their time
	for _, name := range names[max(len(names)-maxReplaced, 0):] {
		id, err := v.Keys.Identity()
		if at, owner, ok := parseRecordName(name); ok && err == nil && owner != wholeSet {
			r, _ := v.readRecord(id, name, at)
			for _, kept := range r.Values {
				entries = append(entries, Entry{Secret{Name: kept.Name, Plain: kept.Plain}, secret.New(string(kept.Value))})
			}
		}
	}
	return entries
}

// DeletedSets returns the sets in the history, newest first.
func (v *Vault) DeletedSets() (deleted []DeletedSet, err error) {
	records, err := v.records(wholeSet)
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
	old.read(file, file.Heads()...)
	return v.Duplicate(old, v.FreeName(deleted.Name))
}

// Prune deletes what has been in the history for longer than [KeepHistory].
func (v *Vault) Prune() {
	names, _ := safefile.List(v.HistoryDir())
	for _, name := range names {
		if at, _, ok := parseRecordName(name); ok && time.Since(at) > KeepHistory {
			_ = os.Remove(filepath.Join(v.HistoryDir(), name))
		}
	}
}

// wholeSet stands for the set's id in the name of a record that holds a file.
const wholeSet = "set"

// keeping runs replace, which puts next in old's place, once the values that
// this ends are in the history.
func (o *opened) keeping(old, next *setfile.File, replace func() error) error {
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
	return o.vault.remember(r, o.set.ID, replace)
}

// remember adds r to the history and runs destroy. If that fails, r goes again.
func (v *Vault) remember(r record, owner string, destroy func() error) error {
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

func (v *Vault) records(owner string) (records []record, err error) {
	v.Prune()
	names, err := safefile.List(v.HistoryDir())
	for _, name := range names {
		at, of, ok := parseRecordName(name)
		if !ok || of != owner {
			continue
		}
		id, err := v.Keys.Identity()
		if err != nil {
			return nil, err
		}
		if r, ok := v.readRecord(id, name, at); ok {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(b.at.UnixNano(), a.at.UnixNano()) })
	return records, err
}

// readRecord fails for a record that another key wrote, or a damaged one, which must not hide the rest.
func (v *Vault) readRecord(id *identity.Identity, name string, at time.Time) (record, bool) {
	sealed, _ := safefile.Read(filepath.Join(v.HistoryDir(), name), 2*setfile.MaxFile)
	plain, _ := id.Decrypt(sealed)
	r := record{at: at}
	return r, json.Unmarshal(plain, &r) == nil && r.Version == homeVersion
}

func parseRecordName(name string) (at time.Time, owner string, ok bool) {
	name, ok = strings.CutSuffix(name, ".age")
	stamp, owner, _ := strings.Cut(name, "-")
	nanos, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(0, nanos), owner, ok && err == nil
}
