package policy

import (
	"path/filepath"
	"slices"
	"strings"
)

// peoplesPrograms start a person's commands too: editors, desktop apps, and what a login runs under.
var peoplesPrograms = []string{
	"code", "code-insiders", "code-oss", "codium", "cursor", "windsurf", "devin", "kiro", "antigravity", "trae", "electron",
	"zed", "zed-editor", "zeditor", "sublime_text", "nvim", "vim", "emacs", "xcode", "eclipse", "java",
	"idea", "pycharm", "goland", "webstorm", "phpstorm", "rubymine", "rider", "clion", "rustrover", "studio",
	"claude-desktop", "chatgpt", "warp",
	"systemd", "launchd", "init", "login", "sshd", "sshd-session", "screen", "tmux", "tmux: server",
}

// ServesPeople reports whether a client's descendants may be a person's, as an editor's tasks and git hooks are.
func ServesPeople(client Process) bool {
	isElectronPart := func(arg string) bool {
		return strings.Contains(arg, "--type=extensionHost") || strings.Contains(arg, "--type=utility")
	}
	return slices.Contains(peoplesPrograms, strings.ToLower(client.Name)) ||
		client.Name == "Claude" || client.Name == "Codex" || strings.Contains(client.Name, " Helper") || // macOS apps
		slices.ContainsFunc(arguments(client.PID), isElectronPart)
}

// named gives a Node program the name of its script, in place of Node's or its main thread's.
func named(p Process) Process {
	if p.Name == "node" || strings.HasSuffix(p.Name, "MainThread") {
		p.Name = scriptName(arguments(p.PID))
	}
	return p
}

func scriptName(args []string) string {
	if len(args) == 0 {
		return "node"
	}
	at := scriptIndex("node", args[1:])
	if at < 0 || family(nameOf(args[0])) != "node" {
		return filepath.Base(args[0])
	}
	script := args[at+1]
	if start := strings.LastIndex(script, "node_modules/"); start >= 0 {
		// The package's name says more than index.js.
		parts := strings.Split(script[start:], "/")[1:]
		if len(parts) > 1 && (strings.HasPrefix(parts[0], "@") || parts[0] == ".bin") {
			return parts[1]
		}
		return parts[0]
	}
	return strings.TrimSuffix(filepath.Base(script), filepath.Ext(script))
}
