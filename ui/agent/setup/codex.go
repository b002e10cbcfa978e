package setup

import "path/filepath"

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
		c.hookStep(filepath.Join(c.folder, "hooks.json"), deny, "UserPromptSubmit", "PreToolUse", "PostToolUse"),
	}
}

// codexProfile puts a profile with deny rules on top of the one that the person has chosen.
// It chooses none for them: with none, Codex cannot write in a folder that they have not
// trusted, and no profile can say that.
func codexProfile(c Client) step {
	profile, chosen := path{"permissions", "hush"}, field("default_permissions", "hush")
	base := profile.with("extends")
	rules := []edit{
		{path: profile.with("filesystem", "glob_scan_max_depth"), value: "4"},
		{path: profile.with("filesystem", c.machine.HushHome), value: `"deny"`},
	}
	for _, pattern := range plaintextIn("**/") {
		rules = append(rules, edit{path: profile.with("filesystem", ":workspace_roots", pattern), value: `"deny"`})
	}
	return step{denyRules, c.Config, func(f *file) error {
		switch own := f.get(chosen.path); {
		case has(f, path{"sandbox_mode"}):
			f.gaps = append(f.gaps, "no deny rules, since Codex ignores them beside sandbox_mode; use default_permissions in its place, and set up again")
		case own == "":
			f.gaps = append(f.gaps, `no deny rules until config.toml starts with default_permissions = ":workspace" (which lets Codex write even in a folder `+
				`that you have not trusted) or ":read-only"; add one, and set up again`)
		case own == `":danger-full-access"`:
			f.gaps = append(f.gaps, "no deny rules, since its sandbox is switched off")
		case own == chosen.value:
			return f.add(rules...)
		default:
			return f.add(append([]edit{chosen, {path: base, value: own, unshown: true}}, rules...)...)
		}
		return nil
	}, func(f *file) error {
		if !has(f, base) {
			return nil
		}
		if chosen.presentIn(f) {
			if err := f.add(edit{path: chosen.path, value: f.get(base), unshown: true}); err != nil {
				return err
			}
		}
		return f.remove(edit{path: profile})
	}}
}
