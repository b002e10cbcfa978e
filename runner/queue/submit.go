package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"hush/runner"
	"hush/runner/desktop"
	"hush/runner/proc"
	"hush/vault/crash"
	"hush/vault/problem"
)

// poll is how often a held request looks for a window.
const poll = 100 * time.Millisecond

// State is where a submitted request stands.
type State int

const (
	// NoWindow means that the request is held until the person runs hush.
	NoWindow State = iota + 1
	// Waiting means that it is before the person.
	Waiting
	// Running means that the work has begun.
	Running
)

// Client is a front end's side of a request. Any field may be nil.
type Client struct {
	runner.Streams
	// OnState hears of each change. Running comes just before Begin.
	OnState func(State)
	// Ask gets a person's own prompts.
	Ask func(runner.Prompt) (string, error)
	// Fallback takes the request when no window is open, for a front end that has a panel of its own.
	Fallback *Queue

	state State
}

// NewID returns an id for a request.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Submit takes a request through the gate, at most once. A person's runs here.
// An agent's goes to the window; with none open it runs here if a stored grant
// covers it, and is otherwise held until one opens. The context cancels or
// stops it. The error is a [runner.Failure].
func Submit(ctx context.Context, gate *runner.Gate, request runner.Request, client Client) (result runner.Result, err error) {
	defer func() {
		if err != nil {
			err = runner.FailureOf(err)
		}
	}()
	defer crash.Catch(&err)
	if request.ID == "" {
		request.ID = NewID()
	}
	request.At, request.Caller.PID = time.Now(), os.Getpid()
	if request.Run != nil {
		run := *request.Run
		run.Environ, request.Run = runner.Scrub(run.Environ), &run
	}
	begin := client.Begin
	client.Begin = func() (input runner.Input, err error) {
		if client.enter(Running); begin != nil {
			return begin()
		}
		return input, nil
	}
	if gate.NeedsApproval(request) {
		request.Caller.Agent = true
		return client.ask(ctx, gate, request)
	}
	return client.own(ctx, gate, request)
}

func (c *Client) own(ctx context.Context, gate *runner.Gate, request runner.Request) (runner.Result, error) {
	plan, err := gate.Plan(request)
	if err != nil {
		return runner.Result{}, err
	}
	approval, err := gate.Own(plan, c.Ask)
	if err != nil {
		return runner.Result{}, err
	}
	return gate.Execute(ctx, approval, c.Streams)
}

func (c *Client) ask(ctx context.Context, gate *runner.Gate, request runner.Request) (runner.Result, error) {
	var held *hold
	defer func() { held.release() }()
	for {
		window, err := dial(gate.Home())
		switch {
		case err != nil:
			return runner.Result{}, err
		case window != nil:
			held.release()
			held = nil
			if result, err := c.relay(ctx, window, request); !errors.Is(err, errClosed) {
				return result, err
			}
		case c.Fallback != nil:
			if result, err := c.fallBack(ctx, request); !errors.Is(err, errClosed) {
				return result, err
			}
		case held == nil:
			plan, err := gate.Plan(request)
			if err != nil {
				return runner.Result{}, err
			}
			if approval := gate.Granted(plan); approval != nil {
				return gate.Execute(ctx, approval, c.Streams)
			}
			held = newHold(gate.Home(), plan)
			c.enter(NoWindow)
			desktop.Notify("A request is waiting. Run hush in a terminal to answer it.")
		}
		if why := pause(ctx, request); why != nil && held != nil {
			return runner.Result{}, gate.End(held.plan, why)
		} else if why != nil {
			return runner.Result{}, why
		}
	}
}

// pause waits for the next look, or says why there will be none.
func pause(ctx context.Context, request runner.Request) *runner.Failure {
	select {
	case <-ctx.Done():
		return runner.Cancellation()
	case <-time.After(poll):
	}
	if time.Since(request.At) > Expiry {
		return expired()
	}
	return nil
}

// relay plays the caller's part in a request that the window does. It returns
// errClosed if the window went away before anything started.
func (c *Client) relay(ctx context.Context, window *link, request runner.Request) (runner.Result, error) {
	defer window.conn.Close()
	// A window that is suspended neither reads nor expires anything.
	overdue := time.AfterFunc(time.Until(request.At.Add(Expiry+silence)), crash.Guard(func() { _ = window.conn.Close() }))
	defer overdue.Stop()
	defer context.AfterFunc(ctx, func() {
		_ = window.conn.SetDeadline(time.Now().Add(2 * lastWords))
		_ = window.write(kindStop, nil)
	})()
	if err := send(window, kindRequest, request); err != nil {
		return runner.Result{}, errClosed
	}
	started := false
	for {
		k, payload, err := window.read()
		switch {
		case err != nil && started:
			return runner.Result{}, unknownOutcome()
		case err != nil:
			return runner.Result{}, errClosed
		case k == kindDone:
			return finished(payload)
		case k == kindStarting && !started && ctx.Err() == nil && overdue.Stop():
			if err := c.start(window); err != nil {
				return runner.Result{}, err
			}
			started = true
		default:
			c.receive(window, k, payload)
		}
	}
}

func finished(payload []byte) (runner.Result, error) {
	message, err := decode[done](payload)
	if err != nil {
		return runner.Result{}, problem.New("hush's window gave an answer that this hush does not understand", "use the same version of hush for both")
	}
	if message.Failure != nil {
		return message.Result, message.Failure
	}
	return message.Result, nil
}

// start says go. From then on the request must never be sent again.
func (c *Client) start(window *link) error {
	input, err := c.Begin()
	if err != nil {
		return err
	}
	// A failed write shows at the next read.
	if file, ok := input.Stdin.(*os.File); !ok || window.writeFile(kindGo, file) != nil {
		_ = window.write(kindGo, input.TypeAhead)
	}
	if input.Controls != nil {
		crash.Go(func() {
			for control := range input.Controls {
				_ = send(window, kindControl, control)
			}
		})
	}
	return nil
}

func (c *Client) receive(window *link, k kind, payload []byte) {
	var to io.Writer
	switch k {
	case kindStdout:
		to = c.Stdout
	case kindStderr:
		to = c.Stderr
	case kindScreen:
		to = c.Screen
	case kindWaiting:
		c.enter(Waiting)
	case kindNotice:
		tell(c.OnNotice, string(payload))
	case kindEvent:
		tell(c.OnEvent, proc.Event(payload))
	case kindUnswapped:
		names, _ := decode[[]string](payload)
		tell(c.OnUnswapped, names)
	}
	if to != nil {
		if _, err := to.Write(payload); err != nil {
			_ = window.write(kindClosed, []byte{byte(k)})
		}
	}
}

func (c *Client) enter(state State) {
	if c.state != state {
		c.state = state
		tell(c.OnState, state)
	}
}

func tell[T any](listener func(T), news T) {
	if listener != nil {
		listener(news)
	}
}
