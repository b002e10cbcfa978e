// Package runner is the gate that every use of a value passes: policy,
// approval, execute, mask, audit.
//
// [Gate.Plan] applies policy and says what there is to approve, without the
// key. [Gate.Approve] or a grant turns that into an [Approval], and only an
// Approval opens [Gate.Execute]. Package queue gets the person's answer.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"hush/scan/mask"
	"hush/sets"
	"hush/vault/keystore"
	"hush/vault/problem"
)

// Gate is the gate of one hush home. It is safe for concurrent use once its fields are set.
type Gate struct {
	sets *sets.Manager
	// InWindow is true in the window, whose environment is the person's even
	// when an agent asks.
	InWindow bool

	mu    sync.Mutex
	timed []Grant
}

// New returns the gate over a vault.
func New(manager *sets.Manager) *Gate { return &Gate{sets: manager} }

// Home returns the folder in which hush keeps its files.
func (g *Gate) Home() string { return g.sets.Vault.Home }

// Verdict is the person's answer.
type Verdict string

// The answers on a card.
const (
	Once   Verdict = "once"
	Timed  Verdict = "15 minutes"
	Always Verdict = "always"
	Deny   Verdict = "deny"
)

// Answer is what the person said to a plan.
type Answer struct {
	Verdict Verdict
	// Message goes to the agent with a denial.
	Message string
	// Scope is what a Timed or Always answer covers, from [Plan.Scopes].
	Scope Scope
	// Values are what was typed for the plan's prompts, by name.
	Values map[string]string
	// StandIns holds the person's switches, by name. They are remembered for the project.
	StandIns map[string]bool
}

// String keeps typed values out of formatted output.
func (a Answer) String() string { return string(a.Verdict) }

// Approval is leave to execute one plan.
type Approval struct {
	plan    *Plan
	verdict string // for the audit log
	typed   map[string]string
}

// Plan returns what was approved.
func (a *Approval) Plan() *Plan { return a.plan }

// String keeps typed values out of formatted output.
func (a *Approval) String() string { return a.verdict }

// NeedsApproval reports whether a request has to go through the queue.
func (g *Gate) NeedsApproval(request Request) bool {
	return request.Caller.Agent || g.Rules().AskEveryone
}

// Own approves a person's own plan. ask gets the values that it prompts for.
func (g *Gate) Own(plan *Plan, ask func(Prompt) (string, error)) (_ *Approval, err error) {
	if g.NeedsApproval(plan.Request) {
		return nil, errors.New("this request needs an approval")
	}
	typed := map[string]string{}
	for _, prompt := range plan.Prompts {
		if ask == nil {
			return nil, problem.New("there is nobody to ask for "+prompt.Name, "run the command in a terminal")
		}
		if typed[prompt.Name], err = ask(prompt); err != nil {
			return nil, err
		}
	}
	return &Approval{plan, "allowed", typed}, plan.checkTyped(typed)
}

// ChangedError means that the sets or the program changed while a card was up.
// Plan is what there is to approve now.
type ChangedError struct{ Plan *Plan }

func (*ChangedError) Error() string {
	return problem.New("what this request would get has changed since it arrived", "look at it again").Error()
}

// Approve checks an answer that allows a plan. It changes nothing, so the
// request can stay waiting after an error, such as a locked key.
func (g *Gate) Approve(shown *Plan, answer Answer) (*Approval, error) {
	plan, err := g.plan(shown.Request)
	switch {
	case err != nil:
		return nil, err
	case plan.facts() != shown.facts():
		return nil, &ChangedError{plan}
	case answer.Verdict != Once && answer.Verdict != Timed && answer.Verdict != Always:
		return nil, errors.New("that answer approves nothing")
	case answer.Verdict != Once && !slices.Contains(plan.Scopes(), answer.Scope):
		return nil, problem.New("this request can be approved once only", cmp.Or(plan.OnceOnly, "it cannot be widened"))
	}
	if err := plan.checkTyped(answer.Values); err != nil {
		return nil, err
	}
	if err := g.unlock(plan); err != nil {
		return nil, err
	}
	for i, gift := range shown.Gives {
		// What the card showed holds, whatever another card has remembered since.
		plan.Gives[i].StandIn = gift.GetsStandIn(answer.StandIns)
	}
	return &Approval{plan, "allowed " + answer.lasts(), answer.Values}, nil
}

func (g *Gate) unlock(plan *Plan) (err error) {
	switch plan.Kind {
	case Password:
	case AddValues:
		_, err = g.sets.Vault.Keys.Ensure()
	default:
		_, err = g.sets.Vault.Keys.Identity()
	}
	return err
}

// Execute does what was approved. The context stops it.
func (g *Gate) Execute(ctx context.Context, approval *Approval, streams Streams) (result Result, err error) {
	plan := approval.plan
	use := &use{gate: g, ctx: ctx, plan: plan, typed: approval.typed, streams: streams, verdict: approval.verdict}
	streams.notice(plan.Notices...)
	if err = use.open(); err == nil {
		switch plan.Kind {
		case Command:
			result, err = use.run()
		case AddValues:
			result, err = use.add()
		default:
			result, err = use.call()
		}
	}
	if err == nil {
		return result, nil
	}
	if !use.recorded {
		return result, g.End(plan, failure(Refused, err))
	}
	return result, use.mask(failure(Failed, err))
}

// End records that a plan will not be executed, and returns why.
func (g *Gate) End(plan *Plan, why *Failure) *Failure {
	use := &use{gate: g, plan: plan, verdict: string(why.Outcome)}
	// The request may quote a value. If the key is not at hand to tell, less is recorded.
	keyFailed := errors.Is(why, keystore.ErrUnreachable) || errors.Is(why, keystore.ErrLocked)
	if keyFailed || !g.sets.Vault.Keys.Unprompted() || use.openForMasking() != nil {
		event := plan.event()
		event.What, _, _ = strings.Cut(event.What, " ")
		event.Verdict = use.verdict
		g.sets.Vault.Record(event)
		return why
	}
	use.whole = mask.NewFinder(use.hidden)
	why = use.mask(why)
	use.record(why.What)
	return why
}

// Denial returns the failure for a person's no.
func Denial(plan *Plan, message string) *Failure {
	what := "the person denied this request"
	if plan.Kind == Password || plan.Kind == AddValues {
		what = "the person declined"
	}
	if message != "" {
		return Fail(Denied, what+", and said: "+message, "follow what they said; do not send the same request again")
	}
	return Fail(Denied, what, "ask them how to go on; do not send the same request again")
}

// ownEnvironment returns the environment for hush's own connections, which is never an agent's.
func (g *Gate) ownEnvironment(caller Caller) []string {
	if caller.Agent && !g.InWindow {
		return nil
	}
	return os.Environ()
}
