package vault

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/audit"
	"hush/vault/identity"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// ErrExists is wrapped by the error for a set's name that is taken.
var ErrExists = errors.New("already exists")

// CheckSetName returns why name cannot be a set's.
func CheckSetName(name string) error {
	if !setfile.ValidName(name) {
		return problem.New(fmt.Sprintf("%.80q is not a valid name for a set", name), "use up to 64 letters, digits and . _ -, starting with a letter or digit")
	}
	return nil
}

// Create makes a library set, and the person's key if there is none. fill,
// which may be nil, gives the set its first contents.
func (v *Vault) Create(name string, fill func(*Draft) error) (set *Set, change Change, err error) {
	if err := CheckSetName(name); err != nil {
		return nil, change, err
	}
	id, err := v.Keys.Ensure()
	if err != nil {
		return nil, change, err
	}
	err = v.Locked(func() (err error) {
		set, change, err = v.create(name, id, fill)
		return err
	})
	return set, change, err
}

func (v *Vault) create(name string, id *identity.Identity, fill func(*Draft) error) (_ *Set, change Change, err error) {
	if err := checkFree(v.LibraryDir(), name, ""); err != nil {
		return nil, change, err
	}
	header, key, err := setfile.Create(name, ownName(), id)
	if err != nil {
		return nil, change, err
	}
	set := &Set{Name: name, Path: filepath.Join(v.LibraryDir(), name+extension)}
	set.read(&setfile.File{}, header)
	o := &opened{vault: v, set: set, id: id, me: header.Members[0], keys: []*setfile.Key{key}}
	o.event = audit.Event{Action: "new set", Set: name}
	draft, err := o.draft()
	if err == nil && fill != nil {
		err = fill(draft)
	}
	if err != nil {
		return nil, change, err
	}
	draft.rewrite(setfile.About)
	if change, err = o.commit(draft); err != nil {
		return nil, change, err
	}
	v.Record(o.event)
	set, err = v.Reload(set)
	return set, change, err
}

// Duplicate copies a set's secrets into a new library set.
func (v *Vault) Duplicate(set *Set, name string) (*Set, error) {
	entries, err := v.Entries(set)
	if err != nil {
		return nil, err
	}
	duplicate, _, err := v.Create(name, copyOf(set, entries))
	return duplicate, err
}

func copyOf(set *Set, entries []Entry) func(*Draft) error {
	return func(d *Draft) error {
		d.Description, d.AlwaysAsk = set.Description, set.AlwaysAsk
		for _, entry := range entries {
			if err := d.Put(entry); err != nil {
				return err
			}
		}
		return nil
	}
}

// Rename gives a set another name. Bindings go by id, so they hold.
func (v *Vault) Rename(set *Set, name string) error {
	if err := CheckSetName(name); err != nil || name == set.Name {
		return err
	}
	if errors.Is(set.Err, ErrTwoSets) && set.Shared {
		return v.separate(set, name)
	}
	return v.administer(set, "rename set", name, func(o *opened) error {
		old := o.set.Path
		if err := checkFree(filepath.Dir(old), name, o.set.Name); err != nil {
			return err
		}
		if set.Shared && !strings.EqualFold(name, set.Name) && v.ProjectSet(set.Repo, name) != nil {
			return nameTaken(name)
		}
		if err := o.saveHeader(name, o.set.Members); err != nil {
			return err
		}
		return removeOld(old, filepath.Join(filepath.Dir(old), name+extension))
	})
}

// Share moves a library set into a repository. For a shared set whose file has
// gone, it writes the trusted copy back.
func (v *Vault) Share(set *Set, repo Repo) error {
	if set.Shared {
		if set.OwnCopy && !set.ReadOnly {
			return v.restoreOwnCopy(set)
		}
		return problem.New(fmt.Sprintf("set %q is already shared", set.Name), "commit "+filepath.Dir(set.Repo.SetsDir())+", and add people with {}", problem.Do("team add"))
	}
	if home, _ := os.UserHomeDir(); safefile.Same(home, repo.Dir) {
		return problem.New("your home folder is not a project", "run it in the repository that the team shares")
	}
	return v.change(set, "share", func(o *opened) error {
		if v.Trusts(set.ID) {
			return problem.New(fmt.Sprintf("set %q is an earlier copy of a set that has been shared", set.Name), "use the shared one, or share a duplicate of this one, which {} can make", problem.InWindow("duplicate"))
		}
		if err := cmp.Or(o.set.Usable(), repo.check(), checkFree(repo.SetsDir(), set.Name, "")); err != nil {
			return err
		}
		if v.ProjectSet(repo, set.Name) != nil {
			return nameTaken(set.Name)
		}
		old := o.set.Path
		o.set.Shared, o.set.Repo, o.set.Path = true, repo, filepath.Join(repo.SetsDir(), set.Name+extension)
		o.event.Project = repo.ID
		// The trusted copy comes first and the library's goes last, so a crash loses nothing.
		file := o.set.standing.In(setfile.Format2)
		err := o.saveTrusted(file)
		if err == nil {
			err = writeSet(repo, o.set.Path, file.Bytes())
		}
		if err != nil {
			_ = v.pin(repo, "", set.ID)
			_ = os.Remove(v.trustedPath(set.ID))
			return err
		}
		return removeFile(old)
	})
}

// Delete removes a set, damaged or not. Its file stays in the history, from
// which the returned function brings it back.
func (v *Vault) Delete(set *Set) (undo func() error, err error) {
	var data []byte
	err = v.Locked(func() error {
		fresh, err := v.Reload(set)
		if err == nil && set.Shared {
			err = set.Repo.check()
		}
		if err != nil {
			return err
		}
		if fresh.OwnCopy {
			data = fresh.file.Bytes()
		} else if data, err = safefile.Read(fresh.Path, setfile.MaxFile); err != nil {
			return err
		}
		if err := v.addToHistory(record{Set: set.Name, File: data}, wholeSet, func() error { return removeFile(fresh.Path) }); err != nil {
			return err
		}
		v.Record(audit.Event{Action: "delete set", Set: set.Name, Project: set.Repo.ID})
		// The trusted copy stays, so the admins are still pinned if the file comes back.
		return v.pin(set.Repo, "", set.ID)
	})
	return func() error { return v.putBack(set, data) }, err
}

func (v *Vault) putBack(set *Set, data []byte) error {
	return v.Locked(func() error {
		dir := filepath.Dir(set.Path)
		err := checkFree(dir, set.Name, "")
		if err == nil {
			err = writeSet(set.Repo, filepath.Join(dir, set.Name+extension), data)
		}
		if err == nil && set.Pinned {
			err = v.pin(set.Repo, set.Name, set.ID)
		}
		if err == nil {
			v.Record(audit.Event{Action: "restore set", Set: set.Name, Project: set.Repo.ID})
		}
		return err
	})
}

// checkFree ignores case, because a teammate's disk may.
func checkFree(dir, name, except string) error {
	names, err := setNames(dir)
	if slices.ContainsFunc(names, func(taken string) bool { return taken != except && strings.EqualFold(taken, name) }) {
		return nameTaken(name)
	}
	return err
}

func nameTaken(name string) error {
	return problem.With(fmt.Errorf("a set named %q %w", name, ErrExists), "pick another name, or rename that set with {}", problem.Do("sets rename"))
}

// FreeName returns name, with a number added if the library already has it.
func (v *Vault) FreeName(name string, alsoTaken ...string) string {
	free := name
	for n := 2; errors.Is(checkFree(v.LibraryDir(), free, ""), ErrExists) || slices.Contains(alsoTaken, free); n++ {
		free = fmt.Sprintf("%.56s-%d", name, n)
	}
	return free
}

// ownName is the person's member name in the sets that they create.
func ownName() string {
	if name := cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME")); setfile.ValidMemberName(name) {
		return name
	}
	return "owner"
}
