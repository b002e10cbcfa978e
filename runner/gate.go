// Package runner is the gate that every use of a value passes: plan, approve,
// execute, audit.
//
// [Gate.Plan] has an action state its terms. [Gate.Approve] or a grant turns
// the plan into an [Approval], and only an Approval opens [Gate.Execute].
// Package queue gets the person's answer.
package runner

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"hush/runner/action"
	"hush/runner/policy"
	"hush/runner/rules"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault/keystore"
)

// Gate is the gate of one hush home. It is safe for concurrent use once its fields are set.
type Gate struct {
	// InWindow is true in the window, whose environment is the person's even when an agent asks.
	InWindow bool

	sets  *sets.Manager
	rules *rules.Store

	mu    sync.Mutex
	timed []rules.Grant
}

// New returns the gate over a vault.
func New(manager *sets.Manager) *Gate { return &Gate{sets: manager, rules: rules.Open(manager.Vault)} }

// Home returns the folder in which hush keeps its files.
func (g *Gate) Home() string { return g.sets.Vault.Home }

// NeedsPassphrase reports a key that this process cannot use until a person unlocks it.
func (g *Gate) NeedsPassphrase() bool {
	kind, _ := g.sets.Vault.Keys.Kind()
	return kind.Sealed() && !g.sets.Vault.Keys.Unprompted()
}

// Plan says what a request would do. An agent's needs no key. A refusal is recorded.
func (g *Gate) Plan(request Request) (*Plan, error) {
	asked, err := request.action()
	if err != nil {
		return nil, g.End(&Plan{Origin: action.Origin{Caller: Caller{Agent: request.Caller.Agent}}, Kind: "unknown"}, action.FailureOf(action.Refused, err))
	}
	plan, err := g.plan(request.Origin(), asked)
	if err != nil {
		return nil, g.End(plan, action.FailureOf(action.Refused, err))
	}
	return plan, nil
}

// plan returns as much of the plan as it got to, even with an error.
func (g *Gate) plan(origin action.Origin, asked action.Action) (*Plan, error) {
	p := &action.Planner{Plan: &Plan{Origin: origin, Action: asked, Kind: asked.Kind(), Summary: asked.Summary()}, Manager: g.sets}
	if origin.Caller.Agent {
		p.Rules, p.Process = g.Rules(), policy.Behind(origin.Caller.PID)
	} else {
		p.Rules = g.rules.Policy()
	}
	err := checkSize(origin, asked)
	if err == nil {
		p.Project, err = g.sets.Project(origin.Dir)
	}
	if err != nil {
		return p.Plan, err
	}
	if p.Rules.Problem != "" {
		p.Notices = []string{p.Rules.Problem}
	}
	if why := strings.TrimSpace(origin.Why); why != "" {
		p.Words = strings.Split(why, "\n")
	}
	p.Begin()
	err = asked.Plan(p)
	return p.Plan, err
}

// replan plans a request afresh. A plan that no request made stays as it is.
func (g *Gate) replan(plan *Plan) (*Plan, error) {
	if plan.Action == nil {
		return plan, nil
	}
	return g.plan(plan.Origin, plan.Action)
}

// End records that a plan will not be executed, and returns why.
func (g *Gate) End(plan *Plan, why *Failure) *Failure {
	if why.Outcome == action.Bare {
		return why
	}
	event := plan.Event()
	event.Verdict = string(why.Outcome)
	// The request may quote a value. If the key is not at hand to tell, less is recorded.
	var hide func(string) string
	if !errors.Is(why, keystore.ErrUnreachable) && !errors.Is(why, keystore.ErrLocked) {
		hide = g.masker(plan)
	}
	if hide == nil {
		event.What, _, _ = strings.Cut(event.What, " ")
	} else {
		why = masked(why, hide)
		event.What, event.Detail = hide(event.What), why.What
	}
	_ = g.sets.Vault.Record(event)
	return why
}

// masker returns what hides the whole values of a plan's sets and its project's, or nil if they do not open.
func (g *Gate) masker(plan *Plan) func(string) string {
	if !g.sets.Vault.Keys.Unprompted() {
		return nil
	}
	var secrets []mask.Secret
	var opened []string
	for _, set := range slices.Concat(g.sets.Bound(plan.Project), plan.Layers.Sets) {
		if slices.Contains(opened, set.ID) || plan.Action == nil {
			continue
		}
		entries, err := g.sets.Vault.Entries(set)
		if err != nil {
			return nil
		}
		secrets, opened = append(secrets, mask.Whole(mask.Stored(entries))...), append(opened, set.ID)
	}
	matcher := mask.New(secrets)
	return func(text string) string {
		hidden, _ := matcher.Mask([]byte(text))
		return string(hidden)
	}
}

func masked(failure *Failure, hide func(string) string) *Failure {
	f := *failure
	f.Problem = f.Map(hide)
	return &f
}
