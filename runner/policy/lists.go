// Package policy holds the rules on which commands may get secrets, and on who
// is asking. It stores nothing. Its lists guard against accidents: approval is
// the control.
package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/problem"
)

var (
	networkTools = []string{"curl", "wget", "nc", "ncat", "socat", "telnet", "ftp"}
	shells       = []string{"sh", "bash", "zsh", "dash", "fish", "ksh", "csh", "tcsh"}
	printers     = []string{"env", "printenv", "base64", "xxd", "od", "strings"}
)

// Lists are the person's changes to the default deny lists. The zero value
// means the defaults.
type Lists struct {
	Allow []string `json:"allow,omitempty"` // taken off the default lists
	Deny  []string `json:"deny,omitempty"`  // denied for everyone
}

// Allowing returns l with a program allowed for everyone.
func (l Lists) Allowing(program string) (Lists, error) {
	l, name, err := l.without(program)
	if err == nil && defaultList(name) != noList {
		l.Allow = sortedSet(append(l.Allow, name))
	}
	return l, err
}

// Denying returns l with a program denied for everyone. If it was a default
// that had been allowed, it becomes a default again instead.
func (l Lists) Denying(program string) (Lists, error) {
	changed, name, err := l.without(program)
	if err == nil && !slices.Contains(l.Allow, name) {
		changed.Deny = sortedSet(append(changed.Deny, name))
	}
	return changed, err
}

func (l Lists) without(program string) (rest Lists, name string, err error) {
	name = nameOf(program)
	if name == "." || name == "/" || strings.ContainsFunc(name, needsQuotes) {
		return l, "", problem.New(fmt.Sprintf("%q is not a program's name", program), "give one name with no arguments, such as curl")
	}
	drop := func(list []string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(listed string) bool { return listed == name })
	}
	return Lists{Allow: drop(l.Allow), Deny: drop(l.Deny)}, name, nil
}

// Denied returns, sorted, the programs denied for everyone, and those denied
// only for agents.
func (l Lists) Denied() (everyone, agents []string) {
	everyone = sortedSet(append(l.unlessAllowed(networkTools), l.Deny...))
	agents = slices.DeleteFunc(l.unlessAllowed(slices.Concat(shells, printers)), func(name string) bool {
		return slices.Contains(everyone, name)
	})
	return everyone, sortedSet(agents)
}

func (l Lists) unlessAllowed(defaults []string) []string {
	return slices.DeleteFunc(slices.Clone(defaults), func(name string) bool { return slices.Contains(l.Allow, name) })
}

// Check returns an error, with the next step, if c runs a denied program.
func (l Lists) Check(c Command, byAgent bool) error {
	denied, agents := l.Denied()
	if byAgent {
		denied = append(denied, agents...)
	}
	for _, step := range c.steps {
		for i, name := range step.names {
			// Allowing sh allows the dash that it links to, when called as sh.
			if slices.Contains(l.Allow, step.names[0]) && defaultList(name) == defaultList(step.names[0]) {
				continue
			}
			// A wrapper named env prints nothing; the person's own entries hold regardless.
			if slices.Contains(l.Deny, name) || slices.Contains(denied, name) && name != step.wraps {
				return refusal(name, step.names[0], i > 0, slices.Contains(agents, name))
			}
		}
	}
	return nil
}

// CheckOwn is [Lists.Check] for only the programs that the person has denied, also in a shell's line.
func (l Lists) CheckOwn(c Command) error {
	if len(l.Deny) == 0 {
		return nil
	}
	for _, step := range c.allSteps() {
		for i, name := range step.names {
			if slices.Contains(l.Deny, name) {
				return refusal(name, step.names[0], i > 0, false)
			}
		}
	}
	return nil
}

func refusal(name, calledAs string, aliased, onlyAgents bool) error {
	what := name
	if aliased {
		what = fmt.Sprintf("%s (called as %s)", name, Quote([]string{calledAs}))
	}
	what += " is denied by policy"
	if onlyAgents {
		what += " for agents"
	}
	allow := problem.Do("policy allow", name)
	switch defaultList(name) {
	case networkList:
		return problem.New(what+": it could send a secret anywhere",
			"use {}, which sends a secret only to its own hosts; or the person can run {}", problem.Do("request"), allow)
	case shellList:
		return problem.New(what+": a shell hides what it runs",
			"name the program and its arguments, or run a script by its path; or the person can run {}", allow)
	case printerList:
		return problem.New(what+": it would print or encode secrets",
			"to see which names are set use {}; or the person can run {}", problem.Do("list"), allow)
	}
	return problem.New(what, "the person can run {}", allow)
}

// list is one of the default deny lists.
type list int

const (
	noList list = iota
	networkList
	shellList
	printerList
)

func defaultList(name string) list {
	switch {
	case slices.Contains(networkTools, name):
		return networkList
	case slices.Contains(shells, name):
		return shellList
	case slices.Contains(printers, name):
		return printerList
	}
	return noList
}

// nameOf is the name by which lists know a program. macOS and WSL find CURL and
// curl.exe as well as curl.
func nameOf(program string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
