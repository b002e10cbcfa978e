// Package delivertest runs a delivery in a test, with no gate.
package delivertest

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"hush/runner/deliver"
	"hush/runner/proc"
	"hush/vault/problem"
	"hush/vault/secret"
)

// Values returns the secrets of a set named "shop".
func Values(texts map[string]string) (values deliver.Values) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		values = append(values, deliver.Value{Name: name, Stored: name, Set: "shop", SetID: "shop", Text: secret.New(texts[name])})
	}
	return values
}

// Run is a run that allows and records every use, until it is told to refuse.
type Run struct {
	*deliver.Run
	t testing.TB

	mu      sync.Mutex
	uses    []deliver.Use
	refusal error
}

// NewRun returns a run that ends with the test. Its command has a fresh HOME and this PATH.
func NewRun(t testing.TB) *Run {
	guard := proc.NewGuard()
	r := &Run{Run: deliver.NewRun(map[string]string{"PATH": os.Getenv("PATH"), "HOME": t.TempDir()}, guard), t: t}
	r.Use = func(_ context.Context, use deliver.Use) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.uses = append(r.uses, use)
		return r.refusal
	}
	t.Cleanup(func() {
		_, _ = r.End()
		_ = guard.Release()
	})
	return r
}

// Notes ends the run, and returns its notes, one a line.
func (r *Run) Notes() string {
	r.t.Helper()
	notes, err := r.End()
	if err != nil {
		r.t.Fatal(err)
	}
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = problem.Line(&note)
	}
	return strings.Join(lines, "\n")
}

// Refuse has every later use fail with err.
func (r *Run) Refuse(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal = err
}

// Uses returns what has been asked for so far.
func (r *Run) Uses() []deliver.Use {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.uses)
}

// Command returns a command with the run's environment. It is killed when the test ends.
func (r *Run) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), program, args...)
	cmd.Env, cmd.Stdin = proc.Environ(r.Env()), r.Stdin
	return cmd
}
