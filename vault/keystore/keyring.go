package keystore

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/99designs/keyring"

	"hush/vault/crash"
	"hush/vault/problem"
	_ "hush/vault/startup" // keeps the keyring library away from the bus
)

// Switch keeps hush away from the OS keyring when it is "off".
const Switch = "HUSH_KEYRING"

const (
	answerWait = 3 * time.Second
	dialogWait = 2 * time.Minute
	wayOut     = "unlock or restart the keyring from a desktop session, where {} also moves the key out of it; for a first key, " + Switch + "=off does without a keyring"
)

// osKeyring is the part of [keyring.Keyring] that hush uses. Its errors wrap
// [keyring.ErrKeyNotFound] only for an item that is gone, and [ErrLocked] for a
// dialog that was not allowed or not passed.
type osKeyring interface {
	Get(key string) (keyring.Item, error)
	Set(item keyring.Item) error
	Remove(key string) error
}

var (
	errNoKeyring   = errors.New("this session has no OS keyring")
	errNotUnlocked = fmt.Errorf("%w: the OS keyring was not unlocked", ErrLocked)
)

// findKeyring shows no dialog. Without dialogs, neither does the keyring that it returns.
func findKeyring(dialogs bool) (osKeyring, error) {
	switch {
	case os.Getenv(Switch) == "off":
		return nil, errNoKeyring
	case runtime.GOOS == "darwin":
		return findKeychain(dialogs)
	}
	return findSecretService(dialogs)
}

// hasKeyring reports whether this session has a keyring, or why that cannot be told.
func hasKeyring() (bool, error) {
	_, err := findKeyring(false)
	if errors.Is(err, errNoKeyring) {
		return false, nil
	}
	return true, explainKeyring(err)
}

func (s *Store) inKeyring(secret string) (record, prompt, error) {
	// The random part keeps homes apart even when one is moved or copied back.
	item := fmt.Sprintf("hush key %.8s", rand.Text())
	err := withKeyring(!s.NoDialogs, func(ring osKeyring) error {
		return ring.Set(keyring.Item{Key: item, Label: item, Description: "key of " + s.home, Data: []byte(secret)})
	})
	return record{kind: Keyring, item: item}, nil, err
}

func keyringGet(name string, dialogs bool) (secret string, err error) {
	err = withKeyring(dialogs, func(ring osKeyring) error {
		item, err := ring.Get(name)
		secret = string(item.Data)
		return err
	})
	return secret, err
}

func (s *Store) keyringRemove(name string) error {
	return withKeyring(!s.NoDialogs, func(ring osKeyring) error { return ring.Remove(name) })
}

func withKeyring(dialogs bool, do func(osKeyring) error) error {
	ring, err := findKeyring(dialogs)
	if err == nil {
		err = do(ring)
	}
	return explainKeyring(err)
}

func explainKeyring(err error) error {
	switch {
	case err == nil || problem.Of(err).Next.Text != "":
		return err
	case errors.Is(err, ErrLocked):
		return problem.With(err, "unlock the keyring from the desktop, and allow hush if it asks; {} keeps the key while it is open; "+
			"for a first key, "+Switch+"=off does without a keyring", problem.InWindow("unlock"))
	case errors.Is(err, keyring.ErrKeyNotFound):
		return problem.With(errItemGone, restoreHint, restoreOp())
	}
	return problem.With(fmt.Errorf("%w: %w", ErrUnreachable, err), wayOut, problem.Do("key lock"))
}

// within gives up on a call that cannot be cancelled.
func within[T any](wait time.Duration, call func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	crash.Go(func() {
		var err error
		result, err = call()
		done <- err
	})
	select {
	case err := <-done:
		return result, err
	case <-time.After(wait):
		return none, fmt.Errorf("it gave no answer in %v", wait)
	}
}
