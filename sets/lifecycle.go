package sets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hush/vault"
	"hush/vault/problem"
)

// Rename gives a set another name, and renames the given ones of [Manager.StagesOf] to match.
func (m *Manager) Rename(set *vault.Set, name string, stages ...*vault.Set) error {
	renamed := func(other *vault.Set) string { return name + strings.TrimPrefix(other.Name, set.Name) }
	for _, other := range stages {
		beside, err := m.Vault.NamesBeside(other)
		err = cmp.Or(vault.CheckSetName(renamed(other)), err)
		if err != nil {
			return err
		}
		if name != set.Name && slices.Contains(beside, renamed(other)) {
			return problem.New(fmt.Sprintf("there is already a set named %q, so nothing was renamed", renamed(other)), "pick another name")
		}
	}
	for _, one := range append([]*vault.Set{set}, stages...) {
		if err := m.rename(one, renamed(one)); err != nil {
			return err
		}
	}
	return nil
}

// Share moves sets into p's repository. It stops at the first that fails.
func (m *Manager) Share(p Project, sets ...*vault.Set) error {
	for _, set := range sets {
		if err := m.Vault.Share(set, p.Repo); err != nil {
			return err
		}
	}
	return nil
}

// GoneFromCheckout returns those of a shared set and its stages whose files have gone.
func (m *Manager) GoneFromCheckout(p Project, set *vault.Set) []*vault.Set {
	return slices.DeleteFunc(append([]*vault.Set{set}, m.StagesOf(p, set)...), func(one *vault.Set) bool { return !one.OwnCopy || one.ReadOnly })
}

// StillIn returns the names of the sets in p's repository that list a member's key.
func (m *Manager) StillIn(p Project, member vault.Member) (names []string) {
	shared, _ := m.Vault.ProjectSets(p.Repo)
	for _, set := range shared {
		if _, listed := set.Member(member.Key); listed {
			names = append(names, set.Name)
		}
	}
	return names
}

// rename changes the bindings too, so that a run finds the set at the first try.
func (m *Manager) rename(set *vault.Set, name string) error {
	if err := m.Vault.Rename(set, name); err != nil {
		return err
	}
	return m.editBindings(func(bindings []Binding) ([]Binding, error) {
		redirect(bindings, map[string]Ref{set.ID: {set.ID, name}})
		return bindings, nil
	})
}

// redirect replaces the references to the sets with these ids.
func redirect(bindings []Binding, to map[string]Ref) {
	for _, binding := range bindings {
		for i, ref := range binding.Sets {
			binding.Sets[i] = cmp.Or(to[ref.ID], ref)
		}
		for stage, ref := range binding.Own {
			binding.Own[stage] = cmp.Or(to[ref.ID], ref)
		}
	}
}

// Unmake takes back the making of a set, unless it has come into use or its
// secrets have changed since made was read.
func (m *Manager) Unmake(made *vault.Set) error { return m.unmake(made, nil) }

// unmake allows for the uses that the set was made with.
func (m *Manager) unmake(made *vault.Set, uses []Use) error {
	now, errSet := m.Vault.Reload(made)
	bindings, err := m.Bindings()
	err = cmp.Or(errSet, err)
	if err != nil {
		return err
	}
	same := slices.EqualFunc(now.Secrets, made.Secrets, func(a, b vault.Secret) bool { return a.Name == b.Name && a.At.Equal(b.At) })
	newUser := func(binding Binding) bool {
		return binding.Uses(now) && !slices.ContainsFunc(uses, func(use Use) bool { return use.Binding.Folder == binding.Folder })
	}
	if !same || slices.ContainsFunc(bindings, newUser) {
		return problem.New("set "+made.Name+" has been changed or put to use meanwhile, so it was kept", "delete it if you no longer want it")
	}
	_, err = m.Remove(now)
	return err
}

// Remove deletes a set and takes it out of every binding.
func (m *Manager) Remove(set *vault.Set) (undo func() error, err error) {
	putBack, err := m.Vault.Delete(set)
	if err != nil {
		return nil, err
	}
	var before []Binding
	err = m.editBindings(func(bindings []Binding) ([]Binding, error) {
		for i, binding := range bindings {
			for _, ref := range binding.Own {
				if refersTo(set)(ref) {
					bindings[i].Stages = slices.DeleteFunc(bindings[i].Stages, func(id string) bool { return id == ref.ID })
				}
			}
			delete(binding.Deleted, set.Name) // of an earlier set with this name
			if at := slices.IndexFunc(binding.Sets, refersTo(set)); at >= 0 {
				before = append(before, binding)
				bindings[i].Deleted = map[string][]string{set.Name: namesOf(binding.Sets[at+1:])}
				maps.Copy(bindings[i].Deleted, binding.Deleted)
				bindings[i].Sets = slices.DeleteFunc(slices.Clone(binding.Sets), refersTo(set))
			}
		}
		return bindings, nil
	})
	return func() error {
		if err := putBack(); err != nil {
			return err
		}
		return m.editBindings(func(bindings []Binding) ([]Binding, error) {
			m.ownAgain(bindings, set)
			for _, old := range before {
				if i := indexOf(bindings, old.Folder, old.Here); i >= 0 {
					delete(bindings[i].Deleted, set.Name)
					at := slices.IndexFunc(old.Sets, refersTo(set))
					bindings[i].Sets = distinct(slices.Insert(bindings[i].Sets, min(at, len(bindings[i].Sets)), old.Sets[at]))
				}
			}
			return bindings, nil
		})
	}, err
}

// Revived is a set that [Manager.Revive] brought back, and where it is in use.
type Revived struct {
	Set  *vault.Set
	Uses []Use
	Undo func() error
}

// Revive restores a deleted set, and puts it back in its place in each project.
// One whose name has been taken meanwhile gets another, and no place.
func (m *Manager) Revive(p Project, deleted vault.DeletedSet) (Revived, error) {
	set, err := m.Vault.RestoreSet(deleted)
	if err != nil {
		return Revived{}, err
	}
	err = m.editBindings(func(bindings []Binding) ([]Binding, error) {
		m.ownAgain(bindings, set)
		for i, binding := range bindings {
			if later, was := binding.Deleted[set.Name]; was && set.Name == deleted.Name {
				bindings[i].Sets = binding.Place(binding.Sets, set, later...)
				delete(binding.Deleted, set.Name)
			}
		}
		p = p.bound(bindings)
		return bindings, nil
	})
	if err != nil {
		return Revived{}, err
	}
	uses := m.Uses(p, set)
	for _, use := range uses {
		if use.Binding.Uses(set) {
			m.recordUse(use.Binding.Folder, use.Binding.Sets)
		}
	}
	return Revived{set, uses, func() error { return m.unmake(set, uses) }}, nil
}

// ownAgain makes a set the own one of the projects that had it. It goes by name, since a restored set has a new id.
func (m *Manager) ownAgain(bindings []Binding, set *vault.Set) {
	for i, binding := range bindings {
		for key, ref := range binding.Own {
			if ref.Name != set.Name || ref.ID != set.ID && m.lookUp(Project{}.Other(binding), ref) != nil || set.ID == "" {
				continue
			}
			binding.Own[key] = RefOf(set)
			if _, forStage := splitOwnKey(key); forStage != "" && !slices.Contains(binding.Stages, set.ID) {
				bindings[i].Stages = append(bindings[i].Stages, set.ID)
			}
		}
	}
}
