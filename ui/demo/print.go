package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/facts"
	"hush/vault/crash"
)

// inPrint plays the person's part too, and prints both sides.
func inPrint(ctx context.Context, shop *shop, agent agent, out io.Writer) error {
	window := queue.New(runner.New(shop.Manager))
	window.Serve()
	defer window.Close()
	if _, err := window.Hosting(); err != nil {
		return err
	}
	fmt.Fprintln(out, "A sample agent talks to `hush mcp` over a throw-away vault of made-up secrets.")
	run, call, _, peek := shop.steps()
	for _, step := range []step{run, call, peek} {
		args, _ := json.Marshal(step.args)
		fmt.Fprintf(out, "\nThe agent wants to %s, and calls\n  %s %s\n", step.wish, step.tool, args)
		var reply string
		done := make(chan error, 1)
		crash.Go(func() {
			var err error
			reply, _, err = agent.do(ctx, step)
			done <- err
		})
		if err := allowUntil(done, window, out); err != nil {
			return err
		}
		fmt.Fprintf(out, "The agent gets\n  %s\n%s\n", strings.ReplaceAll(reply, "\n", "\n  "), step.lesson)
	}
	_, err := fmt.Fprintln(out, "\nRun `hush demo` in a terminal to answer the requests yourself.")
	return err
}

func allowUntil(done <-chan error, window *queue.Queue, out io.Writer) error {
	for {
		select {
		case err := <-done:
			return err
		case <-window.Changed():
		}
		for _, item := range window.Items() {
			if item.Running {
				continue
			}
			card := facts.Of(item.Plan, facts.Usual, nil)
			fmt.Fprintln(out, "The window asks:", card.Title)
			for _, row := range card.Rows {
				fmt.Fprintf(out, "  %-8s %s\n", row.Label, row.Text)
			}
			fmt.Fprintln(out, "The demo answers for you: y, once.")
			if err := window.Resolve(item, runner.Answer{Verdict: runner.Once}); err != nil {
				return err
			}
		}
	}
}
