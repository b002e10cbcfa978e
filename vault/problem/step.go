package problem

import (
	"slices"
	"strings"
)

// Step is what to do next. Its text has one {} for each of its operations,
// placed where a noun would fit: "{} shows the names".
type Step struct {
	Text string `json:"text"`
	Ops  []Op   `json:"ops,omitempty"`
}

// Next returns a step. text has one {} for each of ops.
func Next(text string, ops ...Op) Step { return Step{text, ops} }

// Then returns s followed by another step.
func (s Step) Then(next Step) Step {
	return Step{s.Text + "; " + next.Text, slices.Concat(s.Ops, next.Ops)}
}

// For returns err with s as its next step, in place of any that it has.
func (s Step) For(err error) error { return &Problem{What: Of(err).What, Next: s, cause: err} }

// In returns the step with each operation in a front end's words.
func (s Step) In(word func(Op) string) string {
	var worded strings.Builder
	rest := s.Text
	for _, op := range s.Ops {
		before, after, _ := strings.Cut(rest, "{}")
		worded.WriteString(before + word(op))
		rest = after
	}
	return worded.String() + rest
}

// Op is something that hush can do. It is known by the command or flag that
// does it; the window has a key for it, and an agent a tool or an argument.
type Op struct {
	// Name is a command such as "sets rename", a flag such as "--only", or [Window].
	Name string `json:"name"`
	Args string `json:"args,omitempty"`
}

// Window names an operation that only the window has. Its Args say which.
const Window = "window"

// Do returns the operation of a command or flag, with its arguments.
func Do(name string, args ...string) Op { return Op{name, strings.Join(args, " ")} }

// InWindow returns an operation that only the window has, such as "unlock".
func InWindow(what string) Op { return Op{Window, what} }

// IsFlag reports whether a flag does the operation.
func (op Op) IsFlag() bool { return strings.HasPrefix(op.Name, "--") }

// Command words the operation for the command line.
func (op Op) Command() string {
	switch {
	case op.Name == Window:
		return "the window (run `hush`)"
	case op.IsFlag():
		return strings.TrimSpace(op.Name + " " + op.Args)
	}
	return "`" + strings.TrimSpace("hush "+op.Name+" "+op.Args) + "`"
}
