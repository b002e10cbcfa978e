package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// step is one tool call of the sample agent.
type step struct {
	wish   string // completes "The sample agent wants to …"
	tool   string
	args   arguments
	lesson string // what to notice, if it was allowed
}

type arguments struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Method  string            `json:"method,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Key     string            `json:"key,omitempty"`
	Why     string            `json:"why,omitempty"`
}

func (s *shop) steps() (run, call, add, peek step) {
	return step{
			"run a migration", "hush_run",
			arguments{Command: "./migrate", Args: []string{"--to", "0042_add_refunds"}, Why: "Applying the refunds migration so that I can run the checkout tests."},
			"The command had the real values, and printed two of them. The agent saw neither.",
		}, step{
			"call an API", "hush_request",
			arguments{
				Method: "POST", URL: s.apiURL + "/v1/refunds", Headers: map[string]string{"Authorization": "Bearer $STRIPE_SECRET_KEY"},
				Body: `{"charge": "ch_123"}`, Why: "Trying a refund against the local mock of the payments API.",
			},
			"hush made the call itself. The API quoted the key back, and that was masked too.",
		}, step{
			"add a secret", "hush_add_secret",
			arguments{Key: "SMTP_PASSWORD", Why: "mailer.py reads it, and it is not in the vault. (This is the demo: type anything.)"},
			"The value went from you to the vault. It never passed through the chat.",
		}, step{
			"print the environment", "hush_run", arguments{Command: "printenv"},
			"The policy refuses that without asking you.",
		}
}

// agent is an MCP client of a real `hush mcp`.
type agent struct{ session *mcp.ClientSession }

func connect(ctx context.Context, dir string) (agent, error) {
	program, err := os.Executable()
	if err != nil {
		return agent{}, err
	}
	server := exec.Command(program, "mcp")
	server.Dir = dir
	client := mcp.NewClient(&mcp.Implementation{Name: "demo-agent", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return agent{}, fmt.Errorf("the sample agent could not start `hush mcp`: %w", err)
	}
	return agent{session}, nil
}

// close waits for the server to end, so that it writes nothing after the clean-up.
func (a agent) close() { _ = a.session.Close() }

// do makes a step's call, and waits for its result as an agent does.
func (a agent) do(ctx context.Context, step step) (text string, failed bool, err error) {
	call := &mcp.CallToolParams{Name: step.tool, Arguments: step.args}
	for {
		result, err := a.session.CallTool(ctx, call)
		if err != nil {
			return "", true, err
		}
		text = ""
		for _, content := range result.Content {
			if content, ok := content.(*mcp.TextContent); ok {
				text += content.Text
			}
		}
		var state, id string
		if _, err := fmt.Sscanf(text, "%s · id %s", &state, &id); err != nil || state != "waiting" && state != "running" {
			return strings.TrimSpace(text), result.IsError, nil
		}
		call = &mcp.CallToolParams{Name: "hush_job", Arguments: map[string]string{"id": id}}
	}
}
