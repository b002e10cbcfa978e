package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/vault/problem"
)

// maxSteps bounds the wrappers around one command.
const maxSteps = 32

// Command is what hush has established about a command line.
type Command struct {
	Program string // the absolute path to execute
	Runtime string // the program inside any wrappers: "node" for `timeout 5 nodejs x.js`
	// Inline names the code that the command line carries, such as "node -e". It is
	// empty if there is none. A widened grant never covers such a command.
	Inline string
	// Prefix is the leading arguments to which a grant widens: {"gh", "pr"} for
	// `gh pr list`. It is nil if the command cannot be widened.
	Prefix []string

	steps []step
	// last is the call of the last step.
	last call
}

// step is one program in a command line: a wrapper, or the one that it runs.
type step struct {
	names []string
	wraps string // the name under which it runs the next step, if there is one
}

// Inspect resolves args[0] with the requester's folder, which is absolute, and
// PATH, and looks through wrappers and symlinks. [proc.ExitCode] gives the exit
// code for its errors. If the program is only missing or not executable, the
// Command can still be checked: a refusal says more than "not found".
func Inspect(args []string, dir, path string) (Command, error) {
	if len(args) == 0 || args[0] == "" {
		return Command{}, problem.New("no command to run", "name one, such as npm test")
	}
	var c Command
	var err error
	c.Program, err = resolve(args[0], dir, path)
	inner := call{args: args, dir: dir, path: path}
	for program := c.Program; ; program, _ = resolve(inner.args[0], inner.dir, inner.path) {
		if len(c.steps) == maxSteps {
			return Command{}, problem.New(fmt.Sprintf("the command has more than %d wrappers", maxSteps), "run the program itself")
		}
		names := namesOf(inner.args[0], program)
		c.Runtime = family(names[0])
		if known := slices.IndexFunc(names, isKnown); known >= 0 {
			c.Runtime = names[known]
		}
		next, wraps := inner.unwrap(c.Runtime)
		if !wraps {
			c.steps = append(c.steps, step{names: names})
			break
		}
		c.steps = append(c.steps, step{names, c.Runtime})
		inner = next
	}
	c.last = inner
	c.Inline = cmp.Or(inner.inline, inlineCode(c.Runtime, inner.args[1:]))
	if c.Inline == "" && !inner.rewritten {
		c.Prefix = slices.Clone(args[:len(args)-len(inner.args)+1+subcommands(c.Runtime, inner.args[1:])])
	}
	return c, err
}

// CodeIsUnseen reports an interpreter that reads its code from a stream, which no card can show.
func (c Command) CodeIsUnseen() bool {
	source, _ := strings.CutPrefix(c.Inline, c.Runtime+" ")
	return slices.Contains([]string{fromStdin, "-i", "--interactive", "-s", "-a", "repl"}, source)
}

func isKnown(name string) bool {
	_, wraps := wrapperNamed(name)
	_, interprets := interpreterNamed(name)
	return wraps || interprets
}

// subcommands counts the arguments that say what a program is to do: its first if
// that is no option, and the next too after one that runs whatever it names.
func subcommands(runtime string, args []string) int {
	if _, interprets := interpreterNamed(runtime); interprets {
		if script := scriptIndex(runtime, args); script >= 0 {
			return script + 1
		}
	}
	count := 0
	for count < len(args) && !strings.HasPrefix(args[count], "-") && args[count] != "" {
		count++
		if !slices.Contains([]string{"run", "run-script", "exec", "task", "compose"}, args[count-1]) {
			break
		}
	}
	return count
}
