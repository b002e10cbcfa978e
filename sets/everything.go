package sets

import (
	"slices"

	"hush/vault"
)

// Everything returns the entries of every set that the key opens, in the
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
		opened, err := m.Vault.Entries(set)
		if err != nil {
			closed = append(closed, set)
		}
		entries = append(entries, opened...)
	}
	return entries, closed, nil
}

// Credentials is [Manager.Everything] for a search for leaks. It names the sets that do not open.
func (m *Manager) Credentials(p Project) (entries []vault.Entry, closed []string, err error) {
	entries, sets, err := m.Everything(p)
	return entries, Layers{Sets: sets}.SetNames(), err
}
