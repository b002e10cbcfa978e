package stage

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
	"hush/vault/varname"
)

// maxSteps bounds the wrappers, shell lines and scripts that are followed.
const maxSteps = 256

// Command is a command line, and where it is run.
type Command struct {
	Args []string
	Dir  string
	// Getenv reads the caller's variables. It may be nil.
	Getenv func(string) string
	// Has reports whether the project has a stage. No word points at one that it lacks.
	Has func(stage string) bool
}

// Intent is what a command says about its stage.
type Intent struct {
	// Stages is empty if it says nothing, and has several if its parts disagree.
	Stages []string
	// Build is true for a JavaScript build.
	Build bool
}

// Detect looks through wrappers, shell lines and the scripts of package.json.
func Detect(c Command) Intent {
	if c.Getenv == nil {
		c.Getenv = func(string) string { return "" }
	}
	d := detector{Command: c}
	intent := d.command(c.Args)
	if script := c.Getenv("npm_lifecycle_event"); script != "" && len(c.Args) > 0 {
		// hush was started by that script.
		intent = d.script(script, intent)
	}
	for _, name := range varname.Modes() {
		intent = d.underMode(c.Getenv(name), intent)
	}
	if intent.Build && len(intent.Stages) == 0 {
		intent.Stages = []string{Production}
	}
	return intent
}

type detector struct {
	Command
	steps   int
	scripts map[string]string // nil until package.json has been read
}

func only(stage string) Intent { return Intent{Stages: []string{stage}} }

func (i Intent) is(stage string) bool { return len(i.Stages) == 1 && i.Stages[0] == stage }

// or fills in the stage from a weaker sign.
func (i Intent) or(weaker Intent) Intent {
	if len(i.Stages) == 0 {
		i.Stages = weaker.Stages
	}
	i.Build = i.Build || weaker.Build
	return i
}

// underMode applies the value of a variable such as NODE_ENV.
func (d *detector) underMode(value string, intent Intent) Intent {
	switch mode := Canonical(value); {
	case mode == Test && intent.Build, mode == Production, mode != "" && mode != Test && mode != Development && d.Has(mode):
		return intent.or(only(mode))
	case mode == Test && (len(intent.Stages) == 0 || intent.is(Development)):
		return only(Test)
	}
	return intent
}

// line reads a shell line, whose commands all get the same variables.
func (d *detector) line(line string) (whole Intent) {
	plainBuild := false
	for _, args := range splitShell(line) {
		part := d.command(args)
		whole.Build, plainBuild = whole.Build || part.Build, plainBuild || part.Build && len(part.Stages) == 0
		for _, stage := range part.Stages {
			if !slices.Contains(whole.Stages, stage) {
				whole.Stages = append(whole.Stages, stage)
			}
		}
	}
	if plainBuild && whole.is(Test) {
		whole.Stages = append(whole.Stages, Production)
	}
	return whole
}

func (d *detector) command(args []string) Intent {
	d.steps++
	if len(args) == 0 || d.steps > maxSteps {
		return Intent{}
	}
	if name, value, assigns := strings.Cut(args[0], "="); assigns && varname.Valid(name) {
		if varname.NamesMode(name) {
			return d.underMode(value, d.command(args[1:]))
		}
		return d.command(args[1:]).or(d.words([]string{value}))
	}
	if args[0] == "export" {
		return d.command(args[1:])
	}
	if strings.Contains(args[0], "/") && kindOf(args[0]) != testRunner && namesTests(filepath.Base(args[0])) && filepath.Dir(args[0]) != "/usr/bin" {
		return only(Test)
	}
	program, rest := programName(args[0]), args[1:]
	switch kindOf(program) {
	case testRunner:
		return only(Test)
	case text:
		return Intent{}
	case hush:
		return d.nested(rest)
	case shell:
		at := slices.IndexFunc(rest, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		})
		if lines := operands(rest[at+1:]); at >= 0 && len(lines) > 0 {
			return d.line(lines[0])
		}
		return d.wrapped(rest)
	case concurrent:
		return d.line(strings.ReplaceAll(strings.Join(operands(rest), "\n"), "npm:", "npm run "))
	case launcher:
		if slices.Contains(rest, "run") || slices.Contains(rest, "exec") {
			return d.wrapped(rest)
		}
	case wrapper:
		return d.wrapped(rest)
	case packages:
		return d.packageManager(program, rest)
	case workspace:
		return d.workspace(rest)
	case tasks, bundler:
		return d.subcommand(program, rest)
	}
	if len(segments(args[0])) == 1 {
		args = rest // docker is a program here, though .env.docker is a stage
	}
	return d.words(args)
}

// nested leaves the choice to an inner `hush run` that makes one.
func (d *detector) nested(args []string) Intent {
	flags, command := args, args
	if at := slices.Index(args, "--"); at >= 0 {
		flags, command = args[:at], args[at+1:]
	}
	chooses := slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == "--stage" || name == "--set"
	})
	if chooses || !slices.Contains(flags, "run") {
		return Intent{}
	}
	return d.wrapped(command)
}

// wrapped finds the command among a wrapper's arguments by its being a known
// program, so that no wrapper's options need be known.
func (d *detector) wrapped(args []string) Intent {
	for i, arg := range args {
		name, _, assigns := strings.Cut(arg, "=")
		switch {
		case arg == "--test" || isTestFile(arg), arg == Test && i > 0 && selects(args[i-1]):
			return only(Test)
		case (arg == "--run" || arg == "-S") && i+1 < len(args):
			if arg == "-S" {
				return d.line(strings.Join(args[i+1:], " "))
			}
			return d.packageManager("node", args[i+1:])
		case assigns && varname.NamesMode(name), !assigns && kindOf(arg) != other:
			return d.command(args[i:]).or(d.words(args[:i]))
		}
	}
	return d.words(args)
}

func isTestFile(arg string) bool {
	isScript := slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh", ".php"}, filepath.Ext(arg))
	return isScript && !strings.ContainsAny(arg, " \n") && namesTests(filepath.Base(arg))
}

// subcommand reads `go test`, `make test-unit`, `rails db:test:prepare` and `vite build`.
func (d *detector) subcommand(program string, args []string) Intent {
	names := operands(args)
	if !takesSeveralTasks(program) {
		names = subcommands(args)
	}
	if slices.ContainsFunc(names, func(name string) bool { return runsTests(program, name) }) || endsInTests(program, names) {
		return only(Test)
	}
	if kindOf(program) != bundler {
		return d.words(args)
	}
	intent := d.words(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "preview" && args[0] == arg }))
	intent.Build = slices.ContainsFunc(names, func(name string) bool { return builds(program, name) })
	return intent
}

// subcommands returns the words of which one is the subcommand: `api` and `test` in `go -C api test ./...`.
func subcommands(args []string) (names []string) {
	for i, arg := range args {
		if isOption(arg) || arg == "watch" {
			continue
		}
		names = append(names, arg)
		if !mayBeValue(args, i) {
			break
		}
	}
	return names
}

// mayBeValue reports whether an argument follows an option that could take it.
func mayBeValue(args []string, i int) bool {
	return i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
}

func (d *detector) packageManager(program string, args []string) Intent {
	here := true // the script is in this folder's package.json
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; arg {
		case "-w", "--workspace", "workspace", "-F", "--filter", "-C", "--dir", "--prefix", "--cwd":
			here = false
			if arg != "-w" || program != "pnpm" {
				i++
			}
		case "run", "run-script", "task", "workspaces", "foreach", "recursive":
		case "exec", "dlx", "x":
			return d.wrapped(args[i+1:])
		case "install", "i", "ci", "add", "remove", "uninstall", "update", "prune", "audit", "ls", "list", "why", "view", "info":
			if !slices.Contains(args[:i], "run") {
				return Intent{}
			}
			fallthrough
		default:
			if strings.HasPrefix(arg, "-") {
				continue
			}
			if runsTests(program, arg) {
				return only(Test)
			}
			body := d.wrapped(args[i:])
			line, found := d.scriptLine(arg)
			if found && here {
				body = d.words(args[i+1:]).or(d.line(line))
			} else if arg == "preview" {
				body = d.words(args[i+1:])
			}
			intent := d.script(arg, body)
			if found || intent.Build || len(intent.Stages) > 0 || !mayBeValue(args, i) {
				return intent
			}
		}
	}
	return Intent{}
}

// workspace reads `turbo run build`, `nx run web:test` and `run-s lint test`.
func (d *detector) workspace(args []string) Intent {
	var lines []string
	for i, arg := range args {
		if option, targets, _ := strings.Cut(arg, "="); slices.Contains([]string{"-t", "--target", "--targets"}, option) {
			arg = targets
		}
		picksPackages := i > 0 && slices.Contains([]string{"-F", "--filter", "--scope", "--ignore", "--projects", "--exclude"}, args[i-1])
		if isOption(arg) || picksPackages {
			continue
		}
		for name := range strings.SplitSeq(arg, ",") {
			if strings.HasSuffix(name, ":build") || strings.HasSuffix(name, "#build") {
				name = "build"
			}
			lines = append(lines, "npm run "+name)
		}
	}
	return d.line(strings.Join(lines, "\n")).or(d.words(args))
}

// script weighs a script's name against what its body does.
func (d *detector) script(name string, body Intent) Intent {
	if namesTests(name) {
		return only(Test)
	}
	var named Intent
	if name != "preview" && name != "ci" {
		named = d.words([]string{name})
	}
	if name == "build" || strings.HasPrefix(name, "build:") {
		named.Build = true
		if len(body.Stages) > 1 {
			// The tests that a build runs first are not what it is for.
			body.Stages = slices.DeleteFunc(body.Stages, func(stage string) bool { return stage == Test })
		}
	}
	if named.is(Development) && len(body.Stages) == 1 && !body.is(Test) {
		return body.or(named) // "dev": "vite --mode staging"
	}
	return named.or(body)
}

func (d *detector) scriptLine(name string) (line string, found bool) {
	for dir := d.Dir; d.scripts == nil; dir = filepath.Dir(dir) {
		data, err := safefile.Read(filepath.Join(dir, "package.json"), 1<<20)
		if err != nil && dir != filepath.Dir(dir) {
			continue
		}
		var manifest struct{ Scripts map[string]string }
		if json.Unmarshal(data, &manifest) != nil || manifest.Scripts == nil {
			manifest.Scripts = map[string]string{}
		}
		d.scripts = manifest.Scripts
	}
	line, found = d.scripts[name]
	return line, found
}

// words finds the stage that arguments point at. Development yields to any other.
func (d *detector) words(args []string) (intent Intent) {
	for i, arg := range args {
		if strings.ContainsAny(arg, " \t\n") || strings.Contains(arg, "://") {
			continue // prose, code or an address
		}
		option, value, attached := strings.Cut(arg, "=")
		if !attached && i > 0 {
			option, value = args[i-1], arg
		}
		if filepath.IsAbs(arg) {
			arg = filepath.Base(arg)
		}
		switch stage := d.stageIn(segments(arg)); {
		case selects(option) && Canonical(value) == Test, isTestEnvFile(arg):
			return only(Test)
		case stage == Development && (selects(option) || len(args) == 1):
			intent = only(stage)
		case stage != "" && stage != Development:
			return only(stage)
		}
	}
	return intent
}

// isTestEnvFile spots `dotenv -e .env.test`, which goes on without a word once that file is deleted.
func isTestEnvFile(arg string) bool {
	_, name, _ := strings.Cut(arg, ".env.")
	return Canonical(strings.TrimSuffix(name, ".local")) == Test
}

// selects reports an option or variable whose value is a stage.
func selects(option string) bool {
	return slices.Contains([]string{"--mode", "-m", "--env", "-e", "--environment", "--stage", "--configuration"}, option) || varname.NamesMode(option)
}

// stageIn returns the project's stage that a run of parts spells, the longest first.
// The word "test" is in too many paths to count.
func (d *detector) stageIn(parts []string) (found string) {
	for length := min(len(parts), 3); length > 0; length-- {
		for start := 0; start+length <= len(parts); start++ {
			switch stage := Canonical(strings.Join(parts[start:start+length], "-")); {
			case stage == Development:
				found = stage
			case stage != Test && d.Has(stage):
				return stage
			}
		}
	}
	return found
}

func operands(args []string) []string { return slices.DeleteFunc(slices.Clone(args), isOption) }

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") }
