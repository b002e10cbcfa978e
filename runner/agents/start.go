package agents

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hush/runner/policy"
	"hush/runner/proc"
	"hush/runner/sandbox"
	"hush/runner/wire"
	"hush/scan/leaks"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
)

// searchTime bounds the search for plaintext copies, which holds up the agent's start.
const searchTime = 300 * time.Millisecond

// Launch is an agent that is ready to start in the sandbox.
type Launch struct {
	// Warnings name the plaintext that the agent will be able to read.
	Warnings []string

	spec    proc.Spec
	started func()
}

// Prepare plans the sandbox for args, in the project's folder.
func Prepare(m *sets.Manager, p sets.Project, args, allow []string) (*Launch, error) {
	home := m.Vault.Home
	allow, err := sandbox.ResolveAllow(allow, p.Dir, home)
	if err != nil {
		return nil, err
	}
	command, err := policy.Inspect(args, p.Dir, os.Getenv("PATH"))
	if err != nil {
		return nil, err
	}
	if filepath.Base(args[0]) == "codex" {
		// The sandbox hides its background server, and one started inside would be taken for it by a Codex outside.
		args = slices.Concat(args[:1], []string{"-c", "features.daemon_auto_start=false"}, args[1:])
	}
	entries, _, _ := m.Everything(p)
	secrets := mask.Stored(entries)
	copies := filesHolding(secrets, p)
	config := &sandbox.Config{Home: home, SocketDir: wire.Dir(home), Empty: sandbox.PlaintextCopies(m, p, copies...), Allow: allow}
	l := &Launch{spec: proc.Spec{Path: command.Program, Args: args, Env: os.Environ(), Dir: p.Dir, Sandbox: config}}
	others := slices.DeleteFunc(p.EnvFiles(), func(path string) bool { return slices.Contains(copies, path) || sets.HoldsNothing(path) })
	l.warn("the agent can read stored secrets in %s", readable(copies, p, config))
	l.warn("the agent can read %s, in plaintext", readable(others, p, config))
	l.warn("the agent inherits stored secrets from this shell, in %s", variablesHolding(secrets))
	event := audit.Event{Action: "agent", What: filepath.Base(args[0]), Project: p.Folder}
	if len(allow) > 0 {
		event.Detail = "allowed " + policy.Quote(allow)
	}
	l.started = func() { m.Vault.Record(event) }
	return l, nil
}

// filesHolding returns the project's files in which a short search finds a secret.
func filesHolding(secrets []mask.Secret, p sets.Project) (paths []string) {
	if mask.Count(secrets) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	report, _ := leaks.Scan(ctx, p.Root(), secrets, leaks.Options{}) // what it found in time is enough
	for _, leak := range report.Leaks {
		paths = append(paths, filepath.Join(p.Root(), leak.File))
	}
	return slices.Compact(paths) // a file's finds lie together
}

// readable returns, from the project's root, the paths that do not read as empty.
func readable(paths []string, p sets.Project, config *sandbox.Config) (files []string) {
	for _, path := range paths {
		if !config.Empties(path) {
			file, _ := filepath.Rel(p.Root(), path)
			files = append(files, file)
		}
	}
	return files
}

// variablesHolding returns the names of this process's variables that hold a secret.
func variablesHolding(secrets []mask.Secret) (names []string) {
	finder := mask.NewFinder(secrets)
	for _, variable := range mask.Inherited(os.Environ()) {
		if finder.Mask(variable.Value) != variable.Value {
			names = append(names, variable.Name)
		}
	}
	return names
}

func (l *Launch) warn(format string, names []string) {
	if len(names) > 0 {
		l.Warnings = append(l.Warnings, fmt.Sprintf(format, vault.Some(names)))
	}
}

// Start starts the agent, on a terminal of its own if the caller has one. It fails on a system that has no sandbox.
func (l *Launch) Start(caller *proc.Caller) (*proc.Process, error) {
	spec := l.spec
	spec.Stdin, spec.Stdout, spec.Stderr = caller.Stdin, proc.Roomy(os.Stdout), os.Stderr
	if proc.SharedOutput() {
		spec.Stderr = spec.Stdout
	}
	spec.Files, spec.SameAs, spec.Umask = caller.Inherited()
	spec.Terminal, spec.Screen, spec.OnEvent = caller.Terminal, caller.Screen, caller.Handle
	spec.Background = func() []mask.Secret { return nil }
	spec.Controls = caller.Attach()
	spec.TypeAhead = caller.TypeAhead
	agent, err := proc.Start(spec)
	if err == nil {
		l.started()
	}
	return agent, err
}
