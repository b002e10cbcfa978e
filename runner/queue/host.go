package queue

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"hush/runner"
	"hush/runner/proc"
	"hush/vault/crash"
)

var (
	// silence is how long a caller may take over what it should send at once.
	silence = 30 * time.Second
	// lastWords is how long a stopped request's caller has to take the rest of its output.
	lastWords = 5 * time.Second
)

// Serve offers the queue on the home's socket until Close. If another window
// has the socket, it takes over when that one closes. It returns at once.
func (q *Queue) Serve() {
	q.gate.InWindow = true
	lock := flock.New(filepath.Join(q.gate.Home(), "window.lock"), flock.SetPermissions(0o600))
	err := os.MkdirAll(q.gate.Home(), 0o700)
	held := false
	if err == nil {
		held, err = lock.TryLock()
	}
	if held || err != nil {
		q.host(lock, err)
		return
	}
	// The kernel wakes this when the other window ends, however it ends.
	crash.Go(func() { q.host(lock, lock.Lock()) })
}

// Hosting reports whether requests come to this queue. If they do not, the
// error says why; with none, another window has them.
func (q *Queue) Hosting() (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.hosting, q.problem
}

func (q *Queue) host(lock *flock.Flock, err error) {
	q.update(func() {
		var listener *net.UnixListener
		if err == nil && q.closing.Err() == nil {
			listener, err = listen(q.gate.Home())
		}
		if err != nil {
			q.problem = fmt.Errorf("this window cannot take requests: %w", err)
		}
		if listener == nil {
			_ = lock.Close()
			return
		}
		q.hosting = true
		q.active.Go(crash.Guard(func() {
			defer lock.Close()
			q.accept(listener)
		}))
	})
}

func (q *Queue) accept(listener *net.UnixListener) {
	closed := make(chan struct{})
	context.AfterFunc(q.closing, func() {
		_ = listener.Close()
		close(closed)
	})
	for {
		conn, err := listener.AcceptUnix()
		switch {
		case err == nil:
			q.active.Go(crash.Guard(func() { q.handle(conn) }))
		case errors.Is(err, net.ErrClosed):
			<-closed // the socket must be gone before the next window makes its own
			return
		default:
			time.Sleep(50 * time.Millisecond) // out of descriptors, for now
		}
	}
}

func (q *Queue) handle(conn *net.UnixConn) {
	defer conn.Close()
	pid, err := peer(conn)
	if err != nil {
		return
	}
	l := &link{conn: conn}
	_ = conn.SetDeadline(time.Now().Add(silence))
	release := context.AfterFunc(q.closing, func() { _ = conn.Close() })
	k, payload, err := l.read()
	l.dropFile()
	if err == nil && k == kindStatus {
		_ = send(l, kindDone, q.status())
	}
	if !release() || err != nil || k != kindRequest {
		return
	}
	// One that does not parse is empty, and the gate refuses it.
	request, err := decode[runner.Request](payload)
	if err != nil {
		request = runner.Request{}
	}
	request.Caller.Agent, request.Caller.PID = true, pid
	_ = conn.SetDeadline(time.Time{})
	(&session{link: &link{conn: conn}, queue: q}).serve(request)
}

// session is the window's end of one request.
type session struct {
	*link
	queue    *Queue
	ready    chan lent // once the caller says go
	controls chan proc.Control
	stdin    *os.File
	closed   [3]atomic.Bool // outputs whose reader has gone
}

// lent is what a caller sends with its go. Either may be nil.
type lent struct {
	stdin     *os.File
	typeAhead []byte
}

var outputs = [...]kind{kindStdout, kindStderr, kindScreen}

func (s *session) serve(request runner.Request) {
	ctx, cancel := context.WithCancel(context.Background())
	s.ready, s.controls = make(chan lent, 1), make(chan proc.Control, 256)
	listening := make(chan struct{})
	crash.Go(func() {
		defer close(listening)
		defer cancel() // a run ends with its agent
		s.listen(ctx, cancel)
	})
	result, err := s.queue.do(ctx, request, s.streams(ctx), func() { _ = s.write(kindWaiting, nil) }, s.hurry)
	if !errors.Is(err, errClosed) {
		s.finish(result, err)
	}
	cancel()
	_ = s.conn.Close()
	<-listening
	close(s.ready)
	for _, file := range []*os.File{s.stdin, (<-s.ready).stdin} {
		_ = file.Close() // a nil file only gives an error
	}
}

// finish sends the result, behind output that a slow caller may still be reading.
func (s *session) finish(result runner.Result, err error) {
	_ = s.conn.SetWriteDeadline(time.Time{})
	defer context.AfterFunc(s.queue.closing, s.hurry)()
	message := done{Result: result}
	if err != nil {
		message.Failure = runner.FailureOf(err)
	}
	_ = send(s.link, kindDone, message)
}

// hurry keeps a caller that has stopped reading from holding the window.
func (s *session) hurry() { _ = s.conn.SetWriteDeadline(time.Now().Add(lastWords)) }

func (s *session) listen(ctx context.Context, stop func()) {
	defer close(s.controls)
	defer s.dropFile()
	for {
		k, payload, err := s.read()
		if err != nil {
			return
		}
		switch k {
		case kindGo:
			select {
			case s.ready <- lent{s.file, bytes.Clone(payload)}:
				s.file = nil
			default:
			}
		case kindControl:
			if control, err := decode[proc.Control](payload); err == nil && !s.pass(ctx, control) {
				return
			}
		case kindClosed:
			for i, output := range outputs {
				if string(payload) == string(output) {
					s.closed[i].Store(true)
				}
			}
		case kindStop:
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
			if s.write(kindProbe, nil) != nil {
				return false
			}
		}
	}
}

func (s *session) streams(ctx context.Context) runner.Streams {
	return runner.Streams{
		Stdout: relayed{s, 0}, Stderr: relayed{s, 1}, Screen: relayed{s, 2},
		Begin:       func() (runner.Input, error) { return s.begin(ctx) },
		OnEvent:     func(event proc.Event) { _ = s.write(kindEvent, []byte(event)) },
		OnNotice:    func(line string) { _ = s.write(kindNotice, []byte(line)) },
		OnUnswapped: func(names []string) { _ = send(s.link, kindUnswapped, names) },
	}
}

// begin starts nothing until the caller has said go, so a caller that has not
// said it knows that its request can safely be sent again.
func (s *session) begin(ctx context.Context) (input runner.Input, err error) {
	if err := s.write(kindStarting, nil); err != nil {
		return input, err
	}
	select {
	case given := <-s.ready:
		s.stdin, input.TypeAhead = given.stdin, given.typeAhead
	case <-ctx.Done():
		return input, ctx.Err()
	case <-s.queue.closing.Done():
		return input, errClosed
	case <-time.After(silence):
		return input, os.ErrDeadlineExceeded
	}
	if input.Controls = s.controls; s.stdin != nil {
		input.Stdin = s.stdin
	}
	return input, nil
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
	if err := r.session.write(outputs[r.index], p); err != nil {
		return 0, err
	}
	return len(p), nil
}
