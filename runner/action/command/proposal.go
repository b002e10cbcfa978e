package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hush/runner/action"
	"hush/runner/action/use"
	"hush/runner/deliver"
	"hush/runner/rules"
	"hush/runner/terms"
	"hush/sets"
	"hush/sets/stage"
	"hush/vault"
)

// StandInsOnly is the action of the grant for every command that holds no real secret.
const StandInsOnly = "stand-ins only"

// The most places that a proposal lists, in all and for one secret. The others are asked about at first use.
const maxPlaces, maxPlacesEach = 12, 4

// StandInsOnlyKey returns the key of a project's stand-ins-only grant.
func StandInsOnlyKey(project string) string {
	return terms.List{}.Keys(StandInsOnly, terms.Wide, project)[0]
}

// standingGrant returns the project's stand-ins-only grant, if it has one.
func (d *draft) standingGrant() *rules.Grant {
	if grant, found := rules.Find(d.planner.Rules.Grants, []string{StandInsOnlyKey(d.planner.Project.Folder)}, nil); found && d.planner.Caller.Agent {
		return &grant
	}
	return nil
}

// noProposal says why the stand-ins-only grant could not cover this command, whatever it were given.
func (d *draft) noProposal() string {
	p := d.planner
	for _, set := range p.Layers.Sets {
		switch {
		case !p.Manager.Owns(p.Project, set):
			return fmt.Sprintf("this project does not use set %q", set.Name)
		case stage.IsLive(p.Manager.StageOf(p.Project, set)):
			return "it uses the production stage"
		}
	}
	// The grant is for any code, so code that the card cannot show is no obstacle.
	onceOnly := slices.DeleteFunc(slices.Clone(p.Terms), func(t terms.Term) bool { return t.OnceOnly == "" || t.OnceOnly == unseenCode }).OnceOnly()
	switch {
	case onceOnly != "":
		return onceOnly
	case len(d.real) > 0 || d.Stdin != "" && d.isSecret(d.Stdin):
		return "it asks for a real value"
	case len(d.Allow) > 0:
		return "it asks to reach outside the sandbox"
	case p.Caller.Tool && !d.startsSandboxed():
		return "it would run outside the sandbox"
	case d.PrivateDotenv && !d.startsSandboxed():
		return "it could load real values from another run's .env"
	}
	return ""
}

func (d *draft) isSecret(name string) bool {
	value, _ := d.offers.values.Get(name)
	return d.offers.isSecret(value)
}

// beyondGrant says why the stand-ins-only grant does not cover a plan, if it does not.
func (d *draft) beyondGrant(p *action.Plan) string {
	if real := slices.DeleteFunc(p.Terms.Exposed(), isWayOut); len(real) > 0 {
		return "it would get the real " + vault.Some(real)
	}
	return d.noProposal()
}

// readStages opens the project's other stages, since the grant will cover them too.
func (d *draft) readStages() (stages []*offers) {
	p := d.planner
	own, _ := p.Manager.Stages(p.Project)
	names := []string{stage.Development}
	for _, s := range own {
		if !stage.IsLive(s.Name) {
			names = append(names, s.Name)
		}
	}
	for _, name := range sorted(names) {
		other := &action.Planner{Plan: &action.Plan{Origin: action.Origin{Caller: p.Caller, Stage: name}, Project: p.Project}, Manager: p.Manager}
		other.Begin()
		// A stage that cannot be used now is left to a card of its own.
		if other.Select(sets.Choice{}) == nil && other.OnceOnly() == "" && other.Open() == nil {
			stages = append(stages, newOffers(other, other.Layers, other.Value, deliver.Command{}))
		}
	}
	return stages
}

// propose turns a command's plan into the proposal to allow every command that holds no real secret.
func (d *draft) propose(p *action.Plan, choices action.Choices) {
	secrets, plain := d.projectValues()
	p.Title, p.Words, p.Covers = "Let agents run any command here, with stand-ins only?", nil, nil
	p.Terms = terms.List{
		{Label: "Project", Text: p.Project.Folder + " → its sets, and their stages but production", Vital: true},
		{Label: "First", Text: p.Summary, Tone: terms.Main, Vital: true},
	}
	p.Switches = action.Switches{Proposing: true}
	p.Remembered = map[string]terms.Form{}
	remembered := d.planner.Rules.AgentsGet[p.Project.Folder]
	var everyValue forms
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		g := secrets[name][0]
		chosen := cmp.Or(choices.Forms[name], remembered[name])
		form := proposedForm(name, g.standIn != nil, chosen)
		p.Remembered[name], everyValue = form, append(everyValue, secrets[name]...)
		if form == terms.Nothing && chosen != terms.Nothing {
			p.Remembered[name] = terms.StandIn // as soon as it can have one
		}
		term := terms.Gives(name, form, proposalDetail(form, secrets[name]))
		term.Label, term.Vital = "Get", true
		p.State(term)
		s := forms{{g.Value, g.offer, form}}.switches()[0]
		s.Options = slices.DeleteFunc(s.Options, func(option terms.Form) bool { return option == terms.Real })
		p.Switches.Secrets = append(p.Switches.Secrets, s)
		if form == terms.StandIn {
			p.Switches.Places = addPlaces(p.Switches.Places, secrets[name])
		}
	}
	p.Switches.Places = slices.DeleteFunc(p.Switches.Places, func(place deliver.Use) bool {
		_, granted := rules.Find(d.planner.Rules.Grants, use.Plan(p, place, everyValue.redactLogins).Keys(), nil)
		return granted
	})
	if len(plain) > 0 {
		p.State(terms.Term{Label: "Get", Text: fmt.Sprintf("· %d plain, which agents will be able to read", len(plain)), Detail: "· plain: " + strings.Join(plain, ", "), Vital: true})
	}
	p.Proposed = []rules.Grant{{
		Key: StandInsOnlyKey(p.Project.Folder), Action: StandInsOnly, Covers: "any command, with stand-ins only",
		Project: p.Project.Folder, Sets: sets.Layers{Sets: d.planner.Manager.Bound(p.Project)}.SetNames(),
	}}
	for i, place := range p.Switches.Places {
		if choices.Ticked[i] {
			further := use.Plan(p, place, everyValue.redactLogins)
			p.Proposed = append(p.Proposed, further.Grant(further.Covers[0]))
			p.State(terms.Term{Grant: terms.Fixed("place", further.Keys()...)})
		}
	}
}

func proposalDetail(form terms.Form, stages []given) string {
	if form == terms.Nothing {
		return "(an agent can ask, on a card)"
	}
	if i := slices.IndexFunc(stages, func(g given) bool { return g.standIn == nil }); i >= 0 && form == terms.StandIn {
		return fmt.Sprintf("but nothing from %s: %s", stages[i].Set, stages[i].unfit)
	}
	return ""
}

// projectValues returns each stage's value of each secret, one with a stand-in first, and the names of the plain values.
func (d *draft) projectValues() (secrets map[string][]given, plain []string) {
	secrets = map[string][]given{}
	for _, offers := range append([]*offers{d.offers}, d.stages()...) {
		for _, value := range offers.values {
			if value.Plain {
				plain = append(plain, value.Name)
			} else if !offers.isSecret(value) {
				continue // it is empty
			} else if g := (given{Value: value, offer: offers.of(value.Name)}); g.standIn != nil && (len(secrets[value.Name]) == 0 || secrets[value.Name][0].standIn == nil) {
				secrets[value.Name] = []given{g}
			} else {
				secrets[value.Name] = append(secrets[value.Name], g)
			}
		}
	}
	return secrets, sorted(plain)
}

func addPlaces(places []deliver.Use, stages []given) []deliver.Use {
	for _, g := range stages {
		if g.standIn == nil || g.standIn.Secrets()[0] != g.Name {
			continue
		}
		known := g.standIn.Places()
		if len(known) > maxPlacesEach {
			// Of a service's many hosts, the first is the one that most commands use.
			known = slices.DeleteFunc(slices.Clone(known), func(place deliver.Place) bool { return place.Address != known[0].Address })
		}
		for _, place := range known {
			listed := slices.ContainsFunc(places, func(u deliver.Use) bool {
				return u.Place == place && u.Secret.SetID == g.SetID && u.Secret.Name == g.Name
			})
			if !listed && len(places) < maxPlaces {
				places = append(places, deliver.Use{Secret: g.Value, Place: place})
			}
		}
	}
	return places
}
