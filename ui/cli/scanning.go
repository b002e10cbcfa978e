package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/charmbracelet/x/ansi"

	"hush/scan/walk"
	"hush/ui/phrase"
)

const maxListedUnread = 10

// withProgress runs a scan that Ctrl-C cancels, and counts its files on a terminal.
func withProgress[Report any](scan func(ctx context.Context, progress func(files int)) (Report, error)) (Report, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var progress func(int)
	if isTerminal(os.Stderr) {
		progress = func(files int) { fmt.Fprint(os.Stderr, "\rread ", phrase.Count(files, "file"), "… (ctrl+c stops)") }
		defer fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight)
	}
	report, err := scan(ctx, progress)
	if ctx.Err() != nil {
		err = errInterrupted
	}
	return report, err
}

// printGaps says what a scan did not read.
func printGaps(s *session, unread []walk.Unread, partial string) {
	for _, gap := range unread[:min(len(unread), maxListedUnread)] {
		s.say("not checked: %s (%s)", gap.File, gap.Reason)
	}
	if more := len(unread) - maxListedUnread; more > 0 {
		s.say("not checked: %d more, which --json lists", more)
	}
	if partial != "" {
		s.say("the result is partial: %s", partial)
	}
}
