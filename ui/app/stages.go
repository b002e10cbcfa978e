package app

import (
	"slices"
	"strings"

	"hush/sets"
	"hush/sets/stage"
	"hush/vault"
)

// Stage is one of this project's stages.
type Stage struct {
	sets.Stage
	// Gives is what a command gets in this stage, and Err why that is not known.
	Gives sets.Layers
	Err   error
}

// readStages finds this project's stages, and what a command gets that names none.
func (s *Snapshot) readStages(m *sets.Manager) {
	bound := s.Bound(s.Project.Binding)
	s.Gives = sets.Layer(bound)
	if len(s.All) == 1 && len(bound) == 1 {
		return // no set is left to be a stage, so none is read twice
	}
	// A set that cannot be read is marked in the Sets pane.
	found, _ := m.Stages(s.Project)
	if len(found) == 0 {
		return
	}
	if layers, err := m.Resolve(s.Project, nil); err == nil {
		s.Gives = s.withOwnSets(layers)
	}
	if !slices.ContainsFunc(found, func(one sets.Stage) bool { return one.Name == stage.Development }) {
		found = slices.Insert(found, 0, sets.Stage{Name: stage.Development})
	}
	for _, one := range found {
		layers, err := m.Select(s.Project, sets.Choice{Stage: one.Name})
		for i, set := range one.Sets {
			one.Sets[i] = s.own(set)
		}
		s.Stages = append(s.Stages, Stage{one, s.withOwnSets(layers), err})
	}
}

// own returns the snapshot's copy of a set, since the panes tell sets apart by their addresses.
func (s *Snapshot) own(set *vault.Set) *vault.Set {
	if own := s.ByID[SetID(set)]; own != nil && own.Path == set.Path {
		return own
	}
	return set
}

func (s *Snapshot) withOwnSets(layers sets.Layers) sets.Layers {
	for i, set := range layers.Sets {
		layers.Sets[i] = s.own(set)
	}
	for i := range layers.Secrets {
		layers.Secrets[i].Set = s.own(layers.Secrets[i].Set)
	}
	return layers
}

// Stage returns the named stage of this project.
func (s *Snapshot) Stage(name string) (Stage, bool) {
	at := slices.IndexFunc(s.Stages, func(one Stage) bool { return one.Name == name })
	if at < 0 {
		return Stage{}, false
	}
	return s.Stages[at], true
}

// StageOf returns the stage of this project whose values set holds, or "".
func (s *Snapshot) StageOf(set *vault.Set) string {
	for _, one := range s.Stages {
		if slices.Contains(one.Sets, set) {
			return one.Name
		}
	}
	return ""
}

// MayHaveStages reports whether any set is named like a stage of this one.
func (s *Snapshot) MayHaveStages(set *vault.Set) bool {
	return s.First(func(other *vault.Set) bool {
		return other.Shared == set.Shared && strings.HasPrefix(other.Name, set.Name+"-")
	}) != nil
}
