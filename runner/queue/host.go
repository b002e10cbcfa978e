package queue

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"hush/runner"
	"hush/runner/sandbox"
	"hush/runner/wire"
	"hush/vault/crash"
)

var (
	// callerTimeout is how long a caller may take over what it should send at once.
	callerTimeout = 30 * time.Second
	// drainTimeout is how long a stopped request's caller has to take the rest of its output.
	drainTimeout = 5 * time.Second
)

// Serve offers the queue on the home's socket until Close. If another window
// has the socket, it takes over when that one closes. It returns at once.
func (q *Queue) Serve() {
	q.gate.InWindow = true
	Handle(q, statusQuery, q.status)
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
		var listener *wire.Listener
		if err == nil && q.closing.Err() == nil {
			listener, err = wire.Listen(q.gate.Home(), func(conn *net.UnixConn) { q.active.Go(crash.Guard(func() { q.handle(conn) })) })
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
			<-q.closing.Done()
			listener.Close() // the socket must be gone before the next window makes its own
			_ = lock.Close()
		}))
	})
}

func (q *Queue) handle(raw *net.UnixConn) {
	defer raw.Close()
	_ = raw.SetDeadline(time.Now().Add(callerTimeout))
	release := context.AfterFunc(q.closing, func() { _ = raw.Close() })
	defer release()
	conn, pid, err := wire.Greet(raw)
	if err != nil {
		return
	}
	kind, payload, err := conn.ReadFrame()
	conn.DropFile()
	if err == nil && kind == wire.Query {
		q.answerQuery(conn, pid, payload)
	}
	if !release() || err != nil || kind != wire.Request {
		return
	}
	// One that does not parse is empty, and the gate refuses it.
	request, err := wire.Decode[runner.Request](payload)
	if err != nil {
		request = runner.Request{}
	}
	request.Caller.Agent, request.Caller.PID = true, pid
	request.Caller.Person = request.Caller.Person && !request.Caller.Tool && !sandbox.Holds(pid)
	_ = raw.SetDeadline(time.Time{})
	(&session{Conn: &wire.Conn{UnixConn: raw}, queue: q}).serve(request)
}
