package vault

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"filippo.io/age"

	"hush/vault/audit"
	"hush/vault/hint"
	"hush/vault/identity"
	"hush/vault/keystore"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

const (
	backupVersion = 1
	maxBackup     = 1 << 30
)

// backup is the JSON inside a backup's age file.
type backup struct {
	Version  int               `json:"version"`
	Identity string            `json:"identity"`
	Library  map[string][]byte `json:"library"` // set files by name
	Trusted  map[string][]byte `json:"trusted"` // set files by id
	Pins     pinTable          `json:"pins"`
	Bindings json.RawMessage   `json:"bindings"`
}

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

// Backup writes the key, the library, the trusted copies and bindings to a
// new file at path, encrypted under passphrase.
func (v *Vault) Backup(path, passphrase string, bindings json.RawMessage) error {
	if passphrase == "" {
		return hint.New("a backup needs a passphrase", "it holds your key: pick a long one, and keep it apart from the file")
	}
	if exists(path) {
		return hint.With(fmt.Errorf("%s %w", path, ErrExists), "pick another name")
	}
	id, err := v.Keys.Identity()
	if err != nil {
		return err
	}
	b := backup{Version: backupVersion, Identity: id.Secret(), Bindings: bindings}
	err = v.Locked(func() (err error) {
		var errLibrary, errTrusted error
		b.Library, errLibrary = readSetFiles(v.LibraryDir())
		b.Trusted, errTrusted = readSetFiles(v.TrustedDir())
		b.Pins, err = v.pins()
		return cmp.Or(errLibrary, errTrusted, err)
	})
	if err != nil {
		return err
	}
	plain, errJSON := json.Marshal(b)
	recipient, err := age.NewScryptRecipient(passphrase)
	if err = cmp.Or(errJSON, err); err != nil {
		return err
	}
	sealed, err := identity.EncryptTo(recipient, plain)
	if err == nil {
		err = safefile.Write(path, sealed)
	}
	if err != nil {
		return err
	}
	v.Record(audit.Event{Action: "backup", What: path})
	return v.markBackup()
}

// LastBackup returns when a backup was last made or restored, or the zero time.
func (v *Vault) LastBackup() (at time.Time) {
	_ = safefile.ReadJSON(filepath.Join(v.Home, "last-backup.json"), &at)
	return at
}

func (v *Vault) markBackup() error {
	return safefile.WriteJSON(filepath.Join(v.Home, "last-backup.json"), time.Now().UTC().Truncate(time.Second))
}

func readSetFiles(dir string) (map[string][]byte, error) {
	names, err := setNames(dir)
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = safefile.Read(filepath.Join(dir, name+extension), setfile.MaxFile); err != nil {
			break
		}
	}
	return files, err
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

func readBackup(path, passphrase string) (b backup, id *identity.Identity, err error) {
	notBackup := hint.New(path+" is not a hush backup, or is damaged", "give the file that the window's backup wrote")
	file, err := os.Open(path)
	if err != nil {
		return b, nil, hint.With(err, "give the path of the file that the window's backup wrote")
	}
	defer file.Close()
	key, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return b, nil, hint.With(keystore.ErrWrongPassphrase, "type the backup's passphrase")
	}
	plain, err := age.Decrypt(io.LimitReader(file, maxBackup), key)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return b, nil, hint.With(keystore.ErrWrongPassphrase, "type the passphrase that was given when the backup was made")
	} else if err != nil {
		return b, nil, notBackup
	}
	data, err := io.ReadAll(plain)
	if err != nil || json.Unmarshal(data, &b) != nil {
		return b, nil, notBackup
	}
	if b.Version > backupVersion {
		return b, nil, hint.With(fmt.Errorf("cannot read %s: %w", path, setfile.ErrNewer), "upgrade hush")
	}
	if id, err = identity.Parse(b.Identity); err != nil {
		return b, nil, notBackup
	}
	return b, id, nil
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
		if (here.ID == set.ID || here.Name == name || here.Name == restoredName(name)) && unreadable == nil && v.holds(here, entries, id) {
			restored.Unchanged, restored.Copies[set.ID] = append(restored.Unchanged, name), here
			return nil
		}
	}
	free := v.FreeName(name) == name
	if free && (old == id || unreadable != nil) && !slices.ContainsFunc(library, func(here *Set) bool { return here.ID == set.ID }) {
		restored.Sets = append(restored.Sets, name)
		return safefile.Write(set.Path, data)
	}
	if unreadable != nil {
		restored.Notices = append(restored.Notices, fmt.Sprintf("the backup's set %q does not open, and was left out", name))
		return nil
	}
	if !free {
		name = v.FreeName(restoredName(name))
		restored.Notices = append(restored.Notices, fmt.Sprintf("set %q is kept as it is here; the backup's is now %q", set.Name, name))
	}
	restored.Copies[set.ID], _, err = v.create(name, id, copyOf(set, entries))
	restored.Sets = append(restored.Sets, name)
	return err
}

func restoredName(name string) string { return fmt.Sprintf("%.52s-restored", name) }

func (v *Vault) entriesIn(set *Set, data []byte, id *identity.Identity) ([]Entry, error) {
	file, err := set.parse(data)
	if err != nil {
		return nil, err
	}
	set.read(file, file.Heads())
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
	have, err := v.entriesIn(&Set{}, set.file.Bytes(), id)
	return err == nil && slices.EqualFunc(have, want, func(a, b Entry) bool { return a.Name == b.Name && a.Value == b.Value })
}

// restoreTrusted adds the trusted copies and pins that this home lacks.
func (v *Vault) restoreTrusted(b backup) error {
	for _, data := range b.Trusted {
		file, err := setfile.Parse(data)
		if err != nil || exists(v.trustedPath(file.Headers[0].SetID)) {
			continue
		}
		if err := safefile.Write(v.trustedPath(file.Headers[0].SetID), data); err != nil {
			return err
		}
	}
	pins, err := v.pins()
	if err != nil || len(b.Pins) == 0 {
		return err
	}
	for repo, names := range b.Pins {
		if pins[repo] == nil {
			pins[repo] = names
		}
	}
	return safefile.WriteJSON(v.pinsPath(), pins)
}
