// Package add is the action that has the person type values for the vault.
package add

import (
	"fmt"
	"slices"
	"strings"

	"hush/runner/action"
	"hush/runner/terms"
	"hush/sets"
	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Request asks for the values of some names.
type Request struct {
	Secrets []sets.New `json:"secrets"`
	Set     string     `json:"set,omitempty"`
	// Shared puts a new set in the repository.
	Shared bool `json:"shared,omitempty"`
}

func (*Request) Kind() string { return "ask to add" }

func (r *Request) Summary() string { return strings.TrimSpace("add " + strings.Join(r.names(), ", ")) }

// names leaves out what is no name, since that may be a value in the wrong place.
func (r *Request) names() (names []string) {
	for _, secret := range r.Secrets {
		if varname.Valid(secret.Name) {
			names = append(names, secret.Name)
		}
	}
	return names
}

func (r *Request) Size() int {
	size := len(r.Set)
	for _, secret := range r.Secrets {
		size += action.SizeOf(secret.Name, secret.Note) + action.SizeOf(secret.Hosts...)
	}
	return size
}

func (r *Request) Plan(p *action.Planner) error {
	if len(r.Secrets) == 0 || len(r.Secrets) > action.MaxPrompts {
		return problem.New(fmt.Sprintf("a request can add from 1 to %d secrets", action.MaxPrompts), "name the secret to add")
	}
	set, name, err := p.Manager.Destination(p.Manager.Aim(r.target(p.Plan), r.Secrets...))
	if err != nil {
		return err
	}
	p.Title, p.Names, p.Do = "Add a secret?", r.names(), r.save
	if len(r.Secrets) > 1 {
		p.Title = fmt.Sprintf("Add %d secrets?", len(r.Secrets))
	}
	p.State(terms.Term{Label: "Adds", Text: strings.Join(p.Names, ", "), Tone: terms.Main, Vital: true},
		terms.Term{Label: "To set", Text: name, Vital: true}, terms.Once("it asks for a value"))
	switch {
	case set == nil && r.Shared:
		p.State(terms.Warn(fmt.Sprintf("creates the shared set %q in this repository", name)))
	case set == nil:
		p.State(terms.Warn(fmt.Sprintf("creates the library set %q", name)))
	case set.Shared:
		p.State(terms.Warn(fmt.Sprintf("set %q is shared: its %d member(s) can read this", name, len(set.Members))))
	}
	for _, secret := range r.Secrets {
		if err := planSecret(p.Plan, set, secret); err != nil {
			return err
		}
	}
	if r.Set == "" {
		r.stateOtherStages(p, name)
	}
	return p.Open()
}

// stateOtherStages tells of the stages that will go on getting a value of their own.
func (r *Request) stateOtherStages(p *action.Planner, destination string) {
	stages, _ := p.Manager.Stages(p.Project) // a set that does not open is told of where it is used
	for _, stage := range stages {
		for _, set := range stage.Sets {
			own := slices.DeleteFunc(r.names(), func(name string) bool {
				_, has := set.Secret(name)
				return !has
			})
			if len(own) > 0 && set.Name != destination {
				line := fmt.Sprintf("stage %s keeps its own %s, in set %q", stage.Name, strings.Join(own, ", "), set.Name)
				p.State(terms.Warn(line))
				p.Notices = append(p.Notices, line)
			}
		}
	}
}

func planSecret(p *action.Plan, set *vault.Set, secret sets.New) error {
	if err := secret.Check(set); err != nil {
		return err
	}
	prompt := action.Prompt{Name: secret.Name, Noun: "value", Fate: "never shown to the agent"}
	if isServiceSetting(set, secret) {
		prompt.Fate, prompt.MayBePlain = "a setting, which agents can read", true
	}
	if slices.ContainsFunc(p.Prompts, func(other action.Prompt) bool { return other.Name == secret.Name }) {
		return problem.New(secret.Name+" is named twice", "name each secret once")
	}
	p.Prompts = append(p.Prompts, prompt)
	if set != nil {
		if _, exists := set.Secret(secret.Name); exists {
			p.State(terms.Warn("replaces the stored value of " + secret.Name))
		}
	}
	if secret.Plain {
		p.State(terms.Warn(secret.Name + " will be plain: the agent can see it"))
	}
	if len(secret.Hosts) > 0 {
		p.State(terms.Warn("the agent chose the hosts of " + secret.Name + ": " + strings.Join(secret.Hosts, ", ")))
	}
	if varname.LoadsCode(secret.Name) {
		p.State(terms.Warn(secret.Name + " can load code into every command"))
	}
	if secret.Note != "" {
		p.Words = append(p.Words, "Note for "+secret.Name+": "+secret.Note)
	}
	return nil
}

func (r *Request) target(p *action.Plan) sets.Target {
	return sets.Target{Project: p.Project, Set: r.Set, Shared: r.Shared}
}

func (r *Request) save(e *action.Execution) (action.Result, error) {
	e.HideStored(func(string) bool { return false })
	// What the person has typed is saved even if the agent has just gone.
	_, _ = e.Begin()
	target, values := r.target(e.Plan), slices.Clone(r.Secrets)
	for i, n := range values {
		values[i].Value = e.Typed[n.Name]
		values[i].Plain = n.Plain || e.Plan.Prompts[i].MayBePlain && catalog.IsPlain(n.Name, values[i].Value.Reveal())
	}
	saved, err := e.Manager.Add(target, values...)
	if err != nil {
		return action.Result{}, err
	}
	e.Record("")
	result := action.Result{Saved: r.names(), SavedIn: saved.Set.Name}
	result.Note(saved.Notices...)
	result.Dependents = e.Manager.Dependents(e.Plan.Project, saved)
	var names []string
	for _, dependent := range result.Dependents {
		names = append(names, dependent.Name+" of set "+dependent.Set.Name)
	}
	if names != nil {
		result.Notes = append(result.Notes, problem.Problem{
			What: "the old value is still inside " + vault.Some(names),
			Next: problem.Next("ask the person whether they had the window put the new value there too; if not, replace each with {}", problem.Do("add", "NAME --set SET")),
		})
	}
	return result, nil
}

// isServiceSetting reports a new name such as AWS_REGION, which a service needs beside its key.
func isServiceSetting(set *vault.Set, n sets.New) bool {
	_, known := catalog.ForVariable(n.Name)
	return known && catalog.IsPlain(n.Name, "a-short-word") && sets.New{Name: n.Name, MustBeNew: true}.Check(set) == nil
}
