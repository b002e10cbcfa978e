// Package command is the action that runs a command with secrets.
package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hush/runner/action"
	"hush/runner/policy"
	"hush/runner/proc"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Request is a command to run with secrets.
type Request struct {
	Args action.Raw `json:"args"`
	// Environ is the requester's whole environment.
	Environ action.Raw `json:"environ"`
	// Env is a tool's env argument, which wins over stored values.
	Env map[string]string `json:"env,omitempty"`

	Only    []string `json:"only,omitempty"`
	Stdin   string   `json:"stdin,omitempty"`
	Files   []string `json:"files,omitempty"`
	Ask     []string `json:"ask,omitempty"`
	Capture string   `json:"capture,omitempty"`
	// As holds further names for stored values, each with the stored name.
	As     map[string]string `json:"as,omitempty"`
	Dotenv bool              `json:"dotenv,omitempty"`

	Override bool `json:"override,omitempty"`
	StandIns bool `json:"stand_ins,omitempty"`
	// Real names secrets that are wanted as they are.
	Real []string `json:"real,omitempty"`
	// Allow names what the sandbox should leave open.
	Allow []string `json:"allow,omitempty"`

	// Optional runs the command bare in a folder that uses no set.
	Optional bool `json:"optional,omitempty"`
	// Keep is the project of an outer run whose values are to be kept, unless this one is in another.
	Keep string `json:"keep,omitempty"`
	// OuterStage is the stage that an outer run was told.
	OuterStage string `json:"outer_stage,omitempty"`

	Terminal *proc.Terminal `json:"terminal,omitempty"`
	// OneOutput sends stderr with stdout, in order.
	OneOutput bool `json:"one_output,omitempty"`
	// OutputFile is true if stdout is a file that is no log.
	OutputFile bool `json:"output_file,omitempty"`
	// PrivateDotenv is true if the caller can read another run's .env, which may hold real values.
	PrivateDotenv bool `json:"private_dotenv,omitempty"`
	// SameAs holds the caller's other descriptors that lead to its own output.
	SameAs map[int]int `json:"same_as,omitempty"`
	Umask  *int        `json:"umask,omitempty"`
}

func (*Request) Kind() string { return "run" }

func (r *Request) Summary() string { return policy.Quote(r.Args) }

func (r *Request) Size() int {
	size := action.SizeOf(r.Stdin, r.Capture, r.OuterStage)
	for _, list := range [][]string{r.Args, r.Only, r.Files, r.Ask, r.Real, r.Allow} {
		size += action.SizeOf(list...)
	}
	for _, pairs := range []map[string]string{r.Env, r.As} {
		for name, value := range pairs {
			size += action.SizeOf(name, value)
		}
	}
	for _, variable := range r.Environ {
		if name, _, _ := strings.Cut(variable, "="); varname.Steers(name) {
			size += action.SizeOf(variable)
		}
	}
	return size
}

func (r *Request) check() error {
	if len(r.Args) == 0 || r.Args[0] == "" {
		return problem.New("no command was given", "name one, such as npm test")
	}
	for _, text := range slices.Concat(r.Args, slices.Collect(maps.Values(r.Env))) {
		if strings.Contains(text, "\x00") {
			return problem.New("an argument holds a NUL byte, which no command can take", "pass such data in a file")
		}
	}
	for name := range r.Env {
		if !varname.Valid(name) {
			return problem.New("env holds a name that is not a variable's", "use letters, digits and _")
		}
	}
	if len(sorted(r.Ask)) > action.MaxPrompts {
		return problem.New(fmt.Sprintf("a request can ask for at most %d values", action.MaxPrompts), "store the others with {}", problem.Do("add"))
	}
	for _, name := range slices.Concat(r.Ask, slices.Collect(maps.Keys(r.As))) {
		if err := vault.CheckName(name); err != nil {
			return err
		}
		if isOwnVariable(name) {
			return problem.New("cannot give "+name+": no command gets a variable that starts with HUSH_", "pick another name")
		}
	}
	return nil
}

// Scrub returns an environment less hush's own variables, which can hold the key.
func Scrub(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), isOwnVariable)
}

func isOwnVariable(name string) bool { return strings.HasPrefix(name, "HUSH_") }

// sorted returns names in order, each once.
func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func has(sortedNames []string, name string) bool {
	_, found := slices.BinarySearch(sortedNames, name)
	return found
}
