package sets

import (
	"path/filepath"
	"slices"
	"strings"

	"hush/vault"
)

// Other returns the project of one of the bindings, in p's worktree if it is a part of p's repository.
func (p Project) Other(binding Binding) Project {
	if binding.Folder == p.Binding.Folder && binding.Here == p.Binding.Here {
		return p
	}
	dir := binding.Folder
	if sub, inside := within(p.Repo.ID, dir); inside && !binding.Here && isDir(filepath.Join(p.Repo.Dir, sub)) {
		dir = filepath.Join(p.Repo.Dir, sub)
	}
	other, err := locate(dir)
	if err != nil { // the folder has moved, and its library sets are still there
		other = Project{Dir: dir, Repo: vault.Repo{ID: dir, Dir: dir}}
	}
	other = other.bound(p.bindings)
	other.Folder, other.Binding = binding.Folder, binding
	return other
}

// Use is a project's use of a set.
type Use struct {
	Binding Binding
	// Stage is the stage whose values the set holds there, if any.
	Stage string
}

// Uses returns each use of set, in p or any other project. It opens the
// stages only of those whose binding hints at the set.
func (m *Manager) Uses(p Project, set *vault.Set) (uses []Use) {
	for _, binding := range p.bindings {
		use := Use{Binding: binding}
		if binding.Folder == p.Folder && !binding.Uses(set) || binding.mayHaveStage(set) {
			use.Stage = m.StageOf(p.Other(binding), set)
		}
		if use.Stage != "" || binding.Uses(set) {
			uses = append(uses, use)
		}
	}
	return uses
}

func (b Binding) mayHaveStage(set *vault.Set) bool {
	for key, ref := range b.Own {
		if _, name := splitOwnKey(key); name != "" && refersTo(set)(ref) {
			return true
		}
	}
	return slices.ContainsFunc(b.Sets, func(ref Ref) bool {
		suffix, ok := strings.CutPrefix(set.Name, ref.Name+"-")
		return ok && canBeStage(suffix)
	})
}

// PackageNames returns, by folder, the filled names that each project inside p gets at a stage.
func (m *Manager) PackageNames(p Project, stageName string) map[string][]string {
	names := map[string][]string{}
	for _, binding := range p.bindings {
		if sub, inside := within(p.Folder, binding.Folder); inside && sub != "." && !binding.Here {
			inner := p.Other(binding)
			layers, _ := m.Select(inner, Choice{Stage: stageName}) // what it cannot get is missing
			names[inner.Dir] = layers.Supplied()
		}
	}
	return names
}
