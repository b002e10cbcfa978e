// Package keystore keeps a person's identity: in the OS keyring, in an
// owner-only file, or sealed under a passphrase or an age plugin.
package keystore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"hush/vault/identity"
	"hush/vault/problem"
)

// Variable supplies the key in CI. It wins over any stored key.
const Variable = "HUSH_IDENTITY"

// Kind says where the key is kept.
type Kind string

// The places where a key can be.
const (
	None        Kind = "none"
	Keyring     Kind = "keyring"
	File        Kind = "file"
	Passphrase  Kind = "passphrase"
	Plugin      Kind = "plugin"
	Environment Kind = "environment"
)

// Sealed reports whether a person has to unlock a key of this kind.
func (k Kind) Sealed() bool { return k == Passphrase || k == Plugin }

// Where completes "the key is ...".
func (k Kind) Where() string {
	return map[Kind]string{
		None:        "not made yet",
		Keyring:     "in the OS keyring",
		File:        "in an owner-only file, with no passphrase",
		Passphrase:  "under a passphrase",
		Plugin:      "under an age plugin",
		Environment: "supplied by " + Variable,
	}[k]
}

var (
	// ErrAbsent means that no key was ever made here.
	ErrAbsent = errors.New("there is no hush key on this machine yet")
	// ErrLost means that the identity file has gone from a home that needs it.
	ErrLost = errors.New("the hush key is lost")
	// ErrLocked means that the key is there, and a person has to unlock it.
	ErrLocked = errors.New("the hush key is locked")
	// ErrUnreachable means that the keyring is silent, failing or out of reach.
	ErrUnreachable = errors.New("the OS keyring cannot be reached")
	// ErrWrongPassphrase is worth another try.
	ErrWrongPassphrase = errors.New("wrong passphrase")

	errDamaged  = errors.New("is damaged")
	errNewer    = errors.New("was written by a newer hush")
	errItemGone = errors.New("the OS keyring did not hand over the hush key: its item is gone")
)

// Question is something to ask the person.
type Question struct {
	Text   string
	Secret bool // hide what is typed
}

// Store is the key of one hush home. It is safe for concurrent use once its
// fields are set.
type Store struct {
	// Prompt asks the person. It is nil where nobody can be asked.
	Prompt func(Question) (string, error)
	// Notify shows a one-line notice. It may be nil.
	Notify func(line string)
	// NoDialogs keeps the OS keyring from asking the person, as in an agent's process.
	NoDialogs bool
	// Needed reports whether the home holds anything that a key has sealed. It may be nil.
	Needed func() bool

	home     string
	supplied string
	held     atomic.Pointer[identity.Identity]
	busy     sync.Mutex // one unlock, and so one prompt, at a time
	failure  atomic.Pointer[keyringFailure]
}

// keyringFailure is the last time that the keyring could not be reached.
type keyringFailure struct {
	err error
	at  time.Time
}

// Open returns the store of a hush home. It touches no file.
func Open(home string) *Store {
	return &Store{home: home, supplied: os.Getenv(Variable)}
}

// Path returns the file that says where the key is, or holds it.
func (s *Store) Path() string { return filepath.Join(s.home, "identity") }

// Kind says where the key is kept. It unlocks nothing.
func (s *Store) Kind() (Kind, error) {
	if s.supplied != "" {
		return Environment, nil
	}
	rec, err := s.readRecord()
	if errors.Is(err, ErrAbsent) {
		return None, nil
	} else if err != nil {
		return None, err
	}
	return rec.kind, nil
}

// Public returns the public key. It unlocks nothing.
func (s *Store) Public() (identity.PublicKey, error) {
	if s.supplied == "" {
		rec, err := s.readRecord()
		return rec.public, err
	}
	id, err := s.Identity()
	if err != nil {
		return "", err
	}
	return id.Public(), nil
}

// Unlocked is false while the key waits for its passphrase or plugin. It does
// not ask the keyring, so it suits a status line; to use the key, see [Store.Unprompted].
func (s *Store) Unlocked() bool {
	if s.held.Load() != nil {
		return true
	}
	kind, _ := s.Kind()
	return !kind.Sealed()
}

// Unprompted reports whether [Store.Identity] will now answer with no prompt,
// the keyring's own dialog included. It fetches the key if that needs none.
func (s *Store) Unprompted() bool {
	if s.held.Load() != nil || s.supplied != "" {
		return true
	}
	rec, err := s.readRecord()
	if err != nil || rec.kind != Keyring {
		return !rec.kind.Sealed()
	}
	// It takes no lock, so that it does not wait behind another call's dialog.
	id, err := s.open(rec, nil, false)
	if err == nil {
		s.held.Store(id)
	}
	return err == nil
}

// Identity returns the key, unlocking it on first use. Its error can wrap
// [ErrAbsent], [ErrLocked] or [ErrUnreachable].
func (s *Store) Identity() (*identity.Identity, error) {
	return s.load(s.Prompt)
}

// Check is [Store.Identity], and also compares the key with the public key that
// is recorded beside it, which costs too much for every use.
func (s *Store) Check() error {
	id, err := s.Identity()
	if err != nil {
		return err
	}
	if public, err := s.Public(); err != nil || public != id.Public() {
		return cmp.Or(err, s.damaged())
	}
	return nil
}

// Unlock opens a sealed key with a passphrase, or with a plugin's PIN (which
// may be empty), and holds it until [Store.Forget].
func (s *Store) Unlock(passphrase string) error {
	asked := false
	_, err := s.load(func(Question) (string, error) {
		if asked {
			return "", ErrWrongPassphrase
		}
		asked = true
		return passphrase, nil
	})
	return err
}

// Forget drops the key that this process holds.
func (s *Store) Forget() { s.held.Store(nil) }

type prompt func(Question) (string, error)

func (s *Store) load(ask prompt) (*identity.Identity, error) {
	if id := s.held.Load(); id != nil {
		return id, nil
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	if id := s.held.Load(); id != nil {
		return id, nil
	}
	id, err := s.fetch(ask)
	if err == nil {
		s.held.Store(id)
	}
	return id, err
}

func (s *Store) fetch(ask prompt) (*identity.Identity, error) {
	if s.supplied != "" {
		id, err := identity.Parse(s.supplied)
		if err != nil {
			return nil, problem.With(fmt.Errorf("%s is %w", Variable, err), "set it to the key that {} gave, or unset it", problem.Do("team add-ci"))
		}
		return id, nil
	}
	rec, err := s.readRecord()
	if err != nil {
		return nil, err
	}
	return s.open(rec, ask, !s.NoDialogs)
}

// fromKeyring gives calls that come close together one time-out to share.
func (s *Store) fromKeyring(item string, dialogs bool) (string, error) {
	if last := s.failure.Load(); last != nil && time.Since(last.at) < answerWait {
		return "", last.err
	}
	text, err := keyringGet(item, dialogs)
	if errors.Is(err, ErrUnreachable) {
		s.failure.Store(&keyringFailure{err, time.Now()})
	}
	return text, err
}

// open returns the key that rec holds or points to.
func (s *Store) open(rec record, ask prompt, dialogs bool) (*identity.Identity, error) {
	text := rec.body
	var err error
	switch {
	case rec.kind == Keyring:
		text, err = s.fromKeyring(rec.item, dialogs)
	case rec.kind.Sealed() && ask == nil:
		err = problem.With(ErrLocked, "{} can unlock it", problem.InWindow("unlock"))
	case rec.kind == Passphrase:
		text, err = unsealWithPassphrase(rec.body, ask)
	case rec.kind == Plugin:
		text, err = s.unsealWithPlugin(rec, ask)
	}
	if err != nil {
		return nil, err
	}
	id, err := identity.Parse(text)
	if err != nil || !id.Owns(rec.public) {
		return nil, s.damaged()
	}
	return id, nil
}

func (s *Store) notify(line string) {
	if s.Notify != nil {
		s.Notify(line)
	}
}
