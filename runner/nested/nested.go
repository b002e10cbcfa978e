// Package nested lets a `hush run` inside another tell what the outer one gave.
//
// The outer run leaves a private file for as long as it lasts, and its path in
// a variable. None of this is trusted by the window, which knows nesting by process.
package nested

import (
	"encoding/json"
	"hash/fnv"
	"maps"
	"os"
	"slices"
	"strings"

	"hush/runner/policy"
	"hush/runner/proc"
	"hush/vault/safefile"
)

// The variables that every command gets.
const (
	insideVariable = "INSIDE_HUSH"
	pathVariable   = "INSIDE_HUSH_RUN"
)

// Choice is how a run came by its values.
type Choice struct {
	// Project is the folder of its binding, and Sets those that it was told to use instead.
	Project string   `json:"project"`
	Sets    []string `json:"sets,omitempty"`
	// Stage is the stage that it was told, and Picked the one that it used.
	Stage  string `json:"stage,omitempty"`
	Picked string `json:"picked,omitempty"`
}

// Run is what an outer run tells of itself.
type Run struct {
	// PID is the process that started the command.
	PID int `json:"pid"`
	Choice
	// Dir is its working folder.
	Dir string `json:"dir"`
	// Given holds a checksum of each NAME=value that it set, and Replaced its caller's value for some of them.
	Given    []uint64          `json:"given"`
	Replaced map[string]string `json:"replaced,omitempty"`
}

func checksum(variable string) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(variable))
	return sum.Sum64()
}

// Announce has write make the run's file, and returns env with the variables that
// lead to it. caller is the environment that the command would have had without hush.
func (r Run) Announce(write func(name, content string) (path string, err error), env, caller []string) ([]string, error) {
	r.PID, r.Replaced = os.Getpid(), map[string]string{}
	before := proc.Variables(caller)
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return strings.HasPrefix(variable, insideVariable) })
	r.Given = make([]uint64, 0, len(env))
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		own, had := before[name]
		if had && own == value || name == "AI_AGENT" || name == "PWD" { // those two hold for an inner run too
			continue
		}
		r.Given = append(r.Given, checksum(variable))
		if had {
			r.Replaced[name] = own
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	path, err := write(".run", string(text))
	return append(env, insideVariable+"=1", pathVariable+"="+path), err
}

// Outer returns the live run that this process is part of, if there is one.
func Outer() (run Run, found bool) {
	path := os.Getenv(pathVariable)
	if path == "" || safefile.ReadJSON(path, &run) != nil || run.PID == 0 {
		return Run{}, false
	}
	return run, slices.ContainsFunc(policy.Ancestors(os.Getpid()), func(a policy.Process) bool { return a.PID == run.PID })
}

// Undo returns environ as it would be without the outer run. What a script has set since stays.
func (r Run) Undo(environ []string) []string {
	variables := proc.Variables(environ)
	maps.DeleteFunc(variables, func(name, _ string) bool { return strings.HasPrefix(name, insideVariable) })
	given := slices.Sorted(slices.Values(r.Given))
	for name, value := range variables {
		if _, ours := slices.BinarySearch(given, checksum(name+"="+value)); !ours {
			continue
		}
		if own, replaced := r.Replaced[name]; replaced {
			variables[name] = own
		} else {
			delete(variables, name)
		}
	}
	return proc.Environ(variables)
}
