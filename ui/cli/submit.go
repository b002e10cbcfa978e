package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"hush/runner"
	"hush/runner/queue"
	"hush/vault/crash"
)

// whyFlag is embedded by the commands that can end up on an approval card.
type whyFlag struct {
	Why string `placeholder:"TEXT" help:"The reason, for the person who approves."`
}

// submit takes a request through the gate, and says so while it waits for a person.
func (s *session) submit(request runner.Request, streams runner.Streams) (runner.Result, error) {
	agent, byAgent := s.agent()
	request.Caller, request.Dir = runner.Caller{Name: agent.Name, Agent: byAgent}, s.project.Dir
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	// While the request waits, a signal withdraws it. Later ones are the command's.
	// They stay caught after a withdrawal, since a [proc.Caller] raises the signal again.
	signals := make(chan os.Signal, 1)
	var interrupted atomic.Bool
	wait := func(line string) {
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		crash.Go(func() {
			select {
			case received := <-signals:
				interrupted.Store(received == os.Interrupt)
				cancel()
			case <-ctx.Done():
			}
		})
		s.notice(line)
	}
	streams.OnNotice = s.notice
	gate := runner.New(s.vault)
	result, err := queue.Submit(ctx, gate, request, queue.Client{
		Streams: streams,
		Ask:     func(prompt runner.Prompt) (string, error) { return askValue("Value of " + prompt.Name) },
		OnState: func(state queue.State) {
			switch state {
			case queue.NoWindow:
				if damaged := gate.Rules().Problem; damaged != "" {
					s.notice(damaged)
				}
				wait("waiting for approval, but no window is open: ask the person to run `hush` in a terminal")
			case queue.Waiting:
				wait("waiting for approval in the hush window")
			case queue.Running:
				signal.Stop(signals)
			}
		},
	})
	if err != nil && interrupted.Load() {
		s.report(err)
		return result, errInterrupted
	}
	return result, err
}
