package cli

import (
	"errors"
	"fmt"
	"strings"

	"hush/ui/agent/setup"
	"hush/vault/audit"
	"hush/vault/problem"
)

type setupCmd struct {
	Agent  string `arg:"" optional:"" predictor:"agent" help:"One agent, such as claude-code or cursor; all that are installed by default."`
	Remove bool   `xor:"mode" help:"Take hush out again."`
	Deny   bool   `xor:"mode" help:"Also add rules against reading .env files and hush's home, where the agent has such rules."`
	Yes    bool   `short:"y" help:"Do not ask."`
	DryRun bool   `help:"Show the change, and make none."`
}

func (*setupCmd) Help() string {
	return example("It shows each change, asks first on a terminal, and keeps the rest of each file. It can be run twice.",
		"hush setup", "hush setup claude-code --deny --yes", "hush setup cursor --remove")
}

func (c *setupCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	clients, err := c.clients(s.vault.Vault.Home)
	if err != nil {
		return err
	}
	var failed error
	for _, client := range clients {
		if err := c.setUp(s, client); errors.Is(err, errInterrupted) {
			return err
		} else if err != nil {
			s.report(fmt.Errorf("%s: %w", client.Title, err))
			failed = exitCode(exitFailure)
		}
	}
	return failed
}

func (c *setupCmd) clients(home string) ([]setup.Client, error) {
	machine, err := setup.Local(home)
	if err != nil {
		return nil, err
	}
	if c.Agent != "" {
		client, err := machine.Find(c.Agent)
		return []setup.Client{client}, err
	}
	if installed := machine.Installed(); len(installed) > 0 {
		return installed, nil
	}
	return nil, problem.New("found no coding agent on this machine", "name one: `hush setup AGENT` knows "+strings.Join(agentNames(), ", "))
}

func agentNames() (names []string) {
	for _, client := range (setup.Machine{}).Clients() {
		names = append(names, client.Name)
	}
	return names
}

func (c *setupCmd) setUp(s *session, client setup.Client) error {
	prepare := client.Remove
	if !c.Remove {
		prepare = func() (setup.Plan, error) { return client.Add(c.Deny) }
	}
	plan, err := prepare()
	if err != nil {
		return err
	}
	if plan.Preview == "" {
		status, _ := client.Status()
		s.say("%s: %s; nothing to change", client.Title, status)
	} else if applied, err := c.apply(s, client, plan, pick(c.Remove, "Take hush out of ", "Add hush to ")+client.Title+"?"); !applied {
		return err
	}
	if c.Remove || c.Deny || !client.CanDeny {
		return nil
	}
	return c.offerDeny(s, client)
}

func (c *setupCmd) offerDeny(s *session, client setup.Client) error {
	plan, err := client.Add(true)
	if err != nil || plan.Preview == "" {
		return err
	}
	if !c.asks() {
		s.say("`hush setup %s --deny` also keeps it from reading .env files and hush's home", client.Name)
		return nil
	}
	_, err = c.apply(s, client, plan, "Also keep "+client.Title+" from reading .env files and hush's home?")
	return err
}

func (c *setupCmd) asks() bool { return !c.Yes && !c.DryRun && hasTerminal() }

func (c *setupCmd) apply(s *session, client setup.Client, plan setup.Plan, question string) (applied bool, err error) {
	for line := range strings.Lines(plan.Preview) {
		s.print("%s", strings.TrimSuffix(line, "\n"))
	}
	if err := s.flush(); err != nil || c.DryRun {
		return false, err
	}
	if c.asks() {
		if yes, err := confirm(question); !yes {
			return false, err
		}
	}
	if err := plan.Apply(); err != nil {
		return false, err
	}
	s.vault.Vault.Record(audit.Event{Action: "setup", What: client.Name, Detail: pick(c.Remove, "removed", "")})
	s.say("%s: done; restart it to pick up the change", client.Title)
	return true, nil
}
