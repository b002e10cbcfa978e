package sets

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"hush/sets/catalog"
	"hush/vault/hosts"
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
	// Flaw is an accident that nobody could otherwise see, such as a line break at the end.
	Flaw    string   `json:"flaw,omitempty"`
	Shadows []string `json:"shadows,omitempty"`
}

// Describe tells of a secret. It asks for no passphrase: while the key is
// locked the preview shows no prefix.
func (m *Manager) Describe(stored Layered) Description {
	var value secret.Value
	if m.Vault.Keys.Unprompted() {
		value, _ = m.Vault.Value(stored.Set, stored.Name)
	}
	preview := catalog.Preview(value.Reveal())
	if stored.Plain && isHarmless(value.Reveal()) {
		preview = value.Reveal()
	}
	return Description{
		Name: stored.Name, Set: stored.Set.Name, Plain: stored.Plain, Length: stored.Length, Preview: preview, Flaw: flaw(value.Reveal()),
		By: stored.By, At: stored.At, Hosts: append([]string{}, stored.Hosts...), Note: stored.Note, Rotate: stored.Rotate,
		Shadows: Layers{Sets: stored.Shadows}.SetNames(),
	}
}

// isHarmless accepts a number, a boolean and a local URL.
func isHarmless(text string) bool {
	if address, err := url.Parse(text); err == nil && address.Scheme != "" && address.Host != "" {
		return hosts.Loopback(address.Hostname()) && catalog.IsPlain("URL", text)
	}
	isNumber := text != "" && len(text) <= 20 && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789.") == ""
	return isNumber || slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, strings.ToLower(text))
}

// flaw describes white space at an end of a one-line value.
func flaw(text string) string {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == text || strings.Contains(trimmed, "\n"):
		return ""
	case strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\r"):
		return "it ends in a line break, which is seldom meant"
	}
	return "it starts or ends with white space"
}
