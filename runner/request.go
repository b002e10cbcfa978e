package runner

import (
	"fmt"
	"time"

	"hush/runner/action"
	"hush/runner/action/add"
	"hush/runner/action/call"
	"hush/runner/action/command"
	"hush/runner/httpcall"
	"hush/vault/problem"
)

// The types that a front end needs to make a request and to read its result.
type (
	Caller  = action.Caller
	Run     = command.Request
	Add     = add.Request
	Fetch   = call.Fetch
	Plan    = action.Plan
	Prompt  = action.Prompt
	Streams = action.Streams
	Input   = action.Input
	Result  = action.Result
	Failure = action.Failure
)

// Limits on what an agent may put on a card.
const (
	MaxWhy       = 4 << 10
	MaxArguments = 256 << 10
	maxSets      = 256
	maxLabels    = 256 // a request's id and its caller's name
)

// Request asks the gate for one action. It holds no stored value.
type Request struct {
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
	Caller Caller    `json:"caller"`
	Dir    string    `json:"dir"`
	// Sets replace the project's binding for this request.
	Sets  []string `json:"sets,omitempty"`
	Stage string   `json:"stage,omitempty"`
	// Why is the agent's own words.
	Why string `json:"why,omitempty"`

	// Exactly one of these is set.
	Run   *Run           `json:"run,omitempty"`
	HTTP  *httpcall.Call `json:"http,omitempty"`
	Add   *Add           `json:"add,omitempty"`
	Fetch *Fetch         `json:"fetch,omitempty"`
}

// Origin returns the parts that every request has.
func (r Request) Origin() action.Origin {
	return action.Origin{ID: r.ID, Caller: r.Caller, Dir: r.Dir, Sets: r.Sets, Stage: r.Stage, Why: r.Why}
}

func (r Request) action() (action.Action, error) {
	var asked []action.Action
	if r.Run != nil {
		asked = append(asked, r.Run)
	}
	if r.HTTP != nil {
		asked = append(asked, call.Request{Call: r.HTTP})
	}
	if r.Add != nil {
		asked = append(asked, r.Add)
	}
	if r.Fetch != nil {
		asked = append(asked, r.Fetch)
	}
	if len(asked) != 1 || len(r.ID)+len(r.Caller.Name) > maxLabels {
		return nil, problem.New("hush does not understand this request", "use the same version of hush for the window and the agent")
	}
	return asked[0], nil
}

func checkSize(origin action.Origin, asked action.Action) error {
	switch {
	case len(origin.Why) > MaxWhy:
		return problem.New("the request's reason is too long", fmt.Sprintf("keep it within %d bytes", MaxWhy))
	case len(origin.Sets) > maxSets:
		return problem.New(fmt.Sprintf("a request can name at most %d sets", maxSets), "name only those that it needs")
	case origin.Caller.Agent && action.SizeOf(origin.Dir, origin.Stage)+action.SizeOf(origin.Sets...)+asked.Size() > MaxArguments:
		return problem.New(fmt.Sprintf("the request is longer than %d KiB, too long for a person to review", MaxArguments>>10),
			"put a long command in a file, and run that")
	}
	return nil
}

// FailureOf returns err as a failure.
func FailureOf(err error) *Failure { return action.FailureOf(action.Failed, err) }

// Scrub returns an environment less hush's own variables, which can hold the key.
func Scrub(environ []string) []string { return command.Scrub(environ) }
