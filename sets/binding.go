package sets

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"hush/vault"
	"hush/vault/audit"
	"hush/vault/problem"
	"hush/vault/safefile"
)

const bindingsVersion = 1

// Binding is the ordered list of sets that a project uses; later sets win.
type Binding struct {
	Folder string `json:"folder"`
	// Here is true when it covers one worktree alone.
	Here bool  `json:"here,omitempty"`
	Sets []Ref `json:"sets"`
	// Own are the sets that hush made for this project, by stage: "" for the
	// project's own, "production" for .env.production, and so on.
	Own map[string]Ref `json:"own,omitempty"`
	// Stages are the ids of its own sets for stages, less those that the person has deleted. One that is not there is lost.
	Stages []string `json:"stages,omitempty"`
	// Deleted holds, by the name of each set that was deleted from Sets, the names that came after it.
	Deleted map[string][]string `json:"deleted,omitempty"`
}

// Ref names a set by id. Name is where to look first, and may be out of date.
type Ref struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Uses reports whether the binding lists set.
func (b Binding) Uses(set *vault.Set) bool { return slices.ContainsFunc(b.Sets, refersTo(set)) }

// GivesAny reports whether the binding has a set, if only for a stage.
func (b Binding) GivesAny() bool {
	return len(b.Sets) > 0 || len(b.Own) > 0 && b.Own[""].ID == "" && b.Own[personal].ID == ""
}

// Place adds a set to refs: last, but before its own personal set and any that is named in later.
func (b Binding) Place(refs []Ref, set *vault.Set, later ...string) []Ref {
	at := slices.IndexFunc(refs, func(ref Ref) bool {
		return ref.Name == set.Name+"-"+personal || b.Own[""].ID == set.ID && ref.ID == b.Own[personal].ID || slices.Contains(later, ref.Name)
	})
	if at < 0 {
		at = len(refs)
	}
	return slices.Insert(refs, at, RefOf(set))
}

// RefOf returns the reference to a set.
func RefOf(set *vault.Set) Ref { return Ref{set.ID, set.Name} }

// refersTo falls back on the name only for a file too damaged to give its id.
func refersTo(set *vault.Set) func(Ref) bool {
	return func(ref Ref) bool { return ref.ID == set.ID || set.ID == "" && ref.Name == set.Name }
}

type bindingsFile struct {
	Version  int       `json:"version"`
	Projects []Binding `json:"projects"`
}

// bindingsPath returns the file that holds the bindings.
func (m *Manager) bindingsPath() string { return filepath.Join(m.Vault.Home, "projects.json") }

// Bindings returns every binding, by folder.
func (m *Manager) Bindings() ([]Binding, error) {
	var file bindingsFile
	err := safefile.ReadJSON(m.bindingsPath(), &file)
	if file.Version > bindingsVersion {
		return nil, vault.Newer(m.bindingsPath())
	}
	return file.Projects, err
}

// OwnBinding returns the binding for exactly p's working folder, which may not be stored yet.
func (p Project) OwnBinding() Binding {
	if folder := p.shared(p.Dir); p.Binding.Folder != folder {
		return Binding{Folder: folder}
	}
	return p.Binding
}

// Use makes sets the binding of p's working folder, in every worktree or with
// here in this one alone. It returns the project as it now is, and what to tell
// the person.
func (m *Manager) Use(p Project, here bool, sets []*vault.Set) (Project, []string, error) {
	binding := Binding{Folder: p.shared(p.Dir)}
	if here && p.Git {
		binding = Binding{Folder: p.Dir, Here: true}
	}
	refs, notices, err := m.admit(sets)
	if err == nil {
		err = m.editBindings(func(bindings []Binding) ([]Binding, error) {
			if i := indexOf(bindings, p.Dir, true); i >= 0 && !binding.Here {
				// It would hide the new binding in the very place where it was asked for.
				bindings = slices.Delete(bindings, i, i+1)
			}
			bindings, at := ensure(bindings, binding)
			at.Sets = refs
			for _, lost := range m.lostStages(p, *at) {
				at.Stages = slices.DeleteFunc(at.Stages, func(id string) bool { return id == lost.ID })
			}
			p = p.bound(bindings)
			return bindings, nil
		})
	}
	if err == nil {
		m.recordUse(binding.Folder, refs)
	}
	return p, append(notices, p.boundStageNotices(sets)...), err
}

// Rebind changes the list of a binding as it is now. added are the sets that
// the change may bring in. undo refuses if the list has changed again.
func (m *Manager) Rebind(binding Binding, added []*vault.Set, change func([]Ref) []Ref) (notices []string, undo func() error, err error) {
	if _, notices, err = m.admit(added); err != nil {
		return nil, nil, err
	}
	var before, after []Ref
	err = m.editList(binding, func(now []Ref) ([]Ref, error) {
		before, after = now, distinct(change(slices.Clone(now)))
		return after, nil
	})
	return notices, func() error {
		return m.editList(binding, func(now []Ref) ([]Ref, error) {
			if !slices.EqualFunc(now, after, func(a, b Ref) bool { return a.ID == b.ID }) {
				return nil, problem.New("the sets of "+binding.Folder+" have changed meanwhile, so nothing was done", "look at them again")
			}
			return distinct(before), nil
		})
	}, err
}

func (m *Manager) editList(binding Binding, edit func([]Ref) ([]Ref, error)) error {
	err := m.editBindings(func(bindings []Binding) (_ []Binding, err error) {
		bindings, at := ensure(bindings, Binding{Folder: binding.Folder, Here: binding.Here})
		at.Sets, err = edit(at.Sets)
		binding = *at
		return bindings, err
	})
	if err == nil {
		m.recordUse(binding.Folder, binding.Sets)
	}
	return err
}

// Unbind forgets a project. Its sets stay.
func (m *Manager) Unbind(binding Binding) (undo func() error, err error) {
	err = m.editBindings(func(bindings []Binding) ([]Binding, error) {
		if i := indexOf(bindings, binding.Folder, binding.Here); i >= 0 {
			binding = bindings[i]
			return slices.Delete(bindings, i, i+1), nil
		}
		return bindings, nil
	})
	if err == nil {
		m.Vault.Record(audit.Event{Action: "unbind", Project: binding.Folder})
	}
	return func() error { return m.addBindings([]Binding{binding}) }, err
}

// Relink moves a binding, and those below it, to a folder's new place.
func (m *Manager) Relink(binding Binding, dir string) error {
	p, err := m.Project(dir)
	if err != nil {
		return err
	}
	to := p.Dir
	if !binding.Here {
		to = p.shared(p.Dir)
	}
	err = m.editBindings(func(bindings []Binding) ([]Binding, error) {
		if indexOf(bindings, to, binding.Here) >= 0 {
			return nil, problem.New(to+" is already a project", "remove that project first")
		}
		for i, b := range bindings {
			sub, below := within(binding.Folder, b.Folder)
			moved := sub == "." && b.Here == binding.Here || below && !isDir(b.Folder)
			if moved && indexOf(bindings, filepath.Join(to, sub), b.Here) < 0 {
				bindings[i].Folder = filepath.Join(to, sub)
			}
		}
		return bindings, nil
	})
	if err != nil {
		return err
	}
	m.Vault.Record(audit.Event{Action: "relink", What: binding.Folder, Project: to})
	return m.Vault.MovePins(binding.Folder, to)
}

// admit checks that sets can be used, and pins the shared ones with their stages.
func (m *Manager) admit(sets []*vault.Set) (refs []Ref, notices []string, err error) {
	for _, set := range sets {
		if set.Err != nil {
			return nil, nil, set.Err
		}
		pinned, err := m.Vault.Trust(set)
		if err != nil {
			return nil, nil, err
		}
		refs, notices = append(refs, RefOf(set)), append(notices, pinned...)
		if !set.Shared {
			continue
		}
		for _, stage := range m.StagesOf(Project{}, set) {
			if stage.Err == nil {
				pinned, _ = m.Vault.Trust(stage) // the person need not be a member of every stage
				notices = append(notices, pinned...)
			}
		}
	}
	return distinct(refs), notices, nil
}

func (m *Manager) recordUse(folder string, refs []Ref) {
	m.Vault.Record(audit.Event{Action: "use", Project: folder, Set: strings.Join(namesOf(refs), ", ")})
}

func namesOf(refs []Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

// addBindings adds those whose folder has none.
func (m *Manager) addBindings(added []Binding) error {
	return m.editBindings(func(bindings []Binding) ([]Binding, error) {
		for _, binding := range added {
			bindings, _ = ensure(bindings, binding)
		}
		return bindings, nil
	})
}

// editBindings holds a lock of its own, so that edit may take the vault's.
func (m *Manager) editBindings(edit func([]Binding) ([]Binding, error)) error {
	return safefile.Locked(filepath.Join(m.Vault.Home, "projects.lock"), func() error {
		bindings, err := m.Bindings()
		if err == nil {
			bindings, err = edit(bindings)
		}
		if err != nil || bindings == nil {
			return err
		}
		for _, binding := range bindings {
			if !utf8.ValidString(binding.Folder) {
				return problem.New(fmt.Sprintf("the path %q is not UTF-8, so hush cannot record it", binding.Folder), "rename the folder")
			}
		}
		slices.SortStableFunc(bindings, func(a, b Binding) int { return cmp.Compare(a.Folder, b.Folder) })
		return safefile.WriteJSON(m.bindingsPath(), bindingsFile{bindingsVersion, bindings})
	})
}

func indexOf(bindings []Binding, folder string, here bool) int {
	return slices.IndexFunc(bindings, func(b Binding) bool { return b.Here == here && sameFolder(b.Folder, folder) })
}

// ensure returns the binding for fresh's folder, adding fresh if there is none.
func ensure(bindings []Binding, fresh Binding) ([]Binding, *Binding) {
	i := indexOf(bindings, fresh.Folder, fresh.Here)
	if i < 0 {
		i, bindings = len(bindings), append(bindings, fresh)
	}
	return bindings, &bindings[i]
}

// distinct keeps the last mention of each set, since that is the one that wins.
func distinct(refs []Ref) []Ref {
	kept := []Ref{}
	for i, ref := range refs {
		if !slices.ContainsFunc(refs[i+1:], func(later Ref) bool { return later.ID == ref.ID }) {
			kept = append(kept, ref)
		}
	}
	return kept
}
