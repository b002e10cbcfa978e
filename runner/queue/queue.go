// Package queue gets a person's answer to a request.
//
// The window holds a [Queue] and serves it on a socket; every other front end
// calls [Submit]. No message on the socket approves anything or carries a
// stored value.
package queue

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/vault"
	"hush/vault/crash"
)

const (
	// Expiry is how long a request may go unanswered.
	Expiry = 10 * time.Minute
	// maxWaiting is the most requests that may wait at once.
	maxWaiting = 256
)

// ErrGone is the error for an answer to a request that no longer waits.
var ErrGone = errors.New("that request is no longer waiting")

// ErrNotRemembered means that a request goes ahead, but its grant or choices were not stored.
var ErrNotRemembered = errors.New("the request was allowed, but the answer was not remembered")

// errClosed tells a caller that its request never started, and may be sent again.
var errClosed = errors.New("the window has closed")

// Item is a snapshot of a request that is waiting or running.
type Item struct {
	// ID is the queue's own, so that no caller can choose it.
	ID   int
	Plan *runner.Plan
	// Since is when the request was made or, once Running, when it started.
	Since   time.Time
	Running bool
	// InCaller is true for a command that runs in its caller's process tree, whose output the window does not see.
	InCaller bool
	// Stale names the values that have changed since a running command got them.
	Stale []string
	// Parts are the uses of stand-ins that share this item, if there are several.
	Parts []Item
}

// Queue holds the requests of one window. It is safe for concurrent use.
type Queue struct {
	gate    *runner.Gate
	changed chan struct{}
	closing context.Context
	close   context.CancelFunc
	active  sync.WaitGroup
	// refusedUses is true if closing has refused a use that a command waited for.
	refusedUses atomic.Bool
	// granted counts the answers that have made a grant.
	granted atomic.Int64
	// collect frees the garbage of large runs, since an idle window allocates too little to start a collection.
	collect *time.Timer

	mu       sync.Mutex
	entries  []*entry
	ended    []Ended
	cards    map[string]*sharedCard
	handlers map[string]handler
	lastID   int
	hosting  bool
	problem  error
}

type entry struct {
	Item
	resolved bool
	decided  chan decision
	stop     context.CancelFunc
	output   tail
	// Once it runs: what allowed it, the process from which its command descends, and how to tell its caller.
	approval *runner.Approval
	root     int
	// starting is set once its command is about to start, and closed when root is known or never will be.
	starting <-chan struct{}
	notice   func(line string)
}

func newEntry(plan *runner.Plan, since time.Time, stop func()) *entry {
	return &entry{Item: Item{Plan: plan, Since: since}, decided: make(chan decision, 1), stop: stop}
}

// decision is empty for a request that goes back to its caller.
type decision struct {
	approval *runner.Approval
	verdict  runner.Verdict
	failure  *runner.Failure
}

// New returns an empty queue.
func New(gate *runner.Gate) *Queue {
	q := &Queue{gate: gate, changed: make(chan struct{}, 1), cards: map[string]*sharedCard{}, handlers: map[string]handler{}}
	q.closing, q.close = context.WithCancel(context.Background())
	q.collect = time.AfterFunc(math.MaxInt64, crash.Guard(debug.FreeOSMemory))
	return q
}

// Changed gets a value after anything has changed, a command's output included.
// Changes that come together give one value.
func (q *Queue) Changed() <-chan struct{} { return q.changed }

func (q *Queue) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// Items returns the waiting and running requests, oldest first.
func (q *Queue) Items() []Item { return joinUses(q.each()) }

// each is [Queue.Items] with every use apart.
func (q *Queue) each() []Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	var items []Item
	for _, e := range q.entries {
		if e.Running || !e.resolved {
			items = append(items, e.Item)
		}
	}
	return items
}

// Output returns the end of a running command's masked output.
func (q *Queue) Output(id int) []byte {
	if e := q.find(id); e != nil {
		return e.output.bytes()
	}
	return nil
}

// Resolve answers the request that item shows. Key, expiry and disconnection
// race, and only the first counts: the others get [ErrGone]. After an error
// that wraps keystore.ErrLocked or is a [runner.ChangedError], or one about a
// typed value, the request is still waiting. It may use the disk and keyring.
func (q *Queue) Resolve(item Item, answer runner.Answer) error {
	if item.Parts != nil {
		return q.resolveEach(item.Parts, answer)
	}
	e := q.find(item.ID)
	if e == nil {
		return ErrGone
	}
	// The timer stands still while a laptop sleeps, and the wall clock does not.
	if time.Since(item.Since.Round(0)) > Expiry {
		if q.claim(e, false) {
			e.decided <- decision{failure: expired()}
		}
		return ErrGone
	}
	if answer.Verdict == runner.Deny {
		if !q.claim(e, false) {
			return ErrGone
		}
		e.decided <- decision{failure: runner.Denial(item.Plan, answer.Message)}
		return nil
	}
	approval, err := q.gate.Approve(item.Plan, answer)
	if changed, ok := errors.AsType[*runner.ChangedError](err); ok {
		q.update(func() { e.Plan = changed.Plan })
	}
	if err != nil {
		return err
	}
	if !q.claim(e, true) {
		return ErrGone
	}
	// The grant is in place before the result is out, since the agent's next call may rely on it.
	defer func() { e.decided <- decision{approval: approval, verdict: answer.Verdict} }()
	if err := q.gate.Remember(approval, answer); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRemembered, err)
	}
	if answer.Verdict != runner.Once || item.Plan.Proposed != nil {
		q.granted.Add(1)
		q.releaseGranted()
	}
	return nil
}

// releaseGranted lets the waiting requests go that a new grant covers.
func (q *Queue) releaseGranted() {
	for _, item := range q.each() {
		if e := q.find(item.ID); e != nil && !item.Running {
			q.release(e, q.gate.GrantedNow(item.Plan))
		}
	}
}

// release does nothing with a nil approval.
func (q *Queue) release(e *entry, approval *runner.Approval) {
	if approval != nil && q.claim(e, true) {
		e.decided <- decision{approval: approval, verdict: runner.Always}
	}
}

// MarkStale notes which running commands have a value that has changed since, and tells their callers. It reads the sets.
func (q *Queue) MarkStale() {
	for _, item := range q.each() {
		e := q.find(item.ID)
		if !item.Running || e == nil {
			continue
		}
		stale := q.gate.Stale(item.Plan)
		if slices.Equal(stale, item.Stale) {
			continue
		}
		var notice func(string)
		q.update(func() { e.Stale, notice = stale, e.notice })
		if len(stale) > 0 && notice != nil {
			// A caller that has stopped reading must not hold up the window.
			crash.Go(func() {
				notice("stale: " + vault.Some(stale) + " changed after this command started; restart it to use the new value")
			})
		}
	}
}

// Stop ends a running request.
func (q *Queue) Stop(id int) {
	if e := q.find(id); e != nil {
		e.stop()
	}
}

// Close stops what is running and waits for it to end. Requests that were
// waiting go back to their callers, for the next window.
func (q *Queue) Close() {
	q.update(func() {
		q.refusedUses.Store(q.hasWaitingUses())
		q.close()
	})
	q.active.Wait()
	q.collect.Stop()
}

func (q *Queue) add(e *entry) (err error) {
	q.update(func() {
		switch waiting := q.countWaiting(); {
		case q.closing.Err() != nil:
			err = errClosed
		case !e.Running && waiting >= maxWaiting:
			err = action.Fail(action.Refused, fmt.Sprintf("%d requests are already waiting", waiting), "ask the person to answer them in hush, then try again")
		default:
			q.lastID++
			e.ID, q.entries = q.lastID, append(q.entries, e)
			q.active.Add(1)
		}
	})
	return err
}

func (q *Queue) remove(e *entry) {
	q.update(func() { q.entries = slices.DeleteFunc(q.entries, func(other *entry) bool { return other == e }) })
	q.active.Done()
}

// claim reports whether the caller is the one who resolves e. From then on e
// is listed as running, if it is allowed, or else not at all.
func (q *Queue) claim(e *entry, allowed bool) (won bool) {
	q.update(func() {
		won = !e.resolved
		if won {
			e.resolved, e.Running, e.Since = true, allowed, time.Now()
		}
	})
	return won
}

func (q *Queue) find(id int) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.ID == id }); i >= 0 {
		return q.entries[i]
	}
	return nil
}

func (q *Queue) update(change func()) {
	defer q.signal()
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
}

// countWaiting needs the lock held.
func (q *Queue) countWaiting() (waiting int) {
	for _, e := range q.entries {
		if !e.Running {
			waiting++
		}
	}
	return waiting
}

func expired() *runner.Failure {
	return action.Fail(action.Expired, "the request expired after 10 minutes unanswered, and nothing was done", "ask the person to open hush, then send it again")
}

func unknownOutcome() *runner.Failure {
	return action.Fail(action.Unknown, "the hush window closed while this was running, so its outcome is unknown", "check what it did before you run it again")
}
