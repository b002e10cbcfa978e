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
	// Copies maps the id of each set that came back as a copy to that copy.
	Copies map[string]*Set
}

// Restore adds what a backup holds, and destroys nothing. A set that is here
// with other contents comes back as a copy. If this home has another key, that
// key stays, and the library's sets are sealed for it.
func (v *Vault) Restore(path, passphrase string) (restored Restored, err error) {
	b, old, err := readBackup(path, passphrase)
	if err != nil {
		return restored, err
	}
	restored = Restored{Bindings: b.Bindings, Copies: map[string]*Set{}}
	err = v.Keys.Adopt(old)
	otherKey := errors.Is(err, keystore.ErrOtherKey)
	if err != nil && !otherKey {
		return restored, err
	}
	id := old
	if otherKey {
		if id, err = v.Keys.Identity(); err != nil {
			return restored, err
		}
		restored.Notices = append(restored.Notices, "this machine keeps its own key, and the restored sets are sealed for it; "+
			"to use the backup's key in shared sets, restore into an empty HUSH_HOME, or have an admin add this machine's key")
	}
	err = v.Locked(func() error {
		for _, name := range slices.Sorted(maps.Keys(b.Library)) {
			if err := v.restoreLibrarySet(&restored, name, b.Library[name], old, id); err != nil {
				return err
			}
		}
		return v.restoreTrusted(b)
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

func (v *Vault) restoreLibrarySet(restored *Restored, name string, data []byte, old, id *identity.Identity) error {
	if err := CheckSetName(name); err != nil {
		return err
	}
	library, err := v.Library()
	if err != nil {
		return err
	}
	set := &Set{Name: name, Path: filepath.Join(v.LibraryDir(), name+extension)}
	entries, unreadable := v.entriesIn(set, data, old)
	for _, here := range library {
		related := here.ID == set.ID || strings.HasPrefix(here.Name, restoredName(name)) || here.Name == name
		if related && unreadable == nil && v.holds(here, entries, id) {
			restored.Unchanged, restored.Copies[set.ID] = append(restored.Unchanged, name), here
			return nil
		}
	}
	free := v.FreeName(name) == name
	// Bindings go by id, so a set that has been renamed or shared since must not get a double.
	known := v.Trusts(set.ID) || slices.ContainsFunc(library, func(here *Set) bool { return here.ID == set.ID })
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
	restored.Copies[set.ID], _, err = v.create(name, id, copyOf(set, entries))
	restored.Sets = append(restored.Sets, name)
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
	o, err := v.openAs(set, id)
	if err != nil {
		return nil, err
	}
	return o.entries()
}

// holds reports whether set has exactly these names and values.
func (v *Vault) holds(set *Set, want []Entry, id *identity.Identity) bool {
	if set.Err != nil {
		return false
	}
	have, err := v.entriesAs(set, id)
	return err == nil && slices.EqualFunc(have, want, func(a, b Entry) bool { return a.Name == b.Name && a.Value.Equal(b.Value) })
}

// restoreTrusted adds the trusted copies and pins that this home lacks.
func (v *Vault) restoreTrusted(b backup) error {
	for _, data := range b.Trusted {
		file, err := setfile.Parse(data)
		if err != nil || v.Trusts(file.Headers[0].SetID) {
			continue
		}
		if err := safefile.Write(v.trustedPath(file.Headers[0].SetID), data); err != nil {
			return err
		}
	}
	return v.editPins(func(pins pinTable) { pins.add(b.Pins) })
}
