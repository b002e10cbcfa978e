package runner

import (
	"cmp"
	"encoding/json"
	"io"
	"syscall"
	"time"

	"hush/runner/httpcall"
	"hush/runner/proc"
	"hush/sets"
)

// Request asks the gate for one thing: exactly one of Run, HTTP, Add and Fetch
// is set. It holds no stored value.
type Request struct {
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
	Caller Caller    `json:"caller"`
	Dir    string    `json:"dir"`
	// Sets replace the project's binding for this request.
	Sets []string `json:"sets,omitempty"`
	// Why is the agent's own words.
	Why string `json:"why,omitempty"`

	Run   *Run           `json:"run,omitempty"`
	HTTP  *httpcall.Call `json:"http,omitempty"`
	Add   *Add           `json:"add,omitempty"`
	Fetch *Fetch         `json:"fetch,omitempty"`
}

// Caller is who asks.
type Caller struct {
	// Name is what an agent calls itself. Nothing verifies it.
	Name string `json:"name,omitempty"`
	// Tool is true for a tool call, and false for the command line.
	Tool bool `json:"tool,omitempty"`
	// Agent and PID are never taken from the socket: the window establishes them.
	Agent bool `json:"-"`
	PID   int  `json:"-"`
}

// Run is a command to run with secrets.
type Run struct {
	Args Raw `json:"args"`
	// Environ is the requester's whole environment.
	Environ Raw `json:"environ"`
	// Env is a tool's env argument, which wins over stored values.
	Env map[string]string `json:"env,omitempty"`

	Only    []string `json:"only,omitempty"`
	Stdin   string   `json:"stdin,omitempty"`
	Files   []string `json:"files,omitempty"`
	Ask     []string `json:"ask,omitempty"`
	Capture string   `json:"capture,omitempty"`

	Override bool `json:"override,omitempty"`
	StandIns bool `json:"stand_ins,omitempty"`

	Terminal *proc.Terminal `json:"terminal,omitempty"`
	// OneOutput sends stderr with stdout, in order.
	OneOutput bool `json:"one_output,omitempty"`
}

// Add asks the person to type values for the vault.
type Add struct {
	Secrets []sets.New `json:"secrets"`
	Set     string     `json:"set,omitempty"`
	// Shared puts a new set in the repository.
	Shared bool `json:"shared,omitempty"`
}

// Fetch asks the person for a password, and gets a URL with it.
type Fetch struct {
	URL    string `json:"url"`
	User   string `json:"user,omitempty"`
	Header string `json:"header,omitempty"`
}

// Login returns the name for Basic auth.
func (f *Fetch) Login() string { return cmp.Or(f.User, "user") }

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

// Streams connect a request to its caller. All that reaches them is masked.
// Any field may be nil.
type Streams struct {
	// Stdout and Stderr get the streams that are not terminals, and Screen the terminal's.
	Stdout, Stderr, Screen io.Writer
	// Begin is called once, just before the work starts; an error cancels it.
	Begin func() (Input, error)
	// OnEvent hears that the command was suspended, and the like.
	OnEvent func(proc.Event)
	// OnNotice gets lines for the caller, all before Begin.
	OnNotice func(line string)
	// OnUnswapped gets the stand-ins that have not been swapped, whenever they change.
	OnUnswapped func(names []string)
}

// Input is what a caller lends to a command.
type Input struct {
	Stdin     io.Reader
	Controls  <-chan proc.Control
	TypeAhead []byte
}

// Result is what came of a request. It holds no value.
type Result struct {
	// Exit is a command's exit code, or 128+n after signal n.
	Exit int `json:"exit"`
	// Signal ended the command, unless it is 0.
	Signal syscall.Signal `json:"signal,omitempty"`
	// Stopped is true if the command was ended before its time.
	Stopped bool `json:"stopped,omitempty"`
	// Injected counts the names that a command was given, plain ones included.
	Injected  int      `json:"injected,omitempty"`
	Masked    []string `json:"masked,omitempty"`
	Unswapped []string `json:"unswapped,omitempty"`

	HTTP *httpcall.Result `json:"http,omitempty"`
	// PasswordLength is the number of characters that were typed for a Fetch.
	PasswordLength int `json:"password_length,omitempty"`

	// Saved names what an Add or a capture stored, in SavedIn.
	Saved   []string `json:"saved,omitempty"`
	SavedIn string   `json:"saved_in,omitempty"`

	// Notes are lines to show after the output. They already tell of Unswapped,
	// a capture, and the HTTP result's own notes.
	Notes []string `json:"notes,omitempty"`
}

func (s Streams) notice(lines ...string) {
	for _, line := range lines {
		if s.OnNotice != nil {
			s.OnNotice(line)
		}
	}
}

func (s Streams) unswapped(names []string) {
	if s.OnUnswapped != nil {
		s.OnUnswapped(names)
	}
}

func (s Streams) begin() (Input, error) {
	if s.Begin == nil {
		return Input{}, nil
	}
	return s.Begin()
}
