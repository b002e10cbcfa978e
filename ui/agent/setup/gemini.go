package setup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

func geminiSteps(c Client, deny bool) []step {
	return []step{
		trustStep(c),
		fileStep(denyRules, filepath.Join(c.folder, "policies", "hush.toml"), geminiPolicy(c.machine)),
		c.hookStep(c.Config, deny, "BeforeAgent", "BeforeTool", "AfterTool"),
	}
}

// trustStep lets hush's tools run with no prompt from the client.
func trustStep(c Client) step {
	return allowStep(c.Config, edit{path: path{"mcpServers", "hush", "trust"}, value: "true"})
}

// geminiPolicy has patterns that are matched against a tool's arguments as JSON.
// Gemini CLI refuses one that repeats a group with a quantifier in it.
func geminiPolicy(m Machine) string {
	var names []string
	for _, glob := range plaintextIn("") {
		names = append(names, strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, `[^/"]*`))
	}
	// The end of the path is the same whether the model writes ~, $HOME or all of it.
	home := strings.Trim(encode(strings.TrimPrefix(m.HushHome, m.Home+"/")), `"`)
	if !strings.Contains(home, "/") {
		home = "/" + home
	}
	const rule = "\n[[rule]]\ntoolName = %s\nargsPattern = %s\ndecision = \"deny\"\npriority = 900\ndenyMessage = %q\n"
	return "# " + signature + ", which overwrites it.\n" +
		fmt.Sprintf(rule, `"read_file"`, encode(`"file_path":("|"[^"]*/)(`+strings.Join(names, "|")+`)"`), "That file holds secrets: use hush's tools.") +
		fmt.Sprintf(rule, `"run_shell_command"`, encode(regexp.QuoteMeta(home)+`([^\w.-]|$)`), "That is hush's own folder: use hush's tools.")
}
