package proc

import (
	"cmp"
	"slices"
	"strings"
)

// maxVariable is the most bytes that one NAME=value may have. It is Linux's
// limit, used everywhere so that a set behaves alike for a whole team.
const maxVariable = 128<<10 - 1

const (
	entryOverhead = 1 + 8    // a NUL and a pointer
	envHeadroom   = 32 << 10 // for the program's path, file and proxy variables, and its own children
)

// Oversized returns, sorted, the names in values that must be left out for the
// rest to fit beside args and env: each past maxVariable, then the largest
// until the whole is within maxEnvironment.
func Oversized(args, env []string, values map[string]string) []string {
	room := maxEnvironment() - envHeadroom
	for _, text := range slices.Concat(args, env) {
		room -= len(text) + entryOverhead
	}
	type variable struct {
		name string
		size int
	}
	variables := make([]variable, 0, len(values))
	for name, value := range values {
		variables = append(variables, variable{name, len(name) + len("=") + len(value)})
		room -= variables[len(variables)-1].size + entryOverhead
	}
	var oversized []string
	if room < 0 {
		slices.SortFunc(variables, func(a, b variable) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(b.name, a.name)) })
	}
	for _, v := range variables {
		if room < 0 || v.size > maxVariable {
			oversized, room = append(oversized, v.name), room+v.size+entryOverhead
		}
	}
	slices.Sort(oversized)
	return oversized
}

// Environ returns variables as a sorted list of NAME=value.
func Environ(variables map[string]string) []string {
	list := make([]string, 0, len(variables))
	for name, value := range variables {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// lastWins joins environments, keeping the last entry of each name: programs
// differ on which of two they read.
func lastWins(envs ...[]string) []string {
	all := slices.Concat(envs...)
	places := make(map[string]int, len(all))
	kept := all[:0]
	for _, entry := range all {
		name, _, _ := strings.Cut(entry, "=")
		if place, seen := places[name]; seen {
			kept[place] = entry
			continue
		}
		places[name] = len(kept)
		kept = append(kept, entry)
	}
	return kept
}

// Variables returns a list of NAME=value by name. Of repeated names the last wins.
func Variables(environ []string) map[string]string {
	variables := make(map[string]string, len(environ))
	for _, variable := range environ {
		if name, value, ok := strings.Cut(variable, "="); ok {
			variables[name] = value
		}
	}
	return variables
}
