// Package vault stores sets of secrets: library sets in hush's home, and
// project sets in repositories, checked against the last trusted copy.
//
// A [Set] is a snapshot that needs no key. Every change reads the file again
// under a lock, so a stale snapshot never overwrites newer work.
package vault

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"hush/vault/audit"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// You is how the audit log names the person.
const You = "you"

// homeVersion is the format of the pins, the history and a backup.
const homeVersion = 1

// Vault is one hush home. It is safe for concurrent use once its fields are set.
type Vault struct {
	Home string
	Keys *keystore.Store
	Log  *audit.Log
	// Notify shows a one-line notice. It may be nil.
	Notify func(line string)

	skipped sync.Once
}

// Home returns hush's home: $HUSH_HOME, else ~/.local/share/hush.
func Home() (string, error) {
	if home := os.Getenv("HUSH_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", problem.New("hush has no home, because HOME is not set", "set HOME, or set HUSH_HOME to a private folder")
	}
	return DefaultHome(user), nil
}

// DefaultHome returns hush's home for a user who has not set HUSH_HOME.
func DefaultHome(userHome string) string { return filepath.Join(userHome, ".local", "share", "hush") }

// Open returns the vault in home. It touches no file.
func Open(home string) *Vault {
	v := &Vault{Home: home, Keys: keystore.Open(home), Log: audit.Open(home)}
	v.Keys.Needed = v.holdsSets
	return v
}

func (v *Vault) holdsSets() bool {
	library, _ := setNames(v.LibraryDir())
	trusted, _ := setNames(v.TrustedDir())
	return len(library)+len(trusted) > 0
}

// Locked runs do while no other process changes this home. It is not re-entrant.
func (v *Vault) Locked(do func() error) error {
	return safefile.Locked(filepath.Join(v.Home, "lock"), do)
}

// Record adds an event to the audit log, as the person's unless it says who.
// A failure is also told through Notify, once, so a caller whose notices reach
// its user can ignore the error.
func (v *Vault) Record(event audit.Event) error {
	if event.Who == "" {
		event.Who = You
	}
	err := v.Log.Append(event)
	v.skip(err)
	return err
}

// skip tells once of bookkeeping that failed: it must not stop a run in CI.
func (v *Vault) skip(err error) {
	if err == nil || v.Notify == nil {
		return
	}
	v.skipped.Do(func() {
		cause := problem.Of(err).What
		if safefile.ReadOnly(err) {
			cause = v.Home + " is read-only"
		}
		v.Notify(fmt.Sprintf("%s, so the audit line and the trusted copy are skipped", cause))
	})
}
