package vault

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"

	"hush/vault/audit"
	"hush/vault/identity"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

const maxBackup = 1 << 30

// backup is the JSON inside a backup's age file.
type backup struct {
	Version  int               `json:"version"`
	Identity string            `json:"identity"`
	Library  map[string][]byte `json:"library"` // set files by name
	Trusted  map[string][]byte `json:"trusted"` // set files by id
	Pins     pinTable          `json:"pins"`
	Bindings json.RawMessage   `json:"bindings"`
}

// Backup writes the key, the library, the trusted copies and bindings to a
// new file at path, encrypted under passphrase.
func (v *Vault) Backup(path, passphrase string, bindings json.RawMessage) error {
	if passphrase == "" {
		return problem.New("a backup needs a passphrase", "it holds your key: pick a long one, and keep it apart from the file")
	}
	if safefile.Exists(path) {
		return problem.With(fmt.Errorf("%s %w", path, ErrExists), "pick another name")
	}
	id, err := v.Keys.Identity()
	if err != nil {
		return err
	}
	b := backup{Version: homeVersion, Identity: id.Secret(), Bindings: bindings}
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
	recipient, err := identity.Passphrase(passphrase)
	err = cmp.Or(errJSON, err)
	if err != nil {
		return err
	}
	sealed, err := identity.EncryptTo(recipient, plain)
	if len(sealed) > maxBackup {
		return problem.New("the backup would pass the limit of 1 GiB", "delete the sets that you no longer need")
	}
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

func readBackup(path, passphrase string) (b backup, id *identity.Identity, err error) {
	notBackup := problem.New(path+" is not a hush backup, or is damaged", "give the file that a backup wrote")
	file, err := os.Open(path)
	if err != nil {
		return b, nil, problem.With(err, "give the path of the file that a backup wrote")
	}
	defer file.Close()
	key, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return b, nil, problem.With(keystore.ErrWrongPassphrase, "type the backup's passphrase")
	}
	plain, err := age.Decrypt(io.LimitReader(file, maxBackup), key)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return b, nil, problem.With(keystore.ErrWrongPassphrase, "type the passphrase that was given when the backup was made")
	} else if err != nil {
		return b, nil, notBackup
	}
	data, err := io.ReadAll(plain)
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if b.Version > homeVersion {
		return b, nil, Newer(path)
	}
	if err == nil {
		id, err = identity.Parse(b.Identity)
	}
	if err != nil {
		return b, nil, notBackup
	}
	return b, id, nil
}
