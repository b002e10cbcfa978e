//go:build linux

package stress

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hush/runner/deliver/database/databasetest"
	"hush/runner/sandbox"
	"hush/ui/hushtest"
)

// job notes its start and what it was given, then holds a database connection for a while.
const job = `#!/bin/sh
echo "$1 $$ $DATABASE_URL $SSL_CERT_FILE $INSIDE_HUSH_RUN" >> jobs
"$PSQL" "$DATABASE_URL" -Atc "select pg_sleep(0.2)" && echo >> queried
`

// link stands between hush and the database, so that the test can take the server away.
type link struct {
	mu    sync.Mutex
	conns []net.Conn
}

func newLink(t *testing.T, server string) (*link, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	l := &link{}
	t.Cleanup(func() { _ = listener.Close(); l.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			l.mu.Lock()
			l.conns = append(l.conns, near, far)
			l.mu.Unlock()
			go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		}
	}()
	return l, listener.Addr().String()
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.conns = nil
}

func TestKillingWindowsAgentsAndServersAtRandomLeavesNothing(t *testing.T) {
	psql, stored := databasetest.Program(t, "psql"), must1(url.Parse(databasetest.Postgres(t).URL()))
	var server *link
	server, stored.Host = newLink(t, stored.Host)
	w := newShop(t).With("PSQL=" + psql)
	w.Must("rm", "DB_PASSWORD")
	w.Stdin(stored.String()).Must("add", "DATABASE_URL")
	w.Write("job", job)
	mounts := must1(os.ReadFile("/proc/self/mountinfo"))

	window := w.Start().Resize(110, 40)
	first := w.With(agentShell).Start("run", "--", "./job", "first")
	window.See("1 request waiting").Press("4", "enter").See("[y] once")
	time.Sleep(rest)
	window.Press("o").See("[ ] app@")
	time.Sleep(rest)
	window.Press("space").See("[x] app@").Press("y")
	first.Wait()

	random, jobs := rand.New(rand.NewPCG(1, 2)), 0
	// round starts commands from shells and through a tool, lets harm strike, and waits for all of them.
	round := func(harm func(shells []*exec.Cmd, tool *hushtest.Client)) {
		var shells []*exec.Cmd
		tool := w.MCP()
		var calls []*hushtest.Pending
		for i := range 4 {
			jobs++
			shell := w.With(agentShell).Command("hush", "run", fmt.Sprint("--dotenv=", i == 0), "--", "./job", fmt.Sprint("shell", jobs))
			must(t, shell.Start())
			shells = append(shells, shell)
			if sandbox.Available() == nil {
				calls = append(calls, tool.Go("hush_run", args{"command": "./job", "args": []string{fmt.Sprint("tool", jobs)}}))
			}
		}
		harm(shells, tool)
		for _, shell := range shells {
			_ = shell.Wait()
		}
		for _, call := range calls {
			if alive(tool.Process.Pid) {
				call.Wait()
			}
		}
		_ = tool.Process.Kill()
	}
	harmless := func([]*exec.Cmd, *hushtest.Client) {}
	settled := func() footprint {
		round(harmless)
		window.Gone("running")
		return footprintOf(window.Process.Pid)
	}
	before := settled()
	for start, rounds := time.Now(), 0; rounds < 8 || time.Since(start) < *soak; rounds++ {
		round(func(shells []*exec.Cmd, tool *hushtest.Client) {
			time.Sleep(time.Duration(random.IntN(250)) * time.Millisecond)
			switch kind := rounds % 4; {
			case kind == 0 && (rounds < 4 || time.Since(start) < *soak/2): // the last window must age too
				_ = window.Process.Kill()
				window.Wait()
				window = w.Start().See("DATABASE_URL")
			case kind == 1:
				_ = shells[random.IntN(len(shells))].Process.Signal(syscall.SIGKILL)
			case kind == 2:
				_ = tool.Process.Kill()
				hushtest.Await(t, "the agent ends", func() bool { return !alive(tool.Process.Pid) })
			default:
				server.cut()
			}
		})
	}
	after := settled()
	hushtest.Await(t, "the window closes what it opened", func() bool { return footprintOf(window.Process.Pid).files <= before.files })
	t.Logf("%d commands, %d of which finished a query; the window had %+v at first and %+v at last", strings.Count(w.Read("jobs"), "\n"), len(w.Read("queried")), before, after)
	if after.kib > 2*before.kib {
		t.Error("its memory grew")
	}

	var started []string
	for line := range strings.Lines(w.Read("jobs")) {
		var name, address, certificates, record string
		var pid int
		must1(fmt.Sscan(line, &name, &pid, &address, &certificates, &record))
		if slices.Contains(started, name) {
			t.Errorf("%s ran twice", name)
		}
		started = append(started, name)
		hushtest.Await(t, name+" leaves no process or file", func() bool {
			cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			return !strings.Contains(string(cmdline), "./job") && !exists(filepath.Dir(certificates)) && !exists(filepath.Dir(record))
		})
	}
	hushtest.Await(t, "the link goes", func() bool { return !exists(w.Path(".env")) })
	// A watchdog clears up, and is reaped, just after its run has answered.
	if !hushtest.Eventually(func() bool { return len(descendants(window.Process.Pid))+len(must1(os.ReadDir(w.Path("tmp")))) == 0 }) {
		t.Errorf("left: the processes %v and the files %v", descendants(window.Process.Pid), must1(os.ReadDir(w.Path("tmp"))))
	}
	if now := must1(os.ReadFile("/proc/self/mountinfo")); strings.Count(string(now), "hush") != strings.Count(string(mounts), "hush") {
		t.Errorf("a mount is left:\n%s", now)
	}
}

func must1[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
