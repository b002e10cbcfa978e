package cli

import (
	"os"

	"hush/runner/policy"
	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/problem"
)

// session is what every command is handed.
type session struct {
	output
	command string // as in "sets rm"

	// Set by open.
	vault   *sets.Manager
	project sets.Project
}

// agent reports the agent in whose shell hush runs, if any.
func (s *session) agent() (policy.Agent, bool) {
	return policy.DetectAgent(os.Getenv, hasTerminal() || isTerminal(os.Stdout))
}

// open finds the vault and the working folder's project.
func (s *session) open() error { return s.openAt(".") }

func (s *session) openAt(dir string) error {
	home, err := vault.Home()
	if err != nil {
		return err
	}
	s.vault = sets.Open(home)
	s.vault.Vault.Notify, s.vault.Vault.Keys.Notify = s.notice, s.notice
	if _, byAgent := s.agent(); !byAgent && hasTerminal() {
		s.vault.Vault.Keys.Prompt = ask
	}
	s.project, err = s.vault.Project(dir)
	return err
}

// openToChange is open for a command that an agent may not run.
func (s *session) openToChange() error {
	if err := s.open(); err != nil {
		return err
	}
	if _, byAgent := s.agent(); byAgent {
		return s.refuse("`hush "+s.command+"`", "ask the person to run it in their own terminal, or to do it in the hush window")
	}
	return nil
}

// refuse records and returns the error for what an agent's shell may not do.
func (s *session) refuse(what, next string) error {
	agent, _ := s.agent()
	s.vault.Vault.Record(audit.Event{Who: agent.Name, PID: os.Getppid(), Action: s.command, Project: s.project.Folder, Verdict: audit.Refused})
	return problem.New(what+" is refused in an agent's shell ("+agent.Variable+" is set)", next)
}

// openSet is openToChange for a command that changes the named set.
func (s *session) openSet(name string) (*vault.Set, error) {
	if err := s.openToChange(); err != nil {
		return nil, err
	}
	return s.vault.Find(s.project, name)
}

// layers resolves the named sets, or the project's, and passes on their notices.
func (s *session) layers(names []string) (sets.Layers, error) {
	if err := s.open(); err != nil {
		return sets.Layers{}, err
	}
	layers, err := s.vault.Resolve(s.project, names)
	s.notices(layers.Notices())
	return layers, err
}
