package action

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"syscall"

	"hush/runner/httpcall"
	"hush/runner/nested"
	"hush/runner/proc"
	"hush/sets"
	"hush/vault/problem"
)

// These start the notices that a running command waits for a card, and that it has stopped waiting.
const (
	WaitingFor  = "waiting for approval in the hush window: "
	DoneWaiting = "no longer waiting: "
)

// Streams connect a request to its caller. All that reaches them is masked.
// Any field may be nil.
type Streams struct {
	// Stdout and Stderr get the streams that are not terminals, and Screen the terminal's.
	Stdout, Stderr, Screen io.Writer
	// Direct says that they lead to this process's own, to which a background child can go on writing.
	Direct bool
	// Begin is called once, just before the work starts; an error cancels it.
	Begin func() (Input, error)
	// OnEvent hears that the command was suspended, and the like.
	OnEvent func(proc.Event)
	// OnNotice gets lines for the caller, from any goroutine.
	OnNotice func(line string)
	// OnStart gets the process from which all that the command starts descends.
	OnStart func(pid int)
	// Launch has the caller run a command in its own process tree, and returns
	// when that has ended. It is nil if the caller is this process.
	Launch func(context.Context, Launch) (Result, error)
}

// Input is what a caller hands to a command.
type Input struct {
	Stdin     io.Reader
	Controls  <-chan proc.Control
	TypeAhead []byte
	// Files are its other open descriptors, by number.
	Files map[int]*os.File
}

// Launch is a command that is ready to start. It crosses the socket only if it holds no secret.
type Launch struct {
	Program string `json:"program"`
	// Env is its whole environment.
	Env Raw `json:"env"`
	// Outer is for a hush that the command starts.
	Outer nested.Choice `json:"outer"`
}

// Result is what came of a request. It shows no value.
type Result struct {
	// Exit is a command's exit code, or 128+n after signal n.
	Exit int `json:"exit"`
	// Signal ended the command, unless it is 0.
	Signal syscall.Signal `json:"signal,omitempty"`
	// Stopped is true if the command was ended before its time.
	Stopped bool `json:"stopped,omitempty"`
	// Injected counts the names that a command was given, plain ones included.
	Injected int      `json:"injected,omitempty"`
	Masked   []string `json:"masked,omitempty"`

	HTTP *httpcall.Result `json:"http,omitempty"`
	// PasswordLength is the number of characters that were typed for a fetch.
	PasswordLength int `json:"password_length,omitempty"`

	// Saved names what was added or captured, in SavedIn.
	Saved   []string `json:"saved,omitempty"`
	SavedIn string   `json:"saved_in,omitempty"`
	// Dependents still contain a value that was replaced. They are for the window to offer, and never leave its process.
	Dependents []sets.Dependent `json:"-"`

	// Notes are shown after the output. Some have a next step.
	Notes []problem.Problem `json:"notes,omitempty"`
}

// Note adds notes that have no next step.
func (r *Result) Note(lines ...string) {
	for _, line := range lines {
		r.Notes = append(r.Notes, problem.Problem{What: line})
	}
}

// Ending says in a word or two how the request ended, and whether that was well.
func (r Result) Ending() (text string, well bool) {
	switch {
	case r.Stopped:
		return "stopped", false
	case r.HTTP != nil:
		return fmt.Sprint("HTTP ", r.HTTP.Code), r.HTTP.Code < 400
	case len(r.Saved) > 0:
		return "saved", true
	}
	return fmt.Sprint("exit ", r.Exit), r.Exit == 0
}

// Raw is text that need not be UTF-8, which JSON strings would alter.
type Raw []string

// MarshalJSON writes each string as bytes.
func (r Raw) MarshalJSON() ([]byte, error) {
	all := make([][]byte, len(r))
	for i, text := range r {
		all[i] = []byte(text)
	}
	return json.Marshal(all)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Raw) UnmarshalJSON(data []byte) error {
	var all [][]byte
	err := json.Unmarshal(data, &all)
	*r = make(Raw, len(all))
	for i, text := range all {
		(*r)[i] = string(text)
	}
	return err
}
