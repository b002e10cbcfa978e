// Package jobs makes an agent's tool calls happen exactly once, however its
// client times out, retries or doubles them.
//
// A call starts a job, or joins the one that the same call started. It comes
// back in time whether or not the job has ended, and the job is kept until its
// result has been collected.
package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/queue"
	"hush/vault"
	"hush/vault/problem"
)

const (
	// maxOpen is the most jobs that may be unfinished or uncollected at once.
	maxOpen = 128
	// maxCollected is how many collected results can still be read by id.
	maxCollected = 32
)

// timeouts say when a call answers although its job has not ended.
type timeouts struct {
	most     time.Duration // in any case
	noWindow time.Duration // while the request is held; a window may be just opening
	quiet    time.Duration // after new output, for a call that waits for some
}

// Options say when a call answers, and with what. They see only masked output, with no colour codes.
type Options struct {
	// Wait, unless it is nil, is the longest that the call waits.
	Wait *time.Duration
	// Until makes it answer as soon as the output that it would report holds this text.
	Until string
	// Find makes it report the lines of all the kept output that hold this text. New output stays unreported.
	Find string
	// Stop ends the job first.
	Stop bool
}

// Table holds the jobs of one caller. It is safe for concurrent use.
type Table struct {
	gate     *runner.Gate
	fallback *queue.Queue
	timeouts timeouts
	closing  context.Context
	close    context.CancelFunc
	active   sync.WaitGroup

	mu   sync.Mutex // guards the jobs' fields too
	jobs []*job     // oldest first
}

// New returns an empty table. fallback, which may be nil, takes requests while no window is open.
func New(gate *runner.Gate, fallback *queue.Queue) *Table {
	t := &Table{gate: gate, fallback: fallback, timeouts: timeouts{42 * time.Second, time.Second, 5 * time.Second}}
	t.closing, t.close = context.WithCancel(context.Background())
	return t
}

// Call starts or joins a request, and reports all its output so far. If ctx
// ends first, a request that has not started, and that no other call knows of,
// never starts; one that has started goes on, for a retry to join.
func (t *Table) Call(ctx context.Context, request runner.Request, options Options) (Report, error) {
	key := keyOf(request)
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil || t.closing.Err() != nil {
		return Report{}, action.Cancellation()
	}
	if i := slices.IndexFunc(t.jobs, func(j *job) bool { return j.key == key && j.open() }); i >= 0 {
		report, err := t.await(ctx, t.jobs[i], &waiter{Options: options})
		report.Joined = true
		return report, err
	}
	if err := t.makeRoom(); err != nil {
		return Report{}, err
	}
	return t.await(ctx, t.start(request, key), &waiter{Options: options})
}

// Wait reports a job's output since the last report, once there is a pause in
// it or the job has ended.
func (t *Table) Wait(ctx context.Context, id string, options Options) (Report, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.jobs, func(j *job) bool { return j.ID == id })
	if i < 0 {
		next := "there is no open request; a request ends with the server that took it"
		if ids := t.openIDs(); len(ids) > 0 {
			next = "the open requests are " + vault.Some(ids)
		}
		return Report{}, problem.New("no request has that id", next)
	}
	j := t.jobs[i]
	if options.Stop && !j.Done {
		j.stop()
	}
	return t.await(ctx, j, &waiter{Options: options, onlyNew: true})
}

// Close stops every job, and waits for them to end.
func (t *Table) Close() {
	t.mu.Lock()
	t.close()
	t.mu.Unlock()
	t.active.Wait()
}

// await is called with the lock held, and releases it while it waits.
func (t *Table) await(ctx context.Context, j *job, w *waiter) (Report, error) {
	w.began = time.Now()
	w.matched = w.Until != "" && j.log.holds(w.Until, j.outputFor(w).size)
	j.waiters = append(j.waiters, w)
	for ctx.Err() == nil && !j.Done {
		left := time.Until(j.due(w, t.timeouts))
		if left <= 0 {
			break
		}
		changed := j.changed
		t.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(left):
		}
		t.mu.Lock()
	}
	j.waiters = slices.DeleteFunc(j.waiters, func(other *waiter) bool { return other == w })
	if ctx.Err() == nil {
		return j.report(w), nil
	}
	if len(j.waiters) == 0 && !j.reported && !j.started {
		j.stop()
	}
	return Report{}, action.Cancellation()
}

// makeRoom forgets old results, but never one that is still to be collected: its call would run again.
func (t *Table) makeRoom() error {
	ids := t.openIDs()
	if len(ids) >= maxOpen {
		return problem.New(fmt.Sprintf("%d requests are unfinished or uncollected", len(ids)),
			"collect or stop some with hush_job; the oldest are "+vault.Some(ids))
	}
	excess := len(t.jobs) - len(ids) - maxCollected
	t.jobs = slices.DeleteFunc(t.jobs, func(j *job) bool {
		if excess <= 0 || j.open() {
			return false
		}
		excess--
		return true
	})
	return nil
}

func (t *Table) openIDs() (ids []string) {
	for _, j := range t.jobs {
		if j.open() {
			ids = append(ids, j.ID)
		}
	}
	return ids
}

// keyOf is the same for calls that would do the same. An agent words its reason afresh at each try.
func keyOf(request runner.Request) [sha256.Size]byte {
	request.Why = ""
	encoded, _ := json.Marshal(request) // it has nothing that JSON cannot hold
	return sha256.Sum256(encoded)
}
