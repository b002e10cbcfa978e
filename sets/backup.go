package sets

import (
	"encoding/json"
	"errors"
	"strings"

	"hush/vault"
	"hush/vault/safefile"
)

// Backup writes the key, the sets and the bindings to a new file, encrypted under passphrase.
func (m *Manager) Backup(path, passphrase string) error {
	bindings, err := m.Bindings()
	if err != nil {
		return err
	}
	data, err := json.Marshal(bindings)
	if err != nil {
		return err
	}
	return m.Vault.Backup(path, passphrase, data)
}

// Restore adds what a backup holds. A project that is bound here keeps its binding.
func (m *Manager) Restore(path, passphrase string) (vault.Restored, error) {
	restored, err := m.Vault.Restore(path, passphrase)
	if err != nil {
		return restored, err
	}
	var bindings []Binding
	if err := json.Unmarshal(restored.Bindings, &bindings); err != nil {
		return restored, err
	}
	if _, err := m.Bindings(); errors.Is(err, safefile.ErrDamaged) {
		if err := restored.SetAside(m.bindingsPath()); err != nil {
			return restored, err
		}
	}
	copies := map[string]Ref{}
	for id, set := range restored.Copies {
		copies[id] = RefOf(set)
	}
	redirect(bindings, copies)
	before, err := m.Bindings()
	if err != nil {
		return restored, err
	}
	var projects []string
	for _, binding := range bindings {
		if indexOf(before, binding.Folder, binding.Here) < 0 && len(binding.Sets) > 0 {
			projects = append(projects, binding.Folder+" uses "+strings.Join(namesOf(binding.Sets), " and "))
		}
	}
	if len(projects) > 0 {
		restored.Notices = append(restored.Notices, "restored bindings: "+vault.Some(projects))
	}
	return restored, m.addBindings(bindings)
}
