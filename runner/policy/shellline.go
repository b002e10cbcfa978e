package policy

import (
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"
)

// maxLine bounds the parser's depth. A longer line is a script, which can call anything.
const maxLine = 16 << 10

// called returns the commands that a shell's -c line spells out.
func (c Command) called() (commands []Command) {
	if !slices.Contains(shells, c.Runtime) || c.Inline != c.Runtime+" -c" {
		return nil
	}
	args := c.last.args[1:]
	at := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
	})
	if at < 0 || at+1 == len(args) || len(args[at+1]) > maxLine {
		return nil
	}
	line, err := shell.NewParser().Parse(strings.NewReader(args[at+1]), "")
	if err != nil {
		return nil
	}
	for node := range shell.Preorder(line) {
		call, ok := node.(*shell.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, word.Lit())
		}
		if len(words) > 1 && words[0] == "exec" {
			words = words[1:]
		}
		command, _ := Inspect(words, c.last.dir, c.last.path) // one that is missing can still be checked
		commands = append(commands, command)
	}
	return commands
}
