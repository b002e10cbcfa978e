package problem

import "strings"

// Step is what to do next. Its text has one {} for each of its operations.
type Step struct {
	Text string `json:"text"`
	Ops  []Op   `json:"ops,omitempty"`
}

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
	// Name is a command such as "sets rename", or a flag such as "--only".
	Name string `json:"name"`
	Args string `json:"args,omitempty"`
}

// Do returns the operation of a command or flag, with its arguments.
func Do(name string, args ...string) Op { return Op{name, strings.Join(args, " ")} }

// Command words the operation for the command line.
func (op Op) Command() string {
	if strings.HasPrefix(op.Name, "--") {
		return strings.TrimSpace(op.Name + " " + op.Args)
	}
	return "`" + strings.TrimSpace("hush "+op.Name+" "+op.Args) + "`"
}
