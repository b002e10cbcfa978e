package sets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/stage"
	"hush/vault"
	"hush/vault/problem"
)

// Target says where a write goes.
type Target struct {
	Project Project
	// Set is a set's name; a new one is created. Empty means the project's own library set.
	Set string
	// Shared puts a new set in the repository.
	Shared bool

	// Plain are names that an import stores as plain, whatever they look like.
	Plain []string

	ownKey    string // in [Binding.Own]
	subFolder bool   // the working folder becomes a project of its own
}

// Saved says what a write did.
type Saved struct {
	vault.Change
	Set *vault.Set
	// Created is true for a new set, and InUse when the project uses the set, if only for a stage.
	Created, InUse bool
	// Stage is the stage whose values the set holds, if any.
	Stage string
	// Team is a shared set that keeps its own value for a name that was saved privately.
	Team *vault.Set

	replaced replacements
}

// Destination returns the set that t means and its name, or nil and the name of the set to be created.
func (m *Manager) Destination(t Target) (*vault.Set, string, error) {
	if t.Set != "" {
		set, err := m.Find(t.Project, t.Set)
		if errors.Is(err, errNoSet) {
			return nil, t.Set, vault.CheckSetName(t.Set)
		} else if err != nil {
			return nil, "", err
		}
		return set, set.Name, set.Err
	}
	binding := t.binding()
	for _, key := range slices.Sorted(maps.Keys(binding.Own)) {
		if canonicalKey(key) != canonicalKey(t.ownKey) {
			continue
		}
		// Once shared, it is written to only by name.
		if set := m.lookUp(t.Project, binding.Own[key]); set != nil && !set.Shared {
			return set, set.Name, set.Err
		}
	}
	if set := m.stageInLibrary(t); set != nil {
		return set, set.Name, set.Err
	}
	shared, _ := m.Vault.ProjectSets(t.Project.Repo)
	var taken []string
	for _, set := range shared {
		taken = append(taken, set.Name)
	}
	name := setName(filepath.Base(binding.Folder), "")
	switch named := func(ref Ref) bool { return ref.Name == name }; {
	case t.ownKey == "", slices.ContainsFunc(binding.Sets, named), slices.Contains(taken, name) && binding.Own[""].ID == "":
	case binding.Own[""].ID != "":
		name = binding.Own[""].Name
	default:
		name = m.Vault.FreeName(name, taken...) // what the project's own set will be called
	}
	return nil, m.Vault.FreeName(setName(name, t.ownKey), taken...), nil
}

// stageInLibrary returns a set that the person made by name for t's stage of the project's own set.
func (m *Manager) stageInLibrary(t Target) *vault.Set {
	base, name := splitOwnKey(t.ownKey)
	own := t.binding().Own[base]
	if name == "" || own.ID == "" {
		return nil
	}
	for _, spelling := range stage.Spellings(name) {
		if set := m.Vault.LibrarySet(own.Name + "-" + spelling); set != nil && m.StageOf(t.Project, set) == name {
			return set
		}
	}
	return nil
}

// Aim points a target with no set at the project's own set from which its
// everyday commands get these names, such as the one for .env.local.
func (m *Manager) Aim(t Target, values ...New) Target {
	if t.Set != "" || len(t.Project.Binding.Own) == 0 || len(t.Project.Binding.Own) == 1 && t.Project.Binding.Own[""].ID != "" {
		return t
	}
	layers, _ := m.Resolve(t.Project, nil)
	for _, value := range values {
		winner, found := layers.Secret(value.Name)
		for key, ref := range t.Project.Binding.Own {
			if found && ref.ID == winner.Set.ID && !winner.Set.Shared && len(key) > len(t.ownKey) {
				t.ownKey = key
			}
		}
	}
	return t
}

// binding returns the binding that t's own sets belong to, which may be a new one.
func (t Target) binding() Binding {
	p := t.Project
	switch {
	case t.subFolder && p.Root() != p.Dir && p.Binding.Here:
		return Binding{Folder: p.Dir, Here: true, Sets: slices.Clone(p.Binding.Sets)}
	case t.subFolder && p.Root() != p.Dir:
		return Binding{Folder: p.shared(p.Dir), Sets: append([]Ref{}, p.Binding.Sets...)}
	case p.Binding.Folder == "":
		return Binding{Folder: p.Folder, Sets: []Ref{}}
	}
	return p.Binding
}

// Write changes the target set, creating it first if need be.
func (m *Manager) Write(t Target, edit func(*vault.Draft) error) (saved Saved, err error) {
	set, _, err := m.Destination(t)
	if err == nil && set == nil {
		set, saved, err = m.create(&t, edit)
	}
	if err == nil && !saved.Created {
		saved.Change, err = m.Vault.Edit(set, edit)
	}
	if err == nil && saved.Created && t.Shared {
		if err = m.Vault.Share(set, t.Project.Repo); err == nil {
			set = m.Vault.ProjectSet(t.Project.Repo, set.Name)
		} else if !m.Vault.Trusts(set.ID) {
			_ = os.Remove(set.Path)
		}
	}
	if err != nil {
		return Saved{}, err
	}
	saved.Set, saved.Stage = set, m.StageOf(t.Project, set)
	saved.InUse = saved.Stage != "" || t.Project.Binding.Uses(set)
	m.explainReach(t.Project, &saved)
	return saved, nil
}

// create makes t's set under the bindings' lock, or returns the one that another writer has just made.
func (m *Manager) create(t *Target, fill func(*vault.Draft) error) (set *vault.Set, saved Saved, err error) {
	if _, err := m.Vault.Keys.Ensure(); err != nil {
		return nil, saved, err
	}
	err = m.editBindings(func(bindings []Binding) (_ []Binding, err error) {
		t.Project = t.Project.bound(bindings)
		var name string
		if set, name, err = m.Destination(*t); err != nil || set != nil {
			return nil, err
		}
		if set, saved.Change, err = m.Vault.Create(name, fill); err != nil {
			return nil, err
		}
		saved.Created = true
		if t.Set != "" {
			return nil, nil
		}
		bindings, binding := ensure(bindings, t.binding())
		if binding.Own == nil {
			binding.Own = map[string]Ref{}
		}
		binding.Own[t.ownKey] = RefOf(set)
		if _, forStage := splitOwnKey(t.ownKey); forStage == "" {
			at := slices.IndexFunc(binding.Sets, func(ref Ref) bool { return ref.ID == binding.Own[personal].ID })
			if at < 0 {
				at = len(binding.Sets)
			}
			binding.Sets = slices.Insert(binding.Sets, at, RefOf(set))
		} else {
			binding.Stages = append(binding.Stages, set.ID)
		}
		t.Project = t.Project.bound(bindings)
		return bindings, nil
	})
	if err != nil && saved.Created {
		// Without its binding the set would be one that nobody asked for.
		_ = os.Remove(set.Path)
	}
	return set, saved, err
}

// explainReach says so if what was saved does not apply in the project, or applies to the person alone.
func (m *Manager) explainReach(p Project, saved *Saved) {
	if !saved.InUse {
		saved.Notices = append(saved.Notices, fmt.Sprintf("this project does not use set %q: add it to the project's sets, or name it for one command", saved.Set.Name))
		return
	}
	layers, _ := m.Select(p, Choice{Stage: saved.Stage})
	at := slices.IndexFunc(layers.Sets, func(set *vault.Set) bool { return set.ID == saved.Set.ID })
	for i, other := range layers.Sets {
		names := slices.DeleteFunc(slices.Concat(saved.Added, saved.Changed), func(name string) bool {
			_, has := other.Secret(name)
			winner, _ := layers.Secret(name)
			return !has || i > at && winner.Set != other
		})
		switch {
		case len(names) == 0 || at < 0:
		case i > at:
			saved.Notices = append(saved.Notices, fmt.Sprintf("set %q comes later and wins here for %s", other.Name, vault.Some(names)))
		case i < at && other.Shared && !saved.Set.Shared && saved.Stage == "":
			saved.Team = other
			saved.Notices = append(saved.Notices, fmt.Sprintf("set %q is yours alone: the team keeps the old value of %s, in the shared set %q",
				saved.Set.Name, vault.Some(names), other.Name))
		}
	}
}

// Holder returns the set in which to change an existing secret: the named one,
// or the library set that wins for it in p.
func (m *Manager) Holder(p Project, setName, name string) (*vault.Set, error) {
	var names []string
	if setName != "" {
		names = append(names, setName)
	}
	layers, err := m.Resolve(p, names)
	if err != nil {
		return nil, err
	}
	secret, ok := layers.Secret(name)
	if !ok {
		absent := problem.New(fmt.Sprintf("no secret named %q in %s", name, vault.Some(layers.SetNames())),
			"{} shows the names, and {} looks in another set or a stage's", problem.Do("list"), problem.Do("--set", "SET"))
		return nil, cmp.Or(vault.CheckName(name), layers.Usable(), absent)
	}
	if secret.Set.Shared && setName == "" {
		return nil, problem.New(fmt.Sprintf("%s is in the shared set %q", name, secret.Set.Name), "to change it for the whole team, add {}", problem.Do("--set", secret.Set.Name))
	}
	return secret.Set, nil
}

// setName makes a set's name of a folder's.
func setName(folder, ownKey string) string {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return vault.CheckSetName("a"+string(r)) != nil })
	}
	name := cmp.Or(strings.TrimLeft(strings.Join(words(strings.TrimSuffix(folder, ".git")), "-"), "._-"), "project")
	return fmt.Sprintf("%.56s", strings.Join(append([]string{fmt.Sprintf("%.40s", name)}, words(ownKey)...), "-"))
}
