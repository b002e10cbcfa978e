package sets

import (
	"errors"
	"slices"

	"hush/sets/catalog"
	"hush/vault"
)

// Provision says how far a project is from running a service's tools.
type Provision struct {
	// Layers are the chosen sets.
	Layers Layers
	Needs  []Need
	// Missing are the required variables that the chosen sets lack.
	Missing []string
	// Ways are other choices with which nothing required is missing, if something is.
	Ways []Choice
}

// Need is one variable of a service.
type Need struct {
	catalog.Variable
	// StoredAs is the name under which the chosen sets have it, and From the set that wins.
	StoredAs, From string
	// Elsewhere names the other sets that have it.
	Elsewhere []string
}

// Provision checks a service's variables against a choice and, unless that
// names sets or a stage, against each other set. It needs no key.
func (m *Manager) Provision(p Project, service catalog.Service, choice Choice) (Provision, error) {
	all, err := m.All(p)
	if err != nil {
		return Provision{}, err
	}
	chosen, err := m.Select(p, choice)
	if err == nil {
		err = chosen.Usable()
	}
	if err != nil && !errors.Is(err, ErrUnbound) {
		return Provision{}, err
	}
	others := slices.DeleteFunc(all, func(set *vault.Set) bool {
		return set.Usable() != nil || slices.ContainsFunc(chosen.Sets, func(in *vault.Set) bool { return in.ID == set.ID })
	})
	provision := Provision{Layers: chosen, Missing: Lacking(service, chosen)}
	for _, variable := range service.Variables {
		provision.Needs = append(provision.Needs, m.need(p, variable, chosen, others))
	}
	if len(provision.Missing) == 0 || len(choice.Sets) > 0 || choice.Stage != "" {
		return provision, nil
	}
	stages, _ := m.Stages(p)
	for _, other := range others {
		with := append(slices.Clone(chosen.Sets), other)
		switch name := StageAmong(stages, other); {
		case !slices.ContainsFunc(service.Variables, func(variable catalog.Variable) bool { return storedAs(other, variable) != "" }):
		case len(Lacking(service, Layer(with))) > 0:
		case name != "":
			provision.Ways = append(provision.Ways, Choice{Stage: name})
		default:
			provision.Ways = append(provision.Ways, Choice{Sets: m.namesIn(p, with...)})
		}
	}
	return provision, nil
}

// Lacking returns the required variables of a service that layers lack, or have empty.
func Lacking(service catalog.Service, layers Layers) (names []string) {
	for _, variable := range service.Variables {
		if _, has := layers.filled(variable); !has && !variable.Optional {
			names = append(names, variable.Name)
		}
	}
	return names
}

func (l Layers) filled(variable catalog.Variable) (Layered, bool) {
	for _, name := range variable.Names() {
		if stored, _ := l.Secret(name); stored.Length > 0 {
			return stored, true
		}
	}
	return Layered{}, false
}

func (m *Manager) need(p Project, variable catalog.Variable, chosen Layers, others []*vault.Set) Need {
	need := Need{Variable: variable}
	if stored, has := chosen.filled(variable); has {
		need.StoredAs, need.From = stored.Name, stored.Set.Name
	}
	for _, set := range others {
		if storedAs(set, variable) != "" {
			need.Elsewhere = append(need.Elsewhere, m.namesIn(p, set)...)
		}
	}
	return need
}

func storedAs(set *vault.Set, variable catalog.Variable) string {
	for _, name := range variable.Names() {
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
