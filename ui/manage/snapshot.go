package manage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hush/sets"
	"hush/vault"
	"hush/vault/identity"
	"hush/vault/keystore"
)

// snapshot is one reading of the vault. It needs no key and holds no value.
type snapshot struct {
	serial   int
	project  sets.Project
	all      []*vault.Set // the library, this repository's sets, then other repositories'
	byID     map[string]*vault.Set
	bindings []sets.Binding
	moved    map[string]bool // project folders that are no longer there
	key      keystore.Kind
	unlocked bool
	public   identity.PublicKey
	backedUp time.Time
	err      error
}

func (d *Desk) read() snapshot {
	d.reading.Lock()
	defer d.reading.Unlock()
	d.reads++
	m, s := d.Sets, snapshot{serial: d.reads, moved: map[string]bool{}, byID: map[string]*vault.Set{}}
	d.follow(m.Vault.Home, m.Vault.LibraryDir(), m.Vault.TrustedDir())
	project, err := m.Project(d.dir)
	if s.err = err; err != nil {
		return s
	}
	s.project = project
	d.follow(project.Repo.SetsDir())
	var errSets, errBindings, errKey error
	s.all, errSets = m.All(project)
	for _, set := range slices.Backward(s.all) {
		s.byID[idOf(set)] = set
	}
	for _, id := range m.Vault.PinnedIDs() {
		if s.byID[id] != nil {
			continue
		}
		if set := m.Vault.PinnedSet(id); set != nil {
			d.follow(filepath.Dir(set.Path))
			s.all, s.byID[id] = append(s.all, set), set
		}
	}
	s.bindings, errBindings = m.Bindings()
	for _, binding := range s.bindings {
		_, err := os.Stat(binding.Folder)
		s.moved[binding.Folder] = err != nil
	}
	s.key, errKey = m.Vault.Keys.Kind()
	s.public, _ = m.Vault.Keys.Public()
	s.unlocked, s.backedUp = m.Vault.Keys.Unlocked(), m.Vault.LastBackup()
	s.err = cmp.Or(errSets, errBindings, errKey)
	return s
}

func (s *snapshot) first(is func(*vault.Set) bool) *vault.Set {
	if i := slices.IndexFunc(s.all, is); i >= 0 {
		return s.all[i]
	}
	return nil
}

// idOf also tells apart files too damaged to give an id.
func idOf(set *vault.Set) string { return cmp.Or(set.ID, set.Path) }

// lookUp returns the set that a binding refers to, or nil if it is gone.
func (s *snapshot) lookUp(ref sets.Ref) *vault.Set {
	if set := s.byID[ref.ID]; set != nil {
		return set
	}
	return s.first(sets.Binding{Sets: []sets.Ref{ref}}.Uses)
}

func (s *snapshot) bound(binding sets.Binding) (found []*vault.Set) {
	for _, ref := range binding.Sets {
		if set := s.lookUp(ref); set != nil {
			found = append(found, set)
		}
	}
	return found
}

func (s *snapshot) nameOf(ref sets.Ref) string {
	if set := s.lookUp(ref); set != nil {
		return set.Name
	}
	return ref.Name + " (gone)"
}

func (s *snapshot) names(binding sets.Binding) string {
	names := make([]string, len(binding.Sets))
	for i, ref := range binding.Sets {
		names[i] = s.nameOf(ref)
	}
	if len(names) > 4 { // more would not fit, and the last ones matter most
		names = append([]string{fmt.Sprint(len(names)-3, " more")}, names[len(names)-3:]...)
	}
	return cmp.Or(strings.Join(names, " + "), "no set")
}

// here returns this project's binding, which may not be stored yet.
func (s *snapshot) here() sets.Binding {
	binding := s.project.Binding
	binding.Folder = s.project.Folder
	return binding
}

// former returns a project whose folder is gone and had this one's name, if this one uses no set.
func (s *snapshot) former() (sets.Binding, bool) {
	for _, binding := range s.bindings {
		if s.project.Binding.Folder == "" && s.moved[binding.Folder] && filepath.Base(binding.Folder) == filepath.Base(s.project.Folder) {
			return binding, true
		}
	}
	return sets.Binding{}, false
}

func (s *snapshot) users(set *vault.Set) (folders []string) {
	for _, binding := range s.bindings {
		if binding.Uses(set) {
			folders = append(folders, binding.Folder)
		}
	}
	return folders
}

// outsider reports a shared set that the person has yet to join.
func (s *snapshot) outsider(set *vault.Set) bool { return set.Excludes(s.public) }

// urgent returns a set that waits for an answer from the person, or nil.
func (s *snapshot) urgent() *vault.Set {
	return s.first(func(set *vault.Set) bool {
		if s.outsider(set) {
			return len(s.project.Binding.Sets) == 0
		}
		return set.Err != nil || len(set.Conflicts)+len(set.Held) > 0
	})
}
