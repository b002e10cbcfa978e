package runner

import (
	"fmt"
	"slices"
	"strings"

	"hush/sets"
	"hush/sets/catalog"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/varname"
)

func (g *Gate) planAdd(plan *Plan) error {
	add := plan.Request.Add
	if len(add.Secrets) == 0 || len(add.Secrets) > maxPrompts {
		return problem.New(fmt.Sprintf("a request can add from 1 to %d secrets", maxPrompts), "name the secret to add")
	}
	set, name, err := g.sets.Destination(plan.target())
	if err != nil {
		return err
	}
	plan.SavesTo, plan.OnceOnly = name, "it asks for a value"
	switch {
	case set == nil && add.Shared:
		plan.warn("creates the shared set %q in this repository", name)
	case set == nil:
		plan.warn("creates the library set %q", name)
	case set.Shared:
		plan.warn("set %q is shared: its %d member(s) can read this", name, len(set.Members))
	}
	for _, secret := range add.Secrets {
		if err := secret.Check(set); err != nil {
			return err
		}
		if slices.Contains(plan.Prompts, Prompt{secret.Name, true}) {
			return problem.New(secret.Name+" is named twice", "name each secret once")
		}
		plan.Prompts = append(plan.Prompts, Prompt{secret.Name, true})
		if set != nil {
			if _, exists := set.Secret(secret.Name); exists {
				plan.warn("replaces the stored value of %s", secret.Name)
			}
		}
		if secret.Plain {
			plan.warn("%s will be plain: the agent can see it", secret.Name)
		}
		if len(secret.Hosts) > 0 {
			plan.warn("the agent chose the hosts of %s: %s", secret.Name, strings.Join(secret.Hosts, ", "))
		}
		if varname.LoadsCode(secret.Name) {
			plan.warn("%s can load code into every command", secret.Name)
		}
	}
	return nil
}

func (p *Plan) target() sets.Target {
	return sets.Target{Project: p.Project, Set: p.Request.Add.Set, Shared: p.Request.Add.Shared}
}

func (u *use) add() (Result, error) {
	// What the person has typed is saved even if the agent has just gone.
	_, _ = u.streams.begin()
	values := slices.Clone(u.plan.Request.Add.Secrets)
	var result Result
	for i, n := range values {
		values[i].Value = secret.New(u.typed[n.Name])
		result.Saved = append(result.Saved, n.Name)
		values[i].Plain = n.Plain || u.isServiceSetting(values[i])
	}
	saved, err := u.gate.sets.Add(u.plan.target(), values...)
	if err != nil {
		return Result{}, err
	}
	u.record("")
	result.SavedIn, result.Notes = saved.Set.Name, saved.Notices
	return result, nil
}

// isServiceSetting reports a new value such as AWS_REGION, which a service needs beside its key.
func (u *use) isServiceSetting(n sets.New) bool {
	if _, known := catalog.ForVariable(n.Name); !known || !catalog.IsPlain(n.Name, "a-short-word") || !catalog.IsPlain(n.Name, n.Value.Reveal()) {
		return false
	}
	set, _, err := u.gate.sets.Destination(u.plan.target())
	return err == nil && sets.New{Name: n.Name, MustBeNew: true}.Check(set) == nil
}
