package keystore

import (
	"errors"

	"hush/vault/identity"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// A place puts a key somewhere. It returns the record that finds it again, and
// the prompt that opens that record.
type place func(secret string) (record, prompt, error)

// MoveToKeyring moves the key into the OS keyring.
func (s *Store) MoveToKeyring() error { return s.move(s.inKeyring) }

// MoveToFile moves the key into an owner-only file, unsealed.
func (s *Store) MoveToFile() error { return s.move(inFile) }

// MoveToDefault moves the key into the OS keyring or, with none, into a file.
func (s *Store) MoveToDefault() error {
	if found, _ := hasKeyring(); !found {
		return s.MoveToFile()
	}
	return s.MoveToKeyring()
}

// MoveToPassphrase seals the key under a passphrase.
func (s *Store) MoveToPassphrase(passphrase string) error {
	if passphrase == "" {
		return problem.New("the passphrase is empty", "type one, or do without one: {}", problem.Do("key unlock"))
	}
	return s.move(underPassphrase(passphrase))
}

const maxPluginFile = 32 << 10

// MoveToPlugin seals the key to an age plugin, given the path of the plugin's identity file.
func (s *Store) MoveToPlugin(path string) error {
	file, err := safefile.Read(path, maxPluginFile)
	if err != nil {
		return err
	}
	return s.move(s.underPlugin(string(file)))
}

func (s *Store) move(to place) error {
	if s.supplied != "" {
		return problem.New("the key comes from "+Variable+", so there is nothing to move", "unset "+Variable+" to manage this machine's own key")
	}
	id, err := s.Identity()
	if errors.Is(err, ErrAbsent) {
		id, err = identity.Generate()
	}
	if err != nil {
		return err
	}
	return s.locked(func() error {
		old, err := s.readRecord()
		switch {
		case errors.Is(err, ErrAbsent):
		case err != nil:
			return err
		case !id.Owns(old.public):
			return problem.With(ErrOtherKey, "nothing was changed; try again")
		}
		if _, err := s.store(id, to); err != nil {
			return err
		}
		s.held.Store(id)
		if old.kind == Keyring && s.keyringRemove(old.item) != nil {
			s.notify("the key was moved, but its old copy is still in the OS keyring: delete the item " + old.item)
		}
		return nil
	})
}

// store puts the key in a place, and remembers that only once it has been read
// back from there.
func (s *Store) store(id *identity.Identity, to place) (record, error) {
	rec, ask, err := to(id.Secret())
	if err != nil {
		return rec, err
	}
	rec.public = id.Public()
	_, err = s.open(rec, ask, !s.NoDialogs)
	if err == nil {
		err = s.writeRecord(rec)
	}
	if err != nil && rec.kind == Keyring {
		_ = s.keyringRemove(rec.item) // at worst an unused item stays behind
	}
	return rec, err
}

func inFile(secret string) (record, prompt, error) {
	return record{kind: File, body: secret + "\n"}, nil, nil
}
