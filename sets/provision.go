package sets

import (
	"slices"

	"hush/sets/catalog"
	"hush/vault"
)

// Provision says how far a project is from running a service's tools.
type Provision struct {
	Needs []Need
	// Missing are the required variables that the chosen sets lack.
	Missing []string
	// Ways are lists of sets, by name, with which nothing required is missing.
	// If the chosen sets do, that is the only way, and an empty list is the binding.
	Ways [][]string
}

// Need is one variable of a service.
type Need struct {
	catalog.Variable
	// StoredAs is the name under which the chosen sets have it, and From the set that wins.
	StoredAs, From string
	// Elsewhere names the other sets that have it.
	Elsewhere []string
}

// Provision checks a service's variables against the named set or, with no
// name, against those that p uses and then each other set. It needs no key.
func (m *Manager) Provision(p Project, service catalog.Service, setName string) (Provision, error) {
	all, err := m.All(p)
	if err != nil {
		return Provision{}, err
	}
	var named []string
	if setName != "" {
		named = []string{setName}
	}
	var chosen Layers
	if len(named)+len(p.Binding.Sets) > 0 {
		if chosen, err = m.Resolve(p, named); err != nil {
			return Provision{}, err
		}
	}
	if err := chosen.Usable(); err != nil {
		return Provision{}, err
	}
	others := slices.DeleteFunc(all, func(set *vault.Set) bool {
		return set.Usable() != nil || slices.ContainsFunc(chosen.Sets, func(in *vault.Set) bool { return in.ID == set.ID })
	})
	provision := Provision{Missing: Lacking(service, chosen.Sets...)}
	for _, variable := range service.Variables {
		provision.Needs = append(provision.Needs, m.need(p, variable, chosen, others))
	}
	if len(provision.Missing) == 0 {
		provision.Ways = [][]string{named}
	} else if setName == "" {
		for _, other := range others {
			if way := append(slices.Clone(chosen.Sets), other); len(Lacking(service, way...)) == 0 {
				provision.Ways = append(provision.Ways, m.namesIn(p, way...))
			}
		}
	}
	return provision, nil
}

// Lacking returns the required variables of a service that none of the sets has.
func Lacking(service catalog.Service, sets ...*vault.Set) (names []string) {
	for _, variable := range service.Variables {
		if !variable.Optional && !slices.ContainsFunc(sets, func(set *vault.Set) bool { return storedAs(set, variable) != "" }) {
			names = append(names, variable.Name)
		}
	}
	return names
}

func (m *Manager) need(p Project, variable catalog.Variable, chosen Layers, others []*vault.Set) Need {
	need := Need{Variable: variable}
	for _, set := range chosen.Sets {
		if name := storedAs(set, variable); name != "" {
			need.StoredAs, need.From = name, set.Name
		}
	}
	for _, set := range others {
		if storedAs(set, variable) != "" {
			need.Elsewhere = append(need.Elsewhere, m.namesIn(p, set)...)
		}
	}
	return need
}

func storedAs(set *vault.Set, variable catalog.Variable) string {
	for _, name := range append([]string{variable.Name}, variable.Aliases...) {
		if stored, _ := set.Secret(name); stored.Length > 0 {
			return name
		}
	}
	return ""
}

// namesIn returns the names by which [Manager.Find] gives just these sets.
func (m *Manager) namesIn(p Project, sets ...*vault.Set) (names []string) {
	for _, set := range sets {
		switch found, err := m.Find(p, set.Name); {
		case err == nil && found.ID == set.ID:
			names = append(names, set.Name)
		case set.Shared:
			names = append(names, "project:"+set.Name)
		default:
			names = append(names, "library:"+set.Name)
		}
	}
	return names
}
