package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
)

// Client is a coding agent that can use hush.
type Client struct {
	Name, Title string // "claude-code", "Claude Code"
	Config      string // the file that registers hush
	Installed   bool
	CanDeny     bool // whether [Client.Add] can also add deny rules

	machine  Machine
	folder   string   // exists once the client has been used
	programs []string // its names on PATH
	layout   func(Machine, document) layout
	// keepEmpty says that the client's files need a section or list even when it is empty.
	keepEmpty bool
	denyFile  string
	// denyRules ends with the rule for hush's home, which marks the others as hush's.
	denyRules func(home string, config document) []edit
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
	cursor := filepath.Join(m.Home, ".cursor")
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
			Config: filepath.Join(m.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"), layout: typedServer("mcpServers"),
			CanDeny: true, denyFile: filepath.Join(claude, "settings.json"), denyRules: claudeRules,
		},
		{
			Name: "codex", Title: "Codex CLI", programs: []string{"codex"},
			Config: filepath.Join(m.folder("CODEX_HOME", ".codex"), "config.toml"), layout: server("mcp_servers"),
		},
		{
			Name: "cursor", Title: "Cursor", programs: []string{"cursor", "cursor-agent"},
			Config: filepath.Join(cursor, "mcp.json"), layout: server("mcpServers"), keepEmpty: true,
			// Only Cursor's CLI has deny rules, and it must write this file first.
			CanDeny: safefile.Exists(filepath.Join(cursor, "cli-config.json")), denyFile: filepath.Join(cursor, "cli-config.json"), denyRules: cursorRules,
		},
		{
			Name: "vscode", Title: "VS Code", programs: []string{"code"},
			Config: filepath.Join(apps, "Code", "User", "mcp.json"), layout: typedServer("servers"), keepEmpty: true,
		},
		{
			Name: "gemini", Title: "Gemini CLI", programs: []string{"gemini"},
			Config: filepath.Join(m.Home, ".gemini", "settings.json"), layout: server("mcpServers"),
		},
		{
			Name: "opencode", Title: "opencode", programs: []string{"opencode"},
			Config: opencode, layout: opencodeServer, CanDeny: true, denyFile: opencode, denyRules: opencodeRules,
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

// opencodeServer follows the file: version 2 has mcp.servers, and also reads version 1's mcp.
func opencodeServer(m Machine, config document) layout {
	entry := path{"mcp", "hush"}
	if has(config, path{"mcp", "servers"}) && !has(config, path{"mcp", "servers", "type"}) && !has(config, entry) {
		entry = path{"mcp", "servers", "hush"}
	}
	return layout{entry, []edit{field("type", "local"), field("command", []string{m.Hush, "mcp"})}, "command", "environment"}
}

func zutExtension(m Machine, _ document) layout {
	return layout{command: "exec", fields: []edit{
		field("name", "hush"), field("description", "Use secrets without seeing them"), field("exec", m.Hush), field("args", []string{"zut"}),
	}}
}

func claudeRules(home string, _ document) []edit {
	// The patterns are gitignore's, and "//" is the root of the file system.
	home = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(home)
	return readRules("//**/.env", "//**/.env.*", "/"+home+"/**")
}

func cursorRules(home string, _ document) []edit {
	return readRules("**/.env", "**/.env.*", home+"/**")
}

func readRules(patterns ...string) []edit {
	var rules []edit
	for _, pattern := range patterns {
		rules = append(rules, edit{path: path{"permissions", "deny"}, value: encode("Read(" + pattern + ")"), inList: true})
	}
	return rules
}

func opencodeRules(home string, config document) []edit {
	if !has(config, path{"permissions"}) {
		return []edit{
			{path: path{"permission", "read", "*.env"}, value: `"deny"`},
			{path: path{"permission", "read", "*.env.*"}, value: `"deny"`},
			{path: path{"permission", "external_directory", home + "/*"}, value: `"deny"`},
		}
	}
	var rules []edit
	for _, pattern := range []string{"*.env", "*.env.*", home + "/*"} {
		rule := map[string]string{"action": "read", "resource": pattern, "effect": "deny"}
		rules = append(rules, edit{path: path{"permissions"}, value: encode(rule), inList: true})
	}
	return rules
}
