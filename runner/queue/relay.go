package queue

import (
	"cmp"
	"context"
	"io"
	"os"
	"strconv"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/proc"
	"hush/runner/wire"
	"hush/vault/crash"
)

// relay plays the caller's part in a request that the window does.
type relay struct {
	*Client
	window  *wire.Conn
	request runner.Request
	input   *runner.Input // once the caller has said go
	// Once a command runs here: what stops it, and how it ended.
	stopHere  func()
	endedHere chan done
	lost      error // why output could not be written, unless its reader had gone
}

// run returns errClosed if the window went away before anything started.
func (r *relay) run(ctx context.Context) (runner.Result, error) {
	defer r.window.Close()
	// A window that is suspended neither reads nor expires anything.
	overdue := time.AfterFunc(time.Until(r.request.At.Add(Expiry+callerTimeout)), crash.Guard(func() { _ = r.window.Close() }))
	defer overdue.Stop()
	defer context.AfterFunc(ctx, func() {
		_ = r.window.SetDeadline(time.Now().Add(2 * drainTimeout))
		_ = r.window.WriteFrame(wire.Stop, nil)
	})()
	if err := wire.Send(r.window, wire.Request, r.request); err != nil {
		return runner.Result{}, errClosed
	}
	for {
		kind, payload, err := r.window.ReadFrame()
		switch {
		case err != nil && r.input != nil:
			return r.finish(done{Failure: unknownOutcome()})
		case err != nil:
			return runner.Result{}, errClosed
		case kind == wire.Done:
			ending, err := wire.Decode[done](payload)
			if err != nil {
				ending = doneWith(runner.Result{}, errNotUnderstood())
			}
			return r.finish(ending)
		case kind == wire.Starting && r.input == nil && ctx.Err() == nil && overdue.Stop():
			if err := r.start(); err != nil {
				return runner.Result{}, err
			}
		case kind == wire.Launch && r.input != nil && r.endedHere == nil && r.request.Run != nil:
			r.launch(ctx, payload)
		case kind == wire.Stop && r.stopHere != nil:
			r.stopHere()
		default:
			r.receive(kind, payload)
		}
	}
}

// start says go. From then on the request must never be sent again.
func (r *relay) start() error {
	input, err := r.Begin()
	if err != nil {
		return err
	}
	// A failed write shows at the next read.
	if file, ok := input.Stdin.(*os.File); ok {
		_ = r.window.WriteFile(wire.File, []byte("0"), file)
	}
	for number, file := range input.Files {
		_ = r.window.WriteFile(wire.File, []byte(strconv.Itoa(number)), file)
	}
	_ = r.window.WriteFrame(wire.Go, input.TypeAhead)
	r.input = &input
	return nil
}

// forwardControls sends the caller's signals and keys to a command that the window has started.
func (r *relay) forwardControls() {
	if controls := r.input.Controls; controls != nil {
		r.input.Controls = nil
		crash.Go(func() {
			for control := range controls {
				_ = wire.Send(r.window, wire.Control, control)
			}
		})
	}
}

// launch runs the command here, while the window serves its stand-ins.
func (r *relay) launch(ctx context.Context, payload []byte) {
	launch, err := wire.Decode[action.Launch](payload)
	ctx, r.stopHere = context.WithCancel(ctx)
	r.endedHere = make(chan done, 1)
	crash.Go(func() {
		var result runner.Result
		if err == nil {
			result, err = r.request.Run.RunHere(ctx, r.request.Origin(), launch, r.Streams, *r.input)
		}
		if err != nil {
			result.Exit = runner.FailureOf(err).Exit
		}
		r.endedHere <- doneWith(result, err)
		_ = wire.Send(r.window, wire.Exited, done{Result: runner.Result{Exit: result.Exit, Signal: result.Signal}})
	})
}

// finish joins the window's last word with that of a command that ran here, which does not outlive its stand-ins.
func (r *relay) finish(ending done) (runner.Result, error) {
	if r.endedHere == nil {
		if r.lost != nil {
			ending.Result.Note(r.lost.Error())
			ending.Result.Exit = cmp.Or(ending.Result.Exit, proc.ExitCode(r.lost))
		}
		return ending.unpack()
	}
	r.stopHere()
	here := <-r.endedHere
	if here.Failure != nil {
		return runner.Result{}, here.Failure
	}
	if ending.Failure != nil && here.Result.Stopped {
		return here.Result, ending.Failure
	}
	here.Result.Injected, here.Result.Notes = ending.Result.Injected, append(here.Result.Notes, ending.Result.Notes...)
	return here.unpack()
}

func (r *relay) receive(kind wire.Kind, payload []byte) {
	var to io.Writer
	switch kind {
	case wire.Stdout:
		to = r.Stdout
	case wire.Stderr:
		to = r.Stderr
	case wire.Screen:
		to = r.Screen
	case wire.Waiting:
		r.enter(Waiting)
	case wire.Started:
		if r.input != nil {
			r.forwardControls()
		}
	case wire.Notice:
		tell(r.OnNotice, string(payload))
	case wire.Event:
		tell(r.OnEvent, proc.Event(payload))
	}
	if to != nil {
		if _, err := to.Write(payload); err != nil {
			if kind != wire.Screen {
				r.lost = cmp.Or(proc.LostOutput(err), r.lost)
			}
			_ = r.window.WriteFrame(wire.Closed, []byte{byte(kind)})
		}
	}
}
