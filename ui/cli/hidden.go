package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"hush/runner/queue"
	"hush/runner/wire"
	"hush/sets"
	"hush/ui/agent"
	"hush/ui/app"
	"hush/vault"
	"hush/vault/problem"
)

// isListing reports whether a command only tells what is in the home. Where
// that is hidden, the window runs it.
func isListing(command kong.HelpProvider) bool {
	switch command.(type) {
	case *listCmd, *describeCmd, *setsListCmd, *teamListCmd, *keyShowCmd, *policyShowCmd, *statusCmd, *logCmd, *doctorCmd:
		return true
	}
	return false
}

// needsNoHome reports whether a command works where the home is hidden, by asking the window itself.
func (s *session) needsNoHome(command kong.HelpProvider) bool {
	switch command.(type) {
	case *windowCmd:
		return false
	case *addCmd:
		_, byAgent := s.agent()
		return byAgent
	}
	return openToAgents(command)
}

const listingQuery = "listing"

type listing struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir"`
}

type listed struct {
	Stdout []byte `json:"stdout"`
	Stderr []byte `json:"stderr"`
	Exit   int    `json:"exit"`
}

// runCommand runs a parsed command here, unless it needs a home that is hidden.
func (s *session) runCommand(ctx *kong.Context) error {
	command := commandOf(ctx.Selected())
	home, err := vault.Home()
	s.homeHidden = err == nil && wire.HomeHidden(home)
	_, isWindow := command.(*windowCmd)
	switch {
	case !s.homeHidden:
	case isListing(command):
		return s.askWindow(home, ctx.Args)
	case isWindow && !isTerminal(os.Stdout):
		return s.askWindow(home, []string{"status"})
	}
	if !openToAgents(command) {
		if err := s.refuseAgents(); err != nil {
			return err
		}
	}
	if s.homeHidden && !s.needsNoHome(command) {
		return queue.Hidden(home)
	}
	return ctx.Run(s)
}

func (s *session) askWindow(home string, args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	answer, err := queue.Ask[listed](home, listingQuery, listing{args, dir})
	if err != nil {
		return err
	}
	_, _ = s.data().Write(answer.Stdout) // Main reports a failure
	s.startLine()
	_, _ = os.Stderr.Write(answer.Stderr)
	return exitCode(answer.Exit)
}

// serveListings has a window answer for the processes from which its home is hidden.
func serveListings(a *app.App) {
	queue.HandleStored(a.Queue, a.Sets)
	agent.ServeListings(a.Queue, a.Sets)
	queue.Handle(a.Queue, listingQuery, func(_ int, asked listing) (listed, error) { return asked.run(a.Sets) })
}

var errNoListing = errors.New("the window runs only listings for another process")

func (l listing) run(manager *sets.Manager) (listed, error) {
	if len(l.Args) == 0 {
		return listed{}, errNoListing
	}
	ctx, err := newParser(l.Args[0], kong.Exit(func(int) {}), kong.Writers(io.Discard, io.Discard)).Parse(l.Args)
	if err != nil || !isListing(commandOf(ctx.Selected())) {
		return listed{}, errNoListing
	}
	var stdout, stderr boundedBuffer
	s := &session{output: output{stdout: bufio.NewWriter(&stdout), stderr: &stderr}, vault: queue.Quiet(manager), callersDir: l.Dir}
	err = ctx.Run(s)
	err = cmp.Or(s.flush(), err)
	code, said := errors.AsType[exitCode](err)
	if err != nil && !said {
		s.report(err)
		code = exitFailure
	}
	return listed{stdout.text, stderr.text, int(code)}, nil
}

const maxListing = 16 << 20

type boundedBuffer struct{ text []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.text)+len(p) > maxListing {
		return 0, problem.New("the listing is over 16 MiB, which is too long for the window to send", "ask for less")
	}
	b.text = append(b.text, p...)
	return len(p), nil
}
