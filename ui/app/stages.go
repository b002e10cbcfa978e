package app

import (
	"slices"
	"strings"

	"hush/sets"
	"hush/vault"
)

// readStages finds this project's stages, and what a command gets that names none.
func (s *Snapshot) readStages(m *sets.Manager) {
	s.Gives, s.Stages = m.Overview(s.Project, s.Bound(s.Project.Binding))
	if len(s.Stages) > 0 {
		s.useOwnSets(s.Gives)
	}
	for _, stage := range s.Stages {
		s.useOwnSets(sets.Layers{Sets: stage.Sets})
		s.useOwnSets(stage.Gives)
	}
}

// own returns the snapshot's copy of a set, since the panes tell sets apart by their addresses.
func (s *Snapshot) own(set *vault.Set) *vault.Set {
	if own := s.ByID[SetID(set)]; own != nil && own.Path == set.Path {
		return own
	}
	return set
}

func (s *Snapshot) useOwnSets(layers sets.Layers) {
	for i, set := range layers.Sets {
		layers.Sets[i] = s.own(set)
	}
	for i := range layers.Secrets {
		layers.Secrets[i].Set = s.own(layers.Secrets[i].Set)
	}
}

// Stage returns the named stage of this project.
func (s *Snapshot) Stage(name string) (sets.Stage, bool) {
	at := slices.IndexFunc(s.Stages, func(one sets.Stage) bool { return one.Name == name })
	if at < 0 {
		return sets.Stage{}, false
	}
	return s.Stages[at], true
}

// StageOf returns the stage of this project whose values set holds, or "".
func (s *Snapshot) StageOf(set *vault.Set) string { return sets.StageAmong(s.Stages, set) }

// MayHaveStages reports whether any set is named like a stage of this one.
func (s *Snapshot) MayHaveStages(set *vault.Set) bool {
	return s.First(func(other *vault.Set) bool {
		return other.Shared == set.Shared && strings.HasPrefix(other.Name, set.Name+"-")
	}) != nil
}
