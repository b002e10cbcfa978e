package command

import (
	"cmp"
	"slices"
	"sync"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/deliver/httpkey"
	"hush/sets"
	"hush/vault"
	"hush/vault/secret"
)

// offers knows which of some layered values can have a stand-in.
type offers struct {
	values  deliver.Values
	empty   map[string]bool
	command deliver.Command
	beside  func(deliver.Value) deliver.Values
	planned map[string]offer // nil until it is needed: a person's run seldom asks
}

// offer is the stand-in for one secret.
type offer struct {
	// standIn is nil if the secret can have none.
	standIn deliver.StandIn
	// unfit says why it has none or, with a standIn, why that will not work for this command.
	unfit string
}

func newOffers(p *action.Planner, layers sets.Layers, read func(*vault.Set, string) secret.Value, command deliver.Command) *offers {
	valuesOf := func(layers sets.Layers) deliver.Values {
		values := make(deliver.Values, len(layers.Secrets))
		for i, s := range layers.Secrets {
			values[i] = deliver.Value{Name: s.Name, Stored: s.Name, Set: s.Set.Name, SetID: s.Set.ID, Plain: s.Plain, Hosts: s.Hosts, Text: read(s.Set, s.Name)}
		}
		return values
	}
	o := &offers{values: valuesOf(layers), empty: map[string]bool{}, command: command}
	for _, s := range layers.Secrets {
		if s.Length == 0 {
			o.empty[s.Name] = true
		}
	}
	// The project's sets speak for each other's secrets, and any other set only for its own.
	besideOf := map[string]deliver.Values{}
	ownedSets := sync.OnceValue(func() []*vault.Set {
		return slices.DeleteFunc(slices.Clone(layers.Sets), func(set *vault.Set) bool { return !p.Manager.Owns(p.Project, set) })
	})
	o.beside = func(value deliver.Value) deliver.Values {
		if _, known := besideOf[value.SetID]; !known {
			owned := ownedSets()
			isValues := func(set *vault.Set) bool { return set.ID == value.SetID }
			switch {
			case len(owned) == len(layers.Sets):
				besideOf[value.SetID] = o.values
			case slices.ContainsFunc(owned, isValues):
				besideOf[value.SetID] = valuesOf(sets.Layer(owned))
			default:
				besideOf[value.SetID] = valuesOf(sets.Layer([]*vault.Set{layers.Sets[slices.IndexFunc(layers.Sets, isValues)]}))
			}
		}
		return besideOf[value.SetID]
	}
	return o
}

func (o *offers) isSecret(value deliver.Value) bool { return !value.Plain && !o.empty[value.Name] }

func (o *offers) of(name string) offer {
	if o.planned == nil {
		o.planned = map[string]offer{}
		for _, value := range o.values {
			if o.isSecret(value) && o.planned[value.Name].standIn == nil {
				o.plan(value)
			}
		}
	}
	return o.planned[name]
}

func (o *offers) plan(value deliver.Value) {
	planned := planStandIn(value, deliver.Offer{Command: o.command, Beside: o.beside(value)})
	if planned.standIn == nil && o.command.Program != "" {
		planned.standIn = planStandIn(value, deliver.Offer{Beside: o.beside(value)}).standIn
	}
	if planned.standIn == nil {
		o.planned[value.Name] = planned
		return
	}
	planned.unfit = cmp.Or(planned.unfit, outOfReach(o.command.Runtime))
	for _, name := range planned.standIn.Secrets() {
		o.planned[name] = planned
	}
}

func planStandIn(value deliver.Value, given deliver.Offer) offer {
	for _, protocol := range Protocols {
		if standIn, unfit := protocol(value, given); standIn != nil || unfit != "" {
			return offer{standIn, unfit}
		}
	}
	return offer{unfit: httpkey.NoHosts}
}

// outOfReach says why no stand-in works for what a program starts, if none does.
func outOfReach(runtime string) string {
	if slices.Contains([]string{"docker", "docker-compose", "podman", "podman-compose", "nerdctl", "finch", "sail"}, runtime) {
		return "a container cannot reach hush"
	}
	return ""
}
