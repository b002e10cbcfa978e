// Package agent holds the tools that hush gives to a coding agent. Packages
// mcp and zut, below it, serve them.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"hush/runner"
	"hush/runner/jobs"
	"hush/runner/queue"
	"hush/runner/wire"
	"hush/sets"
	"hush/vault"
	"hush/vault/crash"
	"hush/vault/problem"
)

const passCwd = "pass cwd, the absolute path of the project's folder"

// Toolbox answers the calls of one agent. It is safe for concurrent use.
type Toolbox struct {
	sets     *sets.Manager
	gate     *runner.Gate
	jobs     *jobs.Table
	fallback *queue.Queue
	// homeless is told at each call, because no client shows why a server did not start.
	homeless error
}

// Caller is what a front end knows of its agent.
type Caller struct {
	Name string
	// Folders returns the folders that the client has open. It may be nil.
	Folders func() []string
}

// New returns the tools over the person's vault, which it never asks to unlock.
// With ownPanel, requests wait in [Toolbox.Fallback] while no window is open.
func New(ownPanel bool) *Toolbox {
	home, err := vault.Home()
	box := &Toolbox{sets: sets.Open(home), homeless: err}
	box.sets.Vault.Keys.NoDialogs = !ownPanel
	box.gate = runner.New(box.sets)
	if ownPanel {
		box.fallback = queue.New(box.gate)
	}
	box.jobs = jobs.New(box.gate, box.fallback)
	return box
}

// Fallback returns the queue for a front end's own panel.
func (b *Toolbox) Fallback() *queue.Queue { return b.fallback }

// Call runs a tool. A failure is a result too.
func (b *Toolbox) Call(ctx context.Context, caller Caller, name string, raw json.RawMessage) Result {
	if b.homeless == nil && isListing(name) && wire.HomeHidden(b.sets.Vault.Home) {
		return b.askWindow(caller, name, raw)
	}
	answer, err := (&call{Toolbox: b, ctx: ctx, caller: caller}).do(name, raw)
	if err != nil {
		answer = failed(runner.FailureOf(err))
	}
	return answer.result()
}

// Serve runs a front end until it returns or the process is told to end, and
// then stops what the agent left running.
func (b *Toolbox) Serve(frontEnd func() error) error {
	defer b.Close()
	ended, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer release()
	// Otherwise a write to a client that has gone would end the process before its runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	done := make(chan error, 1)
	crash.Go(func() { done <- frontEnd() })
	select {
	case err := <-done:
		return err
	case <-ended.Done():
		return nil
	}
}

// Close cancels the requests that wait, stops those that run, and refuses new ones.
func (b *Toolbox) Close() { b.jobs.Close() }

// call is one call of a tool.
type call struct {
	*Toolbox
	arguments
	ctx    context.Context
	caller Caller
}

func (c *call) do(name string, raw json.RawMessage) (_ reply, err error) {
	// One call's fault must not end the runs of the others.
	defer crash.Catch(&err)
	tool, err := Find(name)
	if err == nil {
		c.arguments, err = tool.parse(raw)
	}
	err = cmp.Or(err, c.homeless)
	if err != nil {
		return reply{}, err
	}
	return tool.do(c)
}

// project finds the project that the call is about. With anyFolder, the call
// can do without one if the client gave none.
func (c *call) project(anyFolder bool) (sets.Project, error) {
	if filepath.IsAbs(c.Cwd) {
		return queue.ProjectAt(c.sets, c.Cwd)
	}
	project, err := queue.ProjectAt(c.sets, filepath.Join(c.folder(), c.Cwd))
	if err == nil && !anyFolder && isNowhere(project) {
		err = problem.New("hush does not know which project this is: it was started in "+project.Dir, passCwd)
	}
	return project, err
}

// folder returns the client's first folder that uses a set, or else the likeliest one.
func (c *call) folder() string {
	var offered []string
	if c.caller.Folders != nil {
		offered = c.caller.Folders()
	}
	if len(offered) == 1 {
		return offered[0]
	}
	for _, dir := range offered {
		if project, err := c.sets.Project(dir); err == nil && len(project.Binding.Sets) > 0 {
			return dir
		}
	}
	return cmp.Or(cmp.Or(offered...), startFolder())
}

// startFolder is the folder of a client that offers none.
func startFolder() string { return cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), ".") }

// isNowhere reports a folder in which clients start a server when they name no project.
func isNowhere(project sets.Project) bool {
	return len(project.Binding.Sets) == 0 && project.TooWide(project.Dir)
}

// layers resolves the call's set, or else the project's.
func (c *call) layers() (sets.Layers, error) {
	project, err := c.project(c.Set != "")
	if err != nil {
		return sets.Layers{}, err
	}
	return c.sets.Select(project, c.choice())
}

// choice is what a listing tool's set and stage ask for.
func (c *call) choice() sets.Choice {
	if c.Set == "" {
		return sets.Choice{Stage: c.Stage}
	}
	return sets.Choice{Sets: []string{c.Set}, Stage: c.Stage}
}
