package jobs

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/queue"
	"hush/vault/crash"
	"hush/vault/problem"
)

// Report is where a job stands. All its text is masked.
type Report struct {
	ID      string
	Request runner.Request
	// Since is when the job was made, and Joined true if that was by an earlier call.
	Since  time.Time
	Joined bool
	// State is zero until the gate has looked at the request.
	State queue.State
	// Output is a command's stdout and stderr, or a reply's body.
	Output Output
	// Found is set after a search, whose lines are then the Output.
	Found   *Found
	Notices []string

	// Stopping is true once the caller has asked for the job's end.
	Stopping bool
	// Done is true when Result and Failure are final.
	Done    bool
	Result  runner.Result
	Failure *runner.Failure
}

type job struct {
	Report
	table  *Table
	key    [sha256.Size]byte
	cancel context.CancelFunc
	// changed is closed and replaced when a waiter has to think again.
	changed chan struct{}

	all, unreported Output
	log             log
	lastOutput      time.Time
	waiters         []*waiter
	// reported is true once the caller has had the id, and collected once it has had the result.
	started, reported, collected bool
}

// waiter is a call that waits for a job.
type waiter struct {
	Options
	began time.Time
	// onlyNew is true if it gets the output since the last report, and not all of it.
	onlyNew bool
	// matched is true once the output holds Until.
	matched bool
}

// start needs the lock held.
func (t *Table) start(request runner.Request, key [sha256.Size]byte) *job {
	request.ID = queue.NewID()
	ctx, cancel := context.WithCancel(t.closing)
	j := &job{Report: Report{ID: request.ID, Request: request, Since: time.Now()}, table: t, key: key, cancel: cancel, changed: make(chan struct{})}
	t.jobs = append(t.jobs, j)
	t.active.Go(crash.Guard(func() {
		defer cancel()
		j.finish(queue.Submit(ctx, t.gate, request, queue.Client{
			Fallback: t.fallback,
			OnState:  func(state queue.State) { j.update(func() { j.State = state }) },
			Streams:  runner.Streams{Stdout: j, Stderr: j, Begin: j.begin, OnNotice: j.notice},
		}))
	}))
	return j
}

// notice keeps a line for every report, but that of a card only while it waits.
func (j *job) notice(line string) {
	j.update(func() {
		card, done := strings.CutPrefix(line, action.DoneWaiting)
		if !done {
			j.Notices = append(j.Notices, line)
		} else if i := slices.Index(j.Notices, action.WaitingFor+card); i >= 0 {
			j.Notices = slices.Delete(j.Notices, i, i+1)
		}
	})
}

// begin and stop share the lock, so a job is either stopped before it starts or known to have started.
func (j *job) begin() (_ runner.Input, err error) {
	j.update(func() {
		j.started = !j.Stopping
		if !j.started {
			err = action.Cancellation()
		}
	})
	return runner.Input{}, err
}

func (j *job) stop() {
	j.Stopping = true
	j.cancel()
	j.wake()
}

// Write takes the job's output.
func (j *job) Write(p []byte) (int, error) {
	j.table.mu.Lock()
	defer j.table.mu.Unlock()
	// Later output only puts a waiter's deadline off, which it sees when the old one comes.
	if j.unreported.Empty() {
		j.wake()
	}
	j.lastOutput = time.Now()
	_, _ = j.all.Write(p)
	_, _ = j.unreported.Write(p)
	j.log.text = append(j.log.text, p...)
	for _, w := range j.waiters {
		if w.Until != "" && !w.matched && j.log.holds(w.Until, len(p)) {
			w.matched = true
			j.wake()
		}
	}
	j.table.trimLogs()
	return len(p), nil
}

func (j *job) finish(result runner.Result, err error) {
	if result.HTTP != nil {
		_, _ = j.Write(result.HTTP.Body)
		result.HTTP.Body = nil
	}
	j.update(func() {
		j.Done, j.Result = true, result
		j.Notices = slices.DeleteFunc(j.Notices, func(line string) bool {
			noted := slices.ContainsFunc(result.Notes, func(note problem.Problem) bool { return strings.HasSuffix(note.What, line) })
			return noted || strings.HasPrefix(line, action.WaitingFor)
		})
		if err != nil {
			j.Failure = runner.FailureOf(err)
		}
	})
}

func (j *job) update(change func()) {
	j.table.mu.Lock()
	defer j.table.mu.Unlock()
	change()
	j.wake()
}

func (j *job) wake() {
	close(j.changed)
	j.changed = make(chan struct{})
}

// open reports whether the same call would join the job. Of one that was
// cancelled or expired before it started, there is nothing to learn.
func (j *job) open() bool {
	lapsed := j.Stopping || j.Failure != nil && j.Failure.Outcome == action.Expired
	return !j.collected && (j.started || !lapsed)
}

// due returns when a call has to answer.
func (j *job) due(w *waiter, timeouts timeouts) time.Time {
	wait := timeouts.most
	switch {
	case j.Stopping:
	case w.matched, w.Find != "" && w.Until == "" && w.Wait == nil:
		wait = 0
	case j.State == queue.NoWindow:
		wait = timeouts.noWindow
	case w.onlyNew && w.Until == "" && !j.unreported.Empty():
		wait = min(wait, max(j.lastOutput.Sub(w.began), 0)+timeouts.quiet)
	}
	switch {
	case w.Wait == nil:
	case j.State == 0: // the gate is about to say whether it runs or waits
		wait = min(wait, max(*w.Wait, timeouts.noWindow))
	default:
		wait = min(wait, *w.Wait)
	}
	return w.began.Add(wait)
}

// outputFor returns the output that a call gets.
func (j *job) outputFor(w *waiter) *Output {
	if w.onlyNew {
		return &j.unreported
	}
	return &j.all
}

func (j *job) report(w *waiter) Report {
	report := j.Report
	report.Notices = slices.Clone(j.Notices)
	j.reported, j.collected = true, j.Done
	if w.Find != "" {
		report.Found = new(Found)
		report.Output, *report.Found = j.log.find(w.Find)
		return report
	}
	report.Output = j.outputFor(w).clone()
	if !j.Done {
		// A character that is only half there waits for the next report.
		j.unreported = Output{}
		_, _ = j.unreported.Write(report.Output.cutUnfinished())
	}
	return report
}
