package vault

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"hush/vault/audit"
	"hush/vault/dotenv"
	"hush/vault/hint"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// pinTable maps a repository, then a set's name there, to the set's id.
type pinTable map[string]map[string]string

// TrustedDir returns the folder of the trusted copies.
func (v *Vault) TrustedDir() string { return filepath.Join(v.Home, "trusted") }

func (v *Vault) trustedPath(id string) string { return filepath.Join(v.TrustedDir(), id+extension) }

func (v *Vault) pinsPath() string { return filepath.Join(v.TrustedDir(), "pins.json") }

func (v *Vault) pins() (pinTable, error) {
	pins := pinTable{}
	return pins, safefile.ReadJSON(v.pinsPath(), &pins)
}

// pin records that name means this set in repo, or with no name forgets the set there.
func (v *Vault) pin(repo Repo, name, id string) error {
	pins, err := v.pins()
	if err != nil || pins[repo.ID][name] == id {
		return err
	}
	maps.DeleteFunc(pins[repo.ID], func(_, pinned string) bool { return pinned == id })
	if name != "" {
		if pins[repo.ID] == nil {
			pins[repo.ID] = map[string]string{}
		}
		pins[repo.ID][name] = id
	}
	return safefile.WriteJSON(v.pinsPath(), pins)
}

// readTrusted returns nil if there is no trusted copy.
func (v *Vault) readTrusted(id string) ([]byte, error) {
	data, err := safefile.Read(v.trustedPath(id), setfile.MaxFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return data, err
}

func (v *Vault) parseTrusted(set *Set, data []byte) (err error) {
	if set.trusted, err = setfile.Parse(data); err != nil {
		return hint.With(fmt.Errorf("hush's own copy of set %q is damaged: %w", set.Name, err),
			"check the repository's file with `git log`, then delete "+v.trustedPath(set.ID))
	}
	set.Pinned = true
	return nil
}

// Trust pins the admins of a shared set at its first use, and returns what to
// tell the person. For any other set it does nothing.
func (v *Vault) Trust(set *Set) (notices []string, err error) {
	if !set.Shared || set.Pinned {
		return nil, nil
	}
	if _, err := v.open(set); err != nil {
		return nil, err
	}
	if err := v.refresh(set); err != nil {
		v.skip(err)
		return nil, nil
	}
	v.Record(audit.Event{Action: "pin", Set: set.Name, Project: set.Repo.ID})
	return set.pinNotices(), nil
}

func (s *Set) pinNotices() []string {
	var admins, loaders []string
	for _, member := range s.Members {
		if member.Admin {
			admins = append(admins, member.Name)
		}
	}
	for _, secret := range s.Secrets {
		if dotenv.LoadsCode(secret.Name) {
			loaders = append(loaders, secret.Name)
		}
	}
	notices := []string{fmt.Sprintf("first use of set %q: pinned its admins (%s); a member list that none of them signed will be refused", s.Name, Some(admins))}
	if len(loaders) > 0 {
		notices = append(notices, fmt.Sprintf("set %q sets %s, which can load code", s.Name, Some(loaders)))
	}
	return notices
}

// Repin forgets the admins pinned for a refused or read-only set, and trusts
// the repository's file as at a first use. The old copy goes to the history.
func (v *Vault) Repin(set *Set) ([]string, error) {
	if err := v.Locked(func() error { return v.forget(set) }); err != nil {
		return nil, err
	}
	fresh := v.ProjectSet(set.Repo, nameOf(set.Path))
	if fresh == nil {
		return nil, changedMeanwhile(set)
	}
	return v.Trust(fresh)
}

// forget moves a set's trusted copy to the history.
func (v *Vault) forget(set *Set) error {
	data, err := v.readTrusted(set.ID)
	if err == nil && data != nil {
		err = v.keepHistory(set, nil, data)
	}
	if err == nil {
		err = v.pin(set.Repo, "", set.ID)
	}
	if err != nil || data == nil {
		return err
	}
	return os.Remove(v.trustedPath(set.ID))
}

func (v *Vault) restoreOwnCopy(set *Set) error {
	return v.Locked(func() error {
		own := v.readAbsent(set.Repo, set.Name, set.ID)
		if own == nil {
			return hint.New(fmt.Sprintf("hush has no copy of set %q", set.Name), "put the file back with `git checkout`")
		}
		if own.Err != nil {
			return own.Err
		}
		if err := writeShared(set.Repo, own.Path, own.file.Bytes()); err != nil {
			return err
		}
		v.Record(audit.Event{Action: "write back", Set: own.Name, Project: set.Repo.ID})
		return nil
	})
}

// refresh brings the trusted copy up to what is in the repository now.
func (v *Vault) refresh(set *Set) error {
	return v.Locked(func() error {
		fresh, err := v.Reload(set)
		if err != nil || fresh.current {
			return err
		}
		o, err := v.open(fresh)
		if err != nil {
			return err
		}
		return o.remember()
	})
}

// behindTrusted reports whether the trusted copy lacks something that it may now take.
func (s *Set) behindTrusted() bool {
	if !s.Pinned || s.current || len(s.heads) > 1 {
		return false
	}
	next := setfile.File{Headers: s.heads, Lines: s.trustable}
	return !s.pulled() || !bytes.Equal(next.Bytes(), s.trusted.Bytes())
}

// remember saves the next trusted copy, and keeps the values that it replaces.
func (o *opened) remember() error {
	if len(o.set.heads) > 1 || len(o.set.trustable) == 0 {
		return nil
	}
	if err := o.keepValues(o.set.displaced); err != nil {
		return err
	}
	return o.keepTrusted(&setfile.File{Headers: o.set.heads, Lines: o.set.trustable})
}

func (o *opened) keepTrusted(file *setfile.File) error {
	head := o.set.heads[0]
	lines, err := o.reseal(file.Lines)
	if err != nil {
		return err
	}
	data := (&setfile.File{Headers: []*setfile.Header{head}, Lines: lines}).Bytes()
	if _, err := setfile.Parse(data); err != nil {
		// A first use during a conflict over the set's own line has nothing whole to keep.
		return cmp.Or(o.set.Usable(), err)
	}
	if err := safefile.Write(o.vault.trustedPath(head.SetID), data); err != nil {
		return err
	}
	return o.vault.pin(o.set.Repo, head.Name, head.SetID)
}

func nameOf(path string) string {
	base := filepath.Base(path)
	return base[:len(base)-len(extension)]
}

// PinnedIDs returns the shared sets that this home has used.
func (v *Vault) PinnedIDs() (ids []string) {
	pins, _ := v.pins()
	for _, names := range pins {
		ids = slices.AppendSeq(ids, maps.Values(names))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
