package queue

import (
	"context"
	"io"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/vault/crash"
)

// do takes a request through the gate, waiting for an answer unless it needs
// none. onWait hears when it starts to wait, and onStop when it is cut short.
func (q *Queue) do(ctx context.Context, request runner.Request, streams runner.Streams, onWait, onStop func()) (_ runner.Result, err error) {
	defer crash.Catch(&err) // one request's fault must not end the others
	granted := q.granted.Load()
	plan, err := q.gate.Plan(request)
	if err != nil {
		return runner.Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer q.stopWhenClosing(stop)()
	defer context.AfterFunc(ctx, onStop)()
	e, approval := newEntry(plan, madeAt(request), stop), q.approve(plan)
	e.Running, e.resolved = approval != nil, approval != nil
	if approval == nil && plan.Prepare != nil {
		plan.Prepare()
	}
	if err := q.add(e); err != nil {
		return runner.Result{}, err
	}
	defer q.remove(e)
	if approval == nil {
		if q.granted.Load() != granted {
			q.release(e, q.gate.GrantedNow(plan))
		}
		onWait()
		d, err := q.await(ctx, e, plan)
		if err != nil {
			return runner.Result{}, err
		}
		approval = d.approval
	}
	q.update(func() {
		e.Plan, e.Running, e.Since, e.approval, e.notice = approval.Plan(), true, time.Now(), approval, streams.OnNotice
	})
	return q.execute(ctx, e, approval, streams)
}

// await returns the decision that allows a request, or else why there is none.
func (q *Queue) await(ctx context.Context, e *entry, plan *runner.Plan) (decision, error) {
	q.mu.Lock()
	expiry := time.NewTimer(time.Until(e.Since.Add(Expiry)))
	q.mu.Unlock()
	defer expiry.Stop()
	var d decision
	select {
	case d = <-e.decided:
	case <-expiry.C:
		d = q.settle(e, expired())
	case <-ctx.Done():
		d = q.settle(e, action.Cancellation())
	}
	switch {
	case d.approval != nil:
		return d, nil
	case d.failure == nil, d.failure.Outcome == action.Cancelled && q.closing.Err() != nil:
		return d, errClosed
	}
	return d, q.gate.End(plan, d.failure)
}

// settle ends a wait with why, unless the person's answer has just won.
func (q *Queue) settle(e *entry, why *runner.Failure) decision {
	if q.claim(e, false) {
		return decision{failure: why}
	}
	return <-e.decided
}

// manySecrets is the number from which masking leaves megabytes of garbage.
const manySecrets = 500

func (q *Queue) execute(ctx context.Context, e *entry, approval *runner.Approval, streams runner.Streams) (runner.Result, error) {
	watch := func(to io.Writer) io.Writer { return watched{to, &e.output, q.signal} }
	streams.Stdout, streams.Stderr, streams.Screen = watch(streams.Stdout), watch(streams.Stderr), watch(streams.Screen)
	begin, onStart, launch := streams.Begin, streams.OnStart, streams.Launch
	starting, started := context.WithCancel(context.Background())
	defer started()
	streams.Begin = func() (input runner.Input, err error) {
		if begin != nil {
			input, err = begin()
		}
		if approval.Plan().Nestable {
			q.update(func() { e.starting = starting.Done() })
		}
		return input, err
	}
	streams.OnStart = func(pid int) {
		q.update(func() { e.root = pid })
		started()
		tell(onStart, pid)
	}
	if launch != nil {
		streams.Launch = func(ctx context.Context, command action.Launch) (runner.Result, error) {
			q.update(func() { e.root, e.InCaller = approval.Plan().Caller.PID, true })
			started()
			return launch(ctx, command)
		}
	}
	result, err := q.gate.Execute(ctx, approval, streams, q.ask)
	if len(approval.Plan().Layers.Secrets) >= manySecrets {
		q.collect.Reset(time.Second)
	}
	q.keep(e, result, err)
	cutShort := result.Stopped || err != nil && runner.FailureOf(err).Outcome == action.Failed
	if cutShort && q.closing.Err() != nil {
		return result, unknownOutcome()
	}
	return result, err
}

// madeAt never believes a time in the future, which would put off the expiry.
func madeAt(request runner.Request) time.Time {
	if now := time.Now(); request.At.IsZero() || request.At.After(now) {
		return now
	}
	return request.At
}
