package cli

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"hush/runner"
	"hush/runner/policy"
	"hush/runner/proc"
)

type runCmd struct {
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
	setsFlag
	Only     []string `predictor:"secret" placeholder:"NAME" help:"Give it only these names. Repeats."`
	Stdin    string   `predictor:"secret" placeholder:"NAME" help:"Feed this secret on standard input."`
	File     []string `predictor:"secret" placeholder:"NAME" help:"Pass this secret as the path of a private file. Repeats."`
	Ask      []string `placeholder:"NAME" help:"Ask for a one-time value, which is masked and not stored. Repeats."`
	Capture  string   `placeholder:"NAME" help:"Store the command's stdout under this new name, and show it to nobody."`
	Override bool     `help:"Let stored values win over variables that are already set."`
	StandIns bool     `help:"Give a stand-in for each secret that has hosts; a proxy swaps in the real value."`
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
	if os.Getenv(runner.Inside) == "1" && len(c.Command) > 0 && !c.hasFlags() {
		return become(c.Command)
	}
	caller := proc.NewCaller()
	defer caller.Close()
	if _, byAgent := s.agent(); caller.Terminal != nil && !byAgent {
		proc.Anticipate()
	}
	if err := s.open(); err != nil {
		return err
	}
	screen := caller.Screen
	if screen != nil && caller.Terminal.Stderr {
		screen = s.foreign(screen)
	}
	result, err := s.submit(runner.Request{Sets: c.Set, Why: c.Why, Run: &runner.Run{
		Args: c.Command, Environ: os.Environ(), Terminal: caller.Terminal, OneOutput: proc.SharedOutput(),
		Only: c.Only, Stdin: c.Stdin, Files: c.File, Ask: c.Ask, Capture: c.Capture, Override: c.Override, StandIns: c.StandIns,
	}}, runner.Streams{
		Stdout: s.foreignStdout(), Stderr: s.foreign(os.Stderr), Screen: screen, OnEvent: caller.Handle,
		Begin: func() (runner.Input, error) {
			controls := caller.Attach()
			return runner.Input{Stdin: caller.Stdin, Controls: controls, TypeAhead: caller.TypeAhead}, nil
		},
	})
	caller.Close()
	s.notices(result.Notes)
	if err != nil {
		return err
	}
	if result.Signal == syscall.SIGINT {
		proc.Interrupt(caller.SawCtrlC())
	}
	return exitCode(result.Exit)
}

func (c *runCmd) hasFlags() bool {
	return len(slices.Concat(c.Set, c.Only, c.File, c.Ask)) > 0 || c.Stdin+c.Capture != "" || c.Override || c.StandIns
}

// become replaces hush with a command that an outer `hush run` already serves.
func become(args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	command, err := policy.Inspect(args, dir, os.Getenv("PATH"))
	if err == nil {
		err = fmt.Errorf("%w %s: %w", proc.ErrCannotExecute, args[0], syscall.Exec(command.Program, args, runner.Scrub(os.Environ())))
	}
	return runner.FailureOf(err)
}
