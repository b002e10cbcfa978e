package vault

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// ErrUntrusted is wrapped by the Err of a shared set that no pinned admin signed.
var ErrUntrusted = errors.New("refused")

// Repo is one checkout of a project.
type Repo struct {
	// ID is the main checkout's folder, which its worktrees share.
	ID string
	// Dir is this checkout's folder.
	Dir string
}

// SetsDir returns the folder of the repository's sets.
func (r Repo) SetsDir() string { return filepath.Join(r.Dir, ".hush", "sets") }

// check stops a committed link from leading a read or a write out of the repository.
func (r Repo) check() error {
	for _, dir := range []string{filepath.Dir(r.SetsDir()), r.SetsDir()} {
		if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return problem.New(dir+" is a link, which hush does not follow", "replace it with a real folder")
		}
	}
	return nil
}

// ProjectSets returns the repository's sets by name, with those whose file has
// gone and whose trusted copy remains. A damaged or refused one has its Err set.
func (v *Vault) ProjectSets(repo Repo) ([]*Set, error) {
	pins, err := v.pins()
	err = cmp.Or(err, repo.check())
	if err != nil {
		return nil, err
	}
	names, err := setNames(repo.SetsDir())
	var sets []*Set
	for _, name := range names {
		if set := v.readShared(repo, name, pins[repo.ID][name]); set != nil {
			sets = append(sets, set)
		}
	}
	for name, id := range pins[repo.ID] {
		if !slices.ContainsFunc(sets, func(set *Set) bool { return set.ID == id }) {
			if set := v.readAbsent(repo, name, id); set != nil {
				sets = append(sets, set)
			}
		}
	}
	slices.SortFunc(sets, func(a, b *Set) int { return cmp.Compare(a.Name, b.Name) })
	return sets, err
}

// ProjectSet returns the repository's named set, or nil.
func (v *Vault) ProjectSet(repo Repo, name string) *Set {
	if !setfile.ValidName(name) {
		return nil
	}
	pins, err := v.pins()
	if err == nil && repo.check() == nil {
		if set := v.readShared(repo, name, pins[repo.ID][name]); set != nil || pins[repo.ID][name] == "" {
			return set
		}
	}
	sets, err := v.ProjectSets(repo)
	if i := slices.IndexFunc(sets, func(set *Set) bool { return set.Name == name }); i >= 0 {
		return sets[i]
	}
	if set := sharedSet(repo, name, pins[repo.ID][name]); err != nil && (set.ID != "" || safefile.Exists(set.Path)) {
		set.Err = err
		return set
	}
	return nil
}

func sharedSet(repo Repo, name, pinnedID string) *Set {
	return &Set{ID: pinnedID, named: pinnedID != "", Name: name, Shared: true, Repo: repo, Path: filepath.Join(repo.SetsDir(), name+extension)}
}

func (v *Vault) readShared(repo Repo, name, pinnedID string) *Set {
	set := sharedSet(repo, name, pinnedID)
	data, err := safefile.Read(set.Path, setfile.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	set.Err = err
	if err == nil {
		set.Err = v.readAgainstTrusted(set, data)
	}
	return set
}

func (v *Vault) readAbsent(repo Repo, name, id string) *Set {
	set := sharedSet(repo, name, id)
	data, err := v.readTrusted(id)
	if data == nil && err == nil {
		return nil
	}
	if err == nil {
		err = v.parseTrusted(set, data)
	}
	if set.Err = err; err != nil {
		return set
	}
	set.useOwnCopy("is not in this checkout, so hush uses its own copy; `hush sets share " + name + "` writes it back")
	set.Path = filepath.Join(repo.SetsDir(), set.Name+extension)
	if file := overCommitted(set); file != set.trusted {
		// Commands get what writing it back would give, which is checked as any file is.
		last := sharedSet(repo, set.Name, id)
		if v.readAgainstTrusted(last, file.Bytes()) == nil && last.ID == id && !last.OwnCopy {
			last.OwnCopy, last.current, last.Notices = true, true, append(set.Notices, last.Notices...)
			return last
		}
	}
	return set
}

// readAgainstTrusted reads the repository's file as far as the trusted copy allows.
func (v *Vault) readAgainstTrusted(set *Set, data []byte) error {
	file, err := set.parse(data)
	if err != nil {
		return err
	}
	heads := file.Heads()
	if set.ID != "" && set.ID != heads[0].SetID && v.renamedAway(set) {
		set.ID, set.named = "", false
	}
	set.ID = cmp.Or(set.ID, heads[0].SetID)
	set.peek = v.peeker(set)
	set.earlier = sync.OnceValue(func() []string { return readDigests(v.earlierPath(set.ID)) })
	set.toldPath = filepath.Join(v.TrustedDir(), set.ID+".told")
	kept, err := v.readTrusted(set.ID)
	switch {
	case err != nil:
		return err
	case bytes.Equal(kept, data):
		set.Pinned, set.trusted, set.current = true, file, set.named
	case kept != nil:
		if err := v.parseTrusted(set, kept); err != nil {
			return err
		}
		if heads, err = set.accept(heads); err != nil {
			return err
		}
		if len(heads) == 0 {
			set.ReadOnly = true
			set.useOwnCopy("has an older member list in this checkout than hush has seen (an old branch, or a rollback), " +
				"so hush uses its own copy and writes nothing")
			return nil
		}
	}
	return set.readNamed(file, heads)
}

// accept returns the heads to use, or none if they do not lead on from the trusted header.
func (s *Set) accept(heads []*setfile.Header) ([]*setfile.Header, error) {
	trusted := s.trusted.Headers[0]
	leadsOn := false
	heads = slices.DeleteFunc(heads, trusted.Follows)
	for _, head := range heads {
		if head.SetID != trusted.SetID || head.ID != trusted.ID && !trusted.Vouches(head) {
			return nil, problem.With(fmt.Errorf("set %q is %w: its header is not signed by an admin that this machine trusts", s.Name, ErrUntrusted),
				"see who changed "+s.Path+" with `git log`; {} can write your own copy back, or trust the new admins", problem.InWindow("fix"))
		}
		leadsOn = leadsOn || head.ID == trusted.ID || head.Follows(trusted)
	}
	if !leadsOn {
		return nil, nil
	}
	return heads, nil
}

// checkOrigin stops a repository from taking a library set's id, and with it
// that set's place in bindings. Only what that set has become may have its id.
func (v *Vault) checkOrigin(set *Set) error {
	if !set.Shared || set.Pinned {
		return nil
	}
	library, err := v.Library()
	for _, own := range library {
		if own.ID == set.ID && slices.ContainsFunc(set.standing.Headers, func(h *setfile.Header) bool { return !own.header().Vouches(h) }) {
			return problem.With(fmt.Errorf("set %q is %w: it has the id of your library's set %q, whose admins did not sign it", set.Name, ErrUntrusted, own.Name),
				"see who added "+set.Path+" with `git log`")
		}
	}
	return err
}

func (s *Set) useOwnCopy(why string) {
	s.OwnCopy, s.current, s.Name = true, true, s.trusted.Headers[0].Name
	s.read(s.trusted, s.trusted.Headers...)
	s.Notices = append(s.Notices, fmt.Sprintf("set %q %s", s.Name, why))
}
