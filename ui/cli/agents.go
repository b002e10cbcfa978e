package cli

import (
	"os"
	"sync"

	"github.com/alecthomas/kong"

	"hush/runner/agents"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/problem"
)

// openToAgents reports whether a parsed command may run in an agent's shell.
// One that is not listed here is refused.
func openToAgents(command kong.HelpProvider) bool {
	switch c := command.(type) {
	case *listCmd, *describeCmd, *setsListCmd, *teamListCmd, *keyShowCmd, *policyShowCmd,
		*statusCmd, *logCmd, *scanCmd, *doctorCmd, *hookCmd, *completionCmd, *completeCmd:
		return true // these change nothing and print no value
	case *runCmd, *requestCmd, *addCmd, *mcpCmd, *zutCmd:
		return true // these go through the gate
	case *windowCmd, *demoCmd:
		return true // there the window is read-only
	case *mergeDriverCmd:
		return true // git runs it, and it opens no value
	case *leaksCmd:
		return !c.InstallHook
	case *setupCmd:
		return c.DryRun
	}
	return false
}

// agent reports the agent in whose shell hush runs, if any.
func (s *session) agent() (agents.Agent, bool) {
	if s.callersDir != "" {
		return agents.Agent{Name: "agent", Why: "it cannot read hush's home"}, true
	}
	return currentAgent()
}

var currentAgent = sync.OnceValues(func() (agents.Agent, bool) {
	home, _ := vault.Home() // without one, no client is connected
	return agents.Current(home, hasTerminal() || isTerminal(os.Stdout))
})

// refuseAgents returns an error in an agent's shell.
func (s *session) refuseAgents() error {
	if _, byAgent := s.agent(); !byAgent {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.refuse("`hush "+s.command+"`", "ask the person to run it in their own terminal, or to do it in the hush window")
}

// refuse records and returns the error for what an agent's shell may not do.
func (s *session) refuse(what, next string) error {
	agent, _ := s.agent()
	s.vault.Vault.Record(audit.Event{Who: agent.Name, PID: os.Getppid(), Action: s.command, Project: s.project.Folder, Verdict: audit.Refused})
	return problem.New(what+" is refused in an agent's shell ("+agent.Why+")", next)
}

// connectClient makes the commands of the program behind this server count as an agent's.
func connectClient() (disconnect func()) {
	home, err := vault.Home()
	if err != nil || isTerminal(os.Stdin) {
		return func() {}
	}
	return agents.Connect(home)
}
