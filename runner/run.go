package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"syscall"

	"hush/runner/deliver"
	"hush/runner/policy"
	"hush/runner/proc"
	"hush/scan/mask"
	"hush/vault"
)

func (u *use) run() (result Result, err error) {
	run := u.plan.Request.Run
	spec := proc.Spec{
		Path: u.plan.Command.Program, Args: run.Args, Dir: u.plan.Project.Dir,
		Terminal: run.Terminal, OnEvent: u.streams.OnEvent, EndGroup: u.plan.Request.Caller.Agent,
	}
	u.keepRequesters()
	standIns, err := u.startStandIns()
	if err != nil {
		return result, err
	}
	defer standIns.close()
	spec.Guard = proc.NewGuard()
	defer spec.Guard.Release()
	out := u.newOutput(&spec)
	result.Injected = u.inject(&spec, standIns)
	input, err := u.begin()
	if err != nil {
		return result, err
	}
	if spec.Controls, spec.TypeAhead = input.Controls, input.TypeAhead; spec.Stdin == nil {
		spec.Stdin = input.Stdin
	}
	process, err := proc.Start(spec)
	if err != nil {
		return result, err
	}
	release := context.AfterFunc(u.ctx, process.Stop)
	u.record(standIns.detail())
	result.Exit, err = process.Wait()
	result.Signal, result.Stopped = process.Signal(), !release()
	if isCrash(result.Signal) && !result.Stopped {
		result.Notes = append(result.Notes, fmt.Sprintf("the command was ended by signal %d (%s)", result.Signal, result.Signal))
	}
	// The command has run, so its exit code stands whatever else went wrong.
	if err = cmp.Or(err, out.finish(&result)); err != nil {
		result.Notes = append(result.Notes, u.maskText(err.Error()))
	}
	standIns.report(&result)
	return result, out.capture(&result)
}

// isCrash reports whether a shell would have told of this signal, had hush not stood between.
func isCrash(signal syscall.Signal) bool {
	return slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGABRT, syscall.SIGKILL}, signal)
}

// keepRequesters hides, and tells of, the requester's values that win over stored ones.
func (u *use) keepRequesters() {
	var differing []string
	for _, name := range u.plan.kept {
		if value := u.plan.environ[name]; value != u.values[name] {
			if secret, _ := u.plan.Layers.Secret(name); !secret.Plain {
				u.hide(mask.Secret{Name: name, Value: value})
			}
			differing = append(differing, name)
		}
	}
	if len(differing) > 0 && !u.plan.Request.Caller.Tool {
		u.streams.notice(fmt.Sprintf("already set, and kept in place of the stored value: %s (--override reverses that)", vault.Some(differing)))
	}
}

// inject gives spec its environment, files and stdin, and counts the names given.
func (u *use) inject(spec *proc.Spec, standIns *standIns) (names int) {
	environ := maps.Clone(u.plan.environ)
	given := make(map[string]string, len(u.plan.Gives)+len(u.typed))
	files := deliver.NewRun(nil, spec.Guard)
	for _, gift := range u.plan.Gives {
		value := u.values[gift.Name]
		if gift.OnStdin {
			spec.Stdin = strings.NewReader(value)
		}
		if gift.AsFile {
			environ[gift.Name], _ = files.PrivateFile(gift.Name, value)
		}
		if gift.InEnv {
			given[gift.Name] = value
		} else {
			names++
		}
	}
	maps.Copy(given, u.typed)
	maps.Copy(given, standIns.values())
	for name := range given {
		delete(environ, name)
	}
	u.markEnvironment(environ)
	spec.Env = slices.Grow(listOf(environ), len(given))
	if oversized := proc.Oversized(spec.Args, spec.Env, given); len(oversized) > 0 {
		for _, name := range oversized {
			delete(given, name)
		}
		u.streams.notice(fmt.Sprintf("too large for the environment, and skipped: %s; pass it as a file with --file %s", vault.Some(oversized), oversized[0]))
	}
	spec.Env = slices.Concat(spec.Env, listOf(given), standIns.environment())
	return names + len(given)
}

func (u *use) markEnvironment(environ map[string]string) {
	environ[Inside] = "1"
	if caller := u.plan.Request.Caller; caller.Tool {
		environ["PWD"] = u.plan.Project.Dir
	}
	// A hush that the command starts must know that it too is in an agent's hands.
	if _, marked := policy.DetectAgent(func(name string) string { return environ[name] }, true); u.plan.Request.Caller.Agent && !marked {
		environ["AI_AGENT"] = "agent"
	}
}

func listOf(variables map[string]string) []string {
	list := make([]string, 0, len(variables))
	for name, value := range variables {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}
