package sets

import (
	"time"

	"hush/sets/catalog"
	"hush/vault/secret"
)

// Description is all that may be told of a secret outside the window.
type Description struct {
	Name    string    `json:"name"`
	Set     string    `json:"set"`
	Plain   bool      `json:"plain"`
	Length  int       `json:"length"`
	Preview string    `json:"preview"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Hosts   []string  `json:"hosts"`
	Note    string    `json:"note,omitempty"`
	Rotate  string    `json:"rotate,omitempty"`
	Shadows []string  `json:"shadows,omitempty"`
}

// Describe tells of a secret. It asks for no passphrase: while the key is
// locked the preview shows no prefix.
func (m *Manager) Describe(stored Layered) Description {
	var value secret.Value
	if m.Vault.Keys.Unlocked() {
		value, _ = m.Vault.Value(stored.Set, stored.Name)
	}
	return Description{
		Name: stored.Name, Set: stored.Set.Name, Plain: stored.Plain, Length: stored.Length, Preview: catalog.Preview(value.Reveal()),
		By: stored.By, At: stored.At, Hosts: append([]string{}, stored.Hosts...), Note: stored.Note, Rotate: stored.Rotate,
		Shadows: Layers{Sets: stored.Shadows}.SetNames(),
	}
}
