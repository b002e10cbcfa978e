package setup

import (
	"path/filepath"
	"slices"
	"strings"
)

func claudeSteps(c Client, deny bool) []step {
	settings, home := filepath.Join(c.folder, "settings.json"), homePattern(c.machine)
	// Its sandbox enforces a rule that starts in the project, and none that starts at "//", the root.
	rules := slices.Concat(permissionRules("Read", append(plaintextIn("//**/", "./"), home)...), permissionRules("Edit", home))
	return []step{
		allowStep(settings, element(path{"permissions", "allow"}, "mcp__hush")),
		rulesStep(settings, rules, permissionRules("Read", "//**/.env", "//**/.env.*", home)),
		c.hookStep(settings, deny, "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolBatch"),
	}
}

// qwenSteps follow Claude Code for rules and hooks, and Gemini CLI for servers.
func qwenSteps(c Client, deny bool) []step {
	home := homePattern(c.machine)
	return []step{
		trustStep(c),
		rulesStep(c.Config, slices.Concat(permissionRules("Read", append(plaintextIn("//**/"), home)...), permissionRules("Edit", home)), nil),
		c.hookStep(c.Config, deny, "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolBatch"),
	}
}

// homePattern matches all of hush's home, in gitignore's syntax.
func homePattern(m Machine) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(m.HushHome) + "/**"
}
