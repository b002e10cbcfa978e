package cli

import (
	"strings"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
)

type useCmd struct {
	Sets []string `arg:"" name:"set" predictor:"set" help:"The sets, in order; later sets win."`
	Here bool     `help:"Bind this worktree alone."`
}

func (*useCmd) Help() string {
	return example("It replaces the list for this folder and those below it, in every worktree of the repository.",
		"hush use personal shop-dev", "hush use --here shop-staging")
}

func (c *useCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	chosen, err := s.vault.FindAll(s.project, c.Sets)
	if err != nil {
		return err
	}
	before := sets.Layers{Sets: s.vault.Bound(s.project)}.SetNames()
	project, notices, err := s.vault.Use(s.project, c.Here, chosen)
	if err != nil {
		return err
	}
	layers := sets.Layer(s.vault.Bound(project))
	reach := pick(project.Git, pick(project.Binding.Here, ", in this worktree alone", ", in every worktree"), "")
	s.say("%s now uses %s (%s)%s", project.Folder, strings.Join(layers.SetNames(), ", "), phrase.Count(len(layers.Secrets), "secret"), reach)
	if len(before) > 0 {
		s.say("before, it used %s", strings.Join(before, ", "))
	}
	for _, set := range layers.Sets {
		var wins []string
		for _, secret := range layers.Secrets {
			if secret.Set == set && len(secret.Shadows) > 0 {
				wins = append(wins, secret.Name)
			}
		}
		if len(wins) > 0 {
			s.say("%s wins for %s", set.Name, vault.Some(wins))
		}
	}
	s.notices(notices)
	return nil
}
