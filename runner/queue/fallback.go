package queue

import (
	"context"
	"slices"
	"time"

	"hush/runner"
	"hush/runner/wire"
	"hush/vault/crash"
)

// fallBack puts a request before the front end's own panel. It returns errClosed
// if a window opens first: the panel may be out of sight, and cannot unlock the key.
func (c *Client) fallBack(ctx context.Context, request runner.Request) (runner.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return c.Fallback.do(ctx, request, c.Streams, func() {
		c.enter(Waiting)
		crash.Go(func() { c.Fallback.yieldToWindow(ctx, request.ID) })
	}, func() {})
}

func (q *Queue) yieldToWindow(ctx context.Context, requestID string) {
	var window *wire.Conn
	for window == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(poll):
			window, _ = wire.Dial(q.gate.Home())
		}
	}
	_ = window.Close()
	var waiting *entry
	q.update(func() {
		if i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.Plan.ID == requestID && e.Plan.Action != nil }); i >= 0 {
			waiting = q.entries[i]
		}
	})
	if waiting != nil && q.claim(waiting, false) {
		waiting.decided <- decision{}
	}
}
