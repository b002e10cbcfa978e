package sets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hush/vault"
	"hush/vault/problem"
)

// errNoSet is wrapped by the error for a name that no set has.
var errNoSet = errors.New("no set named")

// All returns the library's sets, then those in p's repository.
func (m *Manager) All(p Project) ([]*vault.Set, error) {
	library, errLibrary := m.Vault.Library()
	shared, errShared := m.Vault.ProjectSets(p.Repo)
	return append(library, shared...), cmp.Or(errLibrary, errShared)
}

// Find returns the named set, from the library or p's repository. Where both
// have the name, "library:NAME" and "project:NAME" tell them apart.
func (m *Manager) Find(p Project, name string) (*vault.Set, error) {
	var library, shared *vault.Set
	if !strings.HasPrefix(name, "project:") {
		library = m.Vault.LibrarySet(strings.TrimPrefix(name, "library:"))
	}
	if !strings.HasPrefix(name, "library:") {
		shared = m.Vault.ProjectSet(p.Repo, strings.TrimPrefix(name, "project:"))
	}
	switch {
	case library == nil && shared == nil:
		return m.findBound(p, name)
	case library == nil || shared == nil:
		return cmp.Or(library, shared), nil
	case library.ID == shared.ID && shared.Pinned:
		return shared, nil
	case p.Binding.Uses(shared) && !p.Binding.Uses(library):
		return shared, nil
	case p.Binding.Uses(library) && !p.Binding.Uses(shared):
		return library, nil
	}
	return nil, problem.New(fmt.Sprintf("both your library and this repository have a set named %q", name),
		fmt.Sprintf("say library:%s or project:%[1]s", name))
}

// OnlyShared returns the one set that p's repository shares.
func (m *Manager) OnlyShared(p Project) (*vault.Set, error) {
	shared, err := m.Vault.ProjectSets(p.Repo)
	switch {
	case err != nil:
		return nil, err
	case len(shared) == 0:
		return nil, problem.New("this project shares no set", "{} lists the members of a library set", problem.Do("team", "--set SET"))
	case len(shared) > 1:
		return nil, problem.New("this project shares several sets: "+vault.Some(Layers{Sets: shared}.SetNames()), "{} lists the members of one", problem.Do("team", "--set SET"))
	}
	return shared[0], shared[0].Err
}

// findBound looks among the sets that p uses from other repositories.
func (m *Manager) findBound(p Project, name string) (*vault.Set, error) {
	for _, set := range m.Bound(p) {
		if set.Name == name && set.Path != "" {
			return set, nil
		}
	}
	next, ok := m.offer(p)
	if !ok {
		next = problem.Next("{} or {} makes your first set", problem.Do("import", ".env"), problem.Do("add", "NAME"))
	}
	return nil, next.For(fmt.Errorf("%w %.80q", errNoSet, name))
}

// FindAll is [Manager.Find] for several names. A set that is named twice counts at its last place.
func (m *Manager) FindAll(p Project, names []string) ([]*vault.Set, error) {
	var sets []*vault.Set
	for _, name := range names {
		set, err := m.Find(p, name)
		if err != nil {
			return nil, err
		}
		sets = append(slices.DeleteFunc(sets, func(earlier *vault.Set) bool { return earlier.Path == set.Path }), set)
	}
	return sets, nil
}

// Bound returns the sets of p's binding in order. One that is gone has only its
// ID, Name and Err.
func (m *Manager) Bound(p Project) []*vault.Set { return m.boundAmong(p, nil) }

// boundAmong does not read known again, if that is a library set of the binding.
func (m *Manager) boundAmong(p Project, known *vault.Set) []*vault.Set {
	sets := make([]*vault.Set, len(p.Binding.Sets))
	for i, ref := range p.Binding.Sets {
		if known != nil && !known.Shared && refersTo(known)(ref) {
			sets[i] = known
			continue
		}
		sets[i] = m.lookUp(p, ref)
		if sets[i] == nil {
			sets[i] = &vault.Set{ID: ref.ID, Name: ref.Name, Err: noLongerThere(ref.Name)}
		}
	}
	return sets
}

func noLongerThere(name string) error {
	return problem.New(fmt.Sprintf("this project uses set %q, which is no longer there", name),
		"if it was lost, {} brings it back from a backup; {} picks the project's sets afresh", problem.Do("restore", "FILE"), problem.Do("use", "SET..."))
}

// lookUp reads one file, unless the set has been renamed or moved.
func (m *Manager) lookUp(p Project, ref Ref) *vault.Set {
	is := func(set *vault.Set) bool { return set != nil && refersTo(set)(ref) }
	switch library, shared := m.Vault.LibrarySet(ref.Name), m.Vault.ProjectSet(p.Repo, ref.Name); {
	case is(shared) && (shared.Pinned || !is(library)):
		return shared
	case is(library):
		if shared != nil && shared.ID == library.ID {
			// A backup from before the set was shared has brought it back into the library.
			library.Notices = append(library.Notices, fmt.Sprintf("set %q has been shared since your library's copy was made; to follow it, run `hush run --set project:%[1]s -- true` once", ref.Name))
		}
		return library
	}
	all, _ := m.All(p)
	if i := slices.IndexFunc(all, is); i >= 0 {
		return all[i]
	}
	if set := m.Vault.PinnedSet(ref.ID); is(set) {
		return set
	}
	return nil
}

// offer lists the available sets, and says how to join those that are not the person's yet.
func (m *Manager) offer(p Project) (_ problem.Step, ok bool) {
	all, _ := m.All(p)
	if len(all) == 0 {
		return problem.Step{}, false
	}
	offer := problem.Next("the available sets are " + vault.Some(Layers{Sets: all}.SetNames()))
	key, _ := m.Vault.Keys.Public()
	for _, set := range all {
		if set.Excludes(key) {
			return offer.Then(vault.JoinSteps(set.Name)), true
		}
	}
	return offer, true
}
