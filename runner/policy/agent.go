package policy

import (
	"slices"
	"strings"
	"unicode"
)

// Agent is a coding agent known by a variable that it sets in its shell.
type Agent struct {
	Name     string // "claude", "codex" ...
	Variable string
}

const (
	unnamedAgent = "agent"
	maxAgentName = 32
)

// Markers returns the variables that mark an agent's shell, in the order in which
// they are tried. Name is empty where the variable's value gives it.
func Markers() []Agent {
	return []Agent{
		{"claude", "CLAUDE_CODE_CHILD_SESSION"},
		{"codex", "CODEX_THREAD_ID"},
		{"codex", "CODEX_SANDBOX"},
		{"codex", "CODEX_CI"},
		{"cursor", "CURSOR_AGENT"},
		{"cursor", "CURSOR_EXTENSION_HOST_ROLE"},
		{"cline", "CLINE_ACTIVE"},
		{"windsurf", "WINDSURF_CASCADE_TERMINAL"},
		{"windsurf", "WINDSURF_CASCADE_TERMINAL_ID"},
		{"copilot", "COPILOT_AGENT"},
		{"copilot", "COPILOT_CLI"},
		{"qwen", "QWEN_CODE"},
		{"gemini", "GEMINI_CLI"},
		{"opencode", "OPENCODE"},
		{"crush", "CRUSH"},
		{"antigravity", "ANTIGRAVITY_AGENT"},
		{"augment", "AUGMENT_AGENT"},
		{"", "AI_AGENT"},
		{"", "AGENT"},
		{"claude", "CLAUDECODE"},
	}
}

// DetectAgent reports the agent whose shell has this environment, if any.
// hasTerminal says whether any standard file is a terminal.
func DetectAgent(getenv func(name string) string, hasTerminal bool) (agent Agent, found bool) {
	for _, marker := range Markers() {
		value := strings.ToLower(getenv(marker.Variable))
		switch {
		case value == "":
		case marker.Variable == "CLAUDECODE" && hasTerminal: // editors set it in people's terminals too
		case marker.Variable == "AGENT" && !slices.Contains([]string{"1", "amp", "crush", "goose", "opencode"}, value): // CI systems use the name too
		case marker.Variable == "CURSOR_EXTENSION_HOST_ROLE" && value != "agent-exec":
		case marker.Name == "":
			return Agent{agentName(value), marker.Variable}, true
		default:
			return marker, true
		}
	}
	return Agent{}, false
}

// agentName takes the first word of a value such as claude-code_2-1-0_agent.
func agentName(value string) string {
	value = strings.TrimPrefix(value, "github_")
	if end := strings.IndexFunc(value, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }); end >= 0 {
		value = value[:end]
	}
	if value == "" || value == "true" || len(value) > maxAgentName {
		return unnamedAgent
	}
	return value
}
