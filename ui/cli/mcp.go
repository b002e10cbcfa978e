package cli

import (
	"os"

	"hush/ui/agent/mcp"
)

type mcpCmd struct{}

func (*mcpCmd) Help() string {
	return example("An agent starts this itself, and speaks MCP on its stdin and stdout. `hush setup` registers it.", "claude mcp add hush -- hush mcp")
}

func (*mcpCmd) Run(s *session) error {
	if isTerminal(os.Stdin) {
		s.notice("waiting for an MCP client on stdin; `hush setup` connects your agent, and Ctrl-C ends this")
	}
	defer connectClient()()
	return mcp.Serve(os.Stdin, os.Stdout, currentVersion())
}
