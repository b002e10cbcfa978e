package sets

import (
	"cmp"
	"slices"

	"hush/vault/secret"
)

// Difference says how two sets or stages stand on one name.
type Difference struct {
	Name              string
	InFirst, InSecond bool
	Same              bool
}

// Compare returns every name of two layerings, in order, and whether the values agree.
func (m *Manager) Compare(first, second Layers) ([]Difference, error) {
	firsts, errFirst := m.winningValues(first)
	seconds, errSecond := m.winningValues(second)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return nil, err
	}
	var differences []Difference
	for name, value := range firsts {
		other, both := seconds[name]
		delete(seconds, name)
		differences = append(differences, Difference{name, true, both, both && value.Equal(other)})
	}
	for name := range seconds {
		differences = append(differences, Difference{Name: name, InSecond: true})
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Name, b.Name) })
	return differences, nil
}

func (m *Manager) winningValues(layers Layers) (map[string]secret.Value, error) {
	values := make(map[string]secret.Value, len(layers.Secrets))
	for _, set := range layers.Sets {
		entries, err := m.Vault.Entries(set)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if winner, _ := layers.Secret(entry.Name); winner.Set == set {
				values[entry.Name] = entry.Value
			}
		}
	}
	return values, nil
}
