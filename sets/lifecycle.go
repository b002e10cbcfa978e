package sets

import (
	"cmp"
	"fmt"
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
func (m *Manager) Unmake(made *vault.Set) error {
	now, errSet := m.Vault.Reload(made)
	bindings, err := m.Bindings()
	err = cmp.Or(errSet, err)
	if err != nil {
		return err
	}
	same := slices.EqualFunc(now.Secrets, made.Secrets, func(a, b vault.Secret) bool { return a.Name == b.Name && a.At.Equal(b.At) })
	if !same || slices.ContainsFunc(bindings, func(binding Binding) bool { return binding.Uses(now) }) {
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
			if binding.Uses(set) {
				before = append(before, binding)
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
			for _, old := range before {
				if i := indexOf(bindings, old.Folder, old.Here); i >= 0 {
					at := slices.IndexFunc(old.Sets, refersTo(set))
					bindings[i].Sets = distinct(slices.Insert(bindings[i].Sets, min(at, len(bindings[i].Sets)), old.Sets[at]))
				}
			}
			return bindings, nil
		})
	}, err
}
