package vault

import (
	"errors"
	"fmt"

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
	from, err = v.Reload(from)
	if err == nil {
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
