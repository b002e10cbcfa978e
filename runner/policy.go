package runner

import (
	"hush/runner/action"
	"hush/runner/action/command"
	"hush/runner/rules"
	"hush/runner/terms"
	"hush/sets"
)

// Rules returns the person's stored choices, which the caller must not change.
func (g *Gate) Rules() rules.Rules { return g.rules.Read() }

// Allow takes a program off the deny lists.
func (g *Gate) Allow(program string) error {
	return g.rules.Edit("allow "+program, func(r *rules.Rules) (err error) {
		r.Lists, err = r.Lists.Allowing(program)
		return err
	})
}

// Deny puts a program on the deny list for everyone.
func (g *Gate) Deny(program string) error {
	return g.rules.Edit("deny "+program, func(r *rules.Rules) (err error) {
		r.Lists, err = r.Lists.Denying(program)
		return err
	})
}

// AskEveryone sets whether people's requests need an approval too.
func (g *Gate) AskEveryone(everyone bool) error {
	what := "ask agents"
	if everyone {
		what = "ask everyone"
	}
	return g.rules.Edit(what, func(r *rules.Rules) error {
		r.AskEveryone = everyone
		return nil
	})
}

// AgentsGet says what an agent's command gets for each secret of these layers, in
// name order. It asks nobody for the key: without it, values are judged by their names.
func (g *Gate) AgentsGet(project sets.Project, layers sets.Layers) ([]action.Switch, error) {
	plan := &Plan{Origin: action.Origin{Caller: Caller{Agent: true}}, Project: project, Layers: layers}
	p := &action.Planner{Plan: plan, Manager: g.sets, Rules: g.Rules()}
	if err := p.Open(); err != nil {
		return nil, err
	}
	return command.AgentsGet(p), nil
}

// SetAgentsGet chooses what agents get for a name, in the project with this folder.
func (g *Gate) SetAgentsGet(project, name string, form terms.Form) error {
	return g.rules.Edit("agents get "+string(form)+" for "+name, func(r *rules.Rules) error {
		setForms(r, project, map[string]terms.Form{name: form})
		return nil
	})
}
