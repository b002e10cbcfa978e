package runner

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"

	"hush/runner/policy"
	"hush/vault/audit"
	"hush/vault/safefile"
)

const (
	rulesVersion = 1
	rulesPurpose = "policy"
)

// Rules are the person's stored choices. The zero value is the defaults.
type Rules struct {
	Version int          `json:"version"`
	Lists   policy.Lists `json:"lists"`
	// AskEveryone sends people's requests through the queue too.
	AskEveryone bool `json:"ask_everyone,omitempty"`
	// Grants are those that were answered with Always.
	Grants []Grant `json:"grants,omitempty"`
	// StandIns lists, by project, the names for which agents get a stand-in.
	StandIns map[string][]string `json:"stand_ins,omitempty"`
	// Problem says why the stored rules are being ignored, if they are.
	Problem string `json:"-"`
}

type signedRules struct {
	Rules     json.RawMessage `json:"rules"`
	Signature []byte          `json:"signature"`
}

// RulesPath returns the file that holds the rules.
func (g *Gate) RulesPath() string { return filepath.Join(g.sets.Vault.Home, "policy.json") }

// Rules returns the stored rules, or the defaults if the person's key did not sign them.
func (g *Gate) Rules() (rules Rules) {
	var file signedRules
	err := safefile.ReadJSON(g.RulesPath(), &file)
	if err == nil && file.Rules == nil && file.Signature == nil {
		return rules
	}
	var signed bytes.Buffer
	key, _ := g.sets.Vault.Keys.Public()
	if err != nil || json.Compact(&signed, file.Rules) != nil || !key.Verify(rulesPurpose, signed.Bytes(), file.Signature) ||
		json.Unmarshal(file.Rules, &rules) != nil || rules.Version != rulesVersion {
		return Rules{Problem: g.RulesPath() + " was not written by hush with this key, so the default policy applies and it grants nothing"}
	}
	return rules
}

// Allow takes a program off the deny lists.
func (g *Gate) Allow(program string) error {
	return g.editRules("allow "+program, func(rules *Rules) (err error) {
		rules.Lists, err = rules.Lists.Allowing(program)
		return err
	})
}

// Deny puts a program on the deny list for everyone.
func (g *Gate) Deny(program string) error {
	return g.editRules("deny "+program, func(rules *Rules) (err error) {
		rules.Lists, err = rules.Lists.Denying(program)
		return err
	})
}

// AskEveryone sets whether people's requests need an approval too.
func (g *Gate) AskEveryone(everyone bool) error {
	what := "ask agents"
	if everyone {
		what = "ask everyone"
	}
	return g.editRules(what, func(rules *Rules) error {
		rules.AskEveryone = everyone
		return nil
	})
}

// SetStandIn sets whether agents get a stand-in for a name, in the project with this folder.
func (g *Gate) SetStandIn(project, name string, on bool) error {
	if slices.Contains(g.Rules().StandIns[project], name) == on {
		return nil
	}
	what := "real value for " + name
	if on {
		what = "stand-in for " + name
	}
	return g.editRules(what, func(rules *Rules) error {
		names := slices.DeleteFunc(rules.StandIns[project], func(other string) bool { return other == name })
		if on {
			names = append(names, name)
		}
		if rules.StandIns == nil {
			rules.StandIns = map[string][]string{}
		}
		if rules.StandIns[project] = names; len(names) == 0 {
			delete(rules.StandIns, project)
		}
		return nil
	})
}

func (g *Gate) editRules(what string, edit func(*Rules) error) error {
	id, err := g.sets.Vault.Keys.Ensure()
	if err != nil {
		return err
	}
	return g.sets.Vault.Locked(func() error {
		rules := g.Rules()
		if err := edit(&rules); err != nil {
			return err
		}
		if old, err := safefile.Read(g.RulesPath(), 64<<20); err == nil && rules.Problem != "" {
			// They may be the person's own, under another key or a newer hush.
			if err := safefile.Write(g.RulesPath()+".ignored", old); err != nil {
				return err
			}
		}
		rules.Version = rulesVersion
		text, err := json.Marshal(rules)
		if err == nil {
			err = safefile.WriteJSON(g.RulesPath(), signedRules{text, id.Sign(rulesPurpose, text)})
		}
		if err == nil {
			g.sets.Vault.Record(audit.Event{Action: "policy", What: what})
		}
		return err
	})
}
