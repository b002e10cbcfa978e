package sets

import (
	"cmp"
	"fmt"
	"strings"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/hosts"
	"hush/vault/problem"
	"hush/vault/secret"
)

// New is a value to store. What is left empty stays as it was or, for a new
// name, comes from the catalogue.
type New struct {
	Name  string       `json:"name"`
	Plain bool         `json:"plain,omitempty"`
	Hosts []string     `json:"hosts,omitempty"`
	Note  string       `json:"note,omitempty"`
	Value secret.Value `json:"-"`
	// MustBeNew refuses to replace a stored value.
	MustBeNew bool `json:"-"`
}

// Check returns why n cannot go into set, which may be nil, whatever its value.
func (n New) Check(set *vault.Set) error {
	_, err := hosts.Clean(n.Hosts)
	err = cmp.Or(vault.CheckName(n.Name), vault.CheckNote(n.Note), err)
	if err != nil || set == nil {
		return err
	}
	old, exists := set.Secret(n.Name)
	return n.checkAgainst(old, exists)
}

func (n New) checkAgainst(old vault.Secret, exists bool) error {
	switch {
	case exists && n.MustBeNew && old.Length > 0:
		return problem.With(fmt.Errorf("%s %w", n.Name, vault.ErrExists), "pick a new name")
	case exists && n.Plain && !old.Plain:
		return problem.New(n.Name+" is a secret, and only the window makes a secret plain", "{} can change it; or store it as a secret", problem.InWindow("make plain"))
	}
	return nil
}

// Add stores values in the target set, all or none.
func (m *Manager) Add(t Target, values ...New) (Saved, error) {
	for _, n := range values {
		if n.Value.Len() == 0 {
			return Saved{}, problem.New("no value was given for "+n.Name+", so nothing was stored", "type or pipe the value")
		}
		if err := cmp.Or(n.Check(nil), vault.CheckValue(n.Name, n.Value.Reveal())); err != nil {
			return Saved{}, err
		}
	}
	var before replacements
	saved, err := m.Write(m.Aim(t, values...), func(d *vault.Draft) error {
		siblings := d.Values()
		for _, n := range values {
			siblings[n.Name] = n.Value.Reveal()
		}
		for _, n := range values {
			old, exists := d.Get(n.Name)
			if err := n.checkAgainst(old.Secret, exists); err != nil {
				return err
			}
			entry := decide(n.Name, n.Value.Reveal(), n.Plain || exists && catalog.IsPlain(n.Name, n.Value.Reveal()), old, siblings)
			entry.Plain = entry.Plain || n.Plain
			if len(n.Hosts) > 0 {
				entry.Hosts = n.Hosts
			}
			entry.Note = cmp.Or(n.Note, entry.Note)
			before.note(old, entry)
			if err := d.Put(entry); err != nil {
				return err
			}
		}
		return nil
	})
	saved.replaced = before
	return saved, err
}

// withValue returns old with another value, which is classified afresh.
func withValue(old vault.Entry, value secret.Value, siblings map[string]string) vault.Entry {
	return decide(old.Name, value.Reveal(), catalog.IsPlain(old.Name, value.Reveal()), old, siblings)
}

// decide returns the entry for a value that replaces old, which may be empty.
// A secret stays a secret, and hosts and note stay as the person left them.
func decide(name, value string, looksPlain bool, old vault.Entry, siblings map[string]string) vault.Entry {
	exists := old.Name != ""
	if exists && old.Value.Reveal() == value {
		return old
	}
	entry := vault.Entry{Secret: old.Secret, Value: secret.New(value)}
	entry.Name, entry.Plain = name, looksPlain && (!exists || old.Plain)
	if !entry.Plain && len(entry.Hosts) == 0 && (!exists || old.Plain) {
		entry.Hosts = catalog.Hosts(name, siblings)
	}
	return entry
}

// TrimInput drops the line end that piping or pasting adds to a one-line value.
// A value of several lines is kept byte for byte.
func TrimInput(value string) string {
	if line := strings.TrimSuffix(strings.TrimSuffix(value, "\n"), "\r"); !strings.Contains(line, "\n") {
		return line
	}
	return value
}
