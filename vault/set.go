package vault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hush/vault/identity"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// Set is a snapshot of a set, read without the key. Its text comes from a file
// that others may write.
type Set struct {
	ID          string
	Name        string
	Description string
	AlwaysAsk   bool
	Path        string
	Secrets     []Secret // sorted by name
	Members     []Member

	// Shared is true for a project set, which lives in Repo.
	Shared bool
	Repo   Repo
	// Pinned is true once this home keeps a trusted copy of a shared set.
	Pinned bool
	// OwnCopy is true when the trusted copy stands in for the repository's file.
	OwnCopy bool
	// ReadOnly is true when that is because the file's header is older, or another branch's.
	ReadOnly bool
	// Behind names what this checkout has in an older version, or lacks.
	Behind []string
	// Held are pulled changes that wait for a yes.
	Held []Held
	// Conflicts stop every use of the set until the person picks.
	Conflicts []Conflict
	// Notices are to be shown at each use.
	Notices []string
	// Err says why the set cannot be used; the other fields may then be empty.
	Err error

	file      *setfile.File
	standing  *setfile.File // the accepted headers, and the lines that nothing replaces
	trusted   *setfile.File
	trustable []*setfile.Line // the lines of the next trusted copy
	newer     []*setfile.Line // the trusted lines for Behind
	named     bool            // the repository's name for it is pinned
	current   bool            // the trusted copy needs no update
	reverted  []*setfile.Line // the file's lines for Behind, unless they are held
	held      map[string]bool // the names in Held

	peek    func(*setfile.Line) (string, error) // see [Set.assume]
	assumed bool
	// earlier returns the digests that [Set.trustedEarlier] looks through. It may be nil.
	earlier func() []string
	// toldPath is the file of [Vault.noteBehindTold]. It may be empty.
	toldPath string
}

// Member is someone who holds a set's key.
type Member = setfile.Member

// Secret is what is known of a stored value without the key.
type Secret struct {
	Name   string
	Plain  bool
	Hosts  []string
	Note   string
	By     string
	At     time.Time
	Length int // in bytes
	// Rotate names a removed member who could read this value.
	Rotate string

	line *setfile.Line
}

// Entry is a secret with its value.
type Entry struct {
	Secret
	Value secret.Value
}

// Secret returns the named secret.
func (s *Set) Secret(name string) (Secret, bool) {
	i, found := slices.BinarySearchFunc(s.Secrets, name, func(secret Secret, name string) int { return cmp.Compare(secret.Name, name) })
	if !found {
		return Secret{}, false
	}
	return s.Secrets[i], true
}

// Member returns the member who has key.
func (s *Set) Member(key identity.PublicKey) (Member, bool) {
	i := slices.IndexFunc(s.Members, func(m Member) bool { return m.Key.Recipient() == key.Recipient() })
	if i < 0 {
		return Member{}, false
	}
	return s.Members[i], true
}

// Excludes reports a shared set that the owner of key has yet to join.
func (s *Set) Excludes(key identity.PublicKey) bool {
	_, member := s.Member(key)
	return s.Shared && s.Err == nil && !member
}

// Usable returns why the set's values cannot be used, if that shows without the key.
func (s *Set) Usable() error {
	if s.Err != nil || len(s.Conflicts) == 0 {
		return s.Err
	}
	return problem.New(fmt.Sprintf("set %q has a merge conflict: %s", s.Name, s.conflictList()),
		"{} can pick what to keep", problem.InWindow("fix"))
}

func (s *Set) conflictList() string {
	var what []string
	for _, conflict := range s.Conflicts {
		what = append(what, conflict.String())
	}
	return Some(what)
}

// NoSecret is the error for a name that set lacks.
func NoSecret(name, set string) error {
	return problem.New(fmt.Sprintf("no secret named %q in set %q", name, set), "{} shows the names", problem.Do("list"))
}

// Some lists the first few items and counts the rest.
func Some(items []string) string { return AtMost(8, items) }

// AtMost is [Some] with a limit of the caller's.
func AtMost(shown int, items []string) string {
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// read fills the set from file, whose heads have been accepted.
func (s *Set) read(file *setfile.File, heads ...*setfile.Header) {
	s.file, s.standing = file, file.Standing(heads...)
	s.ID, s.Members = heads[0].SetID, heads[0].Members
	s.Secrets = make([]Secret, 0, len(s.standing.Lines))
	if s.split() {
		s.Conflicts = []Conflict{membersConflict(heads)}
	}
	s.held = map[string]bool{}
	seen := s.seenLines()
	for lines := range s.standing.Groups() {
		// Anyone can write a deletion under a key that is not live.
		if !slices.ContainsFunc(lines, func(line *setfile.Line) bool { return line.Kind != setfile.Deleted || s.standing.Live(line) }) {
			continue
		}
		before := seen[lines[0].Name]
		delete(seen, lines[0].Name)
		if line := s.settle(lines, before); line != nil {
			s.checkAgainstTrusted(line, before)
		} else if before != nil {
			s.trustable = append(s.trustable, before)
		}
	}
	s.notePulled(seen)
	s.peek = nil // a snapshot holds no key
}

func (s *Set) header() *setfile.Header { return s.standing.Headers[0] }

// split reports whether a merge has left more than one member list.
func (s *Set) split() bool { return len(s.standing.Headers) > 1 }

// show makes line visible under the controls of another, which is usually itself.
func (s *Set) show(line, controls *setfile.Line) {
	switch {
	case line.Name == setfile.About:
		s.Description, s.AlwaysAsk = line.Note, controls.Kind == setfile.AlwaysAsk
	case line.Kind != setfile.Deleted:
		secret := secretOf(line)
		secret.Plain, secret.Hosts = controls.Kind == setfile.Plain && secret.Plain, controls.Hosts
		s.Secrets = append(s.Secrets, secret)
	}
}

func secretOf(line *setfile.Line) Secret {
	return Secret{
		Name: line.Name, Plain: line.Kind == setfile.Plain, Hosts: line.Hosts, Note: line.Note,
		By: line.By, At: line.At, Length: line.Length(), Rotate: line.Rotate, line: line,
	}
}
