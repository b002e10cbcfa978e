package sets

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/hosts"
	"hush/vault/problem"
)

// ErrClash is wrapped by the error for a field that two editors changed at once.
var ErrClash = errors.New("was changed elsewhere meanwhile")

// Revise applies what a person changed in a form that showed was, and keeps
// whatever others have changed since. An empty value keeps the stored one.
// Without overwrite, a field that both changed is an error wrapping [ErrClash].
func (m *Manager) Revise(set *vault.Set, was vault.Secret, form vault.Entry, overwrite bool) (Saved, error) {
	newHosts, err := hosts.Clean(form.Hosts)
	if err != nil {
		return Saved{}, err
	}
	value, note, hostList := form.Value.Len() > 0, form.Note != was.Note, !slices.Equal(newHosts, was.Hosts)
	saved := Saved{Set: set}
	saved.Change, err = m.Vault.Edit(set, func(d *vault.Draft) error {
		now, exists := d.Get(was.Name)
		clash := value && (!now.At.Equal(was.At) || now.Length != was.Length) ||
			note && now.Note != was.Note || hostList && !slices.Equal(now.Hosts, was.Hosts)
		if exists && clash && !overwrite {
			return problem.With(fmt.Errorf("%s %w", was.Name, ErrClash), "save again to replace that change, or cancel to keep it")
		}
		return d.Update(was.Name, func(entry *vault.Entry) {
			if value {
				*entry = decide(form.Name, form.Value.Reveal(), catalog.IsPlain(form.Name, form.Value.Reveal()), now, d.Values())
			}
			entry.Name = form.Name
			if note {
				entry.Note = form.Note
			}
			if hostList {
				entry.Hosts = newHosts
			}
			if form.Plain != was.Plain {
				entry.Plain = form.Plain
			}
			saved.replaced.note(now, *entry)
		})
	})
	return saved, err
}

// Revert brings an earlier value back. A name that still exists keeps its
// present note and hosts, and stays a secret if it is one.
func (m *Manager) Revert(set *vault.Set, earlier vault.Earlier) (saved Saved, err error) {
	saved.Set = set
	saved.Change, err = m.Vault.Edit(set, func(d *vault.Draft) error {
		now, exists := d.Get(earlier.Name)
		if !exists {
			return d.Put(earlier.Entry)
		}
		entry := decide(earlier.Name, earlier.Value.Reveal(), earlier.Plain, now, d.Values())
		saved.replaced.note(now, entry)
		// A member who could read the present value could read the earlier one.
		return d.Put(vault.Entry{Value: entry.Value, Secret: vault.Secret{
			Name: entry.Name, Plain: entry.Plain, Hosts: entry.Hosts, Note: entry.Note, Rotate: cmp.Or(earlier.Rotate, now.Rotate),
		}})
	})
	return saved, err
}

// Generate returns a random value of 256 bits that needs no quoting anywhere.
func Generate() string {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // it cannot fail
	return hex.EncodeToString(random)
}
