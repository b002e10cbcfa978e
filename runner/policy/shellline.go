package policy

import (
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"
)

// maxLine bounds the parser's depth. A longer line is a script, which can call anything.
const maxLine = 16 << 10

// allSteps returns the command's steps, and those of the commands that a shell's -c line spells out.
func (c Command) allSteps() []step {
	steps := slices.Clone(c.steps)
	if !slices.Contains(shells, c.Runtime) || c.Inline != c.Runtime+" -c" {
		return steps
	}
	// Any operand may be the line, since options can stand before and after -c.
	for _, arg := range c.last.args[1:] {
		if len(arg) > maxLine || strings.HasPrefix(arg, "-") {
			continue
		}
		for _, words := range callsIn(arg) {
			called, _ := Inspect(words, c.last.dir, c.last.path) // one that is missing can still be checked
			steps = append(steps, called.allSteps()...)
		}
	}
	return steps
}

// callsIn returns the words of each simple command in a line.
func callsIn(line string) (calls [][]string) {
	parsed, err := shell.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	for node := range shell.Preorder(parsed) {
		call, ok := node.(*shell.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			if text := literal(word.Parts); len(words) > 0 || text != "exec" && text != "eval" {
				words = append(words, text)
			}
		}
		calls = append(calls, words)
	}
	return calls
}

// literal returns a word without its quotes, and with ? for what only the shell can expand.
func literal(parts []shell.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *shell.Lit:
			text.WriteString(part.Value)
		case *shell.SglQuoted:
			text.WriteString(part.Value)
		case *shell.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString("?")
		}
	}
	return text.String()
}
