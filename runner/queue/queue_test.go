package queue

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/gatetest"
	"hush/runner/proc"
	"hush/runner/wire"
)

var (
	must = gatetest.Must
	yes  = runner.Answer{Verdict: runner.Once}
)

// call is a request under way in a caller with a gate of its own.
type call struct {
	cancel func()
	done   chan struct{}
	output bytes.Buffer
	result runner.Result
	err    error

	mu    sync.Mutex
	state State
}

func submit(t *testing.T, w *gatetest.World, request runner.Request, client Client) *call {
	ctx, cancel := context.WithCancel(t.Context())
	c := &call{cancel: cancel, done: make(chan struct{})}
	if client.Stdout == nil {
		client.Stdout = &c.output
	}
	client.OnState = func(state State) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.state = state
	}
	go func() {
		defer close(c.done)
		c.result, c.err = Submit(ctx, w.Another(), request, client)
	}()
	t.Cleanup(func() { <-c.done })
	return c
}

func (c *call) reach(t *testing.T, state State) {
	t.Helper()
	gatetest.Await(t, "the caller hears of the state", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.state == state
	})
}

func (c *call) outcome() action.Outcome {
	if <-c.done; c.err == nil {
		return ""
	}
	return runner.FailureOf(c.err).Outcome
}

func window(t *testing.T, w *gatetest.World) *Queue {
	q := New(w.Another())
	q.Serve()
	t.Cleanup(q.Close)
	return q
}

func waiting(t *testing.T, q *Queue) (item Item) {
	t.Helper()
	gatetest.Await(t, "a request waits", func() bool {
		for _, item = range q.Items() {
			if !item.Running {
				return true
			}
		}
		return false
	})
	return item
}

func runs(w *gatetest.World) int {
	marks, _ := os.ReadFile(filepath.Join(w.Dir, "runs"))
	return len(marks)
}

func TestAnApprovedRequestRunsOnceInTheWindow(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	request := w.Run(w.Script("show", `echo >> runs; echo "$API_KEY" "$1"; cat`), "caf\xe9")
	stdin, feed, err := os.Pipe()
	must(t, err)
	_, _ = feed.WriteString("from stdin")
	must(t, feed.Close())
	c := submit(t, w, request, Client{Streams: runner.Streams{Begin: func() (runner.Input, error) { return runner.Input{Stdin: stdin}, nil }}})
	item := waiting(t, q)
	if status, err := StatusOf(w.Sets.Vault.Home); err != nil || status != (Status{Window: true, Waiting: 1, Unlocked: true}) {
		t.Errorf("status is %+v, %v", status, err)
	}
	must(t, q.Resolve(item, yes))
	if err := q.Resolve(item, runner.Answer{Verdict: runner.Always}); !errors.Is(err, ErrGone) || len(w.Gate.Grants()) > 0 {
		t.Errorf("a second answer counted: %v", err)
	}
	if c.outcome() != "" || c.output.String() != "[redacted:API_KEY] caf\xe9\nfrom stdin" || runs(w) != 1 {
		t.Errorf("got %q, %v", &c.output, c.err)
	}
	if info, err := os.Stat(wire.Path(w.Sets.Vault.Home)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is not owner-only: %v", err)
	}
}

func TestADenialCarriesItsMessage(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	c := submit(t, w, w.Run(w.Script("mark", "echo >> runs")), Client{})
	must(t, q.Resolve(waiting(t, q), runner.Answer{Verdict: runner.Deny, Message: "use staging"}))
	if c.outcome() != action.Denied || !strings.Contains(c.err.Error(), "use staging") || runs(w) > 0 {
		t.Errorf("got %v", c.err)
	}
}

func TestARequestWaitsForAWindowAndOutlivesOne(t *testing.T) {
	w := gatetest.New(t)
	c := submit(t, w, w.Run(w.Script("mark", "echo >> runs")), Client{})
	c.reach(t, NoWindow)
	if status, _ := StatusOf(w.Sets.Vault.Home); status != (Status{Waiting: 1}) {
		t.Errorf("status is %+v", status)
	}
	first, second := window(t, w), window(t, w)
	waiting(t, first)
	if hosting, err := second.Hosting(); hosting || err != nil {
		t.Errorf("the second window has the queue: %v", err)
	}
	first.Close()
	must(t, second.Resolve(waiting(t, second), yes))
	if c.outcome() != "" || runs(w) != 1 {
		t.Errorf("got %v after %d runs", c.err, runs(w))
	}
}

func TestClosingStopsWhatRunsAndNothingRunsTwice(t *testing.T) {
	w := gatetest.New(t)
	first, second := window(t, w), window(t, w)
	c := submit(t, w, w.Run(w.Script("slow", `echo >> runs; echo "$API_KEY started"; exec sleep 60`)), Client{})
	item := waiting(t, first)
	must(t, first.Resolve(item, runner.Answer{Verdict: runner.Always}))
	gatetest.Await(t, "output arrives", func() bool { return string(first.Output(item.ID)) == "[redacted:API_KEY] started\n" })
	first.Close()
	if c.outcome() != action.Unknown || runs(w) != 1 || len(second.Items()) > 0 {
		t.Errorf("got %v after %d runs", c.err, runs(w))
	}
}

func TestACancelledRequestNeverStarts(t *testing.T) {
	w := gatetest.New(t)
	held := submit(t, w, w.Run(w.Script("mark", "echo >> runs")), Client{})
	held.reach(t, NoWindow)
	held.cancel()
	<-held.done
	q := window(t, w)
	c := submit(t, w, w.Run("./mark"), Client{})
	item := waiting(t, q)
	c.cancel()
	if held.outcome() != action.Cancelled || c.outcome() != action.Cancelled || !errors.Is(q.Resolve(item, yes), ErrGone) || runs(w) > 0 {
		t.Errorf("got %v and %v after %d runs", held.err, c.err, runs(w))
	}
}

func TestStoppingAndSignalsReachTheCommand(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	controls := make(chan proc.Control, 1)
	defer close(controls)
	for name, c := range map[string]struct {
		end  func(*call, Item)
		exit int
	}{
		"by its caller": {func(c *call, _ Item) { c.cancel() }, 143},
		"by the person": {func(_ *call, item Item) { q.Stop(item.ID) }, 143},
		"by a signal":   {func(*call, Item) { controls <- proc.Control{Signal: syscall.SIGUSR1} }, 128 + int(syscall.SIGUSR1)},
	} {
		var client Client
		if name == "by a signal" {
			client.Begin = func() (runner.Input, error) { return runner.Input{Controls: controls}, nil }
		}
		running := submit(t, w, w.Run(w.Script("slow", "echo started; exec sleep 60")), client)
		item := waiting(t, q)
		must(t, q.Resolve(item, yes))
		gatetest.Await(t, "output arrives", func() bool { return len(q.Output(item.ID)) > 0 })
		if c.end(running, item); running.outcome() != "" || running.result.Exit != c.exit {
			t.Errorf("%s: got %+v, %v", name, running.result, running.err)
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAClosedOutputEndsTheCommand(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	c := submit(t, w, w.Run("yes"), Client{Streams: runner.Streams{Stdout: closedPipe{}}})
	must(t, q.Resolve(waiting(t, q), yes))
	if c.outcome() != "" || c.result.Exit == 0 || len(c.result.Notes) > 0 {
		t.Errorf("got %+v, %v", c.result, c.err)
	}
}

func TestAStoredGrantRunsWithNoWindow(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	request := w.Run(w.Script("mark", "echo >> runs"))
	c := submit(t, w, request, Client{})
	must(t, q.Resolve(waiting(t, q), runner.Answer{Verdict: runner.Always}))
	<-c.done
	q.Close()
	if again := submit(t, w, request, Client{}); again.outcome() != "" || runs(w) != 2 {
		t.Errorf("got %v after %d runs", again.err, runs(w))
	}
}

func TestOnlyAgentsWaitUnlessEveryoneIsAsked(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run(w.Script("mark", "echo >> runs"))
	request.Caller = runner.Caller{}
	if c := submit(t, w, request, Client{}); c.outcome() != "" || runs(w) != 1 {
		t.Fatalf("got %v", c.err)
	}
	must(t, w.Gate.AskEveryone(true))
	submit(t, w, request, Client{}).reach(t, NoWindow)
}

func TestAnUnansweredRequestExpires(t *testing.T) {
	w := gatetest.New(t)
	synctest.Test(t, func(t *testing.T) {
		for _, client := range []Client{{}, {Fallback: New(w.Another())}} {
			start := time.Now()
			if c := submit(t, w, w.Run("true"), client); c.outcome() != action.Expired || time.Since(start).Round(time.Second) != Expiry {
				t.Errorf("got %v after %v", c.err, time.Since(start))
			}
		}
	})
}

func connect(t *testing.T, w *gatetest.World) *wire.Conn {
	t.Helper()
	l, err := wire.Dial(w.Sets.Vault.Home)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestNothingOnTheSocketApproves(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	l := connect(t, w)
	request := w.Run(w.Script("mark", "echo >> runs"))
	request.Caller = runner.Caller{Name: "you"}
	must(t, wire.Send(l, wire.Request, request))
	if item := waiting(t, q); item.Plan.Who() != "agent" || item.Plan.Process.PID == 0 {
		t.Errorf("taken for %q, %+v", item.Plan.Who(), item.Plan.Process)
	}
	for k := range 256 {
		_ = wire.Send(l, wire.Kind(k), yes)
	}
	gatetest.Await(t, "the queue empties", func() bool { return len(q.Items()) == 0 })
	if runs(w) > 0 {
		t.Error("it ran")
	}
}

func TestAStalledCallerBlocksNobody(t *testing.T) {
	w := gatetest.New(t)
	q := window(t, w)
	connect(t, w)
	_, err := connect(t, w).Write([]byte{byte(wire.Request), 1, 0, 0, 0})
	must(t, err)
	stalled := connect(t, w)
	must(t, wire.Send(stalled, wire.Request, w.Run("yes")))
	must(t, stalled.WriteFrame(wire.Go, nil))
	noisy := waiting(t, q)
	must(t, q.Resolve(noisy, yes))
	gatetest.Await(t, "output arrives", func() bool { return len(q.Output(noisy.ID)) > 0 })

	c := submit(t, w, w.Run("true"), Client{})
	must(t, q.Resolve(waiting(t, q), yes))
	if c.outcome() != "" {
		t.Error(c.err)
	}
	must(t, stalled.Close())
	gatetest.Await(t, "the queue empties", func() bool { return len(q.Items()) == 0 })
}

func TestALongHomeAndADeadSocketAreNoObstacle(t *testing.T) {
	w := gatetest.New(t)
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	must(t, os.Rename(w.Sets.Vault.Home, long))
	w.Sets.Vault.Home = long
	dead := frozenWindow(t, w)
	dead.SetUnlinkOnClose(false)
	must(t, dead.Close())
	q := window(t, w)
	c := submit(t, w, w.Run("true"), Client{})
	must(t, q.Resolve(waiting(t, q), yes))
	if c.outcome() != "" {
		t.Error(c.err)
	}
	q.Close()
	if _, err := net.Dial("unix", wire.Path(long)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the socket is still there: %v", err)
	}
}

func FuzzSocketMessage(f *testing.F) {
	w := gatetest.New(f)
	for _, seed := range []string{
		`{"dir":".","run":{"args":["dHJ1ZQ=="],"only":["PORT"],"terminal":{}}}`, `{"dir":".","http":{"url":"https://a.test/$PORT"}}`,
		`{"dir":".","add":{"secrets":[{"name":"A","hosts":["*"]}]}}`, `{"dir":".","fetch":{"url":"http://localhost"}}`, `{"run":null}`, `[`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		request, _ := wire.Decode[runner.Request](payload)
		request.Caller.Agent, request.Dir = true, w.Dir
		plan, err := w.Gate.Plan(request)
		if err != nil {
			return
		}
		if len(plan.Keys()) > 0 && plan.Grant(plan.Covers[0]).Key == "" {
			t.Error("a grant has no key")
		}
		if w.Gate.Granted(plan) != nil {
			t.Error("a message granted itself")
		}
	})
}
