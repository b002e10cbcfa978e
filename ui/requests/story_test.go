package requests_test

import (
	"strings"
	"testing"
	"time"

	"hush/runner/approval"
	"hush/ui/hushtest"
)

// rest is a little longer than a card ignores keys.
const rest = approval.QuietTime + 20*time.Millisecond

const storyResult = `exit 0 · injected 3 secret(s) · 1 value(s) masked in output
connecting to db.internal
oops here is the key: [redacted:STRIPE_SECRET_KEY]`

var storyCall = hushtest.Args{"command": "awk", "args": []string{
	`BEGIN { print "connecting to " ENVIRON["DB_HOST"]; print "oops here is the key: " ENVIRON["STRIPE_SECRET_KEY"]; print "ran" >> "runs" }`,
}}

func importedProject(t *testing.T) *hushtest.World {
	t.Parallel()
	w := hushtest.New(t)
	w.Write(".env", "STRIPE_SECRET_KEY=sk_test_FAKE4eC39HqLyjWDarjtT1zdp7dc\nDB_HOST=db.internal\nPORT=3000\n")
	w.Must("import", ".env")
	return w
}

func allowOnce(window *hushtest.Terminal) {
	window.See("1 request waiting").Press("4", "enter").See("[y] once")
	time.Sleep(rest)
	window.Press("y")
}

func wantStory(t *testing.T, reply hushtest.Reply) {
	t.Helper()
	if reply.IsError || !strings.Contains(reply.Text, storyResult) {
		t.Fatalf("the agent got:\n%s", reply.Text)
	}
}

func TestAnAgentsCommandIsApprovedInTheWindowAndComesBackMasked(t *testing.T) {
	w := importedProject(t)
	window, agent := w.Start().See("STRIPE_SECRET_KEY"), w.MCP()
	for _, size := range [][2]int{{80, 24}, {60, 20}} {
		window.Resize(size[0], size[1])
		call := agent.Go("hush_run", storyCall)
		allowOnce(window)
		wantStory(t, call.Wait())
		window.Gone("request waiting")
	}
	if window.Press("q").Wait() != 0 || strings.Contains(window.Output()+agent.Frames(), "FAKE") {
		t.Fatal("the window failed, or a value was shown")
	}
}

func TestTheWindowOpensAfterTheCallAndARepeatRunsOnce(t *testing.T) {
	w := importedProject(t)
	agent := w.MCP()
	if held := agent.Call("hush_run", storyCall); held.IsError || !strings.HasPrefix(held.Text, "waiting") {
		t.Fatalf("with no window the agent got:\n%s", held.Text)
	}
	window := w.Start().See("1 request waiting")
	repeat := agent.Go("hush_run", storyCall)
	allowOnce(window)
	reply := repeat.Wait()
	for line := range strings.SplitSeq(storyResult, "\n") {
		if !strings.Contains(reply.Text, line) {
			t.Fatalf("the agent got:\n%s", reply.Text)
		}
	}
	if runs := w.Read("runs"); runs != "ran\n" {
		t.Fatalf("the command left %q", runs)
	}
}

func TestKeysAndAPasteOnARealTerminalDoNotAnswer(t *testing.T) {
	w := importedProject(t)
	window := w.Start().See("STRIPE_SECRET_KEY")
	call := w.MCP().Go("hush_run", storyCall)
	window.See("1 request waiting").Paste("4\ry").Type("4\ryyy").See("[y] once")
	time.Sleep(rest)
	window.Paste("y")
	time.Sleep(2 * rest)
	window.Press("n")
	if reply := call.Wait(); !reply.IsError || !strings.Contains(reply.Text, "denied") {
		t.Fatalf("the agent got:\n%s", reply.Text)
	}
}
