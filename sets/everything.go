package sets

import (
	"slices"

	"hush/vault"
)

// Everything returns the [vault.Vault.Candidates] of every set that the key opens, in the
// library, p's repository and any other that this home has used, and the sets
// that it does not open.
func (m *Manager) Everything(p Project) (entries []vault.Entry, closed []*vault.Set, err error) {
	all, err := m.All(p)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range m.Vault.PinnedIDs() {
		if !slices.ContainsFunc(all, func(set *vault.Set) bool { return set.ID == id }) {
			if set := m.Vault.PinnedSet(id); set != nil {
				all = append(all, set)
			}
		}
	}
	if len(all) > 0 {
		if _, err := m.Vault.Keys.Identity(); err != nil {
			return nil, nil, err
		}
	}
	for _, set := range all {
		opened, err := m.Vault.Candidates(set)
		if err != nil {
			closed = append(closed, set)
		}
		entries = append(entries, opened...)
	}
	return entries, closed, nil
}

// Unsearched says which of the sets that p uses a search has missed, or returns
// "". closed is what [Manager.Everything] returned.
func (m *Manager) Unsearched(p Project, closed []*vault.Set) string {
	others, _ := m.Vault.ProjectSets(p.Repo)
	others = slices.DeleteFunc(others, func(set *vault.Set) bool { return !m.Vault.Trusts(set.ID) })
	stages, _ := m.Stages(p)
	for _, stage := range stages {
		others = append(others, stage.Sets...)
	}
	// Nobody has to be a member of every stage.
	key, _ := m.Vault.Keys.Public()
	others = slices.DeleteFunc(others, func(set *vault.Set) bool { return set.Excludes(key) })
	var names []string
	for _, set := range append(m.Bound(p), others...) {
		missed := set.Err != nil || slices.ContainsFunc(closed, func(other *vault.Set) bool { return other.ID == set.ID })
		if missed && !slices.Contains(names, set.Name) {
			names = append(names, set.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "this project uses a set that does not open: " + vault.Some(names)
}
