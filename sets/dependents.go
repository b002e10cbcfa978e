package sets

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/varname"
)

const (
	// The shortest values that are unlikely to be inside another by chance.
	minSecret, minPlain = 8, 12
	// maxReplacements bounds the search after an import that changed everything.
	maxReplacements = 100
)

// replacement is a value that a write replaced.
type replacement struct{ old, now vault.Entry }

type replacements []replacement

func (r *replacements) note(old, now vault.Entry) {
	if old.Value.Len() > 0 && now.Value.Len() > 0 && len(*r) < maxReplacements && !old.Value.Equal(now.Value) {
		*r = append(*r, replacement{old, now})
	}
}

// apply returns text with the new value wherever it has the old one.
func (r replacement) apply(text string) string {
	old, now := r.old.Value.Reveal(), r.now.Value.Reveal()
	if before, password, after, ok := cutPassword(text); ok && varname.Credential(r.old.Name) {
		if decoded, _ := url.PathUnescape(password); decoded == old || password == old {
			return before + strings.TrimPrefix(url.UserPassword("", now).String(), ":") + after
		}
	}
	if len(old) < minSecret || r.old.Plain && len(old) < minPlain {
		return text
	}
	if escaped := url.QueryEscape(old); escaped != old && strings.Contains(text, escaped) {
		return strings.ReplaceAll(text, escaped, url.QueryEscape(now))
	}
	return strings.ReplaceAll(text, old, now)
}

// cutPassword cuts a URL round its password, as it is written.
func cutPassword(text string) (before, password, after string, found bool) {
	scheme, end := strings.Index(text, "://"), strings.LastIndexByte(text, '@')
	if scheme < 0 || end < scheme {
		return "", "", "", false
	}
	_, password, found = strings.Cut(text[scheme+len("://"):end], ":")
	return text[:end-len(password)], password, text[end:], found
}

// Dependent is a stored value that still contains one that has been replaced,
// as DATABASE_URL does DB_PASSWORD.
type Dependent struct {
	Set  *vault.Set
	Name string

	was, updated secret.Value
}

// Dependents returns those of a write, in its set and in p's other sets. A set
// that has a value of its own under the replaced name is left alone.
func (m *Manager) Dependents(p Project, saved Saved) (found []Dependent) {
	if len(saved.replaced) == 0 {
		return nil
	}
	changed := slices.Sorted(slices.Values(saved.Changed))
	for i, set := range m.related(p, saved.Set) {
		entries, _ := m.Vault.Entries(set)
		for _, entry := range entries {
			if _, written := slices.BinarySearch(changed, entry.Name); written && i == 0 {
				continue
			}
			text := entry.Value.Reveal()
			updated := text
			for _, r := range saved.replaced {
				_, hasOwn := set.Secret(r.old.Name)
				if i == 0 && entry.Name != r.now.Name || i > 0 && !hasOwn {
					updated = r.apply(updated)
				}
			}
			if updated != text {
				found = append(found, Dependent{set, entry.Name, entry.Value, secret.New(updated)})
			}
		}
	}
	return found
}

// related returns set as it is now and, if p uses it for more than one stage, p's other
// sets. If p does not use it, they are those of the projects that do.
func (m *Manager) related(p Project, set *vault.Set) []*vault.Set {
	set, err := m.Vault.Reload(set)
	if err != nil {
		return nil
	}
	bindings := p.bindings
	if p.Binding.Uses(set) {
		bindings = []Binding{p.Binding}
	}
	var others []*vault.Set
	for _, binding := range bindings {
		if !binding.Uses(set) {
			continue
		}
		user := p.Other(binding)
		others = append(others, m.Bound(user)...)
		stages, _ := m.Stages(user)
		for _, s := range stages {
			others = append(others, s.Sets...)
		}
	}
	all := []*vault.Set{set}
	for _, other := range others {
		if other.Usable() == nil && !slices.ContainsFunc(all, func(seen *vault.Set) bool { return seen.ID == other.ID }) {
			all = append(all, other)
		}
	}
	return all
}

// UpdateDependents puts the new value into each, all or none.
func (m *Manager) UpdateDependents(dependents []Dependent) (undo func() error, err error) {
	listed := make([]Layered, len(dependents))
	for i, dependent := range dependents {
		listed[i] = Layered{Secret: vault.Secret{Name: dependent.Name}, Set: dependent.Set}
	}
	return m.editEach(listed, func(d *vault.Draft, one Layered) error {
		dependent := dependents[slices.IndexFunc(dependents, func(other Dependent) bool { return other.Set == one.Set && other.Name == one.Name })]
		now, _ := d.Get(one.Name)
		if !now.Value.Equal(dependent.was) {
			return problem.With(fmt.Errorf("%s %w", one.Name, ErrClash), "nothing was updated; look at it again")
		}
		return d.Put(withValue(now, dependent.updated, d.Values()))
	})
}
