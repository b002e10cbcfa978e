package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"hush/vault/problem"
)

// parse returns the work that args ask for.
func (s *session) parse(args []string) (func() error, error) {
	helped := false
	ctx, err := newParser(args[0], kong.Exit(func(int) { helped = true })).Parse(args)
	if helped {
		return func() error { return nil }, nil
	} else if err != nil {
		return nil, usageError(err)
	} else if err := checkFlags(ctx); err != nil {
		return nil, err
	}
	s.command = strings.TrimPrefix(commandPath(ctx.Selected()), "hush ")
	return func() error { return s.runCommand(ctx) }, nil
}

// commandOf returns the struct that a node of the grammar fills in.
func commandOf(node *kong.Node) kong.HelpProvider {
	command, _ := node.Target.Addr().Interface().(kong.HelpProvider)
	return command
}

// newParser builds the grammar of the named command alone, because building all
// of them costs more than the rest of `hush run`. Any other name gets them all.
func newParser(name string, options ...kong.Option) *kong.Kong {
	list := commands()
	if i := slices.IndexFunc(list, func(c command) bool { return c.name == name }); i >= 0 {
		list = list[i : i+1]
	}
	var root struct{}
	options = append(options, kong.Name("hush"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 100}),
		kong.Help(printHelp), kong.KindMapper(reflect.String, kong.MapperFunc(exactString)))
	for _, c := range list {
		var tags []string
		if c.group == "" {
			tags = append(tags, `hidden:""`)
		}
		options = append(options, kong.DynamicCommand(c.name, c.summary, c.group, c.grammar, tags...))
	}
	return kong.Must(&root, options...)
}

// checkFlags catches a second value for a flag that takes one, of which kong would keep
// the last, and the --stage "$STAGE" of a script that has not set STAGE.
func checkFlags(ctx *kong.Context) error {
	seen := map[*kong.Flag]bool{}
	for _, step := range ctx.Path {
		flag := step.Flag
		if flag == nil || flag.IsCumulative() || flag.IsBool() {
			continue
		}
		if seen[flag] {
			return problem.New("--"+flag.Name+" is given twice", "`"+commandPath(ctx.Selected())+"` takes only one")
		}
		if (flag.Name == "stage" || flag.Name == "set") && flag.Target.IsZero() {
			return problem.New("--"+flag.Name+" is given an empty name", "name one, or leave the flag out")
		}
		seen[flag] = true
	}
	return nil
}

// printHelp mends the usage line of run and agent, where kong would put the flags last.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if path := commandPath(ctx.Selected()); path == "hush run" || path == "hush agent" {
		fmt.Fprintln(ctx.Stdout, "Usage:", path, "[flags] [--] <command> ...")
		options.NoAppSummary = true
	}
	return kong.DefaultHelpPrinter(options, ctx)
}

// exactString keeps an argument's bytes; kong's own mapper mends invalid UTF-8.
func exactString(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(token.String())
	return err
}

func usageError(err error) error {
	var node *kong.Node
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil {
		node = parse.Context.Selected()
	}
	if stray, ok := strings.CutPrefix(err.Error(), "unexpected argument "); ok {
		if word, _, _ := strings.Cut(stray, ","); node == nil && slices.Contains([]string{"get", "show", "reveal", "cat", "read", "print", "env", "export"}, word) {
			return problem.New("no such command: "+word+"; no command prints a stored value",
				"`hush run -- CMD` uses one, and `hush describe NAME` checks it; a person can reveal, copy or export it in the window")
		}
		if node == nil || node.Parent.DefaultCmd == node {
			err = errors.New("no such command: " + stray)
		} else { // most often a value, which must not be repeated
			err = errors.New("too many arguments (hush never takes a value as an argument)")
		}
	}
	return problem.With(err, "`"+commandPath(node)+" --help` shows how to use it")
}

// commandPath returns "hush sets rm" and the like.
func commandPath(node *kong.Node) string {
	if node == nil || node.Parent == nil {
		return "hush"
	}
	if node.Parent.DefaultCmd == node {
		return commandPath(node.Parent)
	}
	return commandPath(node.Parent) + " " + node.Name
}

// example formats the detailed help of a command.
func example(about string, lines ...string) string {
	return strings.TrimSpace(about + "\n\nExample:\n\n\t" + strings.Join(lines, "\n\t"))
}
