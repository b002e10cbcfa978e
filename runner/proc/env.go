package proc

import (
	"cmp"
	"maps"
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

// Oversized returns, sorted, the names in env that must be left out for the rest to
// fit beside args: each past maxVariable, then the largest until the whole is
// within maxEnvironment. It never names one that is the same in inherited.
func Oversized(args []string, env, inherited map[string]string) (oversized []string) {
	size := func(name string) int { return len(name) + len("=") + len(env[name]) }
	room, largest := maxEnvironment()-envHeadroom, 0
	for _, arg := range args {
		room -= len(arg) + entryOverhead
	}
	for name := range env {
		room, largest = room-size(name)-entryOverhead, max(largest, size(name))
	}
	if room >= 0 && largest <= maxVariable {
		return nil
	}
	for _, name := range slices.SortedFunc(maps.Keys(env), func(a, b string) int { return cmp.Or(size(b)-size(a), cmp.Compare(b, a)) }) {
		if own, had := inherited[name]; (room < 0 || size(name) > maxVariable) && (!had || own != env[name]) {
			oversized, room = append(oversized, name), room+size(name)+entryOverhead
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
