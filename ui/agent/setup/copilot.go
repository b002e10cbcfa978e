package setup

import (
	"fmt"
	"path/filepath"
	"strings"

	"hush/runner/policy"
)

func copilotServer(m Machine, config document) layout {
	l := server("mcpServers", field("type", "local"))(m, config)
	if !has(config, l.entry.with("tools")) {
		l.fields = append(l.fields, field("tools", []string{"*"}))
	}
	return l
}

func copilotSteps(c Client, deny bool) []step {
	// Copilot refuses every call whose hook fails, as it would once hush was uninstalled.
	command := encode(policy.Quote(c.hookCommand(deny)) + " || true # " + signature)
	var events []string
	for _, event := range []string{"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse"} {
		events = append(events, fmt.Sprintf(`    %q: [{"type": "command", "bash": %s}]`, event, command))
	}
	text := "{\n  \"version\": 1,\n  \"hooks\": {\n" + strings.Join(events, ",\n") + "\n  }\n}\n"
	return []step{fileStep(hook, filepath.Join(c.folder, "hooks", "hush.json"), text)}
}
