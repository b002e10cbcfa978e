// Package mask finds secrets in a stream of bytes, in every form that programs
// commonly print them. A Matcher masks them and a Finder reports them.
//
// Each value is split into its credentials (split.go) and spelled in each
// encoding (forms.go). The stream is reduced to its letters and digits (view.go)
// and searched for a few letters of each spelling (index.go). Around a find, the
// raw text decides whether it is a match and how far it goes (match.go).
package mask

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/crash"
)

// Secret is a value to look for. Names may repeat; an empty value is ignored.
type Secret struct {
	Name, Value string

	// Whole marks a secret that the reader of the output does not hold, and must
	// not be able to guess by writing text and watching what is masked. It is
	// matched only whole, never if it could be enumerated, and what a Writer
	// holds back does not depend on it.
	Whole bool
	// Plain marks a setting. It is never masked, and a secret that equals it is guessable.
	Plain bool
}

// Stored returns the entries as secrets to look for, the plain ones marked.
func Stored(entries []vault.Entry) []Secret {
	secrets := make([]Secret, len(entries))
	for i, entry := range entries {
		secrets[i] = Secret{Name: entry.Name, Value: entry.Value.Reveal(), Plain: entry.Plain}
	}
	return secrets
}

// Whole returns a copy of secrets, each marked [Secret.Whole].
func Whole(secrets []Secret) []Secret {
	secrets = slices.Clone(secrets)
	for i := range secrets {
		secrets[i].Whole = true
	}
	return secrets
}

// Inherited returns the variables of env, as NAME=value, that look like credentials.
func Inherited(env []string) (secrets []Secret) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if catalog.LooksSecret(name, value) {
			secrets = append(secrets, Secret{Name: name, Value: value})
		}
	}
	return secrets
}

// Count returns how many of secrets are not plain.
func Count(secrets []Secret) (n int) {
	for _, secret := range secrets {
		if !secret.Plain {
			n++
		}
	}
	return n
}

// Marker returns the text that replaces the secret called name.
func Marker(name string) string { return markerOpen + name + markerClose }

const markerOpen, markerClose = "[redacted:", "]"

const (
	// briefSize is the length below which a text can do without the full index.
	briefSize = chunkSize / 2
	// maxSieves is how many brief texts get an index of their own. More would take longer than the full one.
	maxSieves = 6
)

// Matcher masks a fixed list of secrets. It is safe for concurrent use.
type Matcher struct {
	credentials func() []credential
	full        func() *index
	hasFull     atomic.Bool
	// The full index takes long to build, so the first few brief texts each get one of their own.
	sieves    atomic.Int32
	lastSieve atomic.Pointer[sieve]

	empty bool
}

// New returns at once, and prepares the secrets in the background. They must not change afterwards.
func New(secrets []Secret) *Matcher {
	m := newMatcher(secrets)
	if !m.empty {
		crash.Go(func() { m.credentials() })
	}
	return m
}

func newMatcher(secrets []Secret) *Matcher {
	m := &Matcher{empty: Count(secrets) == 0}
	m.credentials = sync.OnceValue(func() []credential { return credentialsOf(secrets) })
	m.full = sync.OnceValue(func() *index {
		m.hasFull.Store(true)
		return newIndex(m.credentials(), speller{all: true}.spell(m.credentials()))
	})
	return m
}

// indexFor returns the cheapest index that finds all that the full one would in v.
func (m *Matcher) indexFor(v *view) *index {
	if m.hasFull.Load() || len(v.raw) >= briefSize {
		return m.full()
	}
	s, all := m.lastSieve.Load(), mayHoldEncoding(v.raw)
	if s == nil || all && !s.all || !bytes.Contains(s.letters, v.letters) {
		if m.sieves.Add(1) > maxSieves {
			return m.full()
		}
		s = newSieve(m.credentials(), v.letters, all)
		m.lastSieve.Store(s)
	}
	return s.index
}

// Mask returns a masked copy of text and the sorted names of what it masked.
func (m *Matcher) Mask(text []byte) (masked []byte, names []string) {
	out := bytes.NewBuffer(make([]byte, 0, len(text)))
	w := m.NewWriter(out)
	w.Pauses = false
	// Writing to a bytes.Buffer cannot fail.
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes(), w.Names()
}
