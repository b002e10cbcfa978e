package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/deliver/dotenv"
	"hush/runner/nested"
	"hush/runner/policy"
	"hush/runner/proc"
	"hush/vault"
	"hush/vault/problem"
)

type runCmd struct {
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
	setsFlag
	stageFlag
	Only     []string `predictor:"secret" placeholder:"NAME" help:"Give it only these names. Repeats."`
	Stdin    string   `predictor:"secret" placeholder:"NAME" help:"Feed this secret on standard input."`
	File     []string `predictor:"secret" placeholder:"NAME" help:"Pass this secret as the path of a private file. Repeats."`
	Ask      []string `placeholder:"NAME" help:"Ask for a one-time value, which is masked and not stored. Repeats."`
	Capture  string   `placeholder:"NAME" help:"Store the command's stdout under this new name, and show it to nobody."`
	As       []string `placeholder:"NEW=NAME" help:"Give a secret under another name too. Repeats."`
	Dotenv   bool     `help:"Make .env exist here while the command runs."`
	Override bool     `help:"Let stored values win over variables that are already set."`
	StandIns bool     `help:"Give a stand-in for each secret that can have one, as agents get."`
	Real     []string `predictor:"secret" placeholder:"NAME" help:"Ask for this secret's real value in place of a stand-in. Repeats."`
	Allow    []string `placeholder:"WHAT" help:"Ask for the sandbox to leave a path, docker or keyring open. Repeats."`
	Optional bool     `help:"Run the command as it is if this folder uses no set."`
	whyFlag
}

func (*runCmd) Help() string {
	return example("The command gets the project's secrets in its environment, and each one in its output becomes [redacted:NAME]. "+
		"The exit code is the command's; hush's own are 125 (failed or denied), 126 (cannot execute) and 127 (not found).",
		"hush run -- npm test", "hush run --set shop-prod --only DATABASE_URL -- npm run migrate", "hush run --stdin NPM_TOKEN -- docker login -u me --password-stdin")
}

func (c *runCmd) Run(s *session) error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	run, err := c.request()
	if err != nil {
		return err
	}
	if outer, nested := nested.Outer(); nested && len(c.Command) > 0 {
		run.Environ, run.OuterStage = outer.Undo(run.Environ), outer.Stage
		dir, _ := filepath.EvalSymlinks(workingFolder())
		switch {
		case c.hasFlags():
		case run.NamesClient():
			// The outer run could not know of this client, so the same values are given again.
			run.OuterStage, run.Optional = outer.Picked, true
			if dir == outer.Dir {
				c.Set = outer.Sets
			}
		case dir == outer.Dir:
			return become(c.Command)
		default:
			run.Keep = outer.Project
		}
	}
	caller := proc.NewCaller()
	defer caller.Close()
	if !run.Optional && run.Keep == "" {
		proc.Anticipate(caller.Terminal != nil)
	}
	if _, homeless := vault.Home(); homeless != nil && c.Optional && len(c.Set) == 0 && c.Capture == "" {
		return become(c.Command)
	}
	if err := s.open(); err != nil {
		return err
	}
	run.Terminal, run.OneOutput, run.OutputFile = caller.Terminal, proc.SharedOutput(), proc.OutputIsDataFile()
	run.PrivateDotenv = dotenv.IsPrivate(s.project.Dir) || dotenv.IsPrivate(s.project.Folder)
	var files map[int]*os.File
	files, run.SameAs, run.Umask = caller.Inherited()
	screen := caller.Screen
	if screen != nil && caller.Terminal.Stderr {
		screen = s.foreign(screen)
	}
	result, err := s.submit(runner.Request{Sets: c.Set, Stage: c.Stage, Why: c.Why, Run: run}, runner.Streams{
		Stdout: s.foreignStdout(), Stderr: s.foreign(os.Stderr), Screen: screen, Direct: true, OnEvent: caller.Handle,
		Begin: func() (runner.Input, error) {
			controls := caller.Attach()
			return runner.Input{Stdin: caller.Stdin, Controls: controls, TypeAhead: caller.TypeAhead, Files: files}, nil
		},
	})
	caller.Close()
	s.notes(result.Notes)
	if err != nil && runner.FailureOf(err).Outcome == action.Bare {
		return become(c.Command)
	} else if err != nil {
		return err
	}
	if result.Signal == syscall.SIGINT {
		proc.Interrupt(caller.SawCtrlC())
	}
	return exitCode(result.Exit)
}

func (c *runCmd) request() (*runner.Run, error) {
	run := &runner.Run{
		Args: c.Command, Environ: os.Environ(), Only: c.Only, Stdin: c.Stdin, Files: c.File, Ask: c.Ask, Capture: c.Capture, As: map[string]string{},
		Dotenv: c.Dotenv, Override: c.Override, StandIns: c.StandIns, Real: c.Real, Allow: c.Allow, Optional: c.Optional,
	}
	for _, pair := range c.As {
		name, stored, found := strings.Cut(pair, "=")
		if _, twice := run.As[name]; !found || twice {
			return nil, problem.New("--as takes a new name and a stored one, and each new name once", "write it like --as PGPASSWORD=DB_PASSWORD")
		}
		run.As[name] = stored
	}
	return run, nil
}

// hasFlags reports a flag that changes what the command gets.
func (c *runCmd) hasFlags() bool {
	return len(slices.Concat(c.Set, c.Only, c.File, c.Ask, c.As, c.Real, c.Allow)) > 0 || c.Stage+c.Stdin+c.Capture != "" || c.Override || c.StandIns || c.Dotenv
}

// workingFolder is empty if it has been deleted.
func workingFolder() string {
	dir, _ := os.Getwd()
	return dir
}

// become replaces hush with a command for which it has nothing to add.
func become(args []string) error {
	found, err := policy.Inspect(args, workingFolder(), os.Getenv("PATH"))
	if err == nil {
		err = fmt.Errorf("%w %s: %w", proc.ErrCannotExecute, args[0], syscall.Exec(found.Program, args, runner.Scrub(os.Environ())))
	}
	return runner.FailureOf(err)
}
