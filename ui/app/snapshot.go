package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/identity"
	"hush/vault/keystore"
)

// Snapshot is one reading of the vault. It needs no key and holds no value.
type Snapshot struct {
	serial   int
	View                  // of this project
	All      []*vault.Set // the library, this repository's sets, then other repositories'
	ByID     map[string]*vault.Set
	Bindings []sets.Binding
	Moved    map[string]bool // project folders that are no longer there
	Key      keystore.Kind
	KeyLost  bool // or damaged
	Unlocked bool
	Public   identity.PublicKey
	BackedUp time.Time
	Err      error

	// What concerns other projects is read when it is first shown, on the window's goroutine.
	manager *sets.Manager
	views   map[string]View
	uses    map[*vault.Set][]sets.Use
}

func (a *App) read() Snapshot {
	a.reading.Lock()
	defer a.reading.Unlock()
	a.reads++
	m, s := a.Sets, Snapshot{serial: a.reads, Moved: map[string]bool{}, ByID: map[string]*vault.Set{}}
	a.follow(m.Vault.Home, m.Vault.LibraryDir(), m.Vault.TrustedDir())
	project, err := m.Project(a.Dir)
	if err != nil {
		s.Err = err
		return s
	}
	s.Project = project
	a.follow(project.Repo.SetsDir())
	var errSets, errBindings, errKey error
	s.All, errSets = m.All(project)
	for _, set := range slices.Backward(s.All) {
		s.ByID[SetID(set)] = set
	}
	for _, id := range m.Vault.PinnedIDs() {
		if s.ByID[id] != nil {
			continue
		}
		if set := m.Vault.PinnedSet(id); set != nil {
			a.follow(filepath.Dir(set.Path))
			s.All, s.ByID[id] = append(s.All, set), set
		}
	}
	s.Bindings, errBindings = m.Bindings()
	for _, binding := range s.Bindings {
		_, err := os.Stat(binding.Folder)
		s.Moved[binding.Folder] = err != nil
	}
	s.manager, s.views, s.uses = m, map[string]View{}, map[*vault.Set][]sets.Use{}
	s.View = s.readView(project)
	s.Key, errKey = m.Vault.Keys.Kind()
	s.KeyLost = errKey != nil
	s.Public, _ = m.Vault.Keys.Public()
	s.Unlocked, s.BackedUp = m.Vault.Keys.Unlocked(), m.Vault.LastBackup()
	s.Err = cmp.Or(errSets, errBindings, errKey)
	return s
}

// First returns the first set that matches, or nil.
func (s *Snapshot) First(is func(*vault.Set) bool) *vault.Set {
	if i := slices.IndexFunc(s.All, is); i >= 0 {
		return s.All[i]
	}
	return nil
}

// SetID also tells apart files too damaged to give an id.
func SetID(set *vault.Set) string { return cmp.Or(set.ID, set.Path) }

// LookUp returns the set that a binding refers to, or nil if it is gone.
func (s *Snapshot) LookUp(ref sets.Ref) *vault.Set {
	if set := s.ByID[ref.ID]; set != nil {
		return set
	}
	return s.First(sets.Binding{Sets: []sets.Ref{ref}}.Uses)
}

// Bound returns those of a binding's sets that are still there.
func (s *Snapshot) Bound(binding sets.Binding) (found []*vault.Set) {
	for _, ref := range binding.Sets {
		if set := s.LookUp(ref); set != nil {
			found = append(found, set)
		}
	}
	return found
}

// NameOf returns the present name of a binding's set.
func (s *Snapshot) NameOf(ref sets.Ref) string {
	if set := s.LookUp(ref); set != nil {
		return set.Name
	}
	return ref.Name + " (gone)"
}

// SetNames returns a binding's sets on one line.
func (s *Snapshot) SetNames(binding sets.Binding) string {
	names := make([]string, len(binding.Sets))
	for i, ref := range binding.Sets {
		names[i] = s.NameOf(ref)
	}
	if len(names) > 4 { // more would not fit, and the last ones matter most
		names = append([]string{fmt.Sprint(len(names)-3, " more")}, names[len(names)-3:]...)
	}
	return cmp.Or(strings.Join(names, " + "), "no set")
}

// Here returns this project's binding, which may not be stored yet.
func (s *Snapshot) Here() sets.Binding {
	binding := s.Project.Binding
	binding.Folder = s.Project.Folder
	return binding
}

// Former returns a project whose folder is gone and had this one's name, if this one uses no set.
func (s *Snapshot) Former() (sets.Binding, bool) {
	for _, binding := range s.Bindings {
		if s.Project.Binding.Folder == "" && s.Moved[binding.Folder] && filepath.Base(binding.Folder) == filepath.Base(s.Project.Folder) {
			return binding, true
		}
	}
	return sets.Binding{}, false
}

// Uses returns the projects' uses of a set.
func (s *Snapshot) Uses(set *vault.Set) []sets.Use {
	if _, read := s.uses[set]; !read {
		s.uses[set] = s.manager.Uses(s.Project, set)
	}
	return s.uses[set]
}

// Outsider reports a shared set that the person has yet to join.
func (s *Snapshot) Outsider(set *vault.Set) bool { return set.Excludes(s.Public) }

// Urgent returns a set that waits for an answer from the person, or nil.
func (s *Snapshot) Urgent() *vault.Set {
	return s.First(func(set *vault.Set) bool {
		if s.Outsider(set) {
			return len(s.Project.Binding.Sets) == 0
		}
		return set.Err != nil || len(set.Conflicts)+len(set.Held) > 0
	})
}

// Writable returns the sets that the key opens.
func (s *Snapshot) Writable() []*vault.Set {
	return slices.DeleteFunc(slices.Clone(s.All), func(set *vault.Set) bool { return set.Err != nil || s.Outsider(set) })
}

// Audience says whom a change to set reaches.
func (s *Snapshot) Audience(set *vault.Set) string {
	text := "No project uses this set."
	if n := len(s.Uses(set)); n == 1 {
		text = "One project uses this set."
	} else if n > 1 {
		text = fmt.Sprintf("%d projects use this set.", n)
	}
	if set.Shared {
		text += " It is shared, so the team gets the change with your commit."
	}
	return text
}

// Relative shortens a path that lies in this project or the person's home.
func (s *Snapshot) Relative(path string) string {
	if inside, err := filepath.Rel(s.Project.Root(), path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return phrase.Tilde(path)
}

// Count returns how many secrets there are in all the sets.
func (s *Snapshot) Count() (n int) {
	for _, set := range s.All {
		n += len(set.Secrets)
	}
	return n
}
