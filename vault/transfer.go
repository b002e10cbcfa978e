package vault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hush/vault/problem"
	"hush/vault/secret"
)

// Copy puts a secret into another set. Without replace, a different value there is an error.
func (v *Vault) Copy(from, to *Set, name string, replace bool) (Change, error) {
	change, _, err := v.copy(from, to, name, replace)
	return change, err
}

func (v *Vault) copy(from, to *Set, name string, replace bool) (change Change, value secret.Value, err error) {
	if from.ID == to.ID {
		return change, value, problem.New(fmt.Sprintf("%s is already in set %q", name, to.Name), "pick another set")
	}
	if from, err = v.Reload(from); err == nil {
		value, err = v.Value(from, name)
	}
	if err != nil {
		return change, value, err
	}
	stored, _ := from.Secret(name)
	change, err = v.Edit(to, func(d *Draft) error {
		if old, ok := d.Get(name); ok && !old.Value.Equal(value) && !replace {
			return problem.With(fmt.Errorf("%s %w in set %q, with another value", name, ErrExists, to.Name), "replace it, or rename one of them")
		}
		return d.Put(Entry{stored, value})
	})
	return change, value, err
}

// Move is [Vault.Copy], and then deletes the original.
func (v *Vault) Move(from, to *Set, name string, replace bool) (Change, error) {
	copied, value, err := v.copy(from, to, name, replace)
	if err != nil {
		return copied, err
	}
	deleted, err := v.Edit(from, func(d *Draft) error {
		if now, _ := d.Get(name); !now.Value.Equal(value) {
			return changedMeanwhile(from)
		}
		return d.Delete(name)
	})
	if err != nil {
		return Change{}, errors.Join(err, copied.Undo())
	}
	undoCopy := copied.Undo
	copied.Undo = func() error {
		if err := deleted.Undo(); err != nil {
			return err
		}
		return undoCopy()
	}
	return copied, nil
}

// Difference says how two sets stand on one name.
type Difference struct {
	Name              string
	InFirst, InSecond bool
	Same              bool
}

// Compare returns every name of two sets, in order, and whether the values agree.
func (v *Vault) Compare(first, second *Set) ([]Difference, error) {
	firsts, errFirst := v.Entries(first)
	seconds, errSecond := v.Entries(second)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return nil, err
	}
	unmatched := make(map[string]secret.Value, len(seconds))
	for _, entry := range seconds {
		unmatched[entry.Name] = entry.Value
	}
	var differences []Difference
	for _, entry := range firsts {
		value, both := unmatched[entry.Name]
		delete(unmatched, entry.Name)
		differences = append(differences, Difference{entry.Name, true, both, both && value.Equal(entry.Value)})
	}
	for name := range unmatched {
		differences = append(differences, Difference{Name: name, InSecond: true})
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Name, b.Name) })
	return differences, nil
}
