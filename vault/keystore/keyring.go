package keystore

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/99designs/keyring"

	"hush/vault/crash"
	"hush/vault/keystore/bus"
	"hush/vault/problem"
)

const (
	answerWait = 3 * time.Second
	dialogWait = 2 * time.Minute
	wayOut     = "unlock or restart the keyring from a desktop session, where {} also moves the key out of it; for a first key, " + bus.Switch + "=off does without a keyring"
)

var errNoKeyring = errors.New("this session has no OS keyring")

// osKeyring is the keyring as [findKeyring] found it.
type osKeyring struct {
	config keyring.Config
	locked bool
	dialog bool // it may show a dialog of its own, and so take a person's time
}

func init() { bus.Restore() }

func findKeyring() (osKeyring, error) {
	switch os.Getenv(bus.Switch) {
	case "off":
		return osKeyring{}, errNoKeyring
	case bus.Silent:
		return osKeyring{}, unreachable(errors.New("the session bus gave no answer"))
	}
	return systemKeyring()
}

func (s *Store) inKeyring(secret string) (record, prompt, error) {
	// The random part keeps homes apart even when one is moved or copied back.
	item := fmt.Sprintf("hush key %.8s", rand.Text())
	_, err := withKeyring(func(ring keyring.Keyring) (struct{}, error) {
		return struct{}{}, ring.Set(keyring.Item{Key: item, Label: item, Description: "key of " + s.home, Data: []byte(secret)})
	})
	return record{kind: Keyring, item: item}, nil, err
}

func keyringGet(name string) (string, error) {
	item, err := withKeyring(func(ring keyring.Keyring) (keyring.Item, error) { return ring.Get(name) })
	return string(item.Data), err
}

func keyringRemove(name string) error {
	_, err := withKeyring(func(ring keyring.Keyring) (struct{}, error) { return struct{}{}, ring.Remove(name) })
	return err
}

func withKeyring[T any](do func(keyring.Keyring) (T, error)) (result T, err error) {
	found, err := findKeyring()
	if errors.Is(err, errNoKeyring) {
		return result, unreachable(err)
	} else if err != nil {
		return result, err
	}
	wait := answerWait
	if found.dialog {
		wait = dialogWait
	}
	result, err = within(wait, func() (none T, _ error) {
		ring, err := keyring.Open(found.config)
		if err != nil {
			return none, err
		}
		return do(ring)
	})
	switch {
	case err == nil:
		return result, nil
	case found.locked:
		return result, problem.With(fmt.Errorf("%w: the OS keyring was not unlocked", ErrLocked), wayOut, problem.Do("key lock"))
	case errors.Is(err, keyring.ErrKeyNotFound):
		// Never ErrAbsent: Keychain reports a denial in the same way.
		return result, problem.New("the OS keyring did not hand over the hush key", "allow hush when the keyring asks; if the item is gone, "+restoreHint, restoreOp())
	}
	return result, unreachable(err)
}

func unreachable(cause error) error {
	return problem.With(fmt.Errorf("%w: %w", ErrUnreachable, cause), wayOut, problem.Do("key lock"))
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
