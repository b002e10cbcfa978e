package agent_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/queue"
	"hush/sets"
	"hush/ui/hushtest"
	"hush/vault/secret"
)

const (
	stripeKey  = "sk_test_FAKE51Hq8zXw3LmN7pRt2VbK"
	dbPassword = "FAKE-db+pass/9Qx7"
	dotEnv     = "STRIPE_SECRET_KEY=" + stripeKey + "\nDB_PASSWORD=" + dbPassword + "\nDB_HOST=db.internal\n"
)

type args = hushtest.Args

func TestMain(m *testing.M) {
	// For the queue that tests host in this process.
	_ = os.Setenv("HUSH_KEYRING", "off")
	_ = os.Unsetenv("HUSH_IDENTITY")
	m.Run()
}

// newShop returns a project with three stored values and no .env file.
func newShop(t testing.TB) *hushtest.World {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	w := hushtest.New(t)
	w.Stdin(dotEnv).Must("import", "-")
	return w
}

// window is the queue of a window, with no screen.
type window struct {
	*queue.Queue
	t *testing.T
}

func openWindow(t *testing.T, w *hushtest.World) window {
	q := queue.New(runner.New(sets.Open(w.HushHome())))
	q.Serve()
	t.Cleanup(q.Close)
	return window{q, t}
}

func (w window) waiting() []queue.Item {
	return slices.DeleteFunc(w.Items(), func(item queue.Item) bool { return item.Running })
}

func (w window) await(n int) []queue.Item {
	w.t.Helper()
	var items []queue.Item
	hushtest.Await(w.t, strconv.Itoa(n)+" waiting", func() bool { items = w.waiting(); return len(items) == n })
	return items
}

func (w window) answer(answer runner.Answer) {
	w.t.Helper()
	if err := w.Resolve(w.await(1)[0], answer); err != nil {
		w.t.Fatal(err)
	}
}

func (w window) allow() { w.t.Helper(); w.answer(runner.Answer{Verdict: runner.Once}) }

// allowed makes a call, and allows it with the values typed, as name and value in turn.
func (w window) allowed(c *hushtest.Client, tool string, with args, typed ...string) hushtest.Reply {
	w.t.Helper()
	values := map[string]secret.Value{}
	for pair := range slices.Chunk(typed, 2) {
		values[pair[0]] = secret.New(pair[1])
	}
	pending := c.Go(tool, with)
	w.answer(runner.Answer{Verdict: runner.Once, Values: values})
	return pending.Wait()
}

// succeeds checks an ordinary result: it starts with the first text, and holds the others.
func succeeds(t testing.TB, reply hushtest.Reply, start string, texts ...string) hushtest.Reply {
	t.Helper()
	check(t, reply, false, start, texts)
	return reply
}

func fails(t testing.TB, reply hushtest.Reply, start string, texts ...string) hushtest.Reply {
	t.Helper()
	check(t, reply, true, start, texts)
	return reply
}

func check(t testing.TB, reply hushtest.Reply, isError bool, start string, texts []string) {
	t.Helper()
	if reply.IsError != isError || !strings.HasPrefix(reply.Text, start) || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(reply.Text, text) }) {
		t.Fatalf("want error=%v, %q and %q; got error=%v:\n%.2000s", isError, start, texts, reply.IsError, reply.Text)
	}
}

// suggested returns the nth call that a result spells out.
func suggested(t testing.TB, reply hushtest.Reply, n int) (tool string, with args) {
	t.Helper()
	calls := regexp.MustCompile(`(hush_\w+) (\{[^{}]*\})`).FindAllStringSubmatch(reply.Text, -1)
	if len(calls) <= n || json.Unmarshal([]byte(calls[n][2]), &with) != nil {
		t.Fatalf("no call %d is suggested in:\n%s", n, reply.Text)
	}
	return calls[n][1], with
}

// sleeper writes a command that runs until it is stopped, and returns checks for its life.
func sleeper(t *testing.T, w *hushtest.World) (started, ended func()) {
	w.Write("sleeper", "#!/bin/sh\necho up\necho $$ > pid.new && mv pid.new pid\nexec sleep 600\n")
	pid := 0
	started = func() {
		t.Helper()
		hushtest.Await(t, "the command starts", func() bool { _, err := os.Stat(w.Path("pid")); return err == nil })
		pid, _ = strconv.Atoi(strings.TrimSpace(w.Read("pid")))
	}
	ended = func() {
		t.Helper()
		hushtest.Await(t, "the command ends", func() bool { return syscall.Kill(pid, 0) != nil })
	}
	return started, ended
}

// peer exchanges raw frames with a hush process.
type peer struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	frames chan string
	mu     sync.Mutex
	all    strings.Builder // stdout and stderr
}

func startPeer(t *testing.T, w *hushtest.World, command string) *peer {
	p := &peer{t: t, cmd: w.Server(command), frames: make(chan string, 4096)}
	p.cmd.Stderr = p
	p.stdin, _ = p.cmd.StdinPipe()
	stdout, _ := p.cmd.StdoutPipe()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.cmd.Wait() })
	go func() {
		defer close(p.frames)
		for lines := bufio.NewScanner(io.TeeReader(stdout, p)); lines.Scan(); {
			p.frames <- lines.Text()
		}
	}()
	return p
}

func (p *peer) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.all.Write(data)
}

func (p *peer) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.all.String()
}

func (p *peer) send(frame args) {
	line, _ := json.Marshal(frame)
	p.sendLine(string(line))
}

func (p *peer) sendLine(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.stdin, line+"\n"); err != nil {
		p.t.Fatal(err)
	}
}

// see skips to the next frame that holds all the texts.
func (p *peer) see(texts ...string) string {
	p.t.Helper()
	for timeout := time.After(hushtest.Patience); ; {
		select {
		case frame, open := <-p.frames:
			if !open {
				p.t.Fatalf("the process ended before %q:\n%s", texts, p.output())
			}
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(frame, text) }) {
				return frame
			}
		case <-timeout:
			p.t.Fatalf("no frame holds %q:\n%s", texts, p.output())
		}
	}
}

// exit waits for the process to end.
func (p *peer) exit() int {
	for range p.frames {
	}
	_ = p.cmd.Wait()
	return p.cmd.ProcessState.ExitCode()
}
