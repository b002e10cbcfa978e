package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	vault  *vault.Vault
	policy cached[policyFile]
	agents cached[agentsFile]
}

// cached is a file as it was last read. Each use of a stand-in consults the
// rules, so a signature is checked once for each content.
type cached[T any] struct {
	mu      sync.Mutex
	data    []byte
	content T
}

// read returns absent if there is no file, and false if the person's key did not sign it.
func (c *cached[T]) read(s *Store, name string, absent T) (content T, signed bool) {
	data, err := safefile.Read(s.path(name), maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return absent, true
	} else if err != nil || len(data) == 0 {
		return content, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !bytes.Equal(data, c.data) {
		key, _ := s.vault.Keys.Public()
		if !verify(key, name, data, &content) {
			return content, false
		}
		c.data, c.content = data, content
	}
	return c.content, true
}

// Open returns the store of a vault's home. It touches no file.
func Open(v *vault.Vault) *Store { return &Store{vault: v} }

// paths returns the files that hold the rules.
func (s *Store) paths() []string { return []string{s.path(policyName), s.path(agentsName)} }

func (s *Store) path(name string) string { return filepath.Join(s.vault.Home, name+".json") }

// Policy returns the rules that bear on a person's own request: [Store.Read]
// without the later grants and what agents get.
func (s *Store) Policy() Rules {
	file, signed := s.policy.read(s, policyName, policyFile{Version: version})
	if !signed || file.Version != version {
		return Rules{AskEveryone: true, Problem: s.unsigned(policyName, "it grants nothing and everyone needs approval")}
	}
	return Rules{Lists: file.Lists, AskEveryone: file.AskEveryone, StandIns: file.StandIns, Grants: file.Grants}
}

// Read returns the stored rules, which the caller must not change. If a file is
// there but the person's key did not sign it, they grant nothing.
func (s *Store) Read() Rules {
	rules := s.Policy()
	if rules.Problem != "" {
		return rules
	}
	file, signed := s.agents.read(s, agentsName, agentsFile{Version: version})
	if !signed || file.Version != version {
		rules.Grants, rules.Problem = nil, s.unsigned(agentsName, "no grant holds")
		return rules
	}
	rules.Grants, rules.AgentsGet = slices.Concat(rules.Grants, file.Grants), file.AgentsGet
	return rules
}

func (s *Store) unsigned(name, effect string) string {
	return s.path(name) + " was not written by hush with this key, so " + effect + "; `hush policy ask agents` writes it afresh, without what it held"
}

func verify[T any](key identity.PublicKey, purpose string, data []byte, into *T) bool {
	var file signedFile
	var signed bytes.Buffer
	return json.Unmarshal(data, &file) == nil && json.Compact(&signed, file.Rules) == nil &&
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
