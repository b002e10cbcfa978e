// Package demo shows hush at work: the real window over a throw-away vault,
// with a sample agent that runs real commands.
package demo

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"hush/vault/problem"
)

// Run plays the demo in the window or, with no terminal, prints it to out. It
// replaces this process's environment, and removes all that it made.
func Run(terminal bool, out io.Writer) (err error) {
	// SIGPIPE too, or `hush demo | head` would leave the vault behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	defer stop()
	root, err := os.MkdirTemp("", "hush-demo-")
	if err != nil {
		return problem.With(err, "the demo needs a temporary folder; set TMPDIR to one that you can write")
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	shop, err := newShop(root)
	if err != nil {
		return err
	}
	defer shop.api.Close()
	defer shop.running.Wait() // so that nothing is written after the clean-up
	if terminal {
		err = inWindow(ctx, shop)
	} else {
		err = inPrint(ctx, shop, out)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
