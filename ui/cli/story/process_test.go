package story

import (
	"strings"
	"testing"

	"hush/ui/hushtest"
)

func TestABackgroundChildLivesOnMasked(t *testing.T) {
	s := newShop(t, "")
	// The value is cut where hush ends: its first characters are written by then.
	const child = `(sleep 0.02; printf %.8s "$SESSION_SECRET"; read go <fifo; echo "${SESSION_SECRET#????????}"; echo "late $STRIPE_SECRET_KEY" >&2) &`
	s.Write("start", "#!/bin/sh\n"+child+"\n")
	gets(t, s.Exec("sh", "-c", "mkfifo fifo; hush run -- ./start >out.log 2>err.log; echo back; echo >fifo"), 0, "back")
	hushtest.Await(t, "its output", func() bool {
		return strings.Contains(s.Read("out.log"), "[redacted:SESSION_SECRET]") && strings.Contains(s.Read("err.log"), "late [redacted:STRIPE_SECRET_KEY]")
	})
	holdsNoSecret(t, s.Read("err.log"))

	term := s.StartCommand(s.Command("sh", "-c", "hush run -- ./start; echo back; echo >fifo; read wait"), 100, 30)
	term.See("back", "late [redacted:STRIPE_SECRET_KEY]")
}

func TestEveryDescriptorToHushsOutputIsMasked(t *testing.T) {
	s := newShop(t, "")
	s.Write("write", "#!/bin/sh\necho \"to $1: $SESSION_SECRET\" >&$1\n")
	gets(t, s.Exec("sh", "-c", "hush run -- ./write 3 3>&1; hush run -- ./write 7 7>&2; hush run -- ./write 0 0>&1; :"), 0, "to 3: [redacted", "to 7: [redacted")
	s.StartCommand(s.Command("sh", "-c", "hush run -- ./write 3 3>&1 >/dev/null; read wait"), 100, 30).See("to 3: [redacted")
}

func TestAClientsOtherChildrenAreAgents(t *testing.T) {
	s := newShop(t, "")
	s.Write("session", `mkfifo in; hush mcp <in >out & exec 3>in
echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' >&3
until [ -s out ]; do sleep 0.01; done
hush edit PORT --note connected; echo "exit $?"
$end; wait; rm in out
hush edit PORT --note gone; echo "then $?"`)
	s.Exec("sh", "-c", "ln -s /bin/sh qwen; ln -s /bin/sh code")
	gets(t, s.With("end=eval exec 3>&-").Exec("./qwen", "session"), 0, "started by qwen", "exit 1", "then 0")
	gets(t, s.With("end=eval kill -9 $!").Exec("./qwen", "session"), 0, "exit 1", "then 0")
	gets(t, s.With("end=eval exec 3>&-").Exec("./code", "session"), 0, "exit 0")
}

func TestWhatAClientLeavesInTheBackgroundIsAnAgents(t *testing.T) {
	s := newShop(t, "")
	s.Write("session", `mkfifo in; hush mcp <in >out & exec 3>in
echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' >&3
until [ -s out ]; do sleep 0.01; done
sh -c '(until [ -e orphaned ]; do sleep 0.01; done; hush edit PORT --note x; echo "exit $?") >said.new 2>&1 && mv said.new said &' 3>&-
: >orphaned; until [ -e said ]; do sleep 0.01; done; cat said`)
	s.Exec("ln", "-s", "/bin/sh", "qwen")
	gets(t, s.Exec("./qwen", "session"), 0, "started by qwen", "exit 1")
}

func TestAValueThatIsNotTextIsMaskedInTheBackgroundToo(t *testing.T) {
	s := newShop(t, "")
	s.Stdin("FAKE\xff\xfe1\xfd\xfc2").Must("add", "RAW_KEY")
	s.Write("start", "#!/bin/sh\n(read go <fifo; echo \"$RAW_KEY.\") &\n")
	gets(t, s.Exec("sh", "-c", "mkfifo fifo; hush run -- ./start >out.log 2>&1; echo >fifo"), 0)
	hushtest.Await(t, "its output", func() bool { return strings.HasSuffix(s.Read("out.log"), ".\n") })
	if got := s.Read("out.log"); got != "[redacted:RAW_KEY].\n" {
		t.Errorf("got %q", got)
	}
}
