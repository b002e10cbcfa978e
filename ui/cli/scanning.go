package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/charmbracelet/x/ansi"

	"hush/scan/walk"
)

const maxListedUnread = 10

// withProgress runs a scan that Ctrl-C cancels, and counts its files on a terminal.
func withProgress[Report any](scan func(ctx context.Context, progress func(files int)) (Report, error)) (Report, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var progress func(int)
	if isTerminal(os.Stderr) {
		progress = func(files int) { fmt.Fprint(os.Stderr, "\rread ", count(files, "file"), "… (ctrl+c stops)") }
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

// folderOf returns the folder in which to look for path's project.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}
