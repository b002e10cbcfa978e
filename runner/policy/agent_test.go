package policy

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDetectAgent(t *testing.T) {
	for _, c := range []struct {
		env      string
		terminal bool
		want     Agent
	}{
		{"", false, Agent{}},
		{"CLAUDECODE=1", true, Agent{}},
		{"CLAUDECODE=1", false, Agent{"claude", "CLAUDECODE"}},
		{"CLAUDECODE=1 CLAUDE_CODE_CHILD_SESSION=1", true, Agent{"claude", "CLAUDE_CODE_CHILD_SESSION"}},
		{"CLAUDECODE=1 CODEX_SANDBOX=seatbelt", false, Agent{"codex", "CODEX_SANDBOX"}},
		{"CURSOR_TRACE_ID=1 GEMINI_CLI=", false, Agent{}},
		{"CURSOR_EXTENSION_HOST_ROLE=user", false, Agent{}},
		{"CURSOR_EXTENSION_HOST_ROLE=agent-exec", false, Agent{"cursor", "CURSOR_EXTENSION_HOST_ROLE"}},
		{"GEMINI_CLI=1 QWEN_CODE=1", true, Agent{"qwen", "QWEN_CODE"}},
		{"AGENT=build-7", false, Agent{}},
		{"AGENT=amp", true, Agent{"amp", "AGENT"}},
		{"AGENT=1", true, Agent{"agent", "AGENT"}},
		{"AI_AGENT=github_copilot_vscode_agent", true, Agent{"copilot", "AI_AGENT"}},
		{"AI_AGENT=Claude-code_2", true, Agent{"claude", "AI_AGENT"}},
		{"AI_AGENT=\x1b[2J", true, Agent{"agent", "AI_AGENT"}},
	} {
		env := map[string]string{}
		for entry := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		if got, found := DetectAgent(func(name string) string { return env[name] }, c.terminal); got != c.want || found != (c.want != Agent{}) {
			t.Errorf("%q, terminal %v: got %v", c.env, c.terminal, got)
		}
	}
}

func TestPeer(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	address := &net.UnixAddr{Name: "socket", Net: "unix"}
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.DialUnix("unix", nil, address)
	if err != nil {
		t.Fatal(err)
	}
	if pid, uid, err := Peer(conn); err != nil || pid != os.Getpid() || uid != os.Getuid() {
		t.Errorf("pid %d, uid %d, %v", pid, uid, err)
	}
	_ = conn.Close()
	if _, _, err := Peer(conn); err == nil {
		t.Error("a closed connection has a peer")
	}
}

func TestBehindLooksPastShells(t *testing.T) {
	shell := exec.Command("sh", "-c", "echo; read line")
	input, _ := shell.StdinPipe()
	output, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = output.Read(make([]byte, 1))
	if got, want := Behind(shell.Process.Pid), Ancestors(os.Getpid())[0]; got != want || got.Name != filepath.Base(os.Args[0]) {
		t.Errorf("got %v, want %v", got, want)
	}
	_, _ = input.Close(), shell.Wait()
	if got := Behind(shell.Process.Pid); got.Name != "" {
		t.Errorf("an ended process is %v", got)
	}
}

func TestANodeClientIsNamedForItsScript(t *testing.T) {
	for line, want := range map[string]string{
		"node --max-old-space-size=8192 /usr/bin/gemini -p hi":        "gemini",
		"node /usr/lib/node_modules/@github/copilot/index.js":         "copilot",
		"/usr/bin/node /app/node_modules/.bin/qwen":                   "qwen",
		"node /a/node_modules/x/node_modules/opencode-ai/bin/main.js": "opencode-ai",
		"/usr/local/bin/copilot --allow-all":                          "copilot",
		"/usr/local/bin/copilot explain":                              "copilot",
		"node agent.mjs":                                              "agent",
		"":                                                            "node",
	} {
		if got := scriptName(strings.Fields(line)); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestNeedsOutside(t *testing.T) {
	for line, want := range map[string]string{
		"npm test": "", "echo docker": "", "docker compose up": "docker", "env A=1 timeout 5 sudo ls": "sudo", "nice /usr/bin/podman ps": "podman",
	} {
		if c, _ := Inspect(strings.Fields(line), "/", ""); c.NeedsOutside() != want {
			t.Errorf("%q: got %q", line, c.NeedsOutside())
		}
	}
}
