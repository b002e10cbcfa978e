package requests_test

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/gatetest"
	"hush/runner/policy"
	"hush/runner/queue"
	"hush/ui"
	"hush/ui/scenario"
)

// world is a vault, with a window on it.
type world struct {
	*gatetest.World
	*scenario.Session
	t        *testing.T
	terminal buffer
	clock    time.Time // the cards'
}

type buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

func closedWorld(t *testing.T) *world {
	for _, marker := range policy.Markers() {
		t.Setenv(marker.Variable, "")
	}
	return &world{World: gatetest.New(t), t: t, clock: time.Now()}
}

func newWorld(t *testing.T) *world {
	w := closedWorld(t)
	w.Session = w.open()
	return w
}

func (w *world) open() *scenario.Session {
	window, err := ui.New(ui.Options{Home: w.Sets.Vault.Home, Dir: w.Dir, Now: func() time.Time { return w.clock }}, &w.terminal)
	gatetest.Must(w.t, err)
	return scenario.Start(w.t, window)
}

// rest lets the keyboard rest for as long as a card needs.
func (w *world) rest() *scenario.Session {
	w.clock = w.clock.Add(approval.QuietTime)
	return w.Session
}

// call is an agent's request, sent over the real socket.
type call struct {
	cancel context.CancelFunc
	done   chan struct{}
	output buffer
	result runner.Result
	err    error
}

func (w *world) send(request runner.Request) *call {
	ctx, cancel := context.WithCancel(context.Background())
	c, gate := &call{cancel: cancel, done: make(chan struct{})}, w.Another()
	go func() {
		defer close(c.done)
		c.result, c.err = queue.Submit(ctx, gate, request, queue.Client{Streams: runner.Streams{Stdout: &c.output}})
	}()
	w.t.Cleanup(func() {
		cancel()
		<-c.done
	})
	return c
}

func (c *call) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// review sends a request, opens its card and waits until that takes keys.
func (w *world) review(request runner.Request) *call {
	w.t.Helper()
	c := w.send(request)
	w.See("1 request waiting").Press("4", "enter")
	w.rest()
	return c
}

// gets waits for a call's end, and checks its output or its error.
func (w *world) gets(c *call, want string) {
	w.t.Helper()
	w.Until("for the call to end", c.ended).Gone("request waiting")
	got := c.output.String()
	if c.err != nil {
		got += c.err.Error()
	} else if c.result.HTTP != nil {
		got += string(c.result.HTTP.Body)
	}
	if !strings.Contains(got, want) {
		w.t.Fatalf("the agent got %q, want %q", got, want)
	}
}

func (w *world) stillWaits(c *call) {
	w.t.Helper()
	if w.Wait(60 * time.Millisecond).See("1 request waiting"); c.ended() {
		w.t.Fatalf("the request was answered: %v", c.err)
	}
}

// leak returns a request for a script that prints the key.
func (w *world) leak(args ...string) runner.Request {
	return w.Run(append([]string{w.Script("leak", `echo "key: $API_KEY"`)}, args...)...)
}

func (w *world) asking(fill func(*runner.Request)) runner.Request {
	request := w.Run()
	request.Run = nil
	fill(&request)
	return request
}

const masked = "key: [redacted:API_KEY]"
