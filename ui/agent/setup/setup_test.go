package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hush/vault/safefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o700))
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// newMachine has an empty home, and /bin/sh standing for hush.
func newMachine(t testing.TB) Machine {
	home := t.TempDir()
	return Machine{Home: home, Hush: "/bin/sh", HushHome: filepath.Join(home, ".local/share/hush"), OS: "linux"}
}

// serverOnly returns a client that gets hush's entry and nothing else.
func serverOnly(m Machine, name string) Client {
	c := must(m.Find(name))
	c.steps = nil
	return c
}

// shortened elides Codex's list of variables.
func shortened(text string) string {
	return regexp.MustCompile(`\["HUSH_IDENTITY",.*"SSH_AUTH_SOCK",.*"VIRTUAL_ENV",.*?\]`).ReplaceAllString(text, "[…]")
}

func wantStatus(t *testing.T, c Client, want Status) {
	t.Helper()
	if want == Registered && c.runsHook != nil {
		want = Untrusted // these tests do not play the person who trusts it
	}
	if got, err := c.Status(); got != want || err != nil {
		t.Errorf("%s is %q (%v), want %q", c.Name, got, err, want)
	}
}

func TestEachClientGetsItsOwnFileAndShape(t *testing.T) {
	const entry, typed = `{"hush":{"args":["mcp"],"command":"/bin/sh"}}}`, `{"hush":{"args":["mcp"],"command":"/bin/sh","type":"stdio"}}}`
	const support = "Library/Application Support/"
	want := map[string]struct{ linux, darwin, content string }{
		"claude-code":    {".claude.json", "", `{"mcpServers":` + typed},
		"codex":          {".codex/config.toml", "", `{"mcp_servers":{"hush":{"args":["mcp"],"command":"/bin/sh","env_vars":[…]}}}`},
		"cursor":         {".cursor/mcp.json", "", `{"mcpServers":` + entry},
		"vscode":         {".config/Code/User/mcp.json", support + "Code/User/mcp.json", `{"servers":` + typed},
		"gemini":         {".gemini/settings.json", "", `{"mcpServers":` + entry},
		"opencode":       {".config/opencode/opencode.json", "", `{"mcp":{"hush":{"command":["/bin/sh","mcp"],"type":"local"}}}`},
		"copilot":        {".copilot/mcp-config.json", "", `{"mcpServers":{"hush":{"args":["mcp"],"command":"/bin/sh","tools":["*"],"type":"local"}}}`},
		"qwen":           {".qwen/settings.json", "", `{"mcpServers":` + entry},
		"devin":          {".config/devin/mcp_config.json", "", `{"mcpServers":` + entry},
		"vscode-server":  {".vscode-server/data/User/mcp.json", "", `{"servers":` + typed},
		"zed":            {".config/zed/settings.json", "", `{"context_servers":` + entry},
		"windsurf":       {".codeium/windsurf/mcp_config.json", "", `{"mcpServers":` + entry},
		"claude-desktop": {".config/Claude/claude_desktop_config.json", support + "Claude/claude_desktop_config.json", `{"mcpServers":` + entry},
		"zut": {".local/state/zut/extensions/hush/extension.json", support + "zut/extensions/hush/extension.json",
			`{"args":["zut"],"description":"Use secrets without seeing them","exec":"/bin/sh","name":"hush"}`},
	}
	for _, system := range []string{"linux", "darwin"} {
		for name, w := range want {
			m := newMachine(t)
			m.OS = system
			path := filepath.Join(m.Home, w.linux)
			if system == "darwin" && w.darwin != "" {
				path = filepath.Join(m.Home, w.darwin)
			}
			c := serverOnly(m, name)
			plan := must(c.Add(false))
			check(t, must(c.Remove()).Apply())
			if len(must(os.ReadDir(m.Home))) > 0 || len(m.Installed()) > 0 || !strings.HasPrefix(plan.Preview, path+"\n  + ") {
				t.Fatalf("%s: planning wrote something, or the preview is wrong: %s", name, plan.Preview)
			}
			wantStatus(t, c, Absent)

			check(t, plan.Apply())
			if got := must(open(path)); shortened(got.get(nil)) != w.content || got.mode != 0o600 {
				t.Errorf("%s: mode %v, content %s", name, got.mode, got)
			}
			wantStatus(t, c, Registered)
			if found := m.Installed(); len(found) != 1 || found[0].Name != name || must(c.Add(false)).Preview != "" {
				t.Errorf("%s: not the only one installed, or a second run has work", name)
			}

			check(t, must(c.Remove()).Apply())
			wantStatus(t, c, Absent)
			if name == "zut" && safefile.Exists(filepath.Dir(path)) {
				t.Error("zut's folder is left, and would block zut ext install")
			}
		}
	}
}

func TestVariablesMoveTheFiles(t *testing.T) {
	m := newMachine(t)
	m.Env = map[string]string{"CLAUDE_CONFIG_DIR": "/c", "CODEX_HOME": "/x", "XDG_CONFIG_HOME": "/g", "XDG_STATE_HOME": "/s", "PATH": m.Home}
	for name, want := range map[string]string{
		"Claude Code": "/c/.claude.json", "codex": "/x/config.toml", "VS-Code": "/g/Code/User/mcp.json", "zut": "/s/zut/extensions/hush/extension.json",
	} {
		if got := must(m.Find(name)).Config; got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
	write(t, filepath.Join(m.Home, "gemini"), "")
	if !must(m.Find("gemini")).Installed {
		t.Error("a program on PATH was not found")
	}
	if _, err := m.Find("emacs"); err == nil || !strings.Contains(err.Error(), "claude-code, codex") {
		t.Errorf("an unknown agent: %v", err)
	}
}

func TestLocalPrefersTheLinkOnPath(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("PATH", dir)
	link := filepath.Join(dir, "hush")
	check(t, os.Symlink(must(os.Executable()), link))
	if m := must(Local("vault")); m.Hush != link || m.Home != dir || !filepath.IsAbs(m.HushHome) {
		t.Errorf("got %s, %s, %s", m.Hush, m.Home, m.HushHome)
	}
}

func TestAnotherHomeAndAnOddPathAreWrittenAsText(t *testing.T) {
	m := newMachine(t)
	m.Hush, m.HushHome = filepath.Join(m.Home, "a \"b\"\\\x1b\né", "hush"), "/vault"
	write(t, m.Hush, "")
	for _, c := range m.Clients() {
		plan := must(c.Add(true))
		check(t, plan.Apply())
		wantStatus(t, c, Registered)
		if strings.Contains(read(c.Config), "HUSH_HOME") == (c.Name == "zut") || strings.Contains(plan.Preview, "\x1b") {
			t.Errorf("%s: %s", c.Name, read(c.Config))
		}
		c.machine.HushHome = "/moved"
		if c.Name != "zut" {
			wantStatus(t, c, Outdated)
		}
		check(t, must(c.Remove()).Apply())
		if safefile.Exists(c.Config) && strings.Contains(strings.ToLower(read(c.Config)), "hush") {
			t.Errorf("%s: left %s", c.Name, read(c.Config))
		}
	}
}

func TestStatusOfAHandWrittenEntry(t *testing.T) {
	m := newMachine(t)
	m.Env = map[string]string{"PATH": "/bin"}
	c := serverOnly(m, "claude")
	for entry, want := range map[string]Status{
		`"command":"sh","args":["mcp"]`:                 Registered,
		`"command":"sh","args":["mcp"],"disabled":true`: Disabled,
		`"command":"sh"`:                                Outdated,
		`"command":"/gone/hush","args":["mcp"]`:         Outdated,
		`"command":{"path":"sh"}`:                       Outdated,
	} {
		write(t, c.Config, `{"mcpServers":{"hush":{`+entry+`}}}`)
		wantStatus(t, c, want)
	}
}

func TestShippedManifestIsWhatSetupWrites(t *testing.T) {
	m := newMachine(t)
	m.Hush = "hush"
	c := must(m.Find("zut"))
	check(t, must(c.Add(false)).Apply())
	if read(c.Config) != read("zut/extension.json") {
		t.Errorf("got %s", read(c.Config))
	}
}
