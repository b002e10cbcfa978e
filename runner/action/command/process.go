package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"syscall"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/nested"
	"hush/runner/proc"
	"hush/runner/sandbox"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault/problem"
)

// exitOwnFailure takes the place of success when output was lost or damaged.
const exitOwnFailure = 125

// process is a command that this process starts and waits for.
type process struct {
	*Request
	launch   action.Launch
	input    action.Input
	prepared *deliver.Run
	sandbox  *sandbox.Config
	endGroup bool
}

// RunHere runs a command for which the window has prepared the stand-ins.
func (r *Request) RunHere(ctx context.Context, origin action.Origin, launch action.Launch, streams action.Streams, input action.Input) (action.Result, error) {
	e := &action.Execution{Context: ctx, Plan: &action.Plan{Origin: origin, Project: sets.Project{Dir: origin.Dir}}, Streams: streams}
	e.Hide(mask.Inherited(r.Environ)...)
	guard := proc.NewGuard()
	defer func() { _ = guard.Release() }() // a command that has started releases it, and tells of a failure
	prepared := deliver.NewRun(nil, guard)
	prepared.StandInsOnly = true
	defer func() { _, _ = prepared.End() }() // no delivery was started here
	return process{Request: r, launch: launch, input: input, prepared: prepared}.run(e, func() {})
}

func (p process) run(e *action.Execution, started func()) (result action.Result, err error) {
	dir := e.Plan.Project.Dir
	outer := nested.Run{Choice: p.launch.Outer, Dir: dir}
	env, err := outer.Announce(p.prepared.CallersFile, p.launch.Env, p.Environ)
	if err != nil {
		return result, err
	}
	if p.sandbox != nil {
		p.sandbox.PrivateDir, p.sandbox.Shares = p.prepared.PrivateDir(), p.prepared.Shares
	}
	spec := proc.Spec{
		Path: p.launch.Program, Args: p.Args, Env: env, Dir: dir, Guard: p.prepared.Guard(), Sandbox: p.sandbox,
		Stdin: p.input.Stdin, Files: p.input.Files, SameAs: p.SameAs, Umask: p.Umask, Terminal: p.Terminal, TypeAhead: p.input.TypeAhead,
		Controls: p.input.Controls, OnEvent: e.Streams.OnEvent, EndGroup: p.endGroup,
	}
	if e.Streams.Direct && p.Capture == "" {
		spec.Background = e.Hidden
	}
	out := newOutput(e, p.Request, &spec)
	running, err := proc.Start(spec)
	if err != nil {
		return result, err
	}
	release := context.AfterFunc(e.Context, running.Stop)
	if e.Streams.OnStart != nil {
		e.Streams.OnStart(running.PID())
	}
	started()
	result.Exit, err = running.Wait()
	result.Signal, result.Stopped = running.Signal(), !release()
	if isCrash(result.Signal) && !result.Stopped {
		result.Note(fmt.Sprintf("the command was ended by signal %d (%s)", result.Signal, result.Signal))
	}
	// The command has run, so its own failure stands whatever else went wrong.
	if err = cmp.Or(err, out.finish(&result)); err != nil {
		result.Notes = append(result.Notes, problem.Of(err).Map(e.Mask))
		result.Exit = cmp.Or(result.Exit, exitOwnFailure)
	}
	return result, out.capture(&result)
}

// isCrash reports whether a shell would have told of this signal, had hush not stood between.
func isCrash(signal syscall.Signal) bool {
	return slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGABRT, syscall.SIGKILL}, signal)
}
