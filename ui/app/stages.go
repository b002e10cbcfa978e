package app

import (
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/vault"
)

// View is a project with its stages.
type View struct {
	Project sets.Project
	Gives   sets.Layers  // what a command gets that names no stage
	Stages  []sets.Stage // none, if no stage has a set
}

// ViewOf returns the view of a binding's project.
func (s *Snapshot) ViewOf(binding sets.Binding) View {
	id := ProjectID(binding)
	if id == ProjectID(s.Here()) {
		return s.View
	}
	if _, read := s.views[id]; !read {
		s.views[id] = s.readView(s.Project.Other(binding))
	}
	return s.views[id]
}

// ProjectID tells a worktree's own binding from its folder's.
func ProjectID(binding sets.Binding) string { return fmt.Sprint(binding.Folder, binding.Here) }

func (s *Snapshot) readView(project sets.Project) View {
	v := View{Project: project}
	v.Gives, v.Stages = s.manager.Overview(project, s.Bound(project.Binding))
	if len(v.Stages) > 0 {
		s.useOwnSets(v.Gives)
	}
	for _, stage := range v.Stages {
		s.useOwnSets(sets.Layers{Sets: stage.Sets})
		s.useOwnSets(stage.Gives)
	}
	return v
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

// Stage returns the named stage of the project.
func (v *View) Stage(name string) (sets.Stage, bool) {
	at := slices.IndexFunc(v.Stages, func(one sets.Stage) bool { return one.Name == name })
	if at < 0 {
		return sets.Stage{}, false
	}
	return v.Stages[at], true
}

// StageOf returns the stage of the project whose values set holds, or "".
func (v *View) StageOf(set *vault.Set) string { return sets.StageAmong(v.Stages, set) }

// Owns reports whether the project uses set, if only for a stage.
func (v *View) Owns(set *vault.Set) bool { return v.Project.Binding.Uses(set) || v.StageOf(set) != "" }

// MayHaveStages reports whether any set is named like a stage of this one.
func (s *Snapshot) MayHaveStages(set *vault.Set) bool {
	return s.First(func(other *vault.Set) bool {
		return other.Shared == set.Shared && strings.HasPrefix(other.Name, set.Name+"-")
	}) != nil
}
