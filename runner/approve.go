package runner

import (
	"cmp"
	"errors"
	"slices"

	"hush/runner/action"
	"hush/runner/terms"
	"hush/vault"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/secret"
)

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
	// Scope is what a Timed or Always answer covers, from the plan's Covers.
	Scope terms.Scope
	// Values are what was typed for the plan's prompts, by name.
	Values map[string]secret.Value
}

// Approval is leave to execute one plan.
type Approval struct {
	plan    *Plan
	verdict string // for the audit log
	typed   map[string]secret.Value
	// approves reports whether the uses of a secret's stand-in need no further card.
	approves func(name string) bool
	// refusal is why a plan that needs no card cannot go ahead after all.
	refusal error
}

// Plan returns what was approved.
func (a *Approval) Plan() *Plan { return a.plan }

func newApproval(plan *Plan, verdict string, typed map[string]secret.Value) *Approval {
	// The stand-ins-only grant showed no place, so it approves no use.
	return &Approval{plan: plan, verdict: verdict, typed: typed, approves: func(string) bool { return !plan.StandInsOnly() }}
}

// NeedsApproval reports whether a request has to go through the queue.
func (g *Gate) NeedsApproval(request Request) bool {
	return request.Caller.Agent || g.rules.Policy().AskEveryone
}

// Own approves a person's own plan. ask gets the values that it prompts for.
func (g *Gate) Own(plan *Plan, ask func(Prompt) (string, error)) (*Approval, error) {
	if g.NeedsApproval(Request{Caller: plan.Caller}) {
		return nil, errors.New("this request needs an approval")
	}
	typed := map[string]secret.Value{}
	for _, prompt := range plan.Prompts {
		if ask == nil {
			return nil, problem.New("there is nobody to ask for "+prompt.Name, "run the command in a terminal")
		}
		text, err := ask(prompt)
		if err != nil {
			return nil, err
		}
		typed[prompt.Name] = secret.New(text)
	}
	return newApproval(plan, "allowed", typed), checkTyped(plan, typed)
}

// ChangedError means that a request's terms changed while its card was up.
// Plan is what there is to approve now.
type ChangedError struct{ Plan *Plan }

func (*ChangedError) Error() string {
	return "what this request would get has changed since it arrived"
}

// Approve checks an answer that allows a plan, as its card showed it. It changes
// nothing, so the request can stay waiting after an error, such as a locked key.
func (g *Gate) Approve(shown *Plan, answer Answer) (*Approval, error) {
	if answer.Verdict != Once && answer.Verdict != Timed && answer.Verdict != Always {
		return nil, errors.New("that answer approves nothing")
	}
	if err := cmp.Or(checkTyped(shown, answer.Values), g.unlock(shown)); err != nil {
		return nil, err
	}
	fresh, err := g.replan(shown)
	if err != nil {
		return nil, err
	}
	plan := fresh
	if fresh.With != nil {
		plan = fresh.With(shown.Choices)
	}
	if !plan.Terms.Same(shown.Terms) {
		return nil, &ChangedError{fresh}
	}
	cover, offered := coverOf(plan, answer.Scope)
	switch {
	case plan.Proposed != nil:
		return newApproval(plan, "allowed by grant "+plan.Proposed[0].ID(), nil), nil
	case answer.Verdict == Once:
		return newApproval(plan, "allowed once", answer.Values), nil
	case !offered:
		return nil, problem.New("this request can be approved once only", cmp.Or(plan.OnceOnly(), "it cannot be widened"))
	case answer.Verdict == Timed:
		return newApproval(plan, "allowed for "+string(Timed), nil), nil
	case cover.Brief:
		return newApproval(plan, "allowed until the window closes", nil), nil
	}
	return newApproval(plan, "allowed always", nil), nil
}

func coverOf(plan *Plan, scope terms.Scope) (cover action.Cover, offered bool) {
	i := slices.IndexFunc(plan.Covers, func(cover action.Cover) bool { return cover.Scope == scope })
	if i < 0 || plan.OnceOnly() != "" {
		return cover, false
	}
	return plan.Covers[i], true
}

// unlock gets the key for a plan that needs it. A home that has none yet gets one when a value is stored.
func (g *Gate) unlock(plan *Plan) error {
	if !plan.Locked {
		return nil
	}
	if _, err := g.sets.Vault.Keys.Identity(); !errors.Is(err, keystore.ErrAbsent) || len(plan.Layers.Sets) > 0 {
		return err
	}
	return nil
}

func checkTyped(plan *Plan, typed map[string]secret.Value) error {
	if len(typed) > len(plan.Prompts) {
		return errors.New("a value was given that the request did not ask for")
	}
	for _, prompt := range plan.Prompts {
		if typed[prompt.Name].Len() == 0 {
			return problem.New("nothing was typed for "+prompt.Name, "type or paste it")
		}
		if err := vault.CheckValue(prompt.Name, typed[prompt.Name].Reveal()); err != nil {
			return err
		}
	}
	return nil
}

// Denial returns the failure for a person's no.
func Denial(plan *Plan, message string) *Failure {
	what := "the person denied this request"
	if len(plan.Prompts) > 0 && len(plan.Layers.Sets) == 0 {
		what = "the person declined"
	}
	if message != "" {
		return action.Fail(action.Denied, what+", and said: "+message, "follow what they said; do not send the same request again")
	}
	return action.Fail(action.Denied, what, "ask them how to go on; do not send the same request again")
}
