package cli

import (
	"bufio"
	"os"
	"strings"
	"time"

	"hush/runner"
	"hush/sets"
	"hush/vault"
	"hush/vault/crash"
	"hush/vault/secret"
)

type addCmd struct {
	Name  string   `arg:"" predictor:"secret" help:"The variable's name."`
	Set   string   `predictor:"set" placeholder:"SET" help:"The set to write to; a new name makes one. By default, the project's own."`
	Plain bool     `help:"It is no secret: do not mask it."`
	Host  []string `placeholder:"HOST" help:"Send it only to this host. Repeats."`
	Note  string   `placeholder:"TEXT" help:"What it is for."`
	whyFlag
}

func (*addCmd) Help() string {
	return example("The value never comes from an argument. One that is already stored is replaced, and the window can bring it back for 30 days.",
		"hush add STRIPE_SECRET_KEY", "hush add DEPLOY_KEY --set shop-prod < deploy.pem")
}

func (c *addCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	added := sets.New{Name: c.Name, Plain: c.Plain, Hosts: c.Host, Note: c.Note}
	if _, byAgent := s.agent(); byAgent {
		return c.askPerson(s, added)
	}
	target := s.vault.Aim(sets.Target{Project: s.project, Set: c.Set}, added)
	set, _, err := s.vault.Destination(target)
	if err != nil {
		return err
	}
	if err := added.Check(set); err != nil {
		return err
	}
	var value string
	if isTerminal(os.Stdin) {
		value, err = askValue("Value of " + c.Name)
	} else {
		value, err = readPiped()
	}
	if err != nil {
		return err
	}
	added.Value = secret.New(value)
	saved, err := s.vault.Add(target, added)
	if err != nil {
		return err
	}
	verb := pick(len(saved.Added) > 0, "added", pick(len(saved.Changed) > 0, "replaced", "kept"))
	s.say("%s %s in %s (%s)", verb, c.Name, savedIn(saved), s.storedAs(saved, c.Name))
	s.reportReach(saved)
	return s.offerUpdates(saved)
}

// reportReach says whom a write does not reach, and how it could.
func (s *session) reportReach(saved sets.Saved) {
	s.notices(saved.Notices)
	if !saved.InUse {
		s.say("hint: `hush use` picks the project's sets, and `hush run --set %s -- CMD` uses it once", saved.Set.Name)
	} else if saved.Team != nil {
		s.say("hint: --set %s changes a value for the whole team, and `hush rm NAME` drops your own", saved.Team.Name)
	}
}

// offerUpdates asks about the values that contain one that was just replaced.
func (s *session) offerUpdates(saved sets.Saved) error {
	dependents := s.vault.Dependents(s.project, saved)
	if len(dependents) == 0 {
		return nil
	}
	var names []string
	for _, dependent := range dependents {
		names = append(names, dependent.Name+pick(dependent.Set.ID == saved.Set.ID, "", " in set "+dependent.Set.Name))
	}
	s.say("the old value is still inside %s", vault.Some(names))
	yes, err := confirm("Put the new value there too?")
	if err != nil || !yes {
		s.say("hint: `hush add NAME` replaces one that should change too")
		return err
	}
	if _, err = s.vault.UpdateDependents(dependents); err == nil {
		s.say("updated %s", vault.Some(names))
	}
	return err
}

// askPerson has the value typed in the window.
func (c *addCmd) askPerson(s *session, secret sets.New) error {
	if !isTerminal(os.Stdin) && hasInput(bufio.NewReader(os.Stdin), 200*time.Millisecond) {
		return s.refuse("a value on stdin", "run `hush add NAME` with no input, and the person types the value in the hush window")
	}
	result, err := s.submit(runner.Request{Why: c.Why, Add: &runner.Add{Secrets: []sets.New{secret}, Set: c.Set}}, runner.Streams{})
	if err == nil {
		s.say("the person saved %s in set %s", c.Name, result.SavedIn)
	}
	s.notes(result.Notes)
	return err
}

// hasInput tells data on stdin from the idle pipe that agents often leave there.
// If it reports false, stdin must not be read again.
func hasInput(stdin *bufio.Reader, wait time.Duration) bool {
	peeked := make(chan error, 1)
	crash.Go(func() {
		_, err := stdin.Peek(1)
		peeked <- err
	})
	select {
	case err := <-peeked:
		return err == nil
	case <-time.After(wait):
		return false
	}
}

func savedIn(saved sets.Saved) string {
	return pick(saved.Created, "the new set ", "set ") + saved.Set.Name
}

// storedAs says what became of a secret, since the catalogue may have had a say.
func (s *session) storedAs(saved sets.Saved, name string) string {
	set, err := s.vault.Vault.Reload(saved.Set)
	if err != nil {
		return "saved"
	}
	secret, _ := set.Secret(name)
	return handling(secret.Plain, secret.Hosts)
}

func handling(plain bool, hosts []string) string {
	switch {
	case plain:
		return "plain, not masked"
	case len(hosts) == 0:
		return "secret"
	}
	return "secret, sent only to " + strings.Join(hosts, ", ")
}
