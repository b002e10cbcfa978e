package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/desktop"
	"hush/runner/wire"
	"hush/vault/crash"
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

// Submit takes a request through the gate, at most once. A person's runs here,
// unless only the window has the key. An agent's goes to the window; with none
// open it runs here if a stored grant covers it, and is otherwise held until one
// opens. The context cancels or stops it. The error is a [runner.Failure].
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
		client.enter(Running)
		if begin == nil {
			return input, nil
		}
		return begin()
	}
	if wire.HomeHidden(gate.Home()) || gate.NeedsApproval(request) || onlyTheWindowHasTheKey(gate) {
		request.Caller.Person, request.Caller.Agent = !request.Caller.Agent, true
		return client.ask(ctx, gate, request)
	}
	return client.own(ctx, gate, request)
}

func onlyTheWindowHasTheKey(gate *runner.Gate) bool {
	if !gate.NeedsPassphrase() {
		return false
	}
	status, _ := StatusOf(gate.Home())
	return status.Unlocked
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
	return gate.Execute(ctx, approval, c.Streams, nil)
}

func (c *Client) ask(ctx context.Context, gate *runner.Gate, request runner.Request) (runner.Result, error) {
	var held *hold
	hidden := wire.HomeHidden(gate.Home())
	defer func() { held.release() }()
	for {
		window, err := wire.Dial(gate.Home())
		switch {
		case err != nil:
			return runner.Result{}, err
		case window != nil:
			held.release()
			held = nil
			if result, err := (&relay{Client: c, window: window, request: request}).run(ctx); !errors.Is(err, errClosed) {
				return result, err
			}
		case hidden && request.Caller.Person:
			return runner.Result{}, Hidden(gate.Home())
		case hidden:
			c.enter(NoWindow)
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
				return gate.Execute(ctx, approval, c.Streams, nil)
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
		return action.Cancellation()
	case <-time.After(poll):
	}
	if time.Since(request.At) > Expiry {
		return expired()
	}
	return nil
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
