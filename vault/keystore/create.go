package keystore

import (
	"errors"
	"os"
	"time"

	"hush/vault/identity"
	"hush/vault/problem"
)

// ErrOtherKey means that this home already has a different key.
var ErrOtherKey = errors.New("this machine already has a different hush key")

// Ensure is [Store.Identity], and makes the key if there has never been one.
func (s *Store) Ensure() (*identity.Identity, error) {
	if public, err := s.Public(); err == nil {
		if held := s.held.Load(); held != nil && !held.Owns(public) {
			s.Forget() // another process has restored a key
		}
	}
	if id, err := s.Identity(); !errors.Is(err, ErrAbsent) {
		return id, err
	}
	id, err := identity.Generate()
	if err == nil {
		err = s.install(id, func() (bool, error) {
			_, err := s.readRecord()
			return errors.Is(err, ErrAbsent), nil
		})
	}
	if err != nil {
		return nil, err
	}
	return s.Identity()
}

// Adopt makes a restored key this home's own. It returns [ErrOtherKey] if the
// home needs a different one. The record that it replaces is kept beside the new one.
func (s *Store) Adopt(id *identity.Identity) error {
	public, err := s.Public()
	if errors.Is(err, errNewer) {
		return err
	}
	recorded := err == nil
	differs := recorded && !id.Owns(public)
	otherKey := func() error {
		// A key that has sealed nothing may have been made only because the real one was lost.
		unused := s.supplied == "" && s.Needed != nil && !s.Needed()
		if public, err := s.Public(); err == nil && !id.Owns(public) && !unused {
			return problem.With(ErrOtherKey, "set HUSH_HOME to an empty folder and restore there")
		}
		return nil
	}
	if err := otherKey(); err != nil {
		return err
	}
	if !differs {
		switch err := s.Check(); {
		case err == nil || s.supplied != "":
			return err
		case recorded && !errors.Is(err, errDamaged) && !errors.Is(err, errItemGone):
			// It is only locked or out of reach, and a new record might protect it less.
			kind, _ := s.Kind()
			s.notify("the backup's key is already here, and stays " + kind.Where() + "; if you can no longer unlock it, move " + s.Path() + " away and restore again")
			return nil
		}
	}
	s.Forget()
	return s.install(id, func() (bool, error) {
		if err := otherKey(); err != nil {
			return false, err
		}
		aside := s.Path() + ".before-" + time.Now().UTC().Format("20060102-150405.000")
		err := os.Link(s.Path(), aside)
		if err == nil && differs {
			s.notify("the backup's key takes the place of this machine's, which no set here used; that one is kept as " + aside)
		} else if err == nil {
			s.notify("this machine's key was damaged or gone, so the backup's takes its place; the old file is kept as " + aside)
		}
		if errors.Is(err, os.ErrNotExist) {
			return true, nil
		}
		return true, err
	})
}

// install stores id in the best place there is, if vacant says so under the
// lock. The person is asked before the lock is taken, so nobody waits on them.
func (s *Store) install(id *identity.Identity, vacant func() (bool, error)) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.held.Load() != nil {
		return nil
	}
	place, err := s.firstPlace()
	if err != nil {
		return err
	}
	return s.locked(func() error {
		if ok, err := vacant(); !ok || err != nil {
			return err
		}
		rec, err := s.store(id, place)
		if err != nil {
			return err
		}
		s.held.Store(id)
		if rec.kind == File {
			s.notify("no OS keyring here: your key is in the owner-only file " + s.Path() + "; locking the key adds a passphrase")
		}
		return nil
	})
}

func (s *Store) firstPlace() (place, error) {
	if found, err := hasKeyring(); found {
		return s.inKeyring, err
	}
	if s.Prompt == nil {
		return inFile, nil
	}
	passphrase, err := AskNewPassphrase(s.Prompt, "No OS keyring here. Passphrase for your new hush key (empty for none)")
	if passphrase == "" {
		return inFile, err
	}
	return underPassphrase(passphrase), err
}

// AskNewPassphrase asks for a passphrase, and again unless it is empty.
func AskNewPassphrase(ask func(Question) (string, error), text string) (string, error) {
	passphrase, err := ask(Question{Text: text, Secret: true})
	if passphrase == "" || err != nil {
		return "", err
	}
	again, err := ask(Question{Text: "The same passphrase again", Secret: true})
	if err == nil && again != passphrase {
		err = problem.New("the two passphrases differ", "nothing was changed; try again")
	}
	return passphrase, err
}
