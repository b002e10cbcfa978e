package demo

import (
	"context"
	"fmt"
	"io"
	"strings"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/policy"
	"hush/runner/queue"
	"hush/ui/cardtext"
	"hush/vault/crash"
)

// inPrint plays the person's part too, and prints both sides.
func inPrint(ctx context.Context, shop *shop, out io.Writer) error {
	window := queue.New(runner.New(shop.Manager))
	window.Serve()
	defer window.Close()
	if _, err := window.Hosting(); err != nil {
		return err
	}
	fmt.Fprintln(out, "A sample agent runs commands over a throw-away vault of made-up secrets.")
	for _, step := range []step{migrateStep, refundStep} {
		fmt.Fprintf(out, "\nThe agent wants to %s, and runs\n  hush %s\n", step.wish, policy.Quote(step.args))
		output := make(chan string, 1)
		crash.Go(func() {
			said, _ := shop.do(ctx, step)
			output <- said
		})
		said, err := allowUntil(output, window, out)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "The agent gets\n  %s\n%s\n", strings.ReplaceAll(said, "\n", "\n  "), step.lesson)
	}
	_, err := fmt.Fprintln(out, "\nRun `hush demo` in a terminal to answer the requests yourself.")
	return err
}

func allowUntil(output <-chan string, window *queue.Queue, out io.Writer) (string, error) {
	for {
		select {
		case said := <-output:
			return said, nil
		case <-window.Changed():
		}
		for _, item := range window.Items() {
			if item.Running {
				continue
			}
			printCard(out, item.Plan)
			if item.Plan.With != nil {
				fmt.Fprintln(out, "The demo presses o for you.")
				item.Plan = item.Plan.With(action.Choices{Propose: true})
				printCard(out, item.Plan)
			}
			fmt.Fprintln(out, "The demo presses y for you.")
			if err := window.Resolve(item, runner.Answer{Verdict: runner.Once}); err != nil {
				return "", err
			}
		}
	}
}

func printCard(out io.Writer, plan *runner.Plan) {
	card := cardtext.Of(plan, cardtext.Usual)
	fmt.Fprintln(out, "The window asks:", card.Title)
	for _, row := range card.Rows {
		fmt.Fprintf(out, "  %-8s %s\n", row.Label, row.Text)
	}
}
