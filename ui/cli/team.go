package cli

import (
	"errors"
	"strings"

	"github.com/alecthomas/kong"

	"hush/sets"
	"hush/vault"
	"hush/vault/keystore"
)

type teamCmd struct {
	Set []string `predictor:"set" placeholder:"SET" help:"The set whose members these are. A change needs it, and takes several; a listing takes the only shared set by default."`

	List  teamListCmd  `cmd:"" default:"withargs" help:"List the members."`
	Add   teamAddCmd   `cmd:"" help:"Add a member by their public key."`
	AddCI teamAddCICmd `cmd:"" name:"add-ci" help:"Add a member for CI, and print its key once."`
	Admin teamAdminCmd `cmd:"" help:"Let a member change the member list."`
	Rm    teamRmCmd    `cmd:"" help:"Remove a member, and re-key the set."`
}

func (*teamCmd) Help() string {
	return example("Members are per set, and only an admin changes them. Git carries the change to the others.",
		"hush team", "hush team add teammate hush_age1... --set shop")
}

// Validate makes a change name its set.
func (team *teamCmd) Validate(ctx *kong.Context) error {
	switch listing := commandPath(ctx.Selected()) == "hush team"; {
	case !listing && len(team.Set) == 0:
		return errors.New("missing flags: --set=SET")
	case listing && len(team.Set) > 1:
		return errors.New("a listing takes one --set")
	}
	return nil
}

// listed returns the named set, or else the project's only shared one.
func (team *teamCmd) listed(s *session) (*vault.Set, error) {
	if len(team.Set) > 0 {
		layers, err := s.layers(sets.Choice{Sets: team.Set})
		if err != nil {
			return nil, err
		}
		return layers.Sets[0], nil
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	set, err := s.vault.OnlyShared(s.project)
	if err != nil {
		return nil, err
	}
	s.notices(set.Notices)
	return set, nil
}

// change runs do on the team's sets, and says what has to follow.
func (team *teamCmd) change(s *session, do func([]*vault.Set) error) error {
	if err := s.open(); err != nil {
		return err
	}
	all, err := s.vault.FindAll(s.project, team.Set)
	if err == nil {
		err = do(all)
	}
	if err != nil {
		return err
	}
	for _, set := range all {
		if set.Shared {
			s.say("commit %s to pass this on", set.Path)
		} else {
			s.say("set %s is still in your library: `hush sets share %[1]s` puts it in the repository", set.Name)
		}
	}
	return nil
}

// changeEach is change for one set after another.
func (team *teamCmd) changeEach(s *session, do func(*vault.Set) error) error {
	return team.change(s, func(all []*vault.Set) error {
		for _, set := range all {
			if err := do(set); err != nil {
				return err
			}
		}
		return nil
	})
}

// named reads like "set shop" or "sets shop, shop-test".
func (team *teamCmd) named() string {
	return pick(len(team.Set) > 1, "sets ", "set ") + strings.Join(team.Set, ", ")
}

type teamListCmd struct {
	jsonFlag
}

func (*teamListCmd) Help() string { return example("", "hush team --set shop --json") }

func (c *teamListCmd) Run(s *session, team *teamCmd) error {
	set, err := team.listed(s)
	if err != nil {
		return err
	}
	members := set.Members
	if c.JSON {
		return s.json(members)
	}
	me, _ := s.vault.Vault.Keys.Public()
	var rows [][]string
	for _, member := range members {
		rows = append(rows, []string{member.Name, pick(member.Admin, "admin", "member") + pick(member.Key == me, " (you)", ""), string(member.Key)})
	}
	s.table(rows)
	return nil
}

type teamAddCmd struct {
	Name   string `arg:"" help:"What to call the member."`
	Pubkey string `arg:"" help:"What their \"hush key show\" printed."`
}

func (*teamAddCmd) Help() string {
	return example("", "hush team add teammate hush_age1... --set shop")
}

func (c *teamAddCmd) Run(s *session, team *teamCmd) error {
	return team.change(s, func(all []*vault.Set) error {
		err := s.vault.Vault.AddMember(c.Name, c.Pubkey, all...)
		if err != nil {
			return err
		}
		if bases := s.project.WithoutStages(all...); len(bases) > 0 {
			s.say("added %s to %s; after pulling, they run `hush use %s`", c.Name, team.named(), strings.Join(sets.Layers{Sets: bases}.SetNames(), " "))
		} else {
			s.say("added %s to %s; after pulling, they pick a stage with `hush run --stage`", c.Name, team.named())
		}
		return nil
	})
}

type teamAddCICmd struct {
	Name string `arg:"" help:"What to call the member."`
}

func (*teamAddCICmd) Help() string {
	return example("Store the key as HUSH_IDENTITY in the CI system. hush keeps no copy.", "hush team add-ci ci --set shop --set shop-test | gh secret set HUSH_IDENTITY")
}

func (c *teamAddCICmd) Run(s *session, team *teamCmd) error {
	return team.change(s, func(all []*vault.Set) error {
		key, err := s.vault.Vault.AddCI(c.Name, all...)
		if err == nil {
			s.print("%s", key)
			s.say("added %s to %s; its key is shown only once: store it as %s, and use `hush run --set %s -- CMD`",
				c.Name, team.named(), keystore.Variable, strings.Join(team.Set, " --set "))
		}
		return err
	})
}

type teamAdminCmd struct {
	Name string `arg:"" help:"The member's name."`
}

func (*teamAdminCmd) Help() string { return example("", "hush team admin teammate --set shop") }

func (c *teamAdminCmd) Run(s *session, team *teamCmd) error {
	return team.changeEach(s, func(set *vault.Set) error {
		err := s.vault.Vault.MakeAdmin(set, c.Name)
		if err == nil {
			s.say("%s is an admin of set %s", c.Name, set.Name)
		}
		return err
	})
}

type teamRmCmd struct {
	Name string `arg:"" help:"The member's name."`
}

func (*teamRmCmd) Help() string {
	return example("Git history stays readable to the member, so it prints the secrets to rotate.", "hush team rm teammate --set shop")
}

func (c *teamRmCmd) Run(s *session, team *teamCmd) error {
	var gone vault.Member
	err := team.changeEach(s, func(set *vault.Set) error {
		gone, _ = set.MemberNamed(c.Name)
		rotate, err := s.vault.Vault.RemoveMember(set, c.Name)
		if err != nil {
			return err
		}
		s.say("removed %s from set %s, which has a new key", c.Name, set.Name)
		if len(rotate) > 0 {
			s.say("they can still read git history, so rotate these at their providers, and `hush add` the new values:")
		}
		for _, name := range rotate {
			s.print("%s", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if others := s.vault.StillIn(s.project, gone); len(others) > 0 {
		s.say("%s is still a member of %s; `hush team rm %[1]s --set %[3]s` ends that", gone.Name, vault.Some(others), strings.Join(others, " --set "))
	}
	return nil
}
