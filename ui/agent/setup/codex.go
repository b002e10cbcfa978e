package setup

import (
	"path/filepath"
	"slices"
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
		settingsStep(allowance, c.Config, edit{path: path{"mcp_servers", "hush", "default_tools_approval_mode"}, value: `"approve"`}),
		codexProfile(c),
		c.hookStep(filepath.Join(c.folder, "hooks.json"), deny, "UserPromptSubmit", "PreToolUse", "PostToolUse"),
	}
}

// codexProfile adds a permission profile, unless the person has configured Codex's sandbox.
func codexProfile(c Client) step {
	profile := path{"permissions", "hush"}
	chosen := field("default_permissions", "hush")
	edits := []edit{
		chosen,
		{path: profile.with("extends"), value: `":workspace"`},
		{path: profile.with("filesystem", "glob_scan_max_depth"), value: "4"},
		{path: profile.with("filesystem", c.machine.HushHome), value: `"deny"`},
	}
	for _, pattern := range plaintextIn("**/") {
		edits = append(edits, edit{path: profile.with("filesystem", ":workspace_roots", pattern), value: `"deny"`})
	}
	return step{denyRules, c.Config, func(f *file) error {
		own := []string{"sandbox_mode", "sandbox_workspace_write", "default_permissions"}
		if i := slices.IndexFunc(own, func(key string) bool { return has(f, path{key}) }); i >= 0 && !chosen.presentIn(f) {
			f.gaps = append(f.gaps, "no deny rules, because they would replace your "+own[i])
			return nil
		}
		return f.add(edits...)
	}, func(f *file) error { return f.remove(chosen, edit{path: profile}) }}
}
