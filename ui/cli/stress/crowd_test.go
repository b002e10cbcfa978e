//go:build linux

package stress

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hush/ui/hushtest"
)

var soak = flag.Duration("soak", 0, "how long to keep 50 agents busy, such as 3m")

// footprint is what a process holds.
type footprint struct{ kib, files int }

func footprintOf(pid int) footprint {
	kib, _ := strconv.Atoi(status(pid, "RssAnon"))
	// Only root may list hush's descriptors, but since Linux 6.2 the folder's size counts them.
	dir := fmt.Sprintf("/proc/%d/fd", pid)
	files, err := os.ReadDir(dir)
	if info, statErr := os.Stat(dir); err != nil && statErr == nil {
		return footprint{kib, int(info.Size())}
	}
	return footprint{kib, len(files)}
}

func TestFiftyAgentsLeaveMemoryAndOpenFilesFlat(t *testing.T) {
	w := newShop(t)
	w.Write("show", "#!/bin/sh\nseq 5000; cat \"$DB_PASSWORD\"; echo \" for $1\"\n")
	api := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(reply, request.Header.Get("X-Key")+" for "+request.URL.RawQuery)
	}))
	defer api.Close()
	run := func(n string) args {
		return args{"command": "./show", "args": []string{"-n" + n}, "files": []string{"DB_PASSWORD"}}
	}
	request := func(n string) args { return args{"url": api.URL + "?-n" + n, "headers": args{"X-Key": "$DB_PASSWORD"}} }

	window, agents := w.Start(), make([]*hushtest.Client, 50)
	for i := range agents {
		agents[i] = w.MCP()
	}
	first := agents[0].Go("hush_run", run(""))
	answer(window, "./show", "w", "t")
	first.Wait()
	first = agents[0].Go("hush_request", request(""))
	answer(window, "X-Key", "t")
	first.Wait()
	pid := window.Process.Pid
	idle := footprintOf(pid)

	// Each agent has a command run and a call made, one refused, and one that it withdraws.
	var memory []int
	for start := time.Now(); len(memory) < 6 || time.Since(start) < *soak; {
		var calls [][4]*hushtest.Pending
		for i, agent := range agents {
			n := strconv.Itoa(i)
			calls = append(calls, [4]*hushtest.Pending{
				agent.Go("hush_run", run(n)), agent.Go("hush_request", request(n)),
				agent.Go("hush_run", args{"command": "curl"}), agent.Go("hush_run", args{"command": "true"}),
			})
		}
		window.See("50 requests waiting")
		for i, call := range calls {
			want := "[redacted:DB_PASSWORD] for -n" + strconv.Itoa(i)
			for j, want := range []string{want, want, "denied by policy"} {
				if reply := call[j].Wait(); !strings.Contains(reply.Text, want) {
					t.Fatalf("want %q, got %.300s", want, reply.Text)
				}
			}
			agents[i].Notify("notifications/cancelled", args{"requestId": call[3].ID})
		}
		window.Gone("requests waiting").Gone("request waiting")
		hushtest.Await(t, "the window closes what it opened", func() bool { return footprintOf(pid).files <= idle.files })
		memory = append(memory, footprintOf(pid).kib)
	}

	// The collector makes memory swing, so the low points are compared.
	third := len(memory) / 3
	early, late := slices.Min(memory[third:2*third]), slices.Min(memory[2*third:])
	t.Logf("%d requests; open files %d before, %d after; private memory %d KiB before, then %d, %d and %d by thirds, at most %d; peak resident %s KiB; one agent has %+v",
		200*len(memory), idle.files, footprintOf(pid).files, idle.kib, slices.Min(memory[:third]), early, late, slices.Max(memory),
		status(pid, "VmHWM"), footprintOf(agents[1].Process.Pid))
	if late > early*3/2 {
		t.Errorf("memory grew, in KiB: %v", memory)
	}
	if !hushtest.Eventually(func() bool { return len(descendants(pid)) == 0 }) {
		t.Errorf("processes are left: %v", descendants(pid))
	}
}
