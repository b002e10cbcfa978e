package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/audit"
	"hush/vault/identity"
	"hush/vault/keystore"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// Restored says what a restore did.
type Restored struct {
	// Sets are the library sets that were added, and Unchanged those already here.
	Sets, Unchanged []string
	Notices         []string
	// Bindings is what [Vault.Backup] was given.
	Bindings json.RawMessage
	// Copies maps the id of each set that is here only as a copy to that copy.
	Copies map[string]*Set
}

// SetAside moves a damaged file out of a restore's way, and says so.
func (r *Restored) SetAside(path string) error {
	aside, err := safefile.SetAside(path)
	if err == nil {
		r.Notices = append(r.Notices, fmt.Sprintf("%s was damaged, and is kept as %s", path, filepath.Base(aside)))
	}
	return err
}

// Restore adds what a backup holds, and destroys nothing. What is damaged here
// is mended, and a set with other contents comes back as a copy. If this home's sets
// have another key, that key stays, and the library's sets are sealed for it.
func (v *Vault) Restore(path, passphrase string) (restored Restored, err error) {
	b, old, err := readBackup(path, passphrase)
	if err != nil {
		return restored, err
	}
	restored = Restored{Bindings: b.Bindings, Copies: map[string]*Set{}}
	_, noKey := v.Keys.Public()
	err = v.Keys.Adopt(old)
	otherKey := errors.Is(err, keystore.ErrOtherKey)
	if err != nil && !otherKey {
		return restored, err
	}
	if noKey != nil {
		kind, _ := v.Keys.Kind()
		restored.Notices = append(restored.Notices, "your key is back, "+kind.Where())
	}
	id := old
	if otherKey {
		if id, err = v.Keys.Identity(); err != nil {
			return restored, err
		}
		restored.Notices = append(restored.Notices, "this machine keeps its own key, and the restored sets are sealed for it; "+
			"to use the backup's key in shared sets, move "+v.Home+" away and restore again, or have an admin add this machine's key")
	}
	err = v.Locked(func() error {
		library, err := v.Library()
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(b.Library)) {
			if err := v.restoreLibrarySet(&restored, library, name, b.Library[name], old, id); err != nil {
				return err
			}
		}
		return v.restoreTrusted(&restored, b)
	})
	if err != nil {
		return restored, err
	}
	v.Record(audit.Event{Action: "restore", What: path, Names: restored.Sets})
	if !otherKey && v.LastBackup().IsZero() {
		err = v.markBackup()
	}
	return restored, err
}

func (v *Vault) restoreLibrarySet(restored *Restored, library []*Set, name string, data []byte, old, id *identity.Identity) error {
	if err := CheckSetName(name); err != nil {
		return err
	}
	set := &Set{Name: name, Path: filepath.Join(v.LibraryDir(), name+extension)}
	entries, unreadable := v.entriesIn(set, data, old)
	if unreadable == nil {
		here, damaged := v.damagedCopy(library, set, id)
		if here != nil && (here.Name == name || v.FreeName(name) == name) {
			notice, err := v.mend(here, damaged, set, old, id)
			restored.Sets, restored.Notices = append(restored.Sets, name), append(restored.Notices, notice)
			return err
		}
	}
	// Bindings go by id, so a set that is still here keeps them, and must not get a double.
	known := v.Trusts(set.ID) || slices.ContainsFunc(library, func(here *Set) bool { return here.ID == set.ID })
	standIn := func(duplicate *Set) {
		if !known {
			restored.Copies[set.ID] = duplicate
		}
	}
	for _, here := range library {
		related := here.ID == set.ID || strings.HasPrefix(here.Name, restoredName(name)) || here.Name == name
		if related && unreadable == nil && v.holds(here, entries, id) {
			restored.Unchanged = append(restored.Unchanged, name)
			standIn(here)
			return nil
		}
	}
	free := v.FreeName(name) == name
	if free && !known && (old == id || unreadable != nil) {
		restored.Sets = append(restored.Sets, name)
		return safefile.Write(set.Path, data)
	}
	if unreadable != nil {
		restored.Notices = append(restored.Notices, fmt.Sprintf("the backup's set %q does not open, and was left out", name))
		return nil
	}
	if !free || known {
		name = v.FreeName(restoredName(name))
		restored.Notices = append(restored.Notices, fmt.Sprintf("set %q is kept as it is here; the backup's is now %q", set.Name, name))
	}
	made, _, err := v.create(name, id, copyOf(set, entries))
	restored.Sets = append(restored.Sets, name)
	standIn(made)
	return err
}

func restoredName(name string) string { return fmt.Sprintf("%.52s-restored", name) }

func (v *Vault) entriesIn(set *Set, data []byte, id *identity.Identity) ([]Entry, error) {
	if err := set.load(data); err != nil {
		return nil, err
	}
	return v.entriesAs(set, id)
}

func (v *Vault) entriesAs(set *Set, id *identity.Identity) ([]Entry, error) {
	if set.Err != nil {
		return nil, set.Err
	}
	o, err := v.openAs(set, id)
	if err != nil {
		return nil, err
	}
	return o.entries()
}

// holds reports whether set has exactly these names and values.
func (v *Vault) holds(set *Set, want []Entry, id *identity.Identity) bool {
	have, err := v.entriesAs(set, id)
	return err == nil && slices.EqualFunc(have, want, func(a, b Entry) bool { return a.Name == b.Name && a.Value.Equal(b.Value) })
}

// restoreTrusted adds the trusted copies and pins that this home lacks, or has damaged.
func (v *Vault) restoreTrusted(restored *Restored, b backup) error {
	for _, data := range b.Trusted {
		file, err := setfile.Parse(data)
		if err != nil {
			continue
		}
		id := file.Headers[0].SetID
		kept, err := v.readTrusted(id)
		if err == nil && kept != nil {
			_, err = setfile.Parse(kept)
			if err == nil || errors.Is(err, setfile.ErrNewer) {
				continue
			}
		}
		if err != nil {
			err = restored.SetAside(v.trustedPath(id))
		}
		if err == nil {
			err = safefile.Write(v.trustedPath(id), data)
		}
		if err != nil {
			return err
		}
	}
	if _, err := v.pins(); errors.Is(err, safefile.ErrDamaged) {
		if err := restored.SetAside(v.pinsPath()); err != nil {
			return err
		}
	}
	return v.editPins(func(pins pinTable) { pins.add(b.Pins) })
}
