package story

import (
	"strings"
	"testing"

	"hush/ui/hushtest"
)

// eachHiding runs test with a prefix that runs a command where the home cannot be seen.
func eachHiding(t *testing.T, test func(t *testing.T, s *shop, inside func(args ...string) hushtest.Result)) {
	needSandbox(t)
	t.Run("hush agent", func(t *testing.T) {
		s := newShop(t, "")
		test(t, s, func(args ...string) hushtest.Result { return s.Run(append([]string{"agent", "--"}, args...)...) })
	})
	for name, cover := range map[string][]string{"shown as empty": {"--tmpfs"}, "denied": {"--perms", "000", "--tmpfs"}} {
		t.Run(name, func(t *testing.T) {
			need(t, "bwrap")
			s := newShop(t, "")
			client := append(append([]string{"--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/"}, cover...), s.HushHome())
			if s.Exec("bwrap", append(client, "true")...).Exit != 0 {
				t.Skip("bubblewrap does not work here")
			}
			test(t, s, func(args ...string) hushtest.Result { return s.agent.Exec("bwrap", append(client, args...)...) })
		})
	}
}

const toolCalls = `{ echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
for tool in hush_list_secrets hush_list_sets hush_check_repo; do
	echo '{"jsonrpc":"2.0","id":"'$tool'","method":"tools/call","params":{"name":"'$tool'","arguments":{}}}'
done; until [ "$(wc -l <replies)" -ge 4 ]; do sleep 0.02; done; } 2>/dev/null | hush mcp >replies; cat replies; rm replies`

func TestListingsAskTheWindowWhereTheHomeIsHidden(t *testing.T) {
	eachHiding(t, func(t *testing.T, s *shop, inside func(...string) hushtest.Result) {
		s.Write("app.py", "import os\nkey = os.environ['STRIPE_SECRET_KEY']\n")
		commands := []string{"list", "list --set nope", "describe STRIPE_SECRET_KEY", "sets", "status --json", "team", "policy", "key", "scan --all"}
		script := "hush " + strings.Join(commands, "; echo exit $?\nhush ") + "\n"

		closed := inside("sh", "-c", "exec 2>&1\n"+script+"hush doctor; hush leaks; "+toolCalls).Stdout
		if strings.Count(closed, "cannot be read from here") != len(commands)+5 || strings.Contains(closed, "exit 0") {
			t.Errorf("with no window:\n%s", closed)
		}

		s.open()
		outside := s.agent.Exec("sh", "-c", script)
		if got := inside("sh", "-c", script); got != outside {
			t.Errorf("inside:\n%+v\noutside:\n%+v", got, outside)
		}
		s.Write("debug.log", "\n"+sessionSecret+"\n")
		gets(t, inside("hush", "leaks"), 1, "debug.log:2", "SESSION_SECRET")
		gets(t, inside("hush", "doctor"), 0, "1 set", "open")
		gets(t, inside("sh", "-c", toolCalls), 0, "4 secret(s) from shop", "1 set(s)", "0 variable(s) missing")
	})
}

func TestARunWaitsForALaterWindowWhereTheHomeIsHidden(t *testing.T) {
	eachHiding(t, func(t *testing.T, s *shop, inside func(...string) hushtest.Result) {
		s.Write("show", "#!/bin/sh\necho \"port $PORT\"\n")
		done := make(chan hushtest.Result, 1)
		s.Write("said.log", "")
		go func() { done <- inside("sh", "-c", "hush run -- ./show 2>said.log") }()
		hushtest.Await(t, "the wait", func() bool { return strings.Contains(s.Read("said.log"), "no window is open") })
		s.open().answer("y", "./show")
		gets(t, <-done, 0, "port 3000")
	})
}
