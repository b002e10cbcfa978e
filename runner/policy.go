package runner

import (
	"slices"

	"hush/runner/action"
	"hush/runner/action/command"
	"hush/runner/rules"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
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

// CarryAgentsGet gives a renamed secret the choice of its old name, in each project that uses
// its set. The old name keeps it too, for other stages. undo is nil if there was nothing to carry.
func (g *Gate) CarryAgentsGet(p sets.Project, set *vault.Set, from, to string) (undo func() error, err error) {
	// Another set may hold the new name, so a stricter choice for it stays.
	looseness := []terms.Form{terms.Nothing, terms.MadeUp, terms.StandIn, terms.Real, ""}
	chosen := g.Rules().AgentsGet
	before, after := map[string]terms.Form{}, map[string]terms.Form{}
	for _, use := range g.sets.Uses(p, set) {
		folder := use.Binding.Folder
		if forms := chosen[folder]; slices.Index(looseness, forms[from]) < slices.Index(looseness, forms[to]) {
			before[folder], after[folder] = forms[to], forms[from]
		}
	}
	if len(after) == 0 {
		return nil, nil
	}
	undo = func() error { return g.swapForms("agents get for "+to+" what they got before", to, after, before) }
	return undo, g.swapForms("agents get for "+to+" what they got for "+from, to, before, after)
}

// swapForms changes a name's form in the projects where it still is the old one. An empty form is no choice.
func (g *Gate) swapForms(what, name string, old, next map[string]terms.Form) error {
	return g.rules.Edit(what, func(r *rules.Rules) error {
		for project, form := range next {
			switch {
			case r.AgentsGet[project][name] != old[project]:
			case form == "":
				delete(r.AgentsGet[project], name)
			default:
				setForms(r, project, map[string]terms.Form{name: form})
			}
		}
		return nil
	})
}
