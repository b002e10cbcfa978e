package agent

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"hush/runner"
	"hush/runner/queue"
	"hush/sets"
)

const toolQuery = "tool"

// listingCall is the call of a tool that only tells what is in the home.
type listingCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Folders   []string        `json:"folders"`
}

// isListing leaves out the check, which reads the project's files: the window opens none for a caller.
func isListing(name string) bool {
	tool, err := Find(name)
	return err == nil && tool.Effect == ReadsNames && name != "hush_check_repo"
}

// askWindow calls a listing tool for a server from which the home is hidden.
func (b *Toolbox) askWindow(caller Caller, name string, raw json.RawMessage) Result {
	asked := listingCall{Tool: name, Arguments: raw}
	if caller.Folders != nil {
		asked.Folders = caller.Folders()
	}
	if len(asked.Folders) == 0 {
		dir, _ := filepath.Abs(startFolder())
		asked.Folders = []string{dir}
	}
	result, err := queue.Ask[Result](b.sets.Vault.Home, toolQuery, asked)
	if err != nil {
		failure := failed(runner.FailureOf(err))
		return failure.result()
	}
	return result
}

// ServeListings has a window answer the listing tools of such servers.
func ServeListings(q *queue.Queue, manager *sets.Manager) {
	queue.Handle(q, toolQuery, func(_ int, asked listingCall) (Result, error) {
		if !isListing(asked.Tool) {
			return Result{}, errors.New("the window calls only listing tools for another process")
		}
		quiet := queue.Quiet(manager)
		box := &Toolbox{sets: quiet, gate: runner.New(quiet)}
		return box.Call(context.Background(), Caller{Folders: func() []string { return asked.Folders }}, asked.Tool, asked.Arguments), nil
	})
}
