package cli

import (
	"strings"
	"testing"

	"hush/ui/hushtest"
)

func TestCtrlCEndsTheCallingLoop(t *testing.T) {
	const waits = `sh -c 'echo ready; exec sleep 60'`
	for name, c := range map[string]struct{ command, ready string }{
		"on the terminal":    {"$HUSH run -- " + waits, "ready"},
		"in a pipeline":      {"true | $HUSH run -- " + waits, "ready"},
		"at a prompt":        {"$HUSH add NAME", "Value of NAME"},
		"at a run's prompt":  {"$HUSH run --ask CODE -- true", "Value of CODE"},
		"awaiting an answer": {agentShell + " $HUSH run -- true", "no window is open"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withToken(t).With("HUSH=" + hushtest.Binary(t))
			term := w.StartCommand(w.Command("bash", "-c", c.command+"; echo carried on"), 100, 30)
			if term.See(c.ready).Press("ctrl+c").Wait(); strings.Contains(term.Screen(), "carried on") {
				t.Error(term.Screen())
			}
		})
	}
}

func TestACommandThatHandlesCtrlCKeepsItsExitCode(t *testing.T) {
	t.Parallel()
	w := withToken(t).With("HUSH=" + hushtest.Binary(t))
	const script = `$HUSH run -- sh -c 'trap "exit 130" INT; echo ready; while :; do sleep 0.05; done'; echo "exit $?"`
	w.StartCommand(w.Command("bash", "-c", script), 100, 30).See("ready").Press("ctrl+c").See("exit 130")
}

func TestACrashIsNamed(t *testing.T) {
	t.Parallel()
	if got := withToken(t).Run("run", "--", "sh", "-c", "kill -SEGV $$"); got.Exit != 139 || !strings.Contains(got.Stderr, "segmentation fault") {
		t.Errorf("%+v", got)
	}
}
