package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"hush/sets"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/plaintext"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// Of more secrets, an import lists only those that need a look.
const maxListedSecrets = 100

type importCmd struct {
	File    []string `arg:"" optional:"" help:"Files, a folder, or - for stdin; by default this folder's .env files. With --from-env, the names."`
	Set     string   `predictor:"set" placeholder:"SET" help:"The set to write to; a new name makes one. By default, the project's own."`
	Plain   []string `placeholder:"NAME" help:"Store this name as plain, whatever it looks like. Repeats."`
	Replace bool     `help:"Change stored values without asking."`
	FromEnv bool     `help:"Take the named variables from the environment."`
}

func (*importCmd) Help() string {
	return example("It leaves the files alone. .env.local goes to a personal set, and .env.test and the like to a set for that stage.",
		"hush import", "sops -d secrets.json | hush import - --set shop-prod", "hush import --from-env GITHUB_TOKEN NPM_TOKEN")
}

func (c *importCmd) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	plans, others, err := c.plan(s)
	if err == nil {
		err = sets.Check(plans, true)
	}
	if err != nil {
		return err
	}
	var replaced []string
	for _, plan := range plans {
		if names := plan.Replaced(); len(names) > 0 {
			replaced = append(replaced, vault.Some(names)+" in set "+plan.SetName)
		}
	}
	if len(replaced) > 0 && !c.Replace {
		c.Replace, err = confirm("Replace " + strings.Join(replaced, "; ") + "?")
	}
	err = cmp.Or(err, sets.Check(plans, c.Replace))
	if err != nil {
		return err
	}
	var deletable []string
	for _, plan := range plans {
		saved, err := s.vault.Import(plan, c.Replace)
		if err != nil {
			return err
		}
		reportImport(s, plan, saved)
		if err := s.offerUpdates(saved); err != nil {
			return err
		}
		if plan.Deletable() {
			deletable = append(deletable, plan.Path)
		}
	}
	if len(others) > 0 {
		s.say("not imported: %s; `hush import FILE` takes one", vault.Some(others))
	}
	if len(deletable) == 1 {
		s.say("%s is unchanged, and agents can still read it: delete it once `hush run -- CMD` works", deletable[0])
	} else if len(deletable) > 1 {
		s.say("agents can still read these; delete them once `hush run -- CMD` works: %s", strings.Join(deletable, " "))
	}
	return nil
}

func (c *importCmd) plan(s *session) (plans []*sets.Import, others []string, err error) {
	target := sets.Target{Project: s.project, Set: c.Set, Plain: c.Plain}
	stdin := bufio.NewReader(os.Stdin)
	if len(c.File) == 0 && !c.FromEnv {
		c.File = []string{pick(c.Set == "", ".", ".env")}
		if s.hasPipedInput(stdin) {
			c.File = []string{"-"}
		}
	}
	if c.FromEnv || slices.Equal(c.File, []string{"-"}) {
		file, err := c.read(stdin)
		if err != nil {
			return nil, nil, err
		}
		plan, err := s.vault.PlanImport(target, file)
		return []*sets.Import{plan}, nil, err
	}
	if info, err := os.Stat(c.File[0]); err == nil && info.IsDir() && len(c.File) == 1 && c.Set == "" {
		plans, others, err = s.vault.PlanFamily(c.File[0], c.Plain)
		if err == nil && len(plans) == 0 {
			err = problem.New("there is no .env file with variables in "+pick(c.File[0] == ".", "this folder", c.File[0]),
				"name a file, as in {}", problem.Do("import", cmp.Or(append(others, "FILE")...)))
		}
		return plans, others, err
	}
	for _, path := range c.File {
		plan, err := s.vault.PlanFile(target, path)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(plans, func(other *sets.Import) bool { return other.SetName == plan.SetName }) {
			return nil, nil, problem.New("two of these files would go to set "+plan.SetName, "import them one after another")
		}
		plans = append(plans, plan)
	}
	return plans, nil, nil
}

func (c *importCmd) read(stdin io.Reader) (dotenv.File, error) {
	if c.FromEnv {
		return fromEnvironment(c.File)
	}
	return dotenv.Read(stdin)
}

// hasPipedInput is true only where there is no .env, since scripts often leave an idle pipe on stdin.
// Among other .env files a pipe counts once it has data, which an exporter may take seconds to send.
func (s *session) hasPipedInput(stdin *bufio.Reader) bool {
	const exporterTime = 5 * time.Second
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice != 0 || safefile.Exists(".env") {
		return false
	}
	// An idle pipe cannot be told from a slow exporter, so the wait is explained.
	s.say("there is no .env here, so hush waits for input on the pipe; `hush import .` reads only this folder's files")
	return len(plaintext.Find(".", true)) == 0 || hasInput(stdin, exporterTime)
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
	unlisted := 0
	for _, item := range plan.Items {
		if len(plan.Items)-plain > maxListedSecrets && !item.Plain && !item.Replaces && item.Warning == "" {
			unlisted++
			continue
		}
		remarks := []string{handling(item.Plain, item.Hosts), pick(item.Replaces, "replaced", pick(item.Same, "unchanged", "")), item.Warning}
		s.say("  %-*s  %s", width, item.Name, strings.Join(slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }), "; "))
	}
	if unlisted > 0 {
		s.say("  and %s, which `hush list` shows", phrase.Count(unlisted, "more secret"))
	}
	for _, note := range plan.Notes {
		s.say("line %d: %s", note.Line, pick(note.Name == "", "", note.Name+": ")+note.Text)
	}
	if saved.Stage != "" && saved.Created {
		s.say("set %s is stage %s%s", saved.Set.Name, saved.Stage, pick(plan.AlwaysAsk, ", and is marked always ask", ""))
	}
	s.reportReach(saved)
}
