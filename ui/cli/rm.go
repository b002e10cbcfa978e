package cli

import "hush/vault"

type rmCmd struct {
	heldSecret
}

func (*rmCmd) Help() string {
	return example("The window can bring it back for 30 days.", "hush rm OLD_TOKEN")
}

func (c *rmCmd) Run(s *session) error {
	set, err := c.change(s, func(d *vault.Draft) error { return d.Delete(c.Name) })
	if err == nil {
		s.say("deleted %s from set %s; the window can bring it back for 30 days", c.Name, set.Name)
	}
	return err
}
