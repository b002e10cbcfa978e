package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

const extension = ".hush"

// LibraryDir returns the folder of the library sets.
func (v *Vault) LibraryDir() string { return filepath.Join(v.Home, "sets") }

// Library returns the library sets by name. A damaged one has its Err set.
func (v *Vault) Library() ([]*Set, error) {
	names, err := setNames(v.LibraryDir())
	var sets []*Set
	for _, name := range names {
		if set := v.LibrarySet(name); set != nil {
			sets = append(sets, set)
		}
	}
	return sets, err
}

// LibrarySet returns the named library set, or nil.
func (v *Vault) LibrarySet(name string) *Set {
	if !setfile.ValidName(name) {
		return nil
	}
	set := &Set{Name: name, Path: filepath.Join(v.LibraryDir(), name+extension)}
	data, err := safefile.Read(set.Path, setfile.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		set.peek = v.peeker(set)
		err = set.load(data)
	}
	set.Err = err
	return set
}

// Reload returns the set as it is on disk now.
func (v *Vault) Reload(set *Set) (*Set, error) {
	var fresh *Set
	if set.Shared {
		fresh = v.ProjectSet(set.Repo, set.Name)
	} else {
		fresh = v.LibrarySet(set.Name)
	}
	if fresh == nil || fresh.ID != set.ID && fresh.Err == nil {
		return nil, problem.New(fmt.Sprintf("set %q was renamed, moved or deleted meanwhile", set.Name), "{} lists the sets", problem.Do("sets"))
	}
	return fresh, nil
}

// load reads a file that no trusted copy has a say in.
func (s *Set) load(data []byte) error {
	file, err := s.parse(data)
	if err != nil {
		return err
	}
	return s.readNamed(file, file.Heads())
}

func (s *Set) parse(data []byte) (*setfile.File, error) {
	file, err := setfile.Parse(data)
	if err != nil {
		return nil, s.damaged(err)
	}
	return file, nil
}

func (s *Set) damaged(cause error) error {
	next := problem.Next("{} mends it from a backup; without one, put the file back from a copy, or give the set up with {}",
		problem.Do("restore", "FILE"), problem.Do("sets rm", s.Name))
	switch {
	case errors.Is(cause, setfile.ErrNewer):
		return Newer(s.Path)
	case errors.Is(cause, ErrTwoSets) && s.Shared:
		return s.twoSets()
	case s.Shared:
		next = problem.Next("see who changed it with `git log -p`, and put it back with `git checkout`")
	}
	return next.For(fmt.Errorf("set %q is damaged (%s): %w", s.Name, s.Path, cause))
}

// Newer is the error for a file that a later release wrote.
func Newer(path string) error {
	return problem.With(fmt.Errorf("cannot read %s: %w", path, setfile.ErrNewer), "upgrade hush")
}

// readNamed stops one set from being passed off as another by a rename.
func (s *Set) readNamed(file *setfile.File, heads []*setfile.Header) error {
	if slices.ContainsFunc(heads, func(head *setfile.Header) bool { return head.Name == s.Name }) {
		s.read(file, heads...)
		return nil
	}
	return problem.New(fmt.Sprintf("%s holds the set named %q", s.Path, heads[0].Name),
		fmt.Sprintf("name the file %s%s again; {} renames a set", heads[0].Name, extension), problem.Do("sets rename"))
}

func setNames(dir string) (names []string, err error) {
	files, err := safefile.List(dir)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file, extension); ok && setfile.ValidName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names) // as files, "shop-prod.hush" comes before "shop.hush"
	return names, err
}
