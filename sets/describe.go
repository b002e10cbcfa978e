package sets

import (
	"time"

	"hush/sets/catalog"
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
func (m *Manager) Describe(secret Layered) Description {
	value := ""
	if m.Keys.Unlocked() {
		value, _ = m.Value(secret.Set, secret.Name)
	}
	return Description{
		Name: secret.Name, Set: secret.Set.Name, Plain: secret.Plain, Length: secret.Length, Preview: catalog.Preview(value),
		By: secret.By, At: secret.At, Hosts: append([]string{}, secret.Hosts...), Note: secret.Note, Rotate: secret.Rotate,
		Shadows: Layers{Sets: secret.Shadows}.SetNames(),
	}
}
