package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"hush/runner/policy"
	"hush/runner/terms"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/identity"
	"hush/vault/safefile"
)

const (
	version = 1
	maxFile = 64 << 20
)

// The rules are in two files. The first release rewrites policy.json with only
// the fields that it knows, so all that came later is in agents.json.
const (
	policyName = "policy"
	agentsName = "agents"
)

type policyFile struct {
	Version     int                 `json:"version"`
	Lists       policy.Lists        `json:"lists"`
	AskEveryone bool                `json:"ask_everyone,omitempty"`
	Grants      []Grant             `json:"grants,omitempty"`
	StandIns    map[string][]string `json:"stand_ins,omitempty"`
}

type agentsFile struct {
	Version   int                              `json:"version"`
	Grants    []Grant                          `json:"grants,omitempty"`
	AgentsGet map[string]map[string]terms.Form `json:"agents_get,omitempty"`
}

type signedFile struct {
	Rules     json.RawMessage `json:"rules"`
	Signature []byte          `json:"signature"`
}

// Store is the rules of one hush home. It is safe for concurrent use.
type Store struct {
	vault *vault.Vault

	// Each use of a stand-in consults the rules, so a signature is checked once for each content.
	mu       sync.Mutex
	verified [2][]byte
	rules    Rules
}

// Open returns the store of a vault's home. It touches no file.
func Open(v *vault.Vault) *Store { return &Store{vault: v} }

// paths returns the files that hold the rules.
func (s *Store) paths() []string { return []string{s.path(policyName), s.path(agentsName)} }

func (s *Store) path(name string) string { return filepath.Join(s.vault.Home, name+".json") }

// Read returns the stored rules, which the caller must not change. If a file is
// there but the person's key did not sign it, they grant nothing and ask everyone.
func (s *Store) Read() Rules {
	var contents [2][]byte
	for i, path := range s.paths() {
		data, err := safefile.Read(path, maxFile)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil || len(data) == 0 {
			return unreadable(path)
		}
		contents[i] = data
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes.Equal(contents[0], s.verified[0]) && bytes.Equal(contents[1], s.verified[1]) {
		return s.rules
	}
	rules := s.decode(contents)
	if rules.Problem == "" {
		s.verified, s.rules = contents, rules
	}
	return rules
}

func (s *Store) decode(contents [2][]byte) Rules {
	key, _ := s.vault.Keys.Public()
	first, later := policyFile{Version: version}, agentsFile{Version: version}
	if !verify(key, policyName, contents[0], &first) || first.Version != version {
		return unreadable(s.path(policyName))
	}
	if !verify(key, agentsName, contents[1], &later) || later.Version != version {
		rules := unreadable(s.path(agentsName))
		rules.Lists = first.Lists
		return rules
	}
	return Rules{
		Lists: first.Lists, AskEveryone: first.AskEveryone, StandIns: first.StandIns,
		Grants: append(first.Grants, later.Grants...), AgentsGet: later.AgentsGet,
	}
}

func unreadable(path string) Rules {
	return Rules{AskEveryone: true, Problem: path + " was not written by hush with this key, so it grants nothing and everyone needs approval; `hush policy ask agents` writes it afresh"}
}

// verify leaves into alone if there is no file.
func verify[T any](key identity.PublicKey, purpose string, data []byte, into *T) bool {
	var file signedFile
	var signed bytes.Buffer
	return data == nil || json.Unmarshal(data, &file) == nil && json.Compact(&signed, file.Rules) == nil &&
		key.Verify(purpose, signed.Bytes(), file.Signature) && json.Unmarshal(file.Rules, into) == nil
}

// Edit changes the rules, and logs what was done.
func (s *Store) Edit(what string, edit func(*Rules) error) error {
	id, err := s.vault.Keys.Ensure()
	if err != nil {
		return err
	}
	return s.vault.Locked(func() error {
		rules := Open(s.vault).Read() // a copy of its own
		if err := edit(&rules); err != nil {
			return err
		}
		if rules.Problem != "" {
			if err := s.keepAside(); err != nil {
				return err
			}
		}
		if err := s.write(id, rules); err != nil {
			return err
		}
		_ = s.vault.Record(audit.Event{Action: "policy", What: what})
		return nil
	})
}

// keepAside copies files that may be the person's own, under another key or a newer hush.
func (s *Store) keepAside() error {
	for _, path := range s.paths() {
		if old, err := safefile.Read(path, maxFile); err == nil {
			if err := safefile.Write(path+".ignored", old); err != nil {
				return err
			}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return os.Rename(path, path+".ignored")
		}
	}
	return nil
}

func (s *Store) write(id *identity.Identity, rules Rules) error {
	first := policyFile{Version: version, Lists: rules.Lists, AskEveryone: rules.AskEveryone, StandIns: rules.StandIns}
	later := agentsFile{Version: version, AgentsGet: rules.AgentsGet}
	for _, grant := range rules.Grants {
		if grant.Action == "" {
			first.Grants = append(first.Grants, grant)
		} else {
			later.Grants = append(later.Grants, grant)
		}
	}
	return cmp.Or(sign(id, agentsName, s.path(agentsName), later), sign(id, policyName, s.path(policyName), first))
}

func sign[T any](id *identity.Identity, purpose, path string, content T) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return safefile.WriteJSON(path, signedFile{text, id.Sign(purpose, text)})
}
