package vault

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"hush/vault/audit"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
	"hush/vault/varname"
)

// TrustedDir returns the folder of the trusted copies.
func (v *Vault) TrustedDir() string { return filepath.Join(v.Home, "trusted") }

func (v *Vault) trustedPath(id string) string { return filepath.Join(v.TrustedDir(), id+extension) }

// Trusts reports whether this home keeps a trusted copy of the set with this id.
func (v *Vault) Trusts(id string) bool { return safefile.Exists(v.trustedPath(id)) }

// readTrusted returns nil if there is no trusted copy.
func (v *Vault) readTrusted(id string) ([]byte, error) {
	data, err := safefile.Read(v.trustedPath(id), setfile.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (v *Vault) parseTrusted(set *Set, data []byte) error {
	file, err := setfile.Parse(data)
	if errors.Is(err, setfile.ErrNewer) {
		return Newer(v.trustedPath(set.ID))
	} else if err != nil {
		return problem.With(fmt.Errorf("hush's own copy of set %q is damaged: %w", set.Name, err),
			"{} mends it from a backup; or check the repository's file with `git log`, then delete "+v.trustedPath(set.ID), problem.Do("restore", "FILE"))
	}
	set.trusted, set.Pinned = file, true
	return nil
}

// Trust pins the admins of a shared set at its first use, and returns what to
// tell the person.
func (v *Vault) Trust(set *Set) (notices []string, err error) {
	if !set.Shared {
		return nil, nil
	}
	set.Repo.registerDriver()
	if set.Pinned {
		v.catchUp(set)
		return nil, nil
	}
	if _, err := v.open(set); err != nil {
		return nil, err
	}
	fresh, err := v.refresh(set)
	v.skip(err)
	if err != nil || fresh.Pinned || !v.Trusts(set.ID) {
		return nil, nil
	}
	v.Record(audit.Event{Action: "pin", Set: set.Name, Project: set.Repo.ID})
	return fresh.pinNotices(), nil
}

func (s *Set) pinNotices() []string {
	var admins, loaders []string
	for _, member := range s.Members {
		if member.Admin {
			admins = append(admins, member.Name)
		}
	}
	for _, secret := range s.Secrets {
		if varname.LoadsCode(secret.Name) {
			loaders = append(loaders, secret.Name)
		}
	}
	notices := []string{fmt.Sprintf("first use of set %q: pinned its admins (%s); a member list that none of them signed will be refused", s.Name, Some(admins))}
	if len(loaders) > 0 {
		notices = append(notices, fmt.Sprintf("set %q sets %s, which can load code", s.Name, Some(loaders)))
	}
	return notices
}

// Repin trusts the repository's file as at a first use, whatever this home has
// seen before. The old copy goes to the history.
func (v *Vault) Repin(set *Set) (notices []string, err error) {
	id, err := v.Keys.Identity()
	if err != nil {
		return nil, err
	}
	err = v.Locked(func() error {
		fresh := sharedSet(set.Repo, strings.TrimSuffix(filepath.Base(set.Path), extension), "")
		data, err := safefile.Read(fresh.Path, setfile.MaxFile)
		err = cmp.Or(set.Repo.check(), err)
		if err != nil {
			return err
		}
		fresh.peek = v.peeker(fresh)
		if err := fresh.load(data); err != nil {
			return err
		}
		o, err := v.openAs(fresh, id)
		if err != nil {
			return err
		}
		if err := v.forget(set); err != nil || fresh.split() {
			// Of two member lists, the one that joins them is pinned.
			return err
		}
		notices = fresh.pinNotices()
		if v.Trusts(fresh.ID) {
			// It is another set that this home knows, whose own pins still hold.
			return v.pin(set.Repo, fresh.Name, fresh.ID)
		}
		return o.saveTrusted(fresh.nextTrusted())
	})
	if err != nil {
		return nil, err
	}
	v.Record(audit.Event{Action: "repin", Set: set.Name, Project: set.Repo.ID})
	return notices, nil
}

// forget moves a set's trusted copy to the history.
func (v *Vault) forget(set *Set) error {
	data, err := v.readTrusted(set.ID)
	if err == nil && data != nil {
		err = v.addToHistory(record{Set: set.Name, File: data}, wholeSet, func() error { return removeFile(v.trustedPath(set.ID)) })
	}
	if err != nil {
		return err
	}
	return v.pin(set.Repo, "", set.ID)
}

func (v *Vault) restoreOwnCopy(set *Set) error {
	return v.Locked(func() error {
		fresh, err := v.Reload(set)
		switch {
		case err != nil:
			return err
		case errors.Is(fresh.Err, setfile.ErrNewer):
			return fresh.Err
		case fresh.Err == nil && !fresh.OwnCopy:
			return changedMeanwhile(set)
		}
		own := v.readAbsent(set.Repo, set.Name, set.ID)
		if own == nil {
			return problem.New(fmt.Sprintf("hush has no copy of set %q", set.Name), "put the file back with `git checkout`")
		}
		if own.Err != nil {
			return own.Err
		}
		file := own.trusted
		if fresh.OwnCopy && !fresh.ReadOnly {
			file = overCommitted(own)
		}
		if err := writeSet(set.Repo, own.Path, file.In(setfile.Format2).Bytes()); err != nil {
			return err
		}
		v.Record(audit.Event{Action: "write back", Set: own.Name, Project: set.Repo.ID})
		if fresh.Path == own.Path {
			return nil
		}
		return removeOld(fresh.Path, own.Path)
	})
}

// catchUp updates a pinned set's trusted copy, if the snapshot has anything that it may take.
func (v *Vault) catchUp(set *Set) {
	if !set.Pinned || set.Err != nil || set.current || set.split() ||
		set.named && set.pulled() && bytes.Equal(set.nextTrusted().Bytes(), set.trusted.Bytes()) {
		return
	}
	if _, err := v.refresh(set); !errors.Is(err, ErrNotMember) {
		v.skip(err)
	}
}

// refresh brings the trusted copy up to the repository's file, and returns that as it found it.
func (v *Vault) refresh(set *Set) (fresh *Set, err error) {
	id, err := v.identityFor(set)
	if err != nil {
		return nil, err
	}
	err = v.Locked(func() (err error) {
		fresh, err = v.Reload(set)
		if err != nil || fresh.Err != nil || fresh.current || fresh.split() {
			return err
		}
		o, err := v.openAs(fresh, id)
		if err != nil {
			return err
		}
		return o.saveTrusted(fresh.nextTrusted())
	})
	return fresh, err
}

// nextTrusted is in the file's own format, so that a use finds the two equal at a glance.
func (s *Set) nextTrusted() *setfile.File {
	return setfile.New(s.header(), s.trustable).In(s.file.Format)
}

// saveTrusted makes file the trusted copy, under the current key.
func (o *opened) saveTrusted(file *setfile.File) error {
	header := file.Headers[0]
	lines, err := o.reseal(file.Lines...)
	file = setfile.New(header, lines).In(file.Format)
	if err != nil || len(file.Named(setfile.About)) == 0 {
		// A first use during a conflict over the set's own line has nothing whole to keep.
		return err
	}
	if err := o.noteEarlier(file); err != nil {
		return err
	}
	err = o.withHistory(cmp.Or(o.set.trusted, file), file, func() error { return safefile.Write(o.vault.trustedPath(header.SetID), file.Bytes()) })
	if err != nil {
		return err
	}
	return o.vault.pin(o.set.Repo, header.Name, header.SetID)
}
