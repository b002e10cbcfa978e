package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hush/runner/httpcall"
	"hush/runner/policy"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Kind is what a request asks for. It is the action in the audit log.
type Kind string

// The kinds of request.
const (
	Command   Kind = "run"
	HTTP      Kind = "request"
	AddValues Kind = "ask to add"
	Password  Kind = "fetch"
)

// Plan is what hush has established about a request: all that a card shows,
// and all that will be done. It holds no value.
type Plan struct {
	Request Request
	Kind    Kind
	// Process is the program behind an agent's request.
	Process policy.Process
	Project sets.Project
	Layers  sets.Layers

	// Command is set for a Command, and Call for HTTP and Password.
	Command policy.Command
	Call    *httpcall.Prepared
	// Gives are the stored values that will be used, sorted.
	Gives []Gift
	// Environment holds, as NAME=value, a tool's env argument, and the variables
	// that steer a command where they differ from this process's.
	Environment []string
	// Prompts are the values that the person must type.
	Prompts []Prompt
	// SavesTo names the set that gets an added or captured value.
	SavesTo string

	// Warnings are for the person who approves, and Notices for the requester.
	Warnings, Notices []string
	// OnceOnly says why no grant can cover the request, if none can.
	OnceOnly string
	// NoProxy says why the program is known not to work with stand-ins, if it is.
	NoProxy string

	environ  map[string]string // the command's, before any secret
	steering []string          // the part of environ that a grant covers
	kept     []string          // stored names for which the requester's value wins
}

// Gift is one stored value that a request gets.
type Gift struct {
	Name, Set string
	Plain     bool
	Hosts     []string
	// InEnv, OnStdin and AsFile say how a command gets it.
	InEnv, OnStdin, AsFile bool
	// Places say where an HTTP call puts it, as in "header Authorization".
	Places []string
	// StandIn is true if the command gets a stand-in. NoStandIn says why it cannot.
	StandIn   bool
	NoStandIn string
}

// GetsStandIn reports whether the command gets a stand-in, given the person's switches by name.
func (g Gift) GetsStandIn(switches map[string]bool) bool {
	on, switched := switches[g.Name]
	return g.NoStandIn == "" && (on || !switched && g.StandIn)
}

// Prompt is a value that the person types.
type Prompt struct {
	Name string
	// Stored is true if it goes into the vault, and false if it is used once.
	Stored bool
}

// Plan applies policy to a request and says what it would do. It needs no key.
// A refusal is recorded.
func (g *Gate) Plan(request Request) (*Plan, error) {
	plan, err := g.plan(request)
	if err != nil {
		return nil, g.End(plan, failure(Refused, err))
	}
	return plan, nil
}

// plan returns as much of the plan as it got to, even with an error.
func (g *Gate) plan(request Request) (plan *Plan, err error) {
	plan = &Plan{Request: request}
	if request.Caller.Agent {
		plan.Process = policy.Behind(request.Caller.PID)
	}
	var fill func(*Plan) error
	kinds := 0
	for _, kind := range []struct {
		asked bool
		kind  Kind
		fill  func(*Plan) error
	}{
		{request.Run != nil, Command, g.planRun}, {request.HTTP != nil, HTTP, g.planHTTP},
		{request.Add != nil, AddValues, g.planAdd}, {request.Fetch != nil, Password, planFetch},
	} {
		if kind.asked {
			plan.Kind, fill = kind.kind, kind.fill
			kinds++
		}
	}
	if kinds != 1 || len(request.ID)+len(request.Caller.Name) > maxLabels {
		plan.Request, plan.Kind = Request{Caller: Caller{Agent: request.Caller.Agent}}, "unknown"
		return plan, problem.New("hush does not understand this request", "use the same version of hush for the window and the agent")
	}
	if err := request.checkSize(); err != nil {
		return plan, err
	}
	if plan.Project, err = g.sets.Project(request.Dir); err != nil {
		return plan, err
	}
	return plan, fill(plan)
}

// resolve fills in the plan's sets.
func (g *Gate) resolve(plan *Plan) (err error) {
	if plan.Layers, err = g.sets.Resolve(plan.Project, plan.Request.Sets); err != nil {
		return err
	}
	plan.Notices = append(plan.Notices, plan.Layers.Notices()...)
	plan.Warnings = append(plan.Warnings, plan.Layers.Notices()...)
	for _, set := range plan.Layers.Sets {
		if !plan.Project.Binding.Uses(set) {
			plan.warn("this project does not use set %q", set.Name)
		}
		if set.Shared && !set.Pinned {
			plan.warn("first use of the shared set %q: approving pins its admins", set.Name)
			plan.OnceOnly = fmt.Sprintf("set %q has not been used here before", set.Name)
		}
		if set.AlwaysAsk {
			plan.OnceOnly = fmt.Sprintf("set %q is marked always ask", set.Name)
		}
	}
	if err := plan.Layers.Usable(); err != nil {
		// A member list that has moved on is pinned now, conflict or not.
		if g.sets.Vault.Keys.Unprompted() {
			_ = (&use{gate: g, plan: plan}).openForMasking()
		}
		return err
	}
	return nil
}

// planCapture checks that a new credential will have somewhere to go, before anything issues it.
func (g *Gate) planCapture(plan *Plan, name string) error {
	if name == "" {
		return nil
	}
	set, setName, err := g.sets.Destination(sets.Target{Project: plan.Project})
	if err = cmp.Or(err, sets.New{Name: name, MustBeNew: true}.Check(set)); err != nil {
		return err
	}
	if _, taken := plan.Layers.Secret(name); taken || varname.Steers(name) {
		return problem.New("cannot capture into "+name+": that name is taken, or steers programs", "pick a new name")
	}
	plan.SavesTo, plan.OnceOnly = setName, "it stores a new secret"
	plan.warn("stores what comes back as %s, in set %q", name, setName)
	return nil
}

func (p *Plan) warn(format string, texts ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, texts...))
}

// Who names the requester, for lists and the audit log.
func (p *Plan) Who() string {
	if !p.Request.Caller.Agent {
		return vault.You
	}
	if name := cmp.Or(p.Request.Caller.Name, p.Process.Name); name != "" && !strings.EqualFold(strings.TrimSpace(name), vault.You) {
		return name
	}
	return "agent"
}

// Summary is the request on one line. Most of it is the requester's text.
func (p *Plan) Summary() string {
	switch request := p.Request; {
	case p.Call != nil:
		return p.Call.Method + " " + p.Call.URL
	case request.Run != nil:
		return policy.Quote(request.Run.Args)
	case request.HTTP != nil:
		return strings.TrimSpace(request.HTTP.Method + " " + withoutLogin(request.HTTP.URL))
	case request.Fetch != nil:
		return "GET " + withoutLogin(request.Fetch.URL)
	}
	var names []string
	for _, prompt := range p.Prompts {
		names = append(names, prompt.Name)
	}
	return strings.TrimSpace("add " + strings.Join(names, ", "))
}

// facts is what must not change between a card and its answer.
func (p *Plan) facts() string {
	gives := slices.Clone(p.Gives)
	for i := range gives {
		gives[i].StandIn = false
	}
	return fmt.Sprintf("%q %q %q %q %q %q %q %v %v",
		p.Project.Folder, p.Project.Dir, p.Command.Program, p.Command.Prefix, p.SavesTo, p.OnceOnly, p.Warnings, p.setIDs(), gives)
}

func (p *Plan) setIDs() (ids []string) {
	for _, set := range p.Layers.Sets {
		ids = append(ids, set.ID)
	}
	return ids
}

func (p *Plan) checkTyped(typed map[string]string) error {
	if len(typed) > len(p.Prompts) {
		return errors.New("a value was given that the request did not ask for")
	}
	for _, prompt := range p.Prompts {
		if typed[prompt.Name] == "" {
			return problem.New("nothing was typed for "+prompt.Name, "type or paste it")
		}
		if err := vault.CheckValue(prompt.Name, typed[prompt.Name]); err != nil {
			return err
		}
	}
	return nil
}
