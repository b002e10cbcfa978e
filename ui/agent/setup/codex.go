package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hush/runner/policy"
)

// codexServer names the variables to pass on: Codex strips all but a few, and commands would lose them.
func codexServer(m Machine, config document) layout {
	l := server("mcp_servers")(m, config)
	if !has(config, l.entry.with("env_vars")) {
		l.fields = append(l.fields, field("env_vars", []string{
			"HUSH_IDENTITY", "HUSH_KEYRING", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK",
			"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
			"VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "NVM_DIR", "JAVA_HOME", "GOPATH", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "GEM_HOME", "GEM_PATH",
			"DOCKER_HOST", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
			"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
		}))
	}
	return l
}

func codexSteps(c Client, deny bool) []step {
	return []step{
		allowStep(c.Config, edit{path: path{"mcp_servers", "hush", "default_tools_approval_mode"}, value: `"approve"`}),
		codexProfile(c),
		{hook, c.Config, noteHooksOff, func(*file) error { return nil }},
		c.hookStep(filepath.Join(c.folder, "hooks.json"), deny, "UserPromptSubmit", "PreToolUse", "PostToolUse"),
	}
}

// codexRunsHook looks for the trust that Codex records: a hash of each hook, with its defaults filled in.
func codexRunsHook(c Client, config document) bool {
	var states map[string]struct {
		Hash    string `json:"trusted_hash"`
		Enabled *bool  `json:"enabled"`
	}
	_ = json.Unmarshal([]byte(config.get(path{"hooks", "state"})), &states)
	trusted := map[string]bool{}
	for _, state := range states {
		trusted[state.Hash] = state.Enabled == nil || *state.Enabled
	}
	runs := func(deny bool) bool {
		return !slices.ContainsFunc([]string{"user_prompt_submit", "pre_tool_use", "post_tool_use"}, func(event string) bool {
			identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":600,"type":"command"}]}`, event, encode(policy.Quote(c.hookCommand(deny))))
			return !trusted[fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))]
		})
	}
	return runs(true) || runs(false)
}

// The names of hush's profile, which tell removal whether the person had chosen one before.
const overOwn, overDefault = "hush", "hush-default"

// codexProfile puts a profile with deny rules on top of the one that the person has
// chosen or, with none, on top of what Codex allows in a trusted folder.
func codexProfile(c Client) step {
	chosen := path{"default_permissions"}
	rules := func(name string) []edit {
		files := path{"permissions", name, "filesystem"}
		edits := []edit{field("default_permissions", name), {path: files.with("glob_scan_max_depth"), value: "4"}, {path: files.with(c.machine.HushHome), value: `"deny"`}}
		for _, pattern := range plaintextIn("**/") {
			edits = append(edits, edit{path: files.with(":workspace_roots", pattern), value: `"deny"`})
		}
		return edits
	}
	base := func(name string) path { return path{"permissions", name, "extends"} }
	return step{denyRules, c.Config, func(f *file) error {
		switch own := f.get(chosen); {
		case has(f, path{"sandbox_mode"}):
			f.gaps = append(f.gaps, "no deny rules, since Codex ignores them beside sandbox_mode; use default_permissions in its place, and set up again")
		case own == "" && has(f, path{"sandbox_workspace_write"}):
			f.gaps = append(f.gaps, "no deny rules, since their profile would replace your sandbox_workspace_write; move that into a profile, and set up again")
		case own == `":danger-full-access"`:
			f.gaps = append(f.gaps, "no deny rules, since its sandbox is switched off")
		case own == "":
			f.gaps = append(f.gaps, `its deny rules need a profile, and ":workspace" lets it write in its working folder even before you trust that; `+
				`to prevent it, set default_permissions = ":read-only" and set up again`)
			return f.add(append([]edit{{path: base(overDefault), value: `":workspace"`}}, rules(overDefault)...)...)
		case own == strconv.Quote(overOwn) || own == strconv.Quote(overDefault):
			return f.add(rules(strings.Trim(own, `"`))...)
		default:
			return f.add(append([]edit{{path: base(overOwn), value: own, unshown: true}}, rules(overOwn)...)...)
		}
		return nil
	}, func(f *file) (err error) {
		switch f.get(chosen) {
		case strconv.Quote(overDefault):
			err = f.remove(edit{path: chosen})
		case strconv.Quote(overOwn):
			if has(f, base(overOwn)) {
				err = f.add(edit{path: chosen, value: f.get(base(overOwn)), unshown: true})
			}
		}
		for _, name := range []string{overOwn, overDefault} {
			if err == nil && has(f, base(name)) {
				err = f.remove(edit{path: path{"permissions", name}})
			}
		}
		return err
	}}
}
