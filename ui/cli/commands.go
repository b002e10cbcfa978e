package cli

// command is one row of the table. One with no group is left out of the help.
type command struct {
	name, group, summary string
	grammar              interface{ Help() string }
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
		{"window", "", "Open the window.", &keyCmd{}},
		{"key", keys, "Show your public key, or change where the private one is kept.", &keyCmd{}},
		{"completion", "Shell:", "Print a completion script for bash, zsh or fish.", &completionCmd{}},
	}
}
