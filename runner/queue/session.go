package queue

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/proc"
	"hush/runner/wire"
	"hush/vault/crash"
)

// done is the last message about a request, from the window or, after a launch, from the caller.
type done struct {
	Result  runner.Result   `json:"result"`
	Failure *runner.Failure `json:"failure,omitempty"`
}

func doneWith(result runner.Result, err error) done {
	if err != nil {
		return done{result, runner.FailureOf(err)}
	}
	return done{Result: result}
}

func (d done) unpack() (runner.Result, error) {
	if d.Failure != nil {
		return d.Result, d.Failure
	}
	return d.Result, nil
}

// session is the window's end of one request.
type session struct {
	*wire.Conn
	queue    *Queue
	files    map[int]*os.File // the caller's, by number; complete once it says go
	ready    chan []byte      // its type-ahead, once it says go
	exited   chan done
	gone     chan struct{} // closed when nothing more can be read
	controls chan proc.Control
	closed   [3]atomic.Bool // outputs whose reader has gone
}

var outputs = [...]wire.Kind{wire.Stdout, wire.Stderr, wire.Screen}

func (s *session) serve(request runner.Request) {
	ctx, cancel := context.WithCancel(context.Background())
	s.files, s.ready, s.exited = map[int]*os.File{}, make(chan []byte, 1), make(chan done, 1)
	s.gone, s.controls = make(chan struct{}), make(chan proc.Control, 256)
	crash.Go(func() {
		defer close(s.gone)
		defer cancel() // a run ends with its agent
		s.listen(ctx, cancel)
	})
	result, err := s.queue.do(ctx, request, s.streams(ctx), func() { _ = s.WriteFrame(wire.Waiting, nil) }, s.hurry)
	if !errors.Is(err, errClosed) {
		s.finish(result, err)
	}
	cancel()
	_ = s.Close()
	<-s.gone
	for _, file := range s.files {
		_ = file.Close()
	}
}

// finish sends the result, behind output that a slow caller may still be reading.
func (s *session) finish(result runner.Result, err error) {
	_ = s.SetWriteDeadline(time.Time{})
	defer context.AfterFunc(s.queue.closing, s.hurry)()
	_ = wire.Send(s.Conn, wire.Done, doneWith(result, err))
}

// hurry keeps a caller that has stopped reading from holding the window.
func (s *session) hurry() { _ = s.SetWriteDeadline(time.Now().Add(drainTimeout)) }

func (s *session) listen(ctx context.Context, stop func()) {
	defer close(s.controls)
	defer s.DropFile()
	saidGo := false
	for {
		kind, payload, err := s.ReadFrame()
		if err != nil {
			return
		}
		switch kind {
		case wire.File:
			if number, err := strconv.Atoi(string(payload)); err == nil && !saidGo && number >= 0 && len(s.files) <= proc.MaxFiles && s.files[number] == nil {
				if file := s.TakeFile(); file != nil {
					s.files[number] = file
				}
			}
		case wire.Go:
			if !saidGo {
				saidGo = true
				s.ready <- bytes.Clone(payload)
			}
		case wire.Control:
			if control, err := wire.Decode[proc.Control](payload); err == nil && !s.pass(ctx, control) {
				return
			}
		case wire.Closed:
			for i, output := range outputs {
				if string(payload) == string(output) {
					s.closed[i].Store(true)
				}
			}
		case wire.Exited:
			if ending, err := wire.Decode[done](payload); err == nil && len(s.exited) == 0 {
				s.exited <- ending
			}
		case wire.Stop:
			stop()
		default:
			return
		}
	}
}

// pass hands a control to the command, and reports whether the caller is still
// there: while a command takes no keys, no read would show that it has gone.
func (s *session) pass(ctx context.Context, control proc.Control) bool {
	for {
		select {
		case s.controls <- control:
			return true
		case <-ctx.Done():
			return true
		case <-time.After(time.Second):
			if s.WriteFrame(wire.Probe, nil) != nil {
				return false
			}
		}
	}
}

func (s *session) streams(ctx context.Context) runner.Streams {
	return runner.Streams{
		Stdout: relayed{s, 0}, Stderr: relayed{s, 1}, Screen: relayed{s, 2},
		Begin:    func() (runner.Input, error) { return s.begin(ctx) },
		OnEvent:  func(event proc.Event) { _ = s.WriteFrame(wire.Event, []byte(event)) },
		OnNotice: func(line string) { _ = s.WriteFrame(wire.Notice, []byte(line)) },
		OnStart:  func(int) { _ = s.WriteFrame(wire.Started, nil) },
		Launch:   s.launch,
	}
}

// begin starts nothing until the caller has said go, so a caller that has not
// said it knows that its request can safely be sent again.
func (s *session) begin(ctx context.Context) (input runner.Input, err error) {
	if err := s.WriteFrame(wire.Starting, nil); err != nil {
		return input, err
	}
	if input.TypeAhead, err = s.awaitGo(ctx); err != nil {
		return input, err
	}
	input.Controls, input.Files = s.controls, map[int]*os.File{}
	for number, file := range s.files {
		if number == 0 {
			input.Stdin = file
		} else if number > 2 {
			input.Files[number] = file
		}
	}
	return input, nil
}

func (s *session) awaitGo(ctx context.Context) (typeAhead []byte, err error) {
	select {
	case typeAhead = <-s.ready:
		return typeAhead, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.queue.closing.Done():
		return nil, errClosed
	case <-time.After(callerTimeout):
		return nil, os.ErrDeadlineExceeded
	}
}

// launch has the caller run the command. Of its report, only how the command ended is believed.
func (s *session) launch(ctx context.Context, launch action.Launch) (runner.Result, error) {
	if err := wire.Send(s.Conn, wire.Launch, launch); err != nil {
		return runner.Result{}, err
	}
	var overdue <-chan time.Time
	for stopping := ctx.Done(); ; {
		select {
		case ending := <-s.exited:
			return runner.Result{Exit: ending.Result.Exit, Signal: ending.Result.Signal, Stopped: overdue != nil}, nil
		case <-stopping:
			stopping, overdue = nil, time.After(drainTimeout)
			_ = s.WriteFrame(wire.Stop, nil)
		case <-overdue:
			return runner.Result{Stopped: true}, nil
		case <-s.gone:
			return runner.Result{Stopped: true}, nil
		}
	}
}

// relayed is one of a command's outputs on its way to the caller.
type relayed struct {
	session *session
	index   int
}

func (r relayed) Write(p []byte) (int, error) {
	if r.session.closed[r.index].Load() {
		return 0, syscall.EPIPE
	}
	if err := r.session.WriteFrame(outputs[r.index], p); err != nil {
		return 0, err
	}
	return len(p), nil
}
