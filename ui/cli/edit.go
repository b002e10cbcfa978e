package cli

import (
	"fmt"

	"hush/vault"
	"hush/vault/problem"
)

// heldSecret is embedded by the commands that change a stored secret.
type heldSecret struct {
	Name string `arg:"" predictor:"secret" help:"The secret's name."`
	Set  string `predictor:"set" placeholder:"SET" help:"The set that holds it. A shared set must be named."`
}

// change edits the set that holds the secret.
func (c heldSecret) change(s *session, edit func(*vault.Draft) error) (*vault.Set, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	set, err := s.vault.Holder(s.project, c.Set, c.Name)
	if err != nil {
		return nil, err
	}
	change, err := s.vault.Vault.Edit(set, edit)
	s.notices(change.Notices)
	return set, err
}

type editCmd struct {
	heldSecret
	Host    []string `xor:"hosts" placeholder:"HOST" help:"Send it only to this host. Repeats, and replaces the list."`
	AnyHost bool     `xor:"hosts" help:"Let it go to any host."`
	Note    *string  `placeholder:"TEXT" help:"What it is for."`
}

func (*editCmd) Help() string {
	return example("What you leave out stays as it is. To change the value, use `hush add`.",
		"hush edit API_TOKEN --host api.example.com --note 'Billing, read-only'")
}

func (c *editCmd) Run(s *session) error {
	newHosts := c.Host != nil || c.AnyHost
	if !newHosts && c.Note == nil {
		return problem.New("nothing to change", "give --host, --any-host or --note; `hush add NAME` changes the value")
	}
	var edited vault.Entry
	set, err := c.change(s, func(d *vault.Draft) error {
		err := d.Update(c.Name, func(entry *vault.Entry) {
			if newHosts {
				entry.Hosts = c.Host
			}
			if c.Note != nil {
				entry.Note = *c.Note
			}
		})
		edited, _ = d.Get(c.Name)
		return err
	})
	if err != nil {
		return err
	}
	s.say("edited %s in set %s (%s)", c.Name, set.Name, handling(edited.Plain, edited.Hosts))
	if others := s.vault.WithoutHosts(s.project, c.Name); len(c.Host) > 0 && len(others) > 0 {
		s.notice(fmt.Sprintf("%s has no hosts in %s; repeat this with --set %s", c.Name, vault.Some(others), others[0]))
	}
	return nil
}
