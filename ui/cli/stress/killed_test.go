//go:build linux

package stress

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"hush/runner/wire"
	"hush/ui/hushtest"
)

// serve has a child, a secret in a file and, with stand-ins, CA files. It takes no hint to end.
const serve = `#!/bin/sh
trap '' HUP
echo ran >> runs
sleep 300 &
echo "$DB_PASSWORD $SSL_CERT_FILE" > files.new && mv files.new files
wait
`

func newServer(t *testing.T) *hushtest.World {
	t.Parallel()
	w := newShop(t)
	w.Write("serve", serve)
	return w
}

var (
	serveCall    = args{"command": "./serve", "files": []string{"DB_PASSWORD"}}
	serveCommand = []string{"run", "--file", "DB_PASSWORD", "--", "./serve"}
)

// serving waits for serve to run under the process host, and returns a check that nothing is left of it.
func serving(t *testing.T, w *hushtest.World, host int) (nothingLeft func()) {
	t.Helper()
	hushtest.Await(t, "the command runs", func() bool { return exists(w.Path("files")) })
	files, processes := strings.Fields(w.Read("files")), descendants(host)
	if len(files) != 2 || w.Read(files[0]) != dbPassword || !exists(files[1]) || len(processes) < 3 {
		t.Fatalf("the command has the files %q, and there are the processes %v", files, processes)
	}
	must(t, os.Remove(w.Path("files")))
	return func() {
		t.Helper()
		hushtest.Await(t, "its processes end", func() bool { return !slices.ContainsFunc(processes, alive) })
		for _, file := range files {
			hushtest.Await(t, file+" goes", func() bool { return !exists(filepath.Dir(file)) })
		}
	}
}

func TestAWindowThatDiesLeavesNothingAndNothingRunsTwice(t *testing.T) {
	for name, end := range map[string]func(*hushtest.Terminal){
		"killed":  func(window *hushtest.Terminal) { _ = window.Process.Kill() },
		"hung up": (*hushtest.Terminal).HangUp,
	} {
		t.Run(name, func(t *testing.T) {
			w := newServer(t)
			w.Write("mark", "#!/bin/sh\necho ran >> marks\n")
			window, agent := w.Start(), w.MCP()
			running := agent.Go("hush_run", serveCall)
			answer(window, "./serve", "a") // so that nothing but hush's own care stops a second run
			toolGone := serving(t, w, window.Process.Pid)
			shell := w.With(agentShell).Start(serveCommand...)
			shellGone := serving(t, w, window.Process.Pid)
			waiting := agent.Go("hush_run", args{"command": "./mark"})
			window.See("1 request waiting")

			end(window)
			window.Wait()
			toolGone()
			shellGone()
			if reply := running.Wait(); !reply.IsError || !strings.Contains(reply.Text, "outcome is unknown") {
				t.Errorf("the tool call got: %s", reply.Text)
			}
			if exit := shell.See("outcome is unknown").Wait(); exit != 125 {
				t.Errorf("the agent's shell got exit %d", exit)
			}
			if name == "hung up" && exists(wire.Path(w.HushHome())) {
				t.Error("the socket is still there")
			}
			if reply := waiting.Wait(); !strings.HasPrefix(reply.Text, "waiting") || exists(w.Path("marks")) {
				t.Errorf("the waiting call got: %s", reply.Text)
			}

			next := w.Start()
			answer(next, "./mark", "y")
			if reply := agent.Call("hush_run", args{"command": "./mark"}); !strings.HasPrefix(reply.Text, "exit 0") {
				t.Errorf("in the next window it got: %s", reply.Text)
			}
			if runs, marks := w.Read("runs"), w.Read("marks"); runs != "ran\nran\n" || marks != "ran\n" {
				t.Errorf("two requests left %q, and one %q", runs, marks)
			}
		})
	}
}

// A hang-up comes as a failed read and as a signal, and a shell sends the signal again.
func TestALateHangUpLetsTheWindowFinishClosing(t *testing.T) {
	t.Parallel()
	w := newShop(t)
	w.Write("slow", "#!/bin/sh\ntrap ': > stopping' TERM\n: > started\nuntil [ -e released ]; do sleep 0.02; done\n")
	window := w.Start()
	w.MCP().Go("hush_run", args{"command": "./slow"})
	answer(window, "./slow", "y")
	hushtest.Await(t, "the command runs", func() bool { return exists(w.Path("started")) })
	window.HangUp()
	hushtest.Await(t, "it is asked to stop", func() bool { return exists(w.Path("stopping")) })
	_ = window.Process.Signal(syscall.SIGHUP)
	w.Write("released", "")
	if exit := window.Wait(); exit != 0 {
		t.Errorf("exit %d", exit)
	}
}

func TestAKilledAgentsCommandEndsWithIt(t *testing.T) {
	for name, start := range map[string]func(*hushtest.World) *os.Process{
		"tool call": func(w *hushtest.World) *os.Process {
			agent := w.MCP()
			agent.Go("hush_run", serveCall)
			return agent.Process
		},
		"shell": func(w *hushtest.World) *os.Process { return w.With(agentShell).Start(serveCommand...).Process },
	} {
		t.Run(name, func(t *testing.T) {
			w := newServer(t)
			window, agent := w.Start(), start(w)
			window.See("1 request waiting")
			must(t, agent.Kill())
			window.Gone("request waiting")

			agent = start(w)
			answer(window, "./serve", "a")
			nothingLeft := serving(t, w, window.Process.Pid)
			must(t, agent.Kill())
			nothingLeft()
			window.See("stopped").Press("q").Wait()

			agent = start(w) // with no window, the grant runs it in the agent's own hush
			nothingLeft = serving(t, w, agent.Pid)
			must(t, agent.Kill())
			nothingLeft()
			if runs := w.Read("runs"); runs != "ran\nran\n" {
				t.Errorf("two allowed requests left %q", runs)
			}
		})
	}
}
