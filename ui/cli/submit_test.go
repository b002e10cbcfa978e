package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"hush/ui/hushtest"
)

const agentShell = "CODEX_THREAD_ID=1"

func TestOneTimeValueIsTypedAndMasked(t *testing.T) {
	t.Parallel()
	withToken(t).Start("run", "--ask", "CODE", "--", "printenv", "CODE").See("Value of CODE").Type("FAKE-135790\r").See("[redacted:CODE]")
}

func TestAgentIsToldAtOnceAndCanWithdraw(t *testing.T) {
	t.Parallel()
	w := withToken(t)
	agent := w.With(agentShell).Start("run", "--", "touch", "ran").See("no window is open")
	if status := w.Must("status", "--short").Stdout; !strings.Contains(status, "1 waiting") {
		t.Errorf("status: %q", status)
	}
	if exit := agent.Press("ctrl+c").Wait(); exit != exitInterrupted {
		t.Errorf("exit %d:\n%s", exit, agent.Screen())
	}
	if _, err := os.Stat(w.Path("ran")); err == nil || !strings.Contains(w.Must("log").Stdout, "cancelled") {
		t.Errorf("ran: %v; log:\n%s", err == nil, w.Must("log").Stdout)
	}
}

func TestAgentsShellGoesThroughTheWindow(t *testing.T) {
	t.Parallel()
	w := withToken(t)
	w.Write("show", "#!/bin/sh\necho \"key $TOKEN\"; exit 3\n")
	window := w.Start().See("TOKEN")
	openCard := func(text string) *hushtest.Terminal {
		window.See("1 request waiting").Press("4", "enter").See(text)
		time.Sleep(400 * time.Millisecond) // a new card ignores keys
		return window
	}

	agent := w.With(agentShell).Start("run", "--why", "to show the key", "--", "./show").See("waiting for approval")
	openCard("to show the key").Press("y")
	if exit := agent.See("key [redacted:TOKEN]").Wait(); exit != 3 {
		t.Errorf("exit %d", exit)
	}

	window.Gone("1 request waiting")
	agent = w.With(agentShell).Start("add", "OTHER", "--why", "for the tests").See("waiting for approval")
	openCard("for the tests").Paste("FAKEother0123456789").Press("enter")
	agent.See("the person saved OTHER in set shop")
}

func TestAHangUpEndsAWaitingRequest(t *testing.T) {
	t.Parallel()
	w := withToken(t).With(agentShell)
	const script = `hush run -- true 2>err & until [ -s err ]; do sleep 0.01; done; kill -HUP $!; wait $!`
	if exit := w.Exec("sh", "-c", script).Exit; exit != 128+int(syscall.SIGHUP) {
		t.Errorf("exit %d", exit)
	}
}
