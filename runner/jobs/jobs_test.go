package jobs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/gatetest"
	"hush/runner/queue"
	"hush/sets"
	"hush/vault/secret"
)

// world is a table whose requests wait in a queue that the test answers.
type world struct {
	*Table
	t   *testing.T
	dir string
}

func newWorld(t *testing.T) world {
	t.Setenv("HUSH_KEYRING", "off")
	t.Setenv("HUSH_IDENTITY", "")
	manager, dir := sets.Open(t.TempDir()), t.TempDir()
	gate := runner.New(manager)
	project, err := manager.Project(dir)
	if err == nil {
		_, err = manager.Add(sets.Target{Project: project}, sets.New{Name: "TOKEN", Value: secret.New("FAKE-token-123456")})
	}
	if err != nil {
		t.Fatal(err)
	}
	w := world{New(gate, queue.New(gate)), t, dir}
	t.Cleanup(w.Close)
	return w
}

// script returns a request for a command that counts its runs.
func (w world) script(body string, args ...string) runner.Request {
	if err := os.WriteFile(filepath.Join(w.dir, "script"), []byte("#!/bin/sh\necho >> runs\n"+body), 0o700); err != nil {
		w.t.Fatal(err)
	}
	return runner.Request{
		Caller: runner.Caller{Agent: true, Tool: true}, Dir: w.dir,
		Run: &runner.Run{Args: append([]string{"./script"}, args...), Environ: []string{"PATH=" + os.Getenv("PATH")}},
	}
}

const untilReleased = "until [ -e released ]; do sleep 0.01; done\n"

func (w world) release() { _ = os.WriteFile(filepath.Join(w.dir, "released"), nil, 0o600) }

func (w world) runs() int {
	runs, _ := os.ReadFile(filepath.Join(w.dir, "runs"))
	return len(runs)
}

func (w world) allow() {
	w.t.Helper()
	gatetest.Await(w.t, "a request waits", func() bool { return len(w.fallback.Items()) == 1 })
	if err := w.fallback.Resolve(w.fallback.Items()[0], runner.Answer{Verdict: runner.Once}); err != nil {
		w.t.Fatal(err)
	}
}

func (w world) waiters(n int) {
	w.t.Helper()
	gatetest.Await(w.t, fmt.Sprint(n, " waiters"), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return len(w.jobs) > 0 && len(w.jobs[len(w.jobs)-1].waiters) == n
	})
}

func (w world) setPatience(p timeouts) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timeouts = p
}

// start makes a call in the background.
func (w world) start(request runner.Request) (report <-chan Report, cancel func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	reports := make(chan Report, 1)
	go func() {
		report, _ := w.Call(ctx, request, Options{})
		reports <- report
	}()
	return reports, cancel
}

func (w world) must(report Report, err error) Report {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
	return report
}

func text(report Report) string { return report.Output.Text(MaxText) }

func TestDoubledCallsShareOneRun(t *testing.T) {
	w := newWorld(t)
	request := w.script("echo $TOKEN")
	first, _ := w.start(request)
	w.waiters(1)
	request.Why = "in other words"
	second, _ := w.start(request)
	w.waiters(2)
	w.allow()
	a, b := <-first, <-second
	if a.Joined || !b.Joined || a.ID != b.ID || text(a) != "[redacted:TOKEN]\n" || text(b) != text(a) || w.runs() != 1 {
		t.Errorf("%d runs\n%+v\n%+v", w.runs(), a, b)
	}
}

func TestCancellingSparesTheCallThatJoined(t *testing.T) {
	w := newWorld(t)
	request := w.script("")
	first, cancel := w.start(request)
	w.waiters(1)
	second, _ := w.start(request)
	w.waiters(2)
	cancel()
	<-first
	w.allow()
	if report := <-second; !report.Done || report.Failure != nil || w.runs() != 1 {
		t.Errorf("%d runs, %+v", w.runs(), report)
	}
}

func TestCancellingSparesARequestWhoseIDIsOut(t *testing.T) {
	w := newWorld(t)
	request := w.script("")
	w.setPatience(timeouts{})
	id := w.must(w.Call(t.Context(), request, Options{})).ID
	w.setPatience(timeouts{most: time.Minute})
	retry, cancel := w.start(request)
	w.waiters(1)
	cancel()
	<-retry
	w.allow()
	if report := w.must(w.Wait(t.Context(), id, Options{})); !report.Done || report.Failure != nil {
		t.Errorf("%+v", report)
	}
}

func TestRetryAfterATimeOutJoinsTheRun(t *testing.T) {
	w := newWorld(t)
	request := w.script("echo a\n" + untilReleased + "echo b")
	first, cancel := w.start(request)
	w.allow()
	gatetest.Await(w.t, "it starts", func() bool { return w.runs() == 1 })
	cancel()
	<-first
	w.release()
	if report := w.must(w.Call(t.Context(), request, Options{})); !report.Joined || report.Result.Stopped || text(report) != "a\nb\n" || w.runs() != 1 {
		t.Errorf("%d runs, %+v", w.runs(), report)
	}
}

func TestWaitGivesEachByteOnce(t *testing.T) {
	w := newWorld(t)
	w.setPatience(timeouts{most: 10 * time.Millisecond})
	report := w.must(w.Call(t.Context(), w.script(`printf 'one \303'`+"\n"+untilReleased+`printf '\251 two'`), Options{}))
	if report.Done {
		t.Fatalf("%+v", report)
	}
	w.setPatience(timeouts{most: time.Minute, quiet: 50 * time.Millisecond})
	w.allow()
	if report = w.must(w.Wait(t.Context(), report.ID, Options{})); report.State != queue.Running || report.Done || text(report) != "one " {
		t.Fatalf("%q %+v", text(report), report)
	}
	w.setPatience(timeouts{most: time.Minute, quiet: time.Minute})
	w.release()
	if report = w.must(w.Wait(t.Context(), report.ID, Options{})); !report.Done || text(report) != "é two" {
		t.Fatalf("%q %+v", text(report), report)
	}
}

func TestJobsAreBounded(t *testing.T) {
	w := newWorld(t)
	w.setPatience(timeouts{})
	var ids []string
	for i := range maxOpen {
		ids = append(ids, w.must(w.Call(t.Context(), w.script("", fmt.Sprint(i)), Options{})).ID)
	}
	if _, err := w.Call(t.Context(), w.script(""), Options{}); err == nil || !strings.Contains(err.Error(), ids[0]) {
		t.Fatalf("one more call: %v", err)
	}
	if !w.must(w.Call(t.Context(), w.script("", "0"), Options{})).Joined {
		t.Error("the oldest request was forgotten")
	}
	for _, id := range ids {
		w.must(w.Wait(t.Context(), id, Options{Stop: true}))
	}
	w.must(w.Call(t.Context(), w.script(""), Options{}))
	if len(w.jobs) != maxCollected+1 || w.runs() != 0 {
		t.Errorf("%d jobs are kept, and %d ran", len(w.jobs), w.runs())
	}
}

func TestClosedTableStartsNothing(t *testing.T) {
	w := newWorld(t)
	waiting, _ := w.start(w.script(""))
	w.waiters(1)
	w.Close()
	if report := <-waiting; report.Failure == nil || report.Failure.Outcome != action.Cancelled {
		t.Errorf("%+v", report)
	}
	if _, err := w.Call(t.Context(), w.script(""), Options{}); err == nil {
		t.Error("a closed table took a call")
	}
}

func TestACallAnswersBeforeClientsGiveUp(t *testing.T) {
	outside := newWorld(t)
	synctest.Test(t, func(t *testing.T) {
		w := world{New(outside.gate, queue.New(outside.gate)), t, outside.dir}
		defer w.Close()
		start := time.Now()
		report := w.must(w.Call(t.Context(), w.script(""), Options{}))
		if report.Done || report.State != queue.Waiting || time.Since(start) > 45*time.Second {
			t.Errorf("after %v: %+v", time.Since(start), report)
		}
		if !w.must(w.Wait(t.Context(), report.ID, Options{Stop: true})).Done {
			t.Error("its id does not collect it")
		}
	})
}

func TestUntilAnswersOnItsText(t *testing.T) {
	w := newWorld(t)
	w.setPatience(timeouts{most: time.Hour})
	request := w.script(`printf '\033[32mrea'; sleep 0.05; printf '\033[0mdy %s\n' $TOKEN` + "\n" + untilReleased + "echo building; sleep 0.05; echo ready again; sleep 600")
	id := w.must(w.Call(t.Context(), request, Options{Wait: new(time.Duration(0))})).ID
	w.allow()
	if report := w.must(w.Wait(t.Context(), id, Options{Until: "ready [redacted:TOKEN]\n"})); report.Done || text(report) != "ready [redacted:TOKEN]\n" {
		t.Fatalf("%q %+v", text(report), report)
	}
	if report := w.must(w.Call(t.Context(), request, Options{Until: "ready"})); !report.Joined {
		t.Fatalf("%+v", report)
	}
	if report := w.must(w.Wait(t.Context(), id, Options{Find: "FAKE-tok"})); report.Found.Lines != 0 {
		t.Fatalf("a search sees the value: %q", text(report))
	}
	w.release()
	if report := w.must(w.Wait(t.Context(), id, Options{Until: "ready"})); !strings.HasPrefix(text(report), "building\nready") {
		t.Fatalf("text that was reported already ended the wait: %q", text(report))
	}
	if report := w.must(w.Wait(t.Context(), id, Options{Find: "ready"})); report.Found.Lines != 2 || !strings.HasPrefix(text(report), "1: ready [redacted:TOKEN]\n3: ready") {
		t.Fatalf("%q", text(report))
	}
}

func TestTakingOutTerminalSequencesJoinsNoSecret(t *testing.T) {
	w := newWorld(t)
	reports, _ := w.start(w.script(`printf 'FAKE-\033]8;;http://x\007token\0337-123456\n'`))
	w.allow()
	if got := text(<-reports); got != "[redacted:TOKEN]\n" {
		t.Errorf("got %q", got)
	}
}

func TestLogsShareOneBound(t *testing.T) {
	table := &Table{}
	for range 3 {
		table.jobs = append(table.jobs, &job{table: table, changed: make(chan struct{})})
	}
	quiet, loud := table.jobs[0], table.jobs[1:]
	fmt.Fprintln(quiet, "listening")
	const lines = 1 << 16
	for _, j := range loud {
		for range 10 {
			fmt.Fprint(j, strings.Repeat("fifteen letters\n", lines))
		}
		fmt.Fprintln(j, strings.Repeat("é", 5000), "needle", strings.Repeat("é", 5000))
	}
	if total := len(loud[0].log.text) + len(loud[1].log.text); total > maxLogs {
		t.Errorf("%d bytes are kept", total)
	}
	if _, found := quiet.log.find("listening"); found != (Found{Lines: 1}) {
		t.Errorf("the quiet job: %+v", found)
	}
	output, found := loud[0].log.find("needle")
	if line := output.Text(MaxText); found.Dropped == 0 || !strings.HasPrefix(line, fmt.Sprint(10*lines+1, ": ...é")) || !strings.Contains(line, "needle") || len(line) > 2*maxLine {
		t.Errorf("%+v %q", found, line)
	}
}
