package requests_test

import (
	"slices"
	"testing"

	"hush/runner/gatetest"
)

func TestARunningCommandShowsItsOutputAndCanBeStopped(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.Run(w.Script("serve", `seq 500; printf '10%%\r\033[32m99%%\033[0m\n'; echo "key: $API_KEY"; sleep 60`)))
	w.Press("y").See("1 running", "┆ 500", "┆ 99%", masked).Lacks("10%").Lacks("FAKE")
	w.Press("q").See("1 command is still running").Press("n", "x").See("Stop this command?").Press("y").See("stopped")
	if w.gets(c, masked); !c.result.Stopped {
		t.Fatalf("result: %+v", c.result)
	}
}

func TestTheCursorReturnsToTheTopWhenItsRequestIsWithdrawn(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.leak())
	w.Press("y")
	w.gets(c, masked)
	first := w.send(w.leak("first"))
	w.See("1 request waiting")
	second := w.send(w.leak("second"))
	w.See("2 requests waiting").Press("j")
	second.cancel()
	w.See("1 request waiting", "1 of 3")
	first.cancel()
	w.Gone("request waiting").See("OUTPUT, as the agent got it")
}

func TestQuittingStopsWhatRuns(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.Run(w.Script("serve", "echo up; sleep 60")))
	w.Press("y").See("┆ up").Press("q", "y").Quits()
	if <-c.done; c.err == nil {
		t.Fatal("the agent was not told that the outcome is unknown")
	}
}

func TestThePolicyIsEditedAndFollowsTheCommandLine(t *testing.T) {
	w := newWorld(t)
	w.Press("4").See("Nothing is waiting", "DENIED TO EVERYONE", "curl")
	w.Press("p").See("Allow a denied program").Press("d").Type("terraform").Press("enter").See("Denied terraform")
	w.Press("p", "a", "/").Type("curl").Press("enter").See("denied to everyone").Press("enter").See("TAKEN OFF THE LISTS")
	w.Press("p", "e").See("asks everyone")
	rules := w.Gate.Rules()
	if everyone, _ := rules.Lists.Denied(); !rules.AskEveryone || !slices.Contains(everyone, "terraform") || slices.Contains(everyone, "curl") {
		t.Fatalf("rules: %+v", rules)
	}
	gatetest.Must(t, w.Gate.AskEveryone(false))
	w.See("asks agents")
}

func TestASecondWindowTakesOverTheQueue(t *testing.T) {
	w := newWorld(t)
	c := w.send(w.leak())
	first := w.See("1 request waiting")
	w.Session = w.open().Press("4").See("Another window has the queue").Lacks("request waiting")
	first.Close()
	w.See("requests now come here", "1 request waiting").Press("enter")
	w.rest().Press("y")
	w.gets(c, masked)
}

func TestAWindowInAnAgentsShellTakesNoRequests(t *testing.T) {
	w := closedWorld(t)
	t.Setenv("CODEX_THREAD_ID", "1")
	w.Session = w.open()
	c := w.send(w.leak())
	w.Press("4").See("CODEX_THREAD_ID is set", "No requests here")
	w.rest().Lacks("request waiting").Press("p").See("Cannot use p (policy)")
	if c.ended() {
		t.Fatalf("the request was not held: %v", c.err)
	}
}
