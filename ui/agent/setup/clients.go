package setup

import (
	"path/filepath"
	"slices"

	"hush/vault/safefile"
)

// Client is a coding agent that can use hush.
type Client struct {
	Name, Title string // "claude-code", "Claude Code"
	Config      string // the file that registers hush
	Installed   bool

	machine  Machine
	folder   string   // exists once the client has been used
	programs []string // its names on PATH
	layout   func(Machine, document) layout
	// keepEmpty says that the client's files need a section or list even when it is empty.
	keepEmpty bool
	// steps is nil for a client that only gets hush's tools.
	steps func(c Client, deny bool) []step
	// runsHook is set for a client that skips a hook until the person trusts it.
	runsHook func(c Client, config document) bool
	// advice is what the person must still do or know.
	advice string
}

// layout is hush's entry in a client's file.
type layout struct {
	entry   path   // empty when the file is hush's alone
	fields  []edit // relative to the entry
	command string // the field that names the program
	env     string // the field that holds its variables, if there is one
}

// Clients returns every client that hush can set up.
func (m Machine) Clients() []Client {
	config := m.folder("XDG_CONFIG_HOME", ".config")
	support := filepath.Join(m.Home, "Library", "Application Support")
	apps := m.pick(config, support)
	claude := m.folder("CLAUDE_CONFIG_DIR", ".claude")
	opencode := filepath.Join(config, "opencode", "opencode.json")
	if safefile.Exists(opencode + "c") {
		opencode += "c"
	}
	zut := m.pick(filepath.Join(m.Home, ".local", "state", "zut"), filepath.Join(support, "zut"))
	if state := m.Env["XDG_STATE_HOME"]; filepath.IsAbs(state) {
		zut = filepath.Join(state, "zut")
	}
	if own := m.Env["ZUT_HOME"]; filepath.IsAbs(own) {
		zut = own
	}

	clients := []Client{
		{
			Name: "claude-code", Title: "Claude Code", programs: []string{"claude"}, folder: claude,
			Config: filepath.Join(m.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"), layout: typedServer("mcpServers"), steps: claudeSteps,
		},
		{
			Name: "codex", Title: "Codex CLI", programs: []string{"codex"},
			Config: filepath.Join(m.folder("CODEX_HOME", ".codex"), "config.toml"), layout: codexServer, steps: codexSteps, runsHook: codexRunsHook,
			advice: "it skips the hook until you trust it there: start codex, and review hush's hooks when it asks, or with /hooks",
		},
		{
			Name: "cursor", Title: "Cursor", programs: []string{"cursor", "cursor-agent"},
			Config: filepath.Join(m.Home, ".cursor", "mcp.json"), layout: server("mcpServers"), steps: cursorSteps, keepEmpty: true,
			advice: "only its CLI has deny rules, once it has been run",
		},
		{
			Name: "vscode", Title: "VS Code", programs: []string{"code"},
			Config: filepath.Join(apps, "Code", "User", "mcp.json"), layout: typedServer("servers"), keepEmpty: true,
		},
		{
			Name: "vscode-server", Title: "VS Code Server", folder: filepath.Join(m.Home, ".vscode-server"), // under WSL and Remote-SSH
			Config: filepath.Join(m.Home, ".vscode-server", "data", "User", "mcp.json"), layout: typedServer("servers"), keepEmpty: true,
		},
		{
			Name: "gemini", Title: "Gemini CLI", programs: []string{"gemini"},
			Config: filepath.Join(m.folder("GEMINI_CLI_HOME", ""), ".gemini", "settings.json"), layout: server("mcpServers"), steps: geminiSteps,
		},
		{
			Name: "opencode", Title: "opencode", programs: []string{"opencode"},
			Config: opencode, layout: opencodeServer, steps: opencodeSteps,
		},
		{
			Name: "copilot", Title: "Copilot CLI", programs: []string{"copilot"},
			Config: filepath.Join(m.folder("COPILOT_HOME", ".copilot"), "mcp-config.json"), layout: copilotServer, steps: copilotSteps, keepEmpty: true,
			advice: "start it with --allow-tool=hush, or it asks before each of hush's tools",
		},
		{
			Name: "qwen", Title: "Qwen Code", programs: []string{"qwen"},
			Config: filepath.Join(m.folder("QWEN_HOME", ".qwen"), "settings.json"), layout: server("mcpServers"), steps: qwenSteps,
		},
		{
			Name: "zed", Title: "Zed", programs: []string{"zeditor"}, // "zed" is also a daemon of ZFS
			Config: filepath.Join(m.pick(config, filepath.Join(m.Home, ".config")), "zed", "settings.json"), layout: server("context_servers"),
		},
		{
			Name: "windsurf", Title: "Windsurf", programs: []string{"windsurf"},
			Config: filepath.Join(m.Home, ".codeium", "windsurf", "mcp_config.json"), layout: server("mcpServers"), keepEmpty: true,
		},
		{
			Name: "devin", Title: "Devin", programs: []string{"devin"},
			Config: filepath.Join(config, "devin", "mcp_config.json"), layout: server("mcpServers"), keepEmpty: true,
		},
		{
			Name: "claude-desktop", Title: "Claude Desktop", programs: []string{"claude-desktop"},
			Config: filepath.Join(apps, "Claude", "claude_desktop_config.json"), layout: server("mcpServers"),
		},
		{
			Name: "zut", Title: "zut", programs: []string{"zut"}, folder: zut,
			Config: filepath.Join(zut, "extensions", "hush", "extension.json"), layout: zutExtension,
		},
	}
	for i := range clients {
		c := &clients[i]
		c.machine = m
		if c.folder == "" {
			c.folder = filepath.Dir(c.Config)
		}
		c.Installed = safefile.Exists(c.folder) || safefile.Exists(c.Config) ||
			slices.ContainsFunc(c.programs, func(program string) bool { return m.lookPath(program) != "" })
	}
	return clients
}

func server(section string, first ...edit) func(Machine, document) layout {
	return func(m Machine, _ document) layout {
		return layout{path{section, "hush"}, append(slices.Clip(first), field("command", m.Hush), field("args", []string{"mcp"})), "command", "env"}
	}
}

func typedServer(section string) func(Machine, document) layout {
	return server(section, field("type", "stdio"))
}

func zutExtension(m Machine, _ document) layout {
	return layout{command: "exec", fields: []edit{
		field("name", "hush"), field("description", "Use secrets without seeing them"), field("exec", m.Hush), field("args", []string{"zut"}),
	}}
}
