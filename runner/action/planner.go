package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/runner/rules"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/varname"
)

// Planner is a plan in the making, with what an action may consult.
type Planner struct {
	*Plan
	Manager *sets.Manager
	Rules   rules.Rules
}

// Begin states who asks, and where.
func (p *Planner) Begin() {
	process := fmt.Sprintf("%s, pid %d", cmp.Or(p.Process.Name, "unknown"), p.Process.PID)
	p.State(terms.Term{Label: "Process", Text: process, Grant: terms.Free}, terms.Term{Label: "Project", Text: p.Project.Folder, Grant: terms.Fixed("sets")})
}

// Select finds the request's sets, and states them.
func (p *Planner) Select(choice sets.Choice) (err error) {
	choice.Sets, choice.Stage = p.Sets, p.Stage
	if p.Layers, err = p.Manager.Select(p.Project, choice); err != nil {
		return err
	}
	project := &p.Terms[slices.IndexFunc(p.Terms, func(t terms.Term) bool { return t.Label == "Project" })]
	project.Text, project.Grant = project.Text+" → "+describe(p.Layers), terms.Fixed("sets", p.Layers.SetIDs()...)
	p.Notices = append(p.Notices, p.Layers.Notices()...)
	for _, set := range p.Layers.Sets {
		p.stateSet(set)
	}
	err = p.Layers.Usable()
	if err != nil && p.Manager.Vault.Keys.Unprompted() {
		// A member list that has moved on is pinned now, conflict or not.
		for _, set := range p.Layers.Sets {
			_, _ = p.Manager.Vault.Entries(set)
		}
	}
	return err
}

func describe(layers sets.Layers) string {
	text := "set "
	if len(layers.Sets) > 1 {
		text = "sets "
	}
	text += strings.Join(layers.SetNames(), ", ")
	if layers.Stage != "" {
		text += " (stage " + layers.Stage + ")"
	}
	return text
}

func (p *Planner) stateSet(set *vault.Set) {
	for _, notice := range set.Notices {
		p.State(terms.Warn(notice))
	}
	if !p.Manager.Owns(p.Project, set) {
		p.State(terms.Warn(fmt.Sprintf("this project does not use set %q", set.Name)))
	}
	if set.Shared && !set.Pinned {
		p.State(terms.Warn(fmt.Sprintf("first use of the shared set %q: approving pins its admins", set.Name)),
			terms.Once(fmt.Sprintf("set %q has not been used here before", set.Name)))
	}
	if set.AlwaysAsk {
		p.State(terms.Once(fmt.Sprintf("set %q is marked always ask", set.Name)))
	}
}

// Open reads the plan's sets. For an agent's request it asks nobody for the
// key, and marks the plan as Locked if that is not at hand.
func (p *Planner) Open() error {
	p.Locked = p.Caller.Agent && !p.Manager.Vault.Keys.Unprompted()
	if p.Locked {
		return nil
	}
	read := p.Manager.Vault.Entries
	if !p.Caller.Agent {
		read = p.Manager.Vault.Decrypted // it goes ahead at once, and masks them all
	}
	for _, set := range p.Layers.Sets {
		entries, err := read(set)
		if err != nil {
			return err
		}
		p.entries = append(p.entries, entries)
	}
	return nil
}

// Value returns what a set of the plan holds under a name. It is empty while the plan is Locked.
func (p *Plan) Value(set *vault.Set, name string) secret.Value {
	if p.entries == nil {
		return secret.Value{}
	}
	entries := p.entries[slices.Index(p.Layers.Sets, set)]
	i, found := slices.BinarySearchFunc(entries, name, func(entry vault.Entry, name string) int { return cmp.Compare(entry.Name, name) })
	if !found {
		return secret.Value{}
	}
	return entries[i].Value
}

// Capture checks that a new credential will have somewhere to go, before anything issues it.
func (p *Planner) Capture(name string) error {
	if name == "" {
		return nil
	}
	set, setName, err := p.Manager.Destination(sets.Target{Project: p.Project})
	if err = cmp.Or(err, sets.New{Name: name, MustBeNew: true}.Check(set)); err != nil {
		return err
	}
	if _, taken := p.Layers.Secret(name); taken || varname.LoadsCode(name) || varname.Routes(name) {
		return problem.New("cannot capture into "+name+": that name is taken, or steers programs", "pick a new name")
	}
	p.State(terms.Warn(fmt.Sprintf("stores what comes back as %s, in set %q", name, setName)), terms.Once("it stores a new secret"))
	if varname.Redirects(name) {
		p.State(terms.Warn(name + " will say where later commands connect"))
	}
	return nil
}
