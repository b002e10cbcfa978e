package keystore

import (
	"errors"
	"strings"
	"testing"

	"github.com/99designs/keyring"
)

// upgradedKeychain behaves as the library does for a program that the Keychain does not know yet.
type upgradedKeychain struct {
	*keyring.ArrayKeyring
	allowed bool
	shown   int
}

func (k *upgradedKeychain) Get(key string) (keyring.Item, error) {
	if !k.allowed {
		return keyring.Item{}, keyring.ErrKeyNotFound
	}
	k.shown++
	return k.ArrayKeyring.Get(key)
}

func (k *upgradedKeychain) Set(keyring.Item) error {
	return errors.New("User interaction is not allowed. (-25308)")
}

func TestKeychainAsksOnlyWhereItMay(t *testing.T) {
	fake := &upgradedKeychain{ArrayKeyring: keyring.NewArrayKeyring([]keyring.Item{{Key: "key", Data: []byte("FAKE")}})}
	quiet := keychain{fake, func(allowed bool) { fake.allowed = allowed }, false}
	asking := quiet
	asking.dialogs = true

	if item, err := asking.Get("key"); err != nil || string(item.Data) != "FAKE" {
		t.Fatal(err)
	}
	_, errGet := quiet.Get("key")
	for _, err := range []error{errGet, quiet.Set(keyring.Item{})} {
		if !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), "security unlock-keychain") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := quiet.Get("gone"); !errors.Is(err, keyring.ErrKeyNotFound) || fake.shown != 1 {
		t.Errorf("got %v after %d dialogs", err, fake.shown)
	}
}
