package sets

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// Settings parts the secrets of some sets into those that import would take as
// plain, and the rest.
func (m *Manager) Settings(in []*vault.Set) (settings, rest []Layered, err error) {
	for _, set := range in {
		entries, err := m.Vault.Entries(set)
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			switch stored := (Layered{Secret: entry.Secret, Set: set}); {
			case entry.Plain:
			case catalog.IsPlain(entry.Name, entry.Value.Reveal()):
				settings = append(settings, stored)
			default:
				rest = append(rest, stored)
			}
		}
	}
	return settings, rest, nil
}

// SettingsToOffer counts the secrets that look like settings, once for a home:
// the first time that it is called while the key needs no prompt.
func (m *Manager) SettingsToOffer(in []*vault.Set) (int, error) {
	offered := filepath.Join(m.Vault.Home, "settings-offered")
	if len(in) == 0 || safefile.Exists(offered) || !m.Vault.Keys.Unprompted() {
		return 0, nil
	}
	settings, _, err := m.Settings(in)
	if err != nil {
		return 0, err
	}
	return len(settings), safefile.Write(offered, nil)
}

// MakePlain makes secrets plain, all or none. It refuses one whose value has
// changed since it was listed.
func (m *Manager) MakePlain(secrets []Layered) (undo func() error, err error) {
	return m.editEach(secrets, func(d *vault.Draft, listed Layered) error {
		if now, _ := d.Get(listed.Name); !now.At.Equal(listed.At) || now.Length != listed.Length {
			return problem.With(fmt.Errorf("%s %w", listed.Name, ErrClash), "nothing was made plain; look at the list again")
		}
		return d.Update(listed.Name, func(entry *vault.Entry) { entry.Plain = true })
	})
}

// editEach makes one edit in each set that holds any of the secrets. If one
// fails, the earlier ones are taken back.
func (m *Manager) editEach(secrets []Layered, edit func(d *vault.Draft, listed Layered) error) (undo func() error, err error) {
	var order []*vault.Set
	bySet := map[*vault.Set][]Layered{}
	for _, stored := range secrets {
		if bySet[stored.Set] == nil {
			order = append(order, stored.Set)
		}
		bySet[stored.Set] = append(bySet[stored.Set], stored)
	}
	var done []vault.Change
	undo = func() (err error) {
		for _, change := range slices.Backward(done) {
			err = errors.Join(err, change.Undo())
		}
		return err
	}
	for _, set := range order {
		change, err := m.Vault.Edit(set, func(d *vault.Draft) error {
			for _, stored := range bySet[set] {
				if err := edit(d, stored); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, errors.Join(err, undo())
		}
		done = append(done, change)
	}
	return undo, nil
}
