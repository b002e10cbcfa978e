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

	"hush/vault/safefile"
	"hush/vault/setfile"
)

// KeepHistory is how long replaced and deleted values are kept.
const KeepHistory = 30 * 24 * time.Hour

// record is one file of the history, encrypted to the person's key.
type record struct {
	Set    string      `json:"set"`
	Values []keptValue `json:"values,omitempty"`
	File   []byte      `json:"file,omitempty"` // a whole set that was deleted
	at     time.Time
}

type keptValue struct {
	Name  string    `json:"name"`
	Value []byte    `json:"value"`
	Plain bool      `json:"plain,omitempty"`
	Hosts []string  `json:"hosts,omitempty"`
	Note  string    `json:"note,omitempty"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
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
			secret := Secret{Name: kept.Name, Plain: kept.Plain, Hosts: kept.Hosts, Note: kept.Note, By: kept.By, At: kept.At, Length: len(kept.Value)}
			earlier = append(earlier, Earlier{Entry{secret, string(kept.Value)}, r.at})
		}
	}
	return earlier, err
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
	old.read(file, file.Heads())
	return v.Duplicate(old, v.FreeName(deleted.Name))
}

// Prune deletes what has been in the history for longer than [KeepHistory].
func (v *Vault) Prune() {
	entries, _ := os.ReadDir(v.HistoryDir())
	for _, entry := range entries {
		if at, _, ok := parseRecordName(entry.Name()); ok && time.Since(at) > KeepHistory {
			_ = os.Remove(filepath.Join(v.HistoryDir(), entry.Name()))
		}
	}
}

// wholeSet stands for the set's id in the name of a record that holds a file.
const wholeSet = "set"

func (o *opened) keepValues(lines []*setfile.Line) error {
	var values []keptValue
	for _, line := range lines {
		if line.Kind != setfile.Secret && line.Kind != setfile.Plain {
			continue
		}
		value, err := o.value(line)
		if err != nil {
			return err
		}
		values = append(values, keptValue{line.Name, []byte(value), line.Kind == setfile.Plain, line.Hosts, line.Note, line.By, line.At})
	}
	if len(values) == 0 {
		return nil
	}
	return o.vault.keepHistory(o.set, values, nil)
}

func (v *Vault) keepHistory(set *Set, values []keptValue, file []byte) error {
	key, err := v.Keys.Public()
	if err != nil {
		return err
	}
	plain, err := json.Marshal(record{Set: set.Name, Values: values, File: file})
	if err != nil {
		return err
	}
	sealed, err := key.Encrypt(plain)
	if err != nil {
		return err
	}
	owner := set.ID
	if values == nil {
		owner = wholeSet
	}
	return safefile.Write(filepath.Join(v.HistoryDir(), fmt.Sprintf("%d-%s.age", time.Now().UnixNano(), owner)), sealed)
}

func (v *Vault) records(owner string) (records []record, err error) {
	v.Prune()
	entries, _ := os.ReadDir(v.HistoryDir())
	for _, entry := range entries {
		at, of, ok := parseRecordName(entry.Name())
		if !ok || of != owner {
			continue
		}
		id, err := v.Keys.Identity()
		if err != nil {
			return nil, err
		}
		// A record that another key wrote, or a damaged one, does not hide the rest.
		sealed, _ := safefile.Read(filepath.Join(v.HistoryDir(), entry.Name()), 2*setfile.MaxFile)
		plain, _ := id.Decrypt(sealed)
		if r := (record{at: at}); json.Unmarshal(plain, &r) == nil {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(b.at.UnixNano(), a.at.UnixNano()) })
	return records, nil
}

func parseRecordName(name string) (at time.Time, owner string, ok bool) {
	stamp, owner, _ := strings.Cut(strings.TrimSuffix(name, ".age"), "-")
	nanos, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(0, nanos), owner, err == nil
}
