package leaks

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/scan/walk"
	"hush/vault/problem"
)

// store is where one agent keeps transcripts and configuration.
type store struct {
	agent  string
	dirs   []string
	paths  string // patterns under each of dirs, separated by spaces
	sealed string // why the content cannot be searched, if it cannot
}

func stores(project, home string, getenv func(string) string) []store {
	at := func(path string) string { return filepath.Join(home, path) }
	// A variable moves an agent's folder, but what it wrote before stays in the default one.
	moved := func(variable, usual string) []string { return []string{getenv(variable), at(usual)} }
	xdg := func(variable, usual, name string) []string {
		return []string{filepath.Join(cmp.Or(getenv(variable), at(usual)), name), at(usual + "/" + name), at("Library/Application Support/" + name)}
	}
	config := func(name string) []string { return xdg("XDG_CONFIG_HOME", ".config", name) }
	data := func(name string) []string { return xdg("XDG_DATA_HOME", ".local/share", name) }
	both := []string{home, project}
	const vsCode = "workspaceStorage/*/chatSessions workspaceStorage/*/chatEditingSessions workspaceStorage/*/GitHub.copilot-chat " +
		"globalStorage/emptyWindowChatSessions globalStorage/github.copilot-chat mcp.json " +
		"profiles/*/globalStorage/emptyWindowChatSessions profiles/*/globalStorage/github.copilot-chat profiles/*/mcp.json"
	return []store{
		{agent: "Claude Code", dirs: moved("CLAUDE_CONFIG_DIR", ".claude"),
			paths: "projects history.jsonl paste-cache file-history shell-snapshots session-env debug todos plans backups settings*.json .claude.json*"},
		{agent: "Claude Code", dirs: both, paths: ".claude.json* .mcp.json .claude/settings*.json"},
		{agent: "Claude Desktop", dirs: config("Claude"), paths: "claude_desktop_config.json logs local-agent-mode-sessions"},
		{agent: "Claude Desktop", dirs: []string{home}, paths: "Library/Logs/Claude"},
		{agent: "Codex", dirs: moved("CODEX_HOME", ".codex"), paths: "sessions archived_sessions history.jsonl thread_history*.sqlite* log shell_snapshots config.toml"},
		{agent: "Codex", dirs: []string{project}, paths: ".codex/config.toml"},
		{agent: "Cursor", dirs: both, paths: ".cursor/projects .cursor/chats .cursor/mcp.json"},
		{agent: "Cursor", dirs: config("Cursor/User"), paths: "globalStorage/state.vscdb* workspaceStorage/*/state.vscdb*"},
		{agent: "VS Code", dirs: slices.Concat(config("Code/User"), config("Code - Insiders/User")), paths: vsCode},
		{agent: "VS Code", dirs: []string{at(".vscode-server/data/User"), at(".vscode-server-insiders/data/User")}, paths: vsCode},
		{agent: "VS Code", dirs: []string{project}, paths: ".vscode/mcp.json"},
		{agent: "Copilot CLI", dirs: []string{home}, paths: ".copilot/session-state .copilot/mcp-config.json"},
		{agent: "Gemini CLI", dirs: both, paths: ".gemini/tmp .gemini/settings.json"},
		{agent: "Qwen Code", dirs: both, paths: ".qwen/projects .qwen/tmp .qwen/settings.json"},
		{agent: "Devin", dirs: data("devin"), paths: "*"},
		{agent: "Devin", dirs: config("devin"), paths: "*.json"},
		{agent: "opencode", dirs: data("opencode"), paths: "opencode.db* storage tool-output log"},
		{agent: "opencode", dirs: append(config("opencode"), project), paths: "opencode.json opencode.jsonc"},
		{agent: "Windsurf", dirs: []string{home}, paths: ".codeium/windsurf/mcp_config.json"},
		{agent: "Windsurf", dirs: []string{home}, paths: ".codeium/windsurf/cascade", sealed: "Windsurf encrypts its transcripts"},
		{agent: "Zed", dirs: append(config("zed"), filepath.Join(project, ".zed")), paths: "settings.json"},
		{agent: "Zed", dirs: append(data("zed"), at("Library/Application Support/Zed")), paths: "threads/threads.db",
			sealed: "Zed compresses each thread inside a database"},
		{agent: "Crush", dirs: append(config("crush"), project), paths: ".crush crushrc .crushrc crush.json .crush.json"},
		{agent: "zut", dirs: append(xdg("XDG_STATE_HOME", ".local/state", "zut"), getenv("ZUT_HOME")), paths: "sessions logs"},
	}
}

func (s *search) agents(ctx context.Context, project string, getenv func(string) string) error {
	home := getenv("HOME")
	if home == "" {
		return problem.New("cannot find the agents' folders: HOME is not set", "set HOME and try again")
	}
	seen := map[string]bool{}
	for _, store := range stores(project, home, getenv) {
		for _, path := range s.locate(store) {
			// Dotfile managers link these paths, so the link itself is followed.
			resolved, err := walk.Resolve(path)
			if err != nil || seen[resolved] {
				continue
			}
			seen[resolved] = true
			if store.sealed != "" {
				s.skip(resolved, store.sealed)
				continue
			}
			prefix := resolved
			if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
				prefix = filepath.Dir(resolved)
			}
			err = s.walk(ctx, resolved, prefix+"/", store.agent, walk.Options{})
			if ctx.Err() != nil {
				return err
			}
			if err != nil {
				s.skip(resolved, "cannot be listed")
			}
		}
	}
	return nil
}

// locate returns the paths of a store that exist.
func (s *search) locate(store store) (paths []string) {
	for _, dir := range store.dirs {
		if dir == "" {
			continue
		}
		if _, err := os.ReadDir(dir); errors.Is(err, fs.ErrPermission) {
			s.skip(dir, "permission denied")
		}
		for pattern := range strings.FieldsSeq(store.paths) {
			// Globbing inside dir keeps the characters of its own name literal.
			matches, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, match := range matches {
				paths = append(paths, filepath.Join(dir, match))
			}
		}
	}
	return paths
}
