package policy

import (
	"slices"
	"strings"
)

// option is one option on a command line, with its value if it has one.
type option struct{ name, value string }

// syntax says how a program reads its options.
type syntax struct {
	valued   []string // options that take a value, attached or as the next argument
	attached []string // short options whose value, if any, is the rest of their argument
}

// next reads the options in args[0], and returns how many arguments they took:
// none if args[0] is no option.
func (s syntax) next(args []string) (options []option, used int) {
	arg := args[0]
	if len(arg) < 2 || arg[0] != '-' || arg == "--" {
		return nil, 0
	}
	valueAfter := func(name string) ([]option, int) {
		if len(args) == 1 {
			return append(options, option{name: name}), 1
		}
		return append(options, option{name, args[1]}), 2
	}
	if strings.HasPrefix(arg, "--") {
		name, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && slices.Contains(s.valued, name) {
			return valueAfter(name)
		}
		return []option{{name, value}}, 1
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		switch {
		case slices.Contains(s.valued, name) && rest == "":
			return valueAfter(name)
		case slices.Contains(s.valued, name) || slices.Contains(s.attached, name):
			return append(options, option{name, rest}), 1
		}
		options = append(options, option{name: name})
	}
	return options, 1
}
