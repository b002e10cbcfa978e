package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/charmbracelet/x/ansi"
)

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
