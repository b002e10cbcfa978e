package cli

import (
	"cmp"
	"fmt"
	"os"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/problem"
)

// A longer import is summed up, and lists only what needs a look.
const maxListedItems = 50

type importCmd struct {
	File    []string `arg:"" optional:"" help:"A .env or JSON file, or - for stdin; .env by default. With --from-env, the names."`
	Set     string   `predictor:"set" placeholder:"SET" help:"The set to write to; a new name makes one. By default, the project's own."`
	Replace bool     `help:"Change stored values without asking."`
	FromEnv bool     `help:"Take the named variables from the environment."`
}

func (*importCmd) Help() string {
	return example("It stores all of the values or none, and leaves the file alone. .env.production and the like go to a set of their own.",
		"hush import .env", "sops -d secrets.json | hush import - --set shop-prod", "hush import --from-env GITHUB_TOKEN NPM_TOKEN")
}

func (c *importCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	path, file, err := c.read()
	if err != nil {
		return err
	}
	plan, err := s.vault.PlanImport(sets.Target{Project: s.project, Set: c.Set}, path, file)
	if err != nil {
		return err
	}
	if replaced := plan.Replaced(); len(replaced) > 0 && !c.Replace {
		if c.Replace, err = confirm(fmt.Sprintf("Replace %s in set %s?", vault.Some(replaced), plan.SetName)); err != nil {
			return err
		}
	}
	saved, err := s.vault.Import(plan, c.Replace)
	if err != nil {
		return err
	}
	reportImport(s, plan, saved)
	return nil
}

func (c *importCmd) read() (path string, file dotenv.File, err error) {
	switch {
	case c.FromEnv:
		file, err = fromEnvironment(c.File)
	case len(c.File) > 1:
		err = problem.New("import takes one file", "import them one after another")
	case len(c.File) == 1 && c.File[0] == "-", len(c.File) == 0 && hasPipedInput():
		file, err = dotenv.Read(os.Stdin)
	default:
		path = cmp.Or(append(c.File, ".env")...)
		file, err = sets.ReadFile(path)
	}
	return path, file, err
}

// hasPipedInput is true only where .env cannot be what is meant: scripts often
// leave an idle pipe on stdin.
func hasPipedInput() bool {
	if _, err := os.Stat(".env"); err == nil {
		return false
	}
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func fromEnvironment(names []string) (file dotenv.File, err error) {
	if len(names) == 0 {
		return file, problem.New("--from-env needs names", "for example, `hush import --from-env GITHUB_TOKEN`")
	}
	for i, name := range names {
		value, set := os.LookupEnv(name)
		if !set {
			// Not quoted: `--from-env $TOKEN` would make the value the name.
			return file, problem.New(fmt.Sprintf("name %d is not set in the environment, so nothing was imported", i+1), "export it first, and give its name without a $")
		}
		file.Entries = append(file.Entries, dotenv.Entry{Name: name, Value: value})
	}
	return file, nil
}

func reportImport(s *session, plan *sets.Import, saved sets.Saved) {
	width, plain := 0, 0
	for _, item := range plan.Items {
		width = max(width, min(len(item.Name), 32))
		if item.Plain {
			plain++
		}
	}
	s.say("imported %s%s into %s: %d secret, %d plain; %d new, %d replaced", phrase.Count(len(plan.Items), "value"), pick(plan.Path == "", "", " from "+plan.Path), savedIn(saved),
		len(plan.Items)-plain, plain, len(saved.Added), len(plan.Replaced()))
	for _, item := range plan.Items {
		warning := pick(item.Reference, "; a reference to another secret manager, stored as written", "") +
			pick(item.LoadsCode, "; it decides what code a command loads", "")
		if len(plan.Items) <= maxListedItems || item.Plain || item.Replaces || warning != "" {
			state := pick(item.Replaces, "; replaced", pick(item.Same, "; unchanged", ""))
			s.say("  %-*s  %s", width, item.Name, handling(item.Plain, item.Hosts)+state+warning)
		}
	}
	for _, note := range plan.Notes {
		s.say("line %d: %s", note.Line, pick(note.Name == "", "", note.Name+": ")+note.Text)
	}
	s.notices(saved.Notices)
	if info, err := os.Stat(plan.Path); err == nil && info.Mode().IsRegular() {
		s.say("%s is unchanged, and agents can still read it: delete it once `hush run%s -- CMD` works", plan.Path, pick(saved.InUse, "", " --set "+saved.Set.Name))
	}
}
