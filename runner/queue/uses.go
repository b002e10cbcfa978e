package queue

import (
	"context"
	"slices"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/vault/crash"
	"hush/vault/problem"
)

// closingGrace is how long a command has to report a use that the closing window refused.
const closingGrace = 300 * time.Millisecond

// sharedCard is the card for a further plan, which all runs that wait for the same share.
// It stays when they have ended, so that the person's answer serves their retry.
type sharedCard struct {
	waiters  int
	answered chan struct{}
	verdict  runner.Verdict
	err      error
	until    time.Time // of a yes that no run has taken yet
}

// ask is the queue's [runner.Asker].
func (q *Queue) ask(ctx context.Context, further *runner.Plan) (runner.Verdict, error) {
	key := further.Identities()[0]
	q.mu.Lock()
	card := q.cards[key]
	if card == nil || !card.until.IsZero() && time.Now().After(card.until) {
		card = &sharedCard{answered: make(chan struct{})}
		q.cards[key] = card
		crash.Go(func() { q.show(key, card, further) })
	} else if !card.until.IsZero() {
		delete(q.cards, key)
	}
	card.waiters++
	q.mu.Unlock()
	defer q.update(func() { card.waiters-- })
	select {
	case <-card.answered:
		return card.verdict, card.err
	case <-ctx.Done():
		return "", action.Cancellation()
	}
}

func (q *Queue) show(key string, card *sharedCard, further *runner.Plan) {
	e := newEntry(further, time.Now(), func() {})
	var d decision
	err := q.add(e)
	if err == nil {
		q.release(e, q.gate.Granted(further)) // a grant may have come since it was looked for
		d, err = q.await(q.closing, e, further)
		q.remove(e)
	}
	if q.closing.Err() != nil && err != nil {
		err = problem.New("the hush window closed before the person answered", "ask them to run {} again, then try again", problem.Do(""))
	}
	q.update(func() {
		card.verdict, card.err = d.verdict, err
		if card.waiters == 0 && d.verdict == runner.Once {
			card.until = time.Now().Add(Expiry)
		} else {
			delete(q.cards, key)
		}
		close(card.answered)
	})
}

// stopWhenClosing ends a request when the window closes. It returns what cancels that.
func (q *Queue) stopWhenClosing(stop func()) (release func() bool) {
	return context.AfterFunc(q.closing, func() {
		if q.refusedUses.Load() {
			time.Sleep(closingGrace)
		}
		stop()
	})
}

// hasWaitingUses needs the lock held.
func (q *Queue) hasWaitingUses() bool {
	return slices.ContainsFunc(q.entries, func(e *entry) bool { return e.Plan.Action == nil && !e.resolved })
}
