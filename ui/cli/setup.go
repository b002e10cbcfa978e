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
	NoDeny bool   `xor:"mode" help:"Leave out the rules against reading .env files and hush's home."`
	Deny   bool   `xor:"mode" hidden:"" help:"The default."`
	Yes    bool   `short:"y" help:"Do not ask."`
	DryRun bool   `help:"Show the change, and make none."`
}

func (*setupCmd) Help() string {
	return example("It gives each agent hush's tools, already allowed, a hook that masks secrets, and deny rules. "+
		"It shows each change, asks first on a terminal, and keeps the rest of each file. It can be run twice.",
		"hush setup", "hush setup claude-code --no-deny --yes", "hush setup cursor --remove")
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
		prepare = func() (setup.Plan, error) { return client.Add(!c.NoDeny) }
	}
	plan, err := prepare()
	if err != nil {
		return err
	}
	if plan.Preview == "" {
		status, _ := client.Status()
		s.say("%s: %s; nothing to change", client.Title, status)
	}
	for line := range strings.Lines(plan.Preview) {
		s.print("%s", strings.TrimSuffix(line, "\n"))
	}
	if err := s.flush(); err != nil {
		return err
	}
	// Before the question, since a gap can be a reason to say no.
	for _, gap := range plan.Gaps {
		s.say("%s: %s", client.Title, gap)
	}
	if plan.Preview == "" || c.DryRun {
		return nil
	}
	return c.apply(s, client, plan)
}

func (c *setupCmd) apply(s *session, client setup.Client, plan setup.Plan) error {
	if !c.Yes && hasTerminal() {
		if yes, err := confirm(pick(c.Remove, "Take hush out of ", "Add hush to ") + client.Title + "?"); !yes {
			return err
		}
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	s.vault.Vault.Record(audit.Event{Action: "setup", What: client.Name, Detail: pick(c.Remove, "removed", "")})
	s.say("%s: done; restart it to pick up the change", client.Title)
	return nil
}
