// Package mask finds secrets in a stream of bytes, in every form that programs
// commonly print them. A Matcher masks them and a Finder reports them.
//
// Each value is split into its credentials (parts.go) and spelled in each
// encoding (forms.go). The spellings go into one index (index.go), which is run
// over the stream (scanner.go) with its escapes, colour codes and line breaks
// undone (decode.go, skim.go), and as it is wherever that could hide a secret (doubt.go).
package mask

import (
	"bytes"

	"hush/vault"
)

// Secret is a value to look for. Names may repeat; an empty value is ignored.
type Secret struct{ Name, Value string }

// Stored returns the entries that are not plain, as secrets to look for.
func Stored(entries []vault.Entry) []Secret {
	secrets := make([]Secret, 0, len(entries))
	for _, entry := range entries {
		if !entry.Plain {
			secrets = append(secrets, Secret{Name: entry.Name, Value: entry.Value.Reveal()})
		}
	}
	return secrets
}

// Marker returns the text that replaces the secret called name.
func Marker(name string) string { return markerOpen + name + markerClose }

const markerOpen, markerClose = "[redacted:", "]"

// Matcher masks a fixed list of secrets. It is safe for concurrent use.
type Matcher struct{ catalog *catalog }

// New returns at once and prepares the secrets in the background, so that the work
// overlaps with starting a command.
func New(secrets []Secret) *Matcher {
	return &Matcher{catalog: newCatalog(secrets, true)}
}

// Mask returns a masked copy of text and the sorted names of what it masked.
func (m *Matcher) Mask(text []byte) (masked []byte, names []string) {
	out := bytes.NewBuffer(make([]byte, 0, len(text)))
	w := m.newSteadyWriter(out)
	// Writing to a bytes.Buffer cannot fail.
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes(), w.Names()
}
