package keystore

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/99designs/keyring"

	"hush/vault/problem"
)

// keychain is macOS's Keychain. It asks again after each upgrade of hush, and
// cannot ask at all over SSH.
type keychain struct {
	ring keyring.Keyring
	// allowDialogs switches the Keychain's dialogs, for the whole process.
	allowDialogs func(bool)
	dialogs      bool
}

// keychainCall keeps one call's switch from applying to another.
var keychainCall sync.Mutex

func findKeychain(dialogs bool) (osKeyring, error) {
	ring, err := keyring.Open(keyring.Config{
		AllowedBackends:                []keyring.BackendType{keyring.KeychainBackend},
		ServiceName:                    "hush",
		KeychainTrustApplication:       true,
		KeychainAccessibleWhenUnlocked: true,
	})
	if err != nil {
		return nil, errNoKeyring // built without cgo
	}
	return keychain{ring, allowKeychainDialogs, dialogs && os.Getenv("SSH_CONNECTION") == ""}, nil
}

func (k keychain) Get(key string) (keyring.Item, error) {
	return k.call(func() (keyring.Item, error) {
		item, err := k.ring.Get(key)
		if errors.Is(err, keyring.ErrKeyNotFound) {
			// The library reports every refusal so. Listing needs no permission, and tells them apart.
			if keys, _ := k.ring.Keys(); slices.Contains(keys, key) {
				err = errNotUnlocked
			}
		}
		return item, err
	})
}

func (k keychain) Set(item keyring.Item) error {
	_, err := k.call(func() (keyring.Item, error) { return item, k.ring.Set(item) })
	return err
}

func (k keychain) Remove(key string) error {
	_, err := k.call(func() (keyring.Item, error) { return keyring.Item{}, k.ring.Remove(key) })
	return err
}

func (k keychain) call(do func() (keyring.Item, error)) (keyring.Item, error) {
	wait := answerWait
	if k.dialogs {
		wait = dialogWait
	}
	item, err := within(wait, func() (keyring.Item, error) {
		keychainCall.Lock()
		defer keychainCall.Unlock()
		k.allowDialogs(k.dialogs)
		return do()
	})
	if errors.Is(err, ErrLocked) || err != nil && refusedByKeychain(err) {
		err = problem.With(errNotUnlocked, "open {} and answer the Keychain with Always Allow, which it asks once after each upgrade; "+
			"over SSH, run `security unlock-keychain` first", problem.InWindow("unlock"))
	}
	return item, err
}

// refusedByKeychain knows errSecInteractionNotAllowed, errSecAuthFailed and
// errSecUserCanceled by the number with which the library's message ends.
func refusedByKeychain(err error) bool {
	return slices.ContainsFunc([]string{"(-25308)", "(-25293)", "(-128)"}, func(code string) bool { return strings.HasSuffix(err.Error(), code) })
}
