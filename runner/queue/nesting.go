package queue

import (
	"time"

	"hush/runner"
	"hush/runner/policy"
)

// approve returns an approval that needs no card: from the run that the request comes from, or from a grant.
func (q *Queue) approve(plan *runner.Plan) *runner.Approval {
	if approval := q.gate.Granted(plan); approval != nil {
		return approval
	}
	if outer := q.outerRun(plan.Caller.PID); outer != nil {
		return q.gate.Within(plan, outer)
	}
	return nil
}

// outerRun returns the approval of the nearest run that a process descends from.
func (q *Queue) outerRun(pid int) *runner.Approval {
	q.awaitStarts()
	running := map[int]*runner.Approval{}
	q.mu.Lock()
	for _, e := range q.entries {
		if e.root != 0 {
			running[e.root] = e.approval
		}
	}
	q.mu.Unlock()
	if len(running) == 0 {
		return nil
	}
	for _, ancestor := range policy.Ancestors(pid) {
		if approval := running[ancestor.PID]; approval != nil {
			return approval
		}
	}
	return nil
}

// awaitStarts waits for the commands that are just being started, since one
// can send a request of its own before the window has learnt its pid.
func (q *Queue) awaitStarts() {
	var starts []<-chan struct{}
	q.mu.Lock()
	for _, e := range q.entries {
		if e.starting != nil {
			starts = append(starts, e.starting)
		}
	}
	q.mu.Unlock()
	overdue := time.After(callerTimeout)
	for _, started := range starts {
		select {
		case <-started:
		case <-overdue:
			return
		}
	}
}
