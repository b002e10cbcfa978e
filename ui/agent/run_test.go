package agent_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/hushtest"
)

const (
	storyScript = "#!/bin/sh\necho run >> runs\necho connecting to $DB_HOST\necho oops here is the key: $STRIPE_SECRET_KEY >&2\n"
	storyResult = "exit 0 · injected 3 secret(s) · 1 value(s) masked in output\nconnecting to db.internal\noops here is the key: [redacted:STRIPE_SECRET_KEY]"
)

var story = args{"command": "./story"}

func isStory(t *testing.T, reply hushtest.Reply) {
	t.Helper()
	if reply.IsError || reply.Text != storyResult {
		t.Fatalf("got error=%v:\n%s", reply.IsError, reply.Text)
	}
}

func ranOnce(t *testing.T, w *hushtest.World) {
	t.Helper()
	if runs := w.Read("runs"); runs != "run\n" {
		t.Fatalf("the command's runs: %q", runs)
	}
}

func TestStoryInTheWindow(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	screen := w.Start().See("STRIPE_SECRET_KEY")
	pending := w.MCP().Go("hush_run", story)
	screen.See("1 request waiting").Press("4", "enter").See("Run this command with secrets?")
	time.Sleep(500 * time.Millisecond) // a new card ignores keys
	screen.Press("y")
	isStory(t, pending.Wait())
}

func TestWindowOpensAfterTheCall(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	c := w.MCP()
	held := succeeds(t, c.Call("hush_run", story), "waiting · id ", "ask the person to run `hush`")
	succeeds(t, c.Call(suggested(t, held, 0)), "waiting · id ", "ask the person to run `hush`")
	succeeds(t, c.Call("hush_run", args{"command": "./story", "why": "other words", "cwd": w.Dir}), held.Text[:22], "joined request")
	openWindow(t, w).allow()
	isStory(t, c.Call(suggested(t, held, 0)))
	isStory(t, c.Call(suggested(t, held, 0)))
	ranOnce(t, w)
}

func TestRepeatJoinsUntilCollected(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	c := w.MCP()
	succeeds(t, c.Call("hush_run", story), "waiting")
	window := openWindow(t, w)
	window.allow()
	hushtest.Await(t, "the command ends", func() bool { return len(window.Items()) == 0 })
	succeeds(t, c.Call("hush_run", story), storyResult, "joined request")
	ranOnce(t, w)
	isStory(t, window.allowed(c, "hush_run", story))
}

func TestCancelledCallNeverStarts(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	window, c := openWindow(t, w), w.MCP()
	pending := c.Go("hush_run", story)
	item := window.await(1)[0]
	c.Notify("notifications/cancelled", args{"requestId": pending.ID})
	window.await(0)
	if err := window.Resolve(item, runner.Answer{Verdict: runner.Once}); err == nil {
		t.Fatal("a cancelled request was allowed")
	}
	isStory(t, window.allowed(c, "hush_run", story))
	ranOnce(t, w)
	if strings.Contains(c.Frames(), fmt.Sprintf(`"id":%d,`, pending.ID)) {
		t.Errorf("the cancelled call was answered:\n%s", c.Frames())
	}
}

func TestDenialAndFailure(t *testing.T) {
	w := newShop(t)
	w.Write("fail", "#!/bin/sh\necho no; exit 3\n")
	window, c := openWindow(t, w), w.MCP()
	pending := c.Go("hush_run", args{"command": "./fail"})
	window.answer(runner.Answer{Verdict: runner.Deny, Message: "use staging"})
	fails(t, pending.Wait(), "denied: ", "use staging", "next: ")
	fails(t, window.allowed(c, "hush_run", args{"command": "./fail"}), "exit 3 · injected 3 secret(s) · 0 value(s) masked in output\nno")
	fails(t, c.Call("hush_run", args{"command": "curl"}), "refused: curl is denied", "next: use hush_request")
	fails(t, c.Call("hush_run", args{"command": "./fail", "only": []string{"NOPE"}}), "refused: ", "hush_list_secrets shows the names")
	fails(t, c.Call("hush_job", args{"id": "nope"}), "failed: no request has that id")
}

func TestJobStopsOrWithdraws(t *testing.T) {
	w := newShop(t)
	started, ended := sleeper(t, w)
	c := w.MCP()
	_, job := suggested(t, c.Call("hush_run", args{"command": "./sleeper"}), 0)
	succeeds(t, c.Call("hush_job", args{"id": job["id"], "stop": true}), "stopped · cancelled", "nothing was done")

	held := c.Call("hush_run", args{"command": "./sleeper"})
	window := openWindow(t, w)
	if err := window.Resolve(window.await(1)[0], runner.Answer{Verdict: runner.Once}); err != nil {
		t.Fatal(err)
	}
	started()
	running := succeeds(t, c.Call(suggested(t, held, 0)), "running · id ", "\nup\n")
	stopped := succeeds(t, c.Call(suggested(t, running, 1)), "stopped · exit 143")
	if strings.Contains(stopped.Text, "\nup") {
		t.Errorf("old output was repeated:\n%s", stopped.Text)
	}
	ended()
}

func TestStoppedInTheWindow(t *testing.T) {
	w := newShop(t)
	started, _ := sleeper(t, w)
	window, c := openWindow(t, w), w.MCP()
	pending := c.Go("hush_run", args{"command": "./sleeper"})
	window.allow()
	started()
	window.Stop(window.Items()[0].ID)
	fails(t, pending.Wait(), "stopped by the person · exit 143", "\nup\n")

	succeeds(t, window.allowed(c, "hush_run", args{"command": "./sleeper", "until": "up\n"}), "running")
	window.Close()
	fails(t, c.Call("hush_run", args{"command": "./sleeper"}), "unknown: the hush window closed", "\nup\n", "next: check what it did")
}

func TestRunEndsWithTheServer(t *testing.T) {
	for name, end := range map[string]func(*hushtest.Client){
		"input closed": (*hushtest.Client).Close,
		"SIGTERM":      func(c *hushtest.Client) { _ = c.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(c *hushtest.Client) { _ = c.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newShop(t)
			started, ended := sleeper(t, w)
			window, c := openWindow(t, w), w.MCP()
			c.Go("hush_run", args{"command": "./sleeper"})
			window.answer(runner.Answer{Verdict: runner.Always})
			started()
			end(c)
			ended()

			// With no window the grant lets it run in the server's own process.
			window.Close()
			_ = os.Remove(w.Path("pid"))
			c = w.MCP()
			c.Go("hush_run", args{"command": "./sleeper"})
			started()
			end(c)
			ended()
		})
	}
}

func TestRunArguments(t *testing.T) {
	w := newShop(t)
	w.Write("sub/show", "#!/bin/sh\necho \"$1|$DB_HOST|$EXTRA|$CODE|$(cat)|$(cat \"$DB_PASSWORD\")|${STRIPE_SECRET_KEY:-none}|${PWD##*/}\"\n")
	w.Write("issue", "#!/bin/sh\necho FAKE-issued-token-77aa\n")
	window, c := openWindow(t, w), w.MCP()
	succeeds(t, window.allowed(c, "hush_run", args{
		"command": "./show", "args": []string{"a b"}, "cwd": "sub", "only": []string{"DB_HOST"}, "env": args{"EXTRA": "x", "DB_HOST": "other"},
		"stdin": "STRIPE_SECRET_KEY", "files": []string{"DB_PASSWORD"}, "ask": []string{"CODE"}, "sets": []string{"shop"}, "why": nil,
	}, "CODE", "493817"), "exit 0", "a b|other|x|[redacted:CODE]|[redacted:STRIPE_SECRET_KEY]|[redacted:DB_PASSWORD]|none|sub")
	succeeds(t, window.allowed(c, "hush_run", args{"command": "./issue", "capture": "ISSUED"}), "exit 0", "captured ISSUED")
	succeeds(t, c.Call("hush_describe_secret", args{"key": "ISSUED"}), "ISSUED is set", "length: 22")
	// A command never reads the protocol's stream.
	succeeds(t, window.allowed(c, "hush_run", args{"command": "cat"}), "exit 0")
}

func TestLargeOutputIsMaskedThenCut(t *testing.T) {
	w := newShop(t)
	w.Write("flood", "#!/bin/sh\necho first\nyes \"é$STRIPE_SECRET_KEY\" | head -n 100000 | tr -d '\\n'\nprintf '\\377\\nlast\\n'\n")
	window, c := openWindow(t, w), w.MCP()
	text := succeeds(t, window.allowed(c, "hush_run", args{"command": "./flood"}), "exit 0", "output\nfirst\n", " bytes dropped ...]\n").Text
	if len(text) > 10_000 || len(text) < 9_000 || !utf8.ValidString(text) || !strings.Contains(text, "\nlast\nnext: hush_job") || strings.Contains(text, "FAKE") {
		t.Errorf("%d bytes:\n%s", len(text), text)
	}
}

func TestTwentyCallsFromThreeServers(t *testing.T) {
	w := newShop(t)
	w.Write("each", "#!/bin/sh\necho $1 >> runs\necho call $1 $DB_PASSWORD\n")
	window := openWindow(t, w)
	servers := []*hushtest.Client{w.MCP(), w.MCP(), w.MCP()}
	var calls []*hushtest.Pending
	for i := range 20 {
		calls = append(calls, servers[i%3].Go("hush_run", args{"command": "./each", "args": []string{fmt.Sprint(i)}}))
	}
	denied := func(item queue.Item) bool { return item.Plan.Summary == "./each 7" }
	for _, item := range window.await(20) {
		answer := runner.Answer{Verdict: runner.Once}
		if denied(item) {
			answer.Verdict = runner.Deny
		}
		if err := window.Resolve(item, answer); err != nil {
			t.Fatal(err)
		}
	}
	for i, call := range calls {
		if i == 7 {
			fails(t, call.Wait(), "denied")
		} else {
			succeeds(t, call.Wait(), "exit 0", fmt.Sprintf("\ncall %d [redacted:DB_PASSWORD]", i))
		}
	}
	if runs := strings.Fields(w.Read("runs")); len(runs) != 19 {
		t.Errorf("runs: %v", runs)
	}
}

func TestLongCommand(t *testing.T) {
	w := newShop(t)
	w.Write("serve", "#!/bin/sh\nseq 4000; echo 'FAIL: adds tax'; seq 4000; printf '\\033[32mready\\033[0m\\n'; sleep 600\n")
	window, c := openWindow(t, w), w.MCP()
	fails(t, c.Call("hush_run", args{"command": "./serve", "wait": -1}), `failed: the argument "wait" must be a number of seconds`)
	started := succeeds(t, window.allowed(c, "hush_run", args{"command": "./serve", "until": "ready"}), "running · id ", "\nFAIL: adds tax\n", "\nready\n", `"find"`)
	id := strings.Fields(started.Text)[3]
	succeeds(t, c.Call("hush_job", args{"id": id, "wait": 0}), "running · id ")
	succeeds(t, c.Call("hush_job", args{"id": id, "find": "3999"}), "running · id ", "\n3999: 3999\n8000: 3999\n", "2 line(s)")
	succeeds(t, c.Call("hush_job", args{"id": id, "stop": true}), "stopped · exit 143 (signal SIGTERM)")
}
