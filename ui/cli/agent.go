package cli

import (
	"path/filepath"
	"syscall"

	"hush/runner"
	"hush/runner/agents"
	"hush/runner/proc"
	"hush/ui/agent/setup"
)

type agentCmd struct {
	Command []string `arg:"" passthrough:"partial" help:"The agent and its arguments."`
	Allow   []string `sep:"none" placeholder:"WHAT" help:"Leave a path, docker or keyring within its reach. Repeats."`
}

func (*agentCmd) Help() string {
	return example("The agent cannot reach hush's key, the keyring, tmux, Docker, other processes or this project's plaintext .env files, "+
		"and gets secrets only through the hush window. It needs Linux. The exit code is the agent's.",
		"hush agent -- claude", "hush agent --allow docker -- codex")
}

func (c *agentCmd) Run(s *session) error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if err := s.open(); err != nil {
		return err
	}
	s.vault.Vault.Keys.Prompt = nil // the sandbox needs no key
	launch, err := agents.Prepare(s.vault, s.project, c.Command, c.Allow)
	if err != nil {
		return runner.FailureOf(err)
	}
	s.notices(append(launch.Warnings, setupWarnings(s.vault.Vault.Home, c.Command[0])...))
	caller := proc.NewCaller()
	defer caller.Close()
	agent, err := launch.Start(caller)
	if err != nil {
		return runner.FailureOf(err)
	}
	exit, err := agent.Wait()
	caller.Close()
	if err != nil && exit == 0 {
		return err
	}
	if agent.Signal() == syscall.SIGINT {
		proc.Interrupt(caller.SawCtrlC())
	}
	return exitCode(exit)
}

// setupWarnings names a known agent that lacks its hook or tools, since the sandbox does not mask what it reads.
func setupWarnings(home, program string) []string {
	machine, err := setup.Local(home)
	if err != nil {
		return nil
	}
	client, err := machine.Find(filepath.Base(program))
	if err != nil {
		return nil
	}
	if status, err := client.Status(); err == nil && status != setup.Registered {
		return []string{client.Title + ": " + string(status) + "; fix: " + client.Fix(status)}
	}
	return nil
}
