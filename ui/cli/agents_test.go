package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"hush/ui/hushtest"
)

// Each command of the table is run in an agent's shell, so a new one is refused or has to be listed here.
func TestAgentsAreRefusedUnlessACommandOptsIn(t *testing.T) {
	t.Parallel()
	open := []string{
		"window", "add", "list", "describe", "sets", "run", "request", "demo", "status", "policy", "log",
		"merge-driver", "hook", "mcp", "zut", "scan", "leaks", "doctor", "key", "team", "complete", "completion",
	}
	w := hushtest.New(t)
	for _, node := range newParser("").Model.Leaves(false) {
		name := strings.TrimPrefix(commandPath(node), "hush ")
		if want := slices.Contains(open, name); openToAgents(commandOf(node)) != want {
			t.Errorf("hush %s: open to agents should be %v", name, want)
		} else if !want {
			result := w.With("CODEX_THREAD_ID=1").Run(validArguments(name, node)...)
			if result.Exit == 0 || !strings.Contains(result.Stderr, "is refused in an agent's shell") {
				t.Errorf("hush %s: exit %d, %s", name, result.Exit, result.Stderr)
			}
		}
	}
}

func validArguments(name string, node *kong.Node) []string {
	args := strings.Fields(name)
	if node.Parent.Name == "team" {
		args = append(args, "--set", "x")
	}
	for _, positional := range node.Positional {
		if positional.Enum != "" {
			args = append(args, positional.EnumSlice()[0])
		} else if positional.Required {
			args = append(args, "x")
		}
	}
	return args
}
