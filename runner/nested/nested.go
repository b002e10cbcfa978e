// Package nested lets a `hush run` inside another tell what the outer one gave.
//
// The outer run leaves a private file for as long as it lasts, and its path in
// a variable. None of this is trusted by the window, which knows nesting by process.
package nested

import (
	"encoding/json"
	"hash/crc64"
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
	// Given holds a checksum of each variable that it set, and Replaced its caller's value for some of them.
	Given    map[string]uint64 `json:"given"`
	Replaced map[string]string `json:"replaced,omitempty"`
}

func checksum(value string) uint64 { return crc64.Checksum([]byte(value), crc64.MakeTable(crc64.ISO)) }

// Announce has write make the run's file, and returns env with the variables that lead to it.
// given names the variables of env that hush set, and caller is the environment without them.
func (r Run) Announce(write func(name, content string) (path string, err error), env, given, caller []string) ([]string, error) {
	r.PID, r.Given, r.Replaced = os.Getpid(), make(map[string]uint64, len(given)), map[string]string{}
	now, before := proc.Variables(env), proc.Variables(caller)
	for _, name := range given {
		r.Given[name] = checksum(now[name])
		if value, had := before[name]; had {
			r.Replaced[name] = value
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	path, err := write(".run", string(text))
	return append(slices.Clip(env), insideVariable+"=1", pathVariable+"="+path), err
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
	for name, sum := range r.Given {
		if value, set := variables[name]; !set || checksum(value) != sum {
			continue
		}
		delete(variables, name)
		if value, replaced := r.Replaced[name]; replaced {
			variables[name] = value
		}
	}
	return proc.Environ(variables)
}
