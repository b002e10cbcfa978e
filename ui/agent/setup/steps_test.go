package setup

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"hush/vault/plaintext"
	"hush/vault/safefile"
)

// setUp writes a file under a new home, whose vault is /v[1], and sets the client up.
func setUp(t *testing.T, client, file, text string) (c Client, path string, plan Plan) {
	t.Helper()
	m := newMachine(t)
	m.HushHome = "/v[1]"
	path = filepath.Join(m.Home, file)
	write(t, path, text)
	c = must(m.Find(client))
	plan = must(c.Add(true))
	check(t, plan.Apply())
	return c, path, plan
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, not := strings.CutPrefix(part, "NOT "); strings.Contains(text, unwanted) == not {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

const (
	claudeSettings = ".claude/settings.json"
	opencodeConfig = ".config/opencode/opencode.json"
	codexConfig    = ".codex/config.toml"
)

func TestSetupAddsItsPartsAndRemoveLeavesThePersonsOwn(t *testing.T) {
	for _, c := range []struct {
		client, file, before string
		want                 []string
	}{
		{"claude", claudeSettings, `{"permissions": {"deny": ["Read(./.env)", "Read(//**/.env.*)"]}, "hooks": {"PreToolUse": [{"hooks": [{"command": "other hook claude-code"}]}]}}`,
			[]string{`"allow": ["mcp__hush"]`, `"Read(//**/.envrc)"`, `"Read(./.dev.vars)"`, `"Read(//v\\[1\\]/**)", "Edit(//v\\[1\\]/**)"]`, `"SessionStart"`,
				`{"command":"env 'HUSH_HOME=/v[1]' /bin/sh hook claude-code --deny","type":"command"}`, "NOT Bash("}},
		{"cursor", ".config/cursor/cli-config.json", `{"permissions": {"allow": [], "deny": []}}`, []string{`"Read(**/.env)"`, `"Read(/v[1]/**)"`}},
		{"qwen", ".qwen/settings.json", `{"a": 1}`, []string{`"trust": true`, `"Read(//**/.env)"`, `"PostToolBatch"`}},
		{"gemini", ".gemini/settings.json", "{\n  // mine\n  \"a\": 1\n}\n", []string{`"trust": true`, `"AfterTool"`}},
		{"opencode", opencodeConfig, `{"permission": {"read": "allow", "*": "allow"}}`, []string{`"*": "allow", "read*": {`, `"*/.envrc":"deny"`, `"hush_*": "allow"`}},
		{"opencode", opencodeConfig, `{"permission": "ask"}`, []string{`{"**":"ask", "read*": {`}},
		{"opencode", opencodeConfig, `{"permissions": [{"action": "read"}]}`, []string{`{"action": "read"}, {"action":"read","effect":"deny","resource":".env"}`}},
		{"codex", codexConfig, "default_permissions = \":read-only\" # mine\n\n[a]\nb = 1\n",
			[]string{`default_permissions = "hush" # mine`, `extends = ":read-only"`, `"/v[1]" = "deny"`, `"**/.envrc" = "deny"`, `default_tools_approval_mode = "approve"`}},
		{"codex", codexConfig, "# mine\n[a]\nb = 1\n", []string{"default_permissions = \"hush-default\"\n# mine\n[a]"}},
		{"codex", codexConfig, "model = \"m\"\n\n[a]\nb = 1\n", []string{"default_permissions = \"hush-default\"\n", `extends = ":workspace"`, `"/v[1]" = "deny"`}},
	} {
		client, path, _ := setUp(t, c.client, c.file, c.before)
		holds(t, read(path), c.want...)
		wantStatus(t, client, Registered)
		if again := must(client.Add(true)).Preview; again != "" {
			t.Errorf("a second run would change %s", again)
		}
		check(t, must(client.Remove()).Apply())
		if read(path) != c.before {
			t.Errorf("left %s", read(path))
		}
	}
}

func TestTheFirstReleasesRulesAreReplacedOrRemoved(t *testing.T) {
	for _, c := range []struct{ client, file, released, own string }{
		{"claude", claudeSettings, `{"permissions": {"deny": ["Bash(rm *)", "Read(//**/.env)", "Read(//**/.env.*)", "Read(//v\\[1\\]/**)"]}}`, `{"permissions": {"deny": ["Bash(rm *)"]}}`},
		{"cursor", ".cursor/cli-config.json", `{"permissions": {"deny": ["Read(**/.env)", "Read(**/.env.*)", "Read(/v[1]/**)"]}}`, `{"permissions": {"deny": []}}`},
		{"opencode", opencodeConfig, `{"a": 1, "permission": {"read": {"*.env": "deny", "*.env.*": "deny"}, "external_directory": {"/v[1]/*": "deny"}}}`, `{"a": 1}`},
	} {
		client, path, _ := setUp(t, c.client, c.file, c.released)
		holds(t, read(path), "envrc", "NOT .env.*")
		for _, text := range []string{read(path), c.released} {
			write(t, path, text)
			check(t, must(client.Remove()).Apply())
			if read(path) != c.own {
				t.Errorf("left %s", read(path))
			}
		}
	}
	c := must(newMachine(t).Find("claude"))
	write(t, filepath.Join(c.folder, "settings.json"), `{"permissions": {"deny": ["Read(//**/.env)"]}}`)
	if got := must(c.Remove()).Preview; got != "" {
		t.Errorf("would take the person's own rule: %s", got)
	}
}

func TestStatusNamesWhatIsLacking(t *testing.T) {
	c, path, _ := setUp(t, "claude", claudeSettings, "{}")
	check(t, must(c.Add(false)).Apply())
	holds(t, read(path), "hook claude-code", "NOT deny")
	wantStatus(t, c, "set up, but without deny rules")
	write(t, path, "{}")
	wantStatus(t, c, "set up, but without permission for hush's tools, deny rules and the hook")

	c, _, plan := setUp(t, "claude", claudeSettings, `{"disableAllHooks": true}`)
	holds(t, strings.Join(plan.Gaps, "\n"), "switch hooks off")
	wantStatus(t, c, "set up, but without the hook")
	c, _, _ = setUp(t, "codex", codexConfig, "[features]\nhooks = false\n")
	wantStatus(t, c, "set up, but without the hook")
}

func TestAMovedProgramLeavesOneHook(t *testing.T) {
	c, path, _ := setUp(t, "gemini", ".gemini/settings.json", `{"hooks": {"AfterTool": [{"hooks": [{"command": "FAKE=1 /old/hush hook gemini"}]}]}}`)
	holds(t, read(path), "NOT /old/")
	if strings.Count(read(path), "hook gemini") != 3 {
		t.Errorf("got %s", read(path))
	}
	holds(t, must(c.Remove()).Preview, "NOT hook gemini")
}

func TestAMovedHomeLeavesNothingOfTheOld(t *testing.T) {
	contents := func(m Machine) (all string) {
		check(t, filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all += read(path)
			}
			return err
		}))
		return all
	}
	for _, name := range []string{"claude", "codex", "gemini", "opencode", "qwen", "copilot", "zed"} {
		m := newMachine(t)
		usual := m.HushHome
		at := func(home string) Client {
			m.HushHome = home
			return must(m.Find(name))
		}
		check(t, must(at("/first").Add(true)).Apply())
		for _, home := range []string{"/second", usual, "/first"} {
			old := m.HushHome
			wantStatus(t, at(home), Outdated)
			check(t, must(at(home).Add(true)).Apply())
			wantStatus(t, at(home), Registered)
			holds(t, contents(m), "NOT "+old)
		}
		check(t, must(at(usual).Remove()).Apply())
		holds(t, contents(m), "NOT /first", "NOT .env")
	}
}

func TestSetupWeakensNothing(t *testing.T) {
	for _, text := range []string{`sandbox_mode = "read-only"`, `default_permissions = ":danger-full-access"`, "[sandbox_workspace_write]\nnetwork_access = true\n"} {
		c, path, plan := setUp(t, "codex", codexConfig, text)
		holds(t, read(path), text, "NOT permissions.hush", "NOT trust")
		holds(t, strings.Join(plan.Gaps, "\n"), "no deny rules", "trust it there")
		wantStatus(t, c, "set up, but without deny rules")
	}
	const asks = `{"permission": {"hush_*": "ask"}}`
	c, path, plan := setUp(t, "opencode", opencodeConfig, asks)
	holds(t, read(path)+strings.Join(plan.Gaps, "\n"), `"hush_*": "ask"`, "kept your own permission.hush_*")
	check(t, must(c.Remove()).Apply())
	holds(t, read(path), asks)

	_, path, plan = setUp(t, "gemini", ".gemini/settings.json", `{"mcpServers": {"hush": {"trust": false}}}`)
	holds(t, read(path)+strings.Join(plan.Gaps, "\n"), `"trust": false`, "kept your own mcpServers.hush.trust")
}

func TestOpencodesRulesGoBackBehindALaterWildcard(t *testing.T) {
	c, path, _ := setUp(t, "opencode", opencodeConfig, `{"a": 1}`)
	write(t, path, strings.Replace(read(path), `"hush_*": "allow"`, `"hush_*": "allow", "*": "allow"`, 1))
	wantStatus(t, c, "set up, but without deny rules and permission for hush's tools")
	check(t, must(c.Add(true)).Apply())
	holds(t, read(path), `"*": "allow", "read*"`)
}

func TestFilesThatAreHushsAlone(t *testing.T) {
	for client, file := range map[string]string{"opencode": ".config/opencode/plugins/hush.js", "copilot": ".copilot/hooks/hush.json", "gemini": ".gemini/policies/hush.toml"} {
		c, path, _ := setUp(t, client, file, signature)
		holds(t, read(path), "hush", "/v", "NOT COMMAND")
		check(t, must(c.Remove()).Apply())
		if safefile.Exists(path) {
			t.Errorf("%s is left", file)
		}
		write(t, path, "the person's")
		if _, err := c.Add(true); err == nil || must(c.Remove()).Preview != "" {
			t.Errorf("would overwrite or delete the person's %s", file)
		}
	}
}

func TestRulesCoverTheUsualFilesAndSpareExamples(t *testing.T) {
	var policy struct {
		Rule []struct{ ArgsPattern string }
	}
	check(t, toml.Unmarshal([]byte(geminiPolicy(newMachine(t))), &policy))
	for _, name := range []string{".env", ".env.local", ".env.production.local", ".env-prod", ".envrc", ".dev.vars", ".env.example", ".env.local.sample", "example.env", ".dev.vars.example", "env.go"} {
		byGlob := slices.ContainsFunc(plaintextIn(""), func(glob string) bool { return must(filepath.Match(glob, name)) })
		byGemini := regexp.MustCompile(policy.Rule[0].ArgsPattern).MatchString(`"file_path":"/p/` + name + `"`)
		if byGlob != plaintext.Is(name) || byGemini != byGlob {
			t.Errorf("%s: denied by the globs %v, by Gemini's policy %v", name, byGlob, byGemini)
		}
	}
	if home := regexp.MustCompile(policy.Rule[1].ArgsPattern); !home.MatchString("cat ~/.local/share/hush/identity") || home.MatchString("ls .local/share/hushed") {
		t.Errorf("got %s", home)
	}
}
