package runner

import (
	"context"
	"os"
	"slices"
	"sync"

	"hush/runner/action"
	"hush/runner/rules"
	"hush/vault/crash"
	"hush/vault/problem"
)

// Asker puts a further plan of a running command before the person. It returns
// nil once they allow it, and ends its wait with the context.
type Asker func(ctx context.Context, further *Plan) (Verdict, error)

// Execute does what was approved. The context stops it. ask is nil where no person can be asked.
func (g *Gate) Execute(ctx context.Context, approval *Approval, streams Streams, ask Asker) (result Result, err error) {
	plan := approval.plan
	if approval.refusal != nil {
		return result, g.End(plan, action.FailureOf(action.Refused, approval.refusal))
	}
	running, ended := context.WithCancel(context.WithoutCancel(ctx))
	defer ended()
	e := &action.Execution{
		Context: ctx, Plan: plan, Manager: g.sets, Typed: approval.typed, Streams: streams, Verdict: approval.verdict, Approved: approval.approves,
	}
	e.Confirm = (&confirmer{gate: g, execution: e, running: running, ask: ask, asked: map[string]*question{}}).confirm
	// With no window, an agent's request is carried out in the agent's own environment.
	if !plan.Caller.Agent || g.InWindow {
		e.Own = os.Environ()
	}
	e.Notice(plan.Notices...)
	if err = g.trust(e); err == nil {
		result, err = plan.Do(e)
	}
	if err != nil && !e.Recorded() {
		return result, g.End(plan, action.FailureOf(action.Refused, err))
	}
	event := plan.Event()
	event.Action, event.What, event.Names = "end", e.Summary(), nil
	event.Verdict, _ = result.Ending()
	if err != nil {
		failure := masked(FailureOf(err), e.Mask)
		event.Verdict, event.Detail, err = string(action.Failed), failure.What, failure
	}
	_ = g.sets.Vault.Record(event) // if this fails so did the first line, which the caller has heard of
	return result, err
}

// trust pins the shared sets that are used here for the first time.
func (g *Gate) trust(e *action.Execution) error {
	for _, set := range e.Plan.Layers.Sets {
		pinned, err := g.sets.Vault.Trust(set)
		if err != nil {
			return err
		}
		e.Notice(pinned...)
	}
	return nil
}

// confirmer decides on the further plans of one execution.
type confirmer struct {
	gate      *Gate
	execution *action.Execution
	running   context.Context
	ask       Asker

	mu sync.Mutex
	// asked holds the questions that wait, and those whose answer holds for the rest of the run.
	asked map[string]*question
}

type question struct {
	answered chan struct{}
	verdict  Verdict
	err      error
}

func (c *confirmer) confirm(ctx context.Context, further *Plan) (verdict string, err error) {
	if grant, found := rules.Find(c.gate.Grants(), further.Keys(), nil); found {
		return "allowed by grant " + grant.ID(), nil
	}
	if c.ask == nil {
		return "", c.refuse(further, action.Fail(action.Refused, "no grant covers "+further.Summary+", and this command cannot ask: no hush window was open when it started",
			"ask the person to run {} in a terminal if it is still closed, then start the command again", problem.Do("")))
	}
	q := c.question(further)
	select {
	case <-q.answered:
	case <-ctx.Done():
		return "", action.Fail(action.Cancelled, further.Summary+" still waits for approval in the hush window", "run the command again once the person has answered")
	}
	if q.err != nil {
		return "", q.err
	}
	if q.verdict == Once {
		return "allowed for this run", nil
	}
	return "allowed " + string(q.verdict), nil
}

// question asks once for all the connections that wait. It outlives them, so that a retry finds the answer.
func (c *confirmer) question(further *Plan) *question {
	c.mu.Lock()
	defer c.mu.Unlock()
	own := further.Identities()
	for i, key := range own {
		// A yes to more than this use covers it too.
		if q := c.asked[key]; q != nil && (i == 0 || q.verdict == Once) {
			return q
		}
	}
	q := &question{answered: make(chan struct{})}
	c.asked[own[0]] = q
	crash.Go(func() {
		c.execution.Notice(action.WaitingFor + further.Summary)
		verdict, err := c.ask(c.running, further)
		if c.running.Err() == nil {
			c.execution.Notice(action.DoneWaiting + further.Summary)
			if err != nil {
				c.execution.Notice(further.Summary + ": " + problem.Of(err).What)
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		q.verdict, q.err = verdict, err
		// A grant speaks for itself from now on, until it ends.
		if verdict != Once && (err == nil || FailureOf(err).Outcome != action.Denied) {
			delete(c.asked, own[0])
		}
		close(q.answered)
	})
	return q
}

// refuse records a refusal, and tells the caller of it once.
func (c *confirmer) refuse(further *Plan, why *Failure) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if key := further.Identities()[0]; c.asked[key] == nil {
		c.asked[key] = &question{}
		c.execution.Notice(why.Line(problem.Op.Command))
		return c.gate.End(further, why)
	}
	return why
}

// Stale returns the names whose stored values have changed since a plan was made.
func (g *Gate) Stale(plan *Plan) (names []string) {
	if plan.Locked || !g.sets.Vault.Keys.Unprompted() {
		return nil
	}
	for _, set := range plan.Layers.Sets {
		now, err := g.sets.Vault.Reload(set)
		if err != nil {
			continue
		}
		entries, _ := g.sets.Vault.Entries(now)
		for _, entry := range entries {
			winner, _ := plan.Layers.Secret(entry.Name)
			if winner.Set == set && slices.Contains(plan.Names, entry.Name) && !entry.Value.Equal(plan.Value(set, entry.Name)) {
				names = append(names, entry.Name)
			}
		}
	}
	return names
}
