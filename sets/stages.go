package sets

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/stage"
	"hush/vault"
)

// personal is the key in [Binding.Own], and the end of the name, of the set
// that holds .env.local. It is no stage, and has stages of its own.
const personal = "local"

// stageSet is a set that holds a stage's values. It is not read until it is needed.
type stageSet struct {
	stage string
	// base is the index of the set whose stage it is, or -1 if that was never made.
	base int
	name string
	open func() *vault.Set
	// expected is true if open should find it.
	expected bool
}

// splitOwnKey parts a key of [Binding.Own] into the key of its base and its stage.
func splitOwnKey(key string) (base, stageName string) {
	if rest, found := strings.CutPrefix(key+"-", personal+"-"); found {
		return personal, stage.Canonical(strings.TrimSuffix(rest, "-"))
	}
	return "", stage.Canonical(key)
}

// stageSets finds the stages of bases: those that the person imported, and
// those that are named after a base and kept beside it.
func (m *Manager) stageSets(p Project, bases []*vault.Set) ([]stageSet, error) {
	var found []stageSet
	listed := map[string][]string{} // the names in each folder, which is read once
	for i, base := range bases {
		if base.Path == "" {
			continue
		}
		folder := filepath.Dir(base.Path)
		if listed[folder] == nil {
			names, err := m.Vault.NamesBeside(base)
			if err != nil {
				return nil, err
			}
			listed[folder] = names
		}
		prefix := base.Name + "-"
		for _, name := range listed[folder] {
			suffix, ok := strings.CutPrefix(name, prefix)
			if !ok || !canBeStage(suffix) || p.madeForAnother(name, base, suffix) {
				continue
			}
			if slices.ContainsFunc(bases, func(other *vault.Set) bool {
				return len(other.Name) > len(base.Name) && strings.HasPrefix(name, other.Name+"-")
			}) {
				continue // a stage of that set
			}
			found = append(found, stageSet{stage.Canonical(suffix), i, name, func() *vault.Set {
				if base.Shared {
					return m.Vault.ProjectSet(base.Repo, name)
				}
				return m.Vault.LibrarySet(name)
			}, false})
		}
	}
	// Of two sets for one stage, the one that the person imported comes last and wins.
	found = append(found, m.importedStages(p, bases)...)
	slices.SortStableFunc(found, func(a, b stageSet) int { return cmp.Compare(uint(a.base), uint(b.base)) })
	return found, nil
}

// canBeStage leaves out a personal set, a restore's copy, and the number that tells two projects of one name apart.
func canBeStage(suffix string) bool {
	base, _ := splitOwnKey(suffix)
	first, _, _ := strings.Cut(suffix, "-")
	return base == "" && strings.Trim(first, "0123456789") != "" && !slices.Contains(strings.Split(suffix, "-"), "restored")
}

func (m *Manager) importedStages(p Project, bases []*vault.Set) (found []stageSet) {
	for _, binding := range p.bindings {
		for _, key := range slices.Sorted(maps.Keys(binding.Own)) {
			baseKey, name := splitOwnKey(key)
			ref := binding.Own[key]
			baseRef, hasBase := binding.Own[baseKey]
			base := slices.IndexFunc(bases, func(set *vault.Set) bool {
				return hasBase && set.ID == baseRef.ID || binding.Uses(set) && ref.Name == set.Name+"-"+strings.TrimPrefix(key, baseKey+"-")
			})
			ours := binding.Folder == p.Binding.Folder && binding.Here == p.Binding.Here
			if name != "" && (base >= 0 || ours && !hasBase) {
				found = append(found, stageSet{name, base, ref.Name, func() *vault.Set { return m.lookUp(p, ref) }, slices.Contains(binding.Stages, ref.ID)})
			}
		}
	}
	return found
}

// lostStages returns the sets that a binding's stages should have, and that are not there.
func (m *Manager) lostStages(p Project, binding Binding) (lost []Ref) {
	for _, key := range slices.Sorted(maps.Keys(binding.Own)) {
		if ref := binding.Own[key]; slices.Contains(binding.Stages, ref.ID) && m.lookUp(p, ref) == nil {
			lost = append(lost, ref)
		}
	}
	return lost
}

// LostStages returns an error for each of p's stages whose set is lost.
func (m *Manager) LostStages(p Project) (errs []error) {
	for _, ref := range m.lostStages(p, p.Binding) {
		errs = append(errs, noLongerThere(ref.Name))
	}
	return errs
}

// madeForAnother reports a set that only looks like a stage of base, as the
// own set of a project called shop-admin does beside shop.
func (p Project) madeForAnother(name string, base *vault.Set, suffix string) bool {
	for _, binding := range p.bindings {
		for key, ref := range binding.Own {
			if ref.Name != name {
				continue
			}
			baseKey, ownStage := splitOwnKey(key)
			if ownStage != stage.Canonical(suffix) || !binding.Uses(base) && binding.Own[baseKey].ID != base.ID {
				return true
			}
		}
	}
	return false
}

// namedStage returns the stage of a set that a binding or a flag names, or "" for an ordinary set.
func (p Project) namedStage(set *vault.Set, among []*vault.Set) string {
	for _, binding := range p.bindings {
		for key, ref := range binding.Own {
			if ref.ID == set.ID {
				_, name := splitOwnKey(key)
				return name
			}
		}
	}
	if _, name := stage.Split(set.Name); name != "" {
		return name
	}
	for _, base := range among {
		if suffix, ok := strings.CutPrefix(set.Name, base.Name+"-"); ok && canBeStage(suffix) {
			return stage.Canonical(suffix)
		}
	}
	return ""
}

// WithoutStages returns those of sets that are meant for a binding, and not for a stage.
func (p Project) WithoutStages(sets ...*vault.Set) []*vault.Set {
	return slices.DeleteFunc(slices.Clone(sets), func(set *vault.Set) bool { return p.namedStage(set, sets) != "" })
}

// boundStageNotices tells of each stage that is bound beside its base, which is seldom meant.
func (p Project) boundStageNotices(sets []*vault.Set) (notices []string) {
	bases := p.WithoutStages(sets...)
	for _, set := range sets {
		name := p.namedStage(set, sets)
		if name != "" && slices.ContainsFunc(bases, func(base *vault.Set) bool { return strings.HasPrefix(set.Name, base.Name+"-") }) {
			notices = append(notices, fmt.Sprintf("set %q is stage %s, and now every command here gets its values; with `hush use %s`, only that stage's commands do",
				set.Name, name, strings.Join(Layers{Sets: bases}.SetNames(), " ")))
		}
	}
	return notices
}

// Stage is a stage of a project, with the sets that hold its values.
type Stage struct {
	Name string
	Sets []*vault.Set
	// Gives is what a command gets in it, or Err why none would run. Only [Manager.Overview] sets these.
	Gives Layers
	Err   error
}

// Overview returns what a command in p gets if it names no stage, and what each
// stage gives if any has a set. It takes the bound sets in hand, and reads none again.
func (m *Manager) Overview(p Project, bound []*vault.Set) (usual Layers, stages []Stage) {
	s, err := m.selection(p, bound, false)
	if err != nil || len(s.stages) == 0 {
		return Layer(bound), nil
	}
	usual, err = s.choose(bound, Choice{})
	if err != nil {
		usual = Layer(bound)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(s.stageNames(), stage.Development)))) {
		if _, own := s.withStage(name); len(own) > 0 || name == stage.Development {
			gives, err := s.choose(bound, Choice{Stage: name})
			stages = append(stages, Stage{name, own, gives, err})
		}
	}
	return usual, stages
}

// Stages returns the stages for which p has a set, by name.
func (m *Manager) Stages(p Project) ([]Stage, error) {
	s, err := m.selection(p, m.Bound(p), false)
	if err != nil {
		return nil, err
	}
	var stages []Stage
	for _, name := range s.stageNames() {
		if _, own := s.withStage(name); len(own) > 0 {
			stages = append(stages, Stage{Name: name, Sets: own})
		}
	}
	return stages, nil
}

// StageOf returns the stage of p whose values set holds, or "".
func (m *Manager) StageOf(p Project, set *vault.Set) string {
	s, _ := m.selection(p, m.boundAmong(p, set), false)
	for _, candidate := range s.stages {
		if candidate.name != set.Name {
			continue
		}
		if found := candidate.open(); found != nil && found.ID == set.ID && found.Path == set.Path {
			return candidate.stage
		}
	}
	return ""
}

// StageAmong is [Manager.StageOf] for stages that are in hand.
func StageAmong(stages []Stage, set *vault.Set) string {
	for _, s := range stages {
		if slices.ContainsFunc(s.Sets, func(other *vault.Set) bool { return other.ID == set.ID && other.Path == set.Path }) {
			return s.Name
		}
	}
	return ""
}

// Owns reports whether set is bound to p, or is a stage of a set that is.
func (m *Manager) Owns(p Project, set *vault.Set) bool {
	return p.Binding.Uses(set) || m.StageOf(p, set) != ""
}

// StagesOf returns the stages' sets that go with set when it is renamed or shared.
func (m *Manager) StagesOf(p Project, set *vault.Set) (stages []*vault.Set) {
	found, _ := m.stageSets(p, []*vault.Set{set})
	for _, candidate := range found {
		other := candidate.open()
		if candidate.base < 0 || other == nil || other.Shared != set.Shared || !strings.HasPrefix(other.Name, set.Name+"-") {
			continue
		}
		if !slices.ContainsFunc(stages, func(seen *vault.Set) bool { return seen.Path == other.Path }) {
			stages = append(stages, other)
		}
	}
	return stages
}

// WithoutHosts names p's sets and stages in which a secret of this name has no hosts.
func (m *Manager) WithoutHosts(p Project, name string) (names []string) {
	all, _ := m.All(p)
	for _, set := range all {
		if stored, found := set.Secret(name); found && !stored.Plain && len(stored.Hosts) == 0 && m.Owns(p, set) {
			names = append(names, set.Name)
		}
	}
	return names
}
