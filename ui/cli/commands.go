package cli

import (
	"github.com/alecthomas/kong"

	"hush/vault"
)

// command is one row of the table. One with no group is left out of the help.
type command struct {
	name, group, summary string
	grammar              kong.HelpProvider
}

func commands() []command {
	const (
		secrets = "Secrets:"
		using   = "Using them:"
		agents  = "Agents:"
		checks  = "Checks:"
		keys    = "Keys and teams:"
	)
	return []command{
		{"window", "", "Open the window.", &windowCmd{}},
		{"import", secrets, "Store the variables of a .env or JSON file.", &importCmd{}},
		{"add", secrets, "Store one secret, from a masked prompt or stdin.", &addCmd{}},
		{"list", secrets, "List the names that this project gets.", &listCmd{}},
		{"describe", secrets, "Tell all about a secret but its value.", &describeCmd{}},
		{"edit", secrets, "Change a secret's hosts or note.", &editCmd{}},
		{"rm", secrets, "Delete a secret.", &rmCmd{}},
		{"sets", secrets, "List, make, rename, share or delete sets.", &setsCmd{}},
		{"use", secrets, "Choose the sets that this project uses.", &useCmd{}},
		{"run", using, "Run a command with the secrets, and mask its output.", &runCmd{}},
		{"request", using, "Make an HTTP call with secrets in it, and mask the reply.", &requestCmd{}},
		{"demo", agents, "Try hush on a throw-away vault, with a sample agent.", &demoCmd{}},
		{"agent", agents, "Start a coding agent in a sandbox, away from the key.", &agentCmd{}},
		{"setup", agents, "Register hush with your coding agents.", &setupCmd{}},
		{"status", agents, "Show this project's sets, and any waiting requests.", &statusCmd{}},
		{"policy", agents, "Show or change the deny lists and grants.", &policyCmd{}},
		{"log", agents, "Show the audit log.", &logCmd{}},
		{"hook", agents, "Keep secrets out of an agent's own tools and prompts.", &hookCmd{}},
		{"mcp", agents, "Serve the agent tools over MCP.", &mcpCmd{}},
		{"zut", agents, "Serve the agent tools as a zut extension.", &zutCmd{}},
		{"scan", checks, "Find the variables that the code reads and the vault lacks.", &scanCmd{}},
		{"leaks", checks, "Find where stored secrets already appear.", &leaksCmd{}},
		{"doctor", checks, "Check this machine's set-up, and say how to mend it.", &doctorCmd{}},
		{"key", keys, "Show your public key, or change where the private one is kept.", &keyCmd{}},
		{"team", keys, "List or change the members of a set.", &teamCmd{}},
		{"restore", keys, "Bring back a backup.", &restoreCmd{}},
		{vault.MergeCommand, "", "Merge three versions of a set file, for git.", &mergeDriverCmd{}},
		{"complete", "", "Print completions for a command line.", &completeCmd{}},
		{"completion", "Shell:", "Print a completion script for bash, zsh or fish.", &completionCmd{}},
	}
}
