package cli

import (
	"slices"
	"strings"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/problem"
)

type setsCmd struct {
	List   setsListCmd   `cmd:"" default:"withargs" help:"List the library's sets and this repository's."`
	New    setsNewCmd    `cmd:"" help:"Make an empty library set."`
	Rename setsRenameCmd `cmd:"" help:"Rename a set."`
	Share  setsShareCmd  `cmd:"" help:"Move a library set into this repository."`
	Rm     setsRmCmd     `cmd:"" help:"Delete a set."`
}

func (*setsCmd) Help() string {
	return example("A set is a named group of secrets. Library sets are yours alone; project sets are committed and shared.",
		"hush sets", "hush sets new shop-prod --always-ask", "hush sets share shop")
}

type setsListCmd struct {
	jsonFlag
}

func (*setsListCmd) Help() string { return example("", "hush sets --json") }

func (c *setsListCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	all, err := s.vault.All(s.project)
	if err != nil {
		return err
	}
	type item struct {
		Name        string `json:"name"`
		Where       string `json:"where"`
		Description string `json:"description"`
		Secrets     int    `json:"secrets"`
		InUse       bool   `json:"in_use"`
		AlwaysAsk   bool   `json:"always_ask"`
		Member      bool   `json:"member"`
		Stage       string `json:"stage,omitempty"`
		Problem     string `json:"problem,omitempty"`
	}
	key, _ := s.vault.Vault.Keys.Public()
	stages, _ := s.vault.Stages(s.project)
	items, rows := []item{}, [][]string{}
	for _, set := range all {
		it := item{Name: set.Name, Where: pick(set.Shared, "project", "library"), Description: set.Description,
			Secrets: len(set.Secrets), InUse: s.project.Binding.Uses(set), AlwaysAsk: set.AlwaysAsk, Stage: sets.StageAmong(stages, set)}
		_, it.Member = set.Member(key)
		if err := set.Usable(); err != nil {
			it.Problem = problem.Of(err).What
			s.report(err)
		} else if set.Excludes(key) {
			s.notice("you are not a member of set " + set.Name + ": " + vault.JoinSteps(set.Name).In(problem.Op.Command))
		}
		marks := []string{pick(it.InUse, "in use", pick(it.Stage == "", "", "stage "+it.Stage)), pick(it.AlwaysAsk, "always ask", ""), pick(it.Problem == "", "", "unusable")}
		marks = slices.DeleteFunc(marks, func(mark string) bool { return mark == "" })
		items, rows = append(items, it), append(rows, []string{it.Name, it.Where, phrase.Count(it.Secrets, "secret"), strings.Join(marks, ", "), it.Description})
	}
	if c.JSON {
		return s.json(items)
	}
	if len(rows) == 0 {
		s.say("no sets yet: `hush import .env` or `hush add NAME` makes the first")
	}
	s.table(rows)
	return nil
}

type setsNewCmd struct {
	Name        string `arg:"" help:"The set's name."`
	Description string `placeholder:"TEXT" help:"What it is for. Agents see this."`
	AlwaysAsk   bool   `help:"Let no grant cover it, as suits production."`
}

func (*setsNewCmd) Help() string {
	return example("", "hush sets new shop-prod --always-ask --description 'Live keys'")
}

func (c *setsNewCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	set, _, err := s.vault.Vault.Create(c.Name, func(d *vault.Draft) error {
		d.Description, d.AlwaysAsk = c.Description, c.AlwaysAsk
		return nil
	})
	if err != nil {
		return err
	}
	if stage := s.vault.StageOf(s.project, set); stage != "" {
		s.say("made set %s: `hush add NAME --set %[1]s` fills it, and `hush run --stage %s` uses it", c.Name, stage)
	} else {
		s.say("made set %s: `hush add NAME --set %[1]s` fills it, and `hush use %[1]s` gives it to a project", c.Name)
	}
	return nil
}

// stagesFlag is embedded by the commands that can take a set's stages along.
type stagesFlag struct {
	Stages bool `help:"Do the same to its stages, without asking."`
}

// along returns the stages of set that the person wants the verb done to as well.
func (f stagesFlag) along(s *session, set *vault.Set, verb string) ([]*vault.Set, error) {
	stages := s.vault.StagesOf(s.project, set)
	if f.Stages || len(stages) == 0 {
		return stages, nil
	}
	names := vault.Some(sets.Layers{Sets: stages}.SetNames())
	yes, err := confirm("Also " + verb + " its stages, " + names + "?")
	if yes || err != nil {
		return stages, err
	}
	s.say("its stages are left as they are: %s; `hush sets %s` takes each, and --stages would have taken them along", names, verb)
	return nil, nil
}

type setsRenameCmd struct {
	Name    string `arg:"" predictor:"set" help:"The set's name."`
	NewName string `arg:"" help:"Its new name."`
	stagesFlag
}

func (*setsRenameCmd) Help() string {
	return example("Projects that use the set keep it.", "hush sets rename shop shop-dev")
}

func (c *setsRenameCmd) Run(s *session) error {
	set, err := s.openSet(c.Name)
	if err != nil {
		return err
	}
	stages, err := c.along(s, set, "rename")
	if err != nil {
		return err
	}
	if err = s.vault.Rename(set, c.NewName, stages...); err == nil {
		s.say("renamed set %s to %s%s", c.Name, c.NewName, pick(len(stages) > 0, ", with its stages", ""))
	}
	return err
}

type setsShareCmd struct {
	Name string `arg:"" predictor:"set" help:"The set's name."`
	stagesFlag
}

func (*setsShareCmd) Help() string {
	return example("The file is encrypted for the set's members, and is meant to be committed. Its names and notes are readable.", "hush sets share shop")
}

func (c *setsShareCmd) Run(s *session) error {
	set, err := s.openSet(c.Name)
	if err != nil {
		return err
	}
	if gone := s.vault.GoneFromCheckout(s.project, set); len(gone) > 0 {
		return writeBack(s, gone)
	}
	var stages []*vault.Set
	if !set.Shared {
		stages, err = c.along(s, set, "share")
	}
	if err != nil {
		return err
	}
	if err = s.vault.Share(s.project, append([]*vault.Set{set}, stages...)...); err == nil {
		s.say("set %s%s is now in %s", set.Name, pick(len(stages) > 0, ", with its stages,", ""), s.project.Repo.SetsDir())
		s.say("commit .hush/, and add teammates with `hush team add NAME PUBKEY --set %s`", set.Name)
	}
	return err
}

func writeBack(s *session, gone []*vault.Set) error {
	if err := s.vault.Share(s.project, gone...); err != nil {
		return err
	}
	s.say("wrote %s back to %s", vault.Some(sets.Layers{Sets: gone}.SetNames()), gone[0].Repo.SetsDir())
	if missing := gone[0].Repo.MissingSets(); len(missing) > 0 {
		s.say("still missing, and a commit would delete them for the team: %s; `git checkout -- FILE` brings each back", vault.Some(missing))
	}
	return nil
}

type setsRmCmd struct {
	Name string `arg:"" predictor:"set" help:"The set's name."`
}

func (*setsRmCmd) Help() string {
	return example("Projects stop using it. The window can bring it back for 30 days.", "hush sets rm shop-old")
}

func (c *setsRmCmd) Run(s *session) error {
	set, err := s.openSet(c.Name)
	if err != nil {
		return err
	}
	if _, err = s.vault.Remove(set); err == nil {
		s.say("deleted set %s with its %s; the window can bring it back for 30 days", set.Name, phrase.Count(len(set.Secrets), "secret"))
	}
	return err
}
