package sets

import (
	"fmt"
	"path/filepath"
	"strings"

	"hush/vault"
	"hush/vault/audit"
	"hush/vault/dotenv"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// Export writes a set's values in plaintext to a new owner-only file: JSON if
// its name ends in .json, and otherwise .env. Only the window may call it.
func (m *Manager) Export(set *vault.Set, path string) error {
	if safefile.Exists(path) {
		return problem.With(fmt.Errorf("%s %w", path, vault.ErrExists), "pick another name")
	}
	set, err := m.Vault.Reload(set)
	if err != nil {
		return err
	}
	entries, err := m.Vault.Entries(set)
	if err != nil {
		return err
	}
	pairs, names := make([]dotenv.Entry, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		pairs[i], names[i] = dotenv.Entry{Name: entry.Name, Value: entry.Value.Reveal()}, entry.Name
	}
	format := dotenv.FormatEnv
	if strings.EqualFold(filepath.Ext(path), ".json") {
		format = dotenv.FormatJSON
	}
	data, err := format(pairs)
	if err == nil {
		err = safefile.Write(path, data)
	}
	if err == nil {
		m.Vault.Record(audit.Event{Action: "export", What: path, Set: set.Name, Names: names})
	}
	return err
}
