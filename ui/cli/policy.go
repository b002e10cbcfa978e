package cli

import (
	"strings"

	"hush/runner"
	runaction "hush/runner/action/command"
	"hush/runner/rules"
	"hush/ui/phrase"
)

type policyCmd struct {
	Show   policyShowCmd   `cmd:"" default:"withargs" help:"Show the deny lists and the grants."`
	Allow  policyAllowCmd  `cmd:"" help:"Take programs off the deny lists."`
	Deny   policyDenyCmd   `cmd:"" help:"Deny programs for everyone."`
	Revoke policyRevokeCmd `cmd:"" help:"End an \"always\" grant."`
	Ask    policyAskCmd    `cmd:"" help:"Choose who needs approval: agents, or everyone."`
}

func (*policyCmd) Help() string {
	return example("The lists guard against accidents; approval is the control.", "hush policy", "hush policy allow curl", "hush policy revoke all")
}

// changePolicy makes a change for each program, and says what now holds for it.
func (s *session) changePolicy(programs []string, change func(*runner.Gate, string) error, outcome string) error {
	if err := s.open(); err != nil {
		return err
	}
	for _, program := range programs {
		if err := change(runner.New(s.vault), program); err != nil {
			return err
		}
		s.say("%s %s", program, outcome)
	}
	return nil
}

type policyShowCmd struct {
	jsonFlag
}

func (*policyShowCmd) Help() string {
	return example("Timed grants live in the window, and are shown there.", "hush policy --json")
}

func (c *policyShowCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	stored := runner.New(s.vault).Rules()
	if stored.Problem != "" {
		s.notice(stored.Problem)
	}
	type grant struct {
		ID string `json:"id"`
		rules.Grant
	}
	shown := struct {
		Ask             string   `json:"ask"`
		Denied          []string `json:"denied"`
		DeniedForAgents []string `json:"denied_for_agents"`
		Allowed         []string `json:"allowed"`
		Grants          []grant  `json:"grants"`
	}{Ask: pick(stored.AskEveryone, "everyone", "agents"), Allowed: append([]string{}, stored.Lists.Allow...), Grants: []grant{}}
	shown.Denied, shown.DeniedForAgents = stored.Lists.Denied()
	for _, g := range stored.Grants {
		shown.Grants = append(shown.Grants, grant{g.ID(), g})
	}
	if c.JSON {
		return s.json(shown)
	}
	rows := [][]string{
		{"needs approval", shown.Ask},
		{"denied for everyone", strings.Join(shown.Denied, " ")},
		{"denied for agents", strings.Join(shown.DeniedForAgents, " ")},
	}
	if len(shown.Allowed) > 0 {
		rows = append(rows, []string{"allowed by you", strings.Join(shown.Allowed, " ")})
	}
	for _, g := range shown.Grants {
		rows = append(rows, []string{"grant " + g.ID, g.Covers + phrase.If(g.Action == runaction.StandInsOnly, ", even a program that is denied by default") + " · " + g.Project + " · " + strings.Join(g.Sets, ", ")})
	}
	s.table(rows)
	return nil
}

type policyAllowCmd struct {
	Programs []string `arg:"" name:"program" help:"A program's name."`
}

func (*policyAllowCmd) Help() string {
	return example("An agent still needs approval to run it.", "hush policy allow curl")
}

func (c *policyAllowCmd) Run(s *session) error {
	return s.changePolicy(c.Programs, (*runner.Gate).Allow, "is allowed; an agent still needs approval")
}

type policyDenyCmd struct {
	Programs []string `arg:"" name:"program" help:"A program's name."`
}

func (*policyDenyCmd) Help() string {
	return example("A default that you had allowed goes back to its own list.", "hush policy deny terraform")
}

func (c *policyDenyCmd) Run(s *session) error {
	return s.changePolicy(c.Programs, (*runner.Gate).Deny, "is denied")
}

type policyRevokeCmd struct {
	ID string `arg:"" help:"The id that \"hush policy\" shows, or all."`
}

func (*policyRevokeCmd) Help() string {
	return example("Timed grants live in the window: revoke them there.", "hush policy revoke all")
}

func (c *policyRevokeCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	revoked, err := runner.New(s.vault).Revoke(c.ID)
	if err != nil {
		return err
	}
	s.say("revoked %s", phrase.Count(len(revoked), "grant"))
	for _, grant := range revoked {
		s.say("  %s", grant.Covers)
	}
	return nil
}

type policyAskCmd struct {
	Who string `arg:"" enum:"agents,everyone" help:"agents or everyone."`
}

func (*policyAskCmd) Help() string {
	return example("With everyone, an agent that hush does not recognise needs approval too, and so do you and your scripts.", "hush policy ask everyone")
}

func (c *policyAskCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	everyone := c.Who == "everyone"
	err := runner.New(s.vault).AskEveryone(everyone)
	if err == nil {
		s.say("%s approval in the window", pick(everyone, "everyone now needs", "only agents now need"))
	}
	return err
}
