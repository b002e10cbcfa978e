package queue

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/gatetest"
	"hush/runner/httpcall"
	"hush/runner/proc"
	"hush/runner/wire"
	"hush/vault/problem"
)

// shorten makes one of the package's waits brief for a test.
func shorten(t *testing.T, wait *time.Duration) {
	usual := *wait
	*wait = 50 * time.Millisecond
	t.Cleanup(func() { *wait = usual })
}

// frozenWindow takes connections and reads nothing, as a suspended one does.
func frozenWindow(t *testing.T, w *gatetest.World) *net.UnixListener {
	must(t, wire.MakeDir(w.Gate.Home()))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: wire.Path(w.Gate.Home()), Net: "unix"})
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestARequestToAFrozenWindowCanBeCancelled(t *testing.T) {
	shorten(t, &drainTimeout)
	w := gatetest.New(t)
	listener := frozenWindow(t, w)
	request := w.Run("true")
	request.Run.Environ = append(request.Run.Environ, "MORE_THAN_A_SOCKET_HOLDS="+strings.Repeat("x", 1<<20))
	c := submit(t, w, request, Client{})
	conn, err := listener.Accept()
	must(t, err)
	defer conn.Close()
	if c.cancel(); c.outcome() != action.Cancelled {
		t.Errorf("got %v", c.err)
	}
}

func TestARequestToAFrozenWindowExpires(t *testing.T) {
	shorten(t, &callerTimeout)
	w := gatetest.New(t)
	frozenWindow(t, w)
	request := w.Run("true")
	request.At = time.Now().Add(-Expiry)
	if _, err := new(Client).ask(t.Context(), w.Gate, request); runner.FailureOf(err).Outcome != action.Expired {
		t.Errorf("got %v", err)
	}
}

func TestAResultWaitsForASlowReader(t *testing.T) {
	shorten(t, &drainTimeout)
	w := gatetest.New(t)
	q := window(t, w)
	// A socket that is full as the command ends has no room for the result.
	ours, theirs := socketPair(t)
	s := &session{Conn: &wire.Conn{UnixConn: ours}, queue: q}
	go func() {
		defer ours.Close()
		s.finish(runner.Result{Notes: []problem.Problem{{What: strings.Repeat("x", 4<<20)}}}, nil)
	}()
	time.Sleep(4 * drainTimeout)
	if k, _, err := (&wire.Conn{UnixConn: theirs}).ReadFrame(); k != wire.Done || err != nil {
		t.Errorf("got %q, %v", k, err)
	}
}

func socketPair(t *testing.T) (ours, theirs *net.UnixConn) {
	listener := frozenWindow(t, gatetest.New(t))
	ours, err := net.DialUnix("unix", nil, listener.Addr().(*net.UnixAddr))
	must(t, err)
	theirs, err = listener.AcceptUnix()
	must(t, err)
	t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
	return ours, theirs
}

func TestNothingFollowsHalfAFrame(t *testing.T) {
	ours, theirs := socketPair(t)
	l := &wire.Conn{UnixConn: ours}
	must(t, ours.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
	if l.WriteFrame(wire.Stdout, make([]byte, 8<<20)) == nil {
		t.Fatal("the socket took it all")
	}
	must(t, ours.SetWriteDeadline(time.Time{}))
	go func() {
		defer ours.Close()
		_ = l.WriteFrame(wire.Done, []byte("result"))
	}()
	if all, _ := io.ReadAll(theirs); bytes.Contains(all, []byte("result")) {
		t.Error("the result would be taken for output")
	}
}

func TestARunEndsWithACallerWhoseKeysItNeverRead(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	l := connect(t, w)
	request := w.Run(w.Script("ignore", "stty raw -echo; echo ready; exec sleep 60"))
	request.Run.Terminal = &proc.Terminal{Stdin: true, Stdout: true, Foreground: true}
	must(t, errors.Join(wire.Send(l, wire.Request, request), l.WriteFrame(wire.Go, nil)))
	item := waiting(t, q)
	must(t, q.Resolve(item, yes))
	gatetest.Await(t, "output arrives", func() bool { return len(q.Output(item.ID)) > 0 })
	for err := error(nil); err == nil; err = wire.Send(l, wire.Control, proc.Control{Keys: bytes.Repeat([]byte("k"), 1000)}) {
		must(t, l.SetWriteDeadline(time.Now().Add(300*time.Millisecond)))
	}
	must(t, l.Close())
	gatetest.Await(t, "the queue empties", func() bool { return len(q.Items()) == 0 })
}

func TestAPanicEndsOnlyItsOwnRequest(t *testing.T) {
	w := gatetest.New(t)
	q := New(w.Another())
	defer q.Close()
	faulty := runner.Streams{Begin: func() (runner.Input, error) { panic(gatetest.APIKey) }}
	queued := submit(t, w, w.Run("true"), Client{Fallback: q, Streams: faulty})
	must(t, q.Resolve(waiting(t, q), yes))
	request := w.Run("true")
	request.Caller = runner.Caller{}
	for _, c := range []*call{queued, submit(t, w, request, Client{Streams: faulty})} {
		if c.outcome() != action.Failed || !strings.Contains(c.err.Error(), "hush crashed") || strings.Contains(c.err.Error(), "FAKE") {
			t.Errorf("got %v", c.err)
		}
	}
	next := submit(t, w, w.Run("true"), Client{Fallback: q})
	if must(t, q.Resolve(waiting(t, q), yes)); next.outcome() != "" {
		t.Error(next.err)
	}
}

func TestOneRequestTooManyIsTurnedAway(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	for range maxWaiting {
		must(t, wire.Send(connect(t, w), wire.Request, w.Run("true")))
	}
	gatetest.Await(t, "the queue fills", func() bool { return len(q.Items()) == maxWaiting })
	if c := submit(t, w, w.Run("true"), Client{}); c.outcome() != action.Refused || !strings.Contains(c.err.Error(), "256 requests") {
		t.Errorf("got %s: %v", c.outcome(), c.err)
	}
}

func TestARequestThatWasSleptThroughCannotBeAllowed(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	c := submit(t, w, w.Run(w.Script("mark", "echo >> runs")), Client{})
	item := waiting(t, q)
	item.Since = item.Since.Add(-Expiry) // as the wall clock has it on waking
	if err := q.Resolve(item, yes); !errors.Is(err, ErrGone) || c.outcome() != action.Expired || runs(w) > 0 {
		t.Errorf("got %v and %v", err, c.err)
	}
}

func TestAnEndedCallKeepsNoBody(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	w := gatetest.New(t)
	q, request := window(t, w), w.Run()
	request.Run, request.HTTP = nil, &httpcall.Call{URL: server.URL + "/upload", Body: []byte("large")}
	c := submit(t, w, request, Client{})
	must(t, q.Resolve(waiting(t, q), yes))
	<-c.done
	if plan := q.Ended()[0].Plan; plan.Summary != "POST "+request.HTTP.URL || plan.Terms != nil || plan.Action != nil || plan.Do != nil {
		t.Errorf("it keeps %+v", plan)
	}
}
