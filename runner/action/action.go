// Package action defines what a request can ask for. Each kind of request is a
// package below this one, which states its terms and does its work.
package action

import (
	"cmp"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/policy"
	"hush/runner/rules"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
)

// MaxPrompts is the most values that one request may ask the person to type.
const MaxPrompts = 16

// Action is one kind of request, as its requester wrote it. It holds no stored value.
type Action interface {
	// Kind names it in the audit log and in the keys of its grants.
	Kind() string
	// Summary is the request on one line.
	Summary() string
	// Size counts the bytes that a card or an error may quote.
	Size() int
	// Plan fills in the plan. It has no side effects.
	Plan(p *Planner) error
}

// Origin is what every request has.
type Origin struct {
	ID     string
	Caller Caller
	Dir    string
	Sets   []string
	Stage  string
	// Why is the requester's own words.
	Why string
}

// Caller is who asks.
type Caller struct {
	// Name is what an agent calls itself. Nothing verifies it.
	Name string `json:"name,omitempty"`
	// Tool is true for a tool call, and false for the command line.
	Tool bool `json:"tool,omitempty"`
	// Person is true for a request that shows no sign of an agent, and yet needs an
	// approval. Its card starts with real values, as a person's own run would.
	Person bool `json:"person,omitempty"`
	// Agent is true for every request that needs an approval. It and PID are never
	// taken from the socket: the window establishes them.
	Agent bool `json:"-"`
	PID   int  `json:"-"`
}

// Plan is what hush has established about a request: all that a card shows, and all that will be done.
type Plan struct {
	Origin
	Action Action
	// Kind and Summary are the action's.
	Kind, Summary string
	// Process is the program behind an agent's request.
	Process policy.Process
	Project sets.Project
	Layers  sets.Layers
	// Locked is true if the key was not at hand, so that values could be judged by their names alone.
	Locked bool

	// Title is the card's question.
	Title string
	Terms terms.List
	// Words are the requester's own, line by line.
	Words []string
	// Covers says what a grant of each scope that the card offers would cover, narrowest first.
	Covers []Cover
	// Prompts are the values that the person must type.
	Prompts []Prompt
	// Names are the stored and typed values that will be used, for the audit log.
	Names []string
	// Notices are for the requester.
	Notices []string

	// Switches are what the person can change on the card, and With plans again
	// under their choices, from memory. It is nil if there is nothing to change.
	Switches Switches
	With     func(Choices) *Plan
	Choices  Choices
	// Prepare, which may be nil, reads what only a card needs, so that With does not have to.
	Prepare func()
	// Remembered are the forms that an approval makes the project's, and Proposed the grants that it stores.
	Remembered map[string]terms.Form
	Proposed   []rules.Grant
	// Standing is the stored grant that the action itself found to cover the request, if any.
	Standing *rules.Grant
	// Nestable is true if a run that is under way can vouch for this request.
	Nestable bool

	// Do carries the plan out.
	Do func(*Execution) (Result, error)

	entries [][]vault.Entry // of each of Layers.Sets, unless Locked
}

// Cover is one scope that a card offers.
type Cover struct {
	Scope terms.Scope
	// What names the grant in lists, as in "gh pr *", and Phrase completes "t and a cover …".
	What, Phrase string
	// Brief is true if the grant ends when the window closes, even after "always".
	Brief bool
}

// Prompt is a value that the person types.
type Prompt struct {
	Name string
	// Noun is what the card calls it, and Fate what becomes of it.
	Noun, Fate string
	// MayBePlain stores the value as plain if it looks like a setting.
	MayBePlain bool
}

// Switches are what a card lets the person change.
type Switches struct {
	Secrets []Switch
	// Sandboxed says where the command runs. It is nil if that cannot be changed.
	Sandboxed *bool
	// NoProposal says why the card cannot offer to allow every stand-ins-only command, if it cannot.
	NoProposal string
	// BeyondGrant says why the stand-ins-only grant does not cover the command, in a project that has one.
	BeyondGrant string
	// Proposing is true once it does, and Places are those that the person can then allow in advance.
	Proposing bool
	Places    []deliver.Use
}

// Switch is what a command gets for one secret.
type Switch struct {
	Name    string
	Form    terms.Form
	Options []terms.Form
	// NoStandIn says why that is not among the options, if it is not.
	NoStandIn string
}

// Choices are what the person changed on a card.
type Choices struct {
	Forms         map[string]terms.Form
	SwitchSandbox bool
	Propose       bool
	// Ticked holds indexes into [Switches.Places].
	Ticked map[int]bool
}

// Who names the requester, for lists and the audit log.
func (p *Plan) Who() string {
	if !p.Caller.Agent {
		return vault.You
	}
	if name := cmp.Or(p.Caller.Name, p.Process.Name); name != "" && !strings.EqualFold(strings.TrimSpace(name), vault.You) {
		return name
	}
	return "agent"
}

// StandInsOnly reports a plan that goes ahead under the grant for commands that hold no real secret.
func (p *Plan) StandInsOnly() bool { return p.Standing != nil || p.Proposed != nil }

// OnceOnly says why no grant can cover the request, if none can.
func (p *Plan) OnceOnly() string { return p.Terms.OnceOnly() }

// Keys returns the key of every grant that would cover the plan.
func (p *Plan) Keys() (keys []string) {
	for _, scope := range []terms.Scope{terms.Exact, terms.Prefix, terms.Wide} {
		keys = append(keys, p.Terms.Keys(p.Kind, scope, p.Project.Folder)...)
	}
	return keys
}

// Identities returns a key that only requests for the same thing share, then those of
// the requests that ask for more. They differ from [Plan.Keys] in that no grant need be possible.
func (p *Plan) Identities() []string {
	return slices.DeleteFunc(slices.Clone(p.Terms), func(t terms.Term) bool { return t.OnceOnly != "" }).Keys(p.Kind, terms.Exact, p.Project.Folder)
}

// Grant returns the grant that the plan makes for one of its covers.
func (p *Plan) Grant(cover Cover) rules.Grant {
	return rules.Grant{
		Key: p.Terms.Keys(p.Kind, cover.Scope, p.Project.Folder)[0], Action: p.Kind, Covers: cover.What,
		Project: p.Project.Folder, Sets: p.Layers.SetNames(), Spared: p.Terms.Spared(), Unusable: p.Terms.Unusable(),
	}
}

// Brief returns what a list needs of a plan, without the parts that are as large as its sets or its body.
func (p *Plan) Brief() *Plan {
	return &Plan{Origin: p.Origin, Kind: p.Kind, Summary: p.Summary, Process: p.Process, Project: p.Project}
}

// Clone returns a copy that can be added to.
func (p *Plan) Clone() *Plan {
	clone := *p
	clone.Terms, clone.Notices = slices.Clip(p.Terms), slices.Clip(p.Notices)
	return &clone
}

// State adds terms to the plan.
func (p *Plan) State(stated ...terms.Term) { p.Terms = append(p.Terms, stated...) }

// SizeOf counts the bytes of texts, for [Action.Size].
func SizeOf(texts ...string) (size int) {
	for _, text := range texts {
		size += len(text) + 1
	}
	return size
}
