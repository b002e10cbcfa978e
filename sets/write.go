package sets

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

	stage     string // for an own set: "production" and the like
	subFolder bool   // the working folder becomes a project of its own
}

// Saved says what a write did.
type Saved struct {
	vault.Change
	Set *vault.Set
	// Created is true for a new set, and InUse when the project uses the set.
	Created, InUse bool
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
	if ref, ok := binding.Own[t.stage]; ok {
		// Once shared, it is written to only by name.
		if set := m.lookUp(t.Project, ref); set != nil && !set.Shared {
			return set, set.Name, set.Err
		}
	}
	shared, _ := m.Vault.ProjectSets(t.Project.Repo)
	var taken []string
	for _, set := range shared {
		taken = append(taken, set.Name)
	}
	return nil, m.Vault.FreeName(setName(filepath.Base(binding.Folder), t.stage), taken...), nil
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
	saved.Set, saved.InUse = set, t.Project.Binding.Uses(set)
	saved.Notices = append(saved.Notices, m.reach(t.Project, saved)...)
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
		if saved.Created = true; t.Set != "" {
			return nil, nil
		}
		bindings, binding := ensure(bindings, t.binding())
		if binding.Own == nil {
			binding.Own = map[string]Ref{}
		}
		if binding.Own[t.stage] = RefOf(set); t.stage == "" {
			binding.Sets = append(binding.Sets, RefOf(set))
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

// reach says so if what was saved does not apply in the project.
func (m *Manager) reach(p Project, saved Saved) []string {
	bound := m.Bound(p)
	if !saved.InUse {
		return []string{fmt.Sprintf("this project does not use set %q: add it to the project's sets, or name it for one command", saved.Set.Name)}
	}
	var notices []string
	above := Layer(bound[slices.IndexFunc(p.Binding.Sets, refersTo(saved.Set))+1:])
	for _, later := range above.Sets {
		shadowed := slices.DeleteFunc(slices.Concat(saved.Added, saved.Changed), func(name string) bool {
			winner, _ := above.Secret(name)
			return winner.Set != later
		})
		if len(shadowed) > 0 {
			notices = append(notices, fmt.Sprintf("set %q comes later and wins here for %s", later.Name, vault.Some(shadowed)))
		}
	}
	return notices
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
		return nil, cmp.Or(vault.CheckName(name), layers.Usable(), vault.NoSecret(name, vault.Some(layers.SetNames())))
	}
	if secret.Set.Shared && setName == "" {
		return nil, problem.New(fmt.Sprintf("%s is in the shared set %q", name, secret.Set.Name), "to change it for the whole team, add {}", problem.Do("--set", secret.Set.Name))
	}
	return secret.Set, nil
}

// setName makes a set's name of a folder's.
func setName(folder, stage string) string {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return vault.CheckSetName("a"+string(r)) != nil })
	}
	name := cmp.Or(strings.TrimLeft(strings.Join(words(strings.TrimSuffix(folder, ".git")), "-"), "._-"), "project")
	return fmt.Sprintf("%.56s", strings.Join(append([]string{fmt.Sprintf("%.40s", name)}, words(stage)...), "-"))
}
