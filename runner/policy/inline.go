package policy

import (
	"path/filepath"
	"slices"
	"strings"
)

// interpreter describes a program that runs a script.
type interpreter struct {
	syntax
	code     []string // options that carry code
	program  []string // options that name what to run, in place of a script
	complete []string // options with which it needs no script
	verbs    []string // subcommands that the script follows
	evals    []string // subcommands that run code from an argument or stdin
	bare     bool     // its first operand is code, not a file
}

func interpreterNamed(name string) (i interpreter, found bool) {
	nodeValued := []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file", "--input-type", "--title", "--tsconfig"}
	switch name {
	case "node", "tsx", "ts-node":
		i = interpreter{code: []string{"-e", "--eval", "-p", "--print", "-i", "--interactive"}, complete: []string{"-v", "--test", "--run"}}
		i.valued = nodeValued
	case "bun":
		i = interpreter{code: []string{"-e", "--eval", "-p", "--print"}, complete: []string{"-v"}, verbs: []string{"run"}, evals: []string{"exec", "repl"}}
		i.valued = slices.Concat(nodeValued, []string{"--preload", "--cwd"})
	case "deno":
		i = interpreter{code: []string{"--eval"}, complete: []string{"-V"}, verbs: []string{"run", "task"}, evals: []string{"eval", "repl"}}
		i.valued = []string{"-c", "--config", "-L", "--log-level", "--import-map"}
	case "python", "pypy":
		i = interpreter{code: []string{"-c", "-i"}, program: []string{"-m"}, complete: []string{"-V"}}
		i.valued = []string{"-m", "-W", "-X"}
	case "ruby":
		i = interpreter{code: []string{"-e"}, complete: []string{"-v"}}
		i.valued, i.attached = []string{"-r", "-I", "-C", "-E"}, []string{"-0", "-F", "-i", "-K", "-W", "-x"}
	case "perl":
		i = interpreter{code: []string{"-e", "-E"}, complete: []string{"-v", "-V"}}
		i.valued, i.attached = []string{"-I"}, []string{"-M", "-m", "-F", "-i", "-x", "-C", "-D", "-V"}
	case "php":
		i = interpreter{code: []string{"-r", "--run", "-B", "-R", "-E", "-a"}, program: []string{"-f", "-F"}, complete: []string{"-v", "-S", "-i", "-m"}}
		i.valued = []string{"-c", "-d", "-z", "-t", "-f", "-F", "-S"}
	case "lua", "luajit", "rscript", "osascript", "julia":
		i = interpreter{code: []string{"-e", "-E", "--eval"}, complete: []string{"-v"}}
		i.valued = []string{"-l"}
	case "awk":
		i = interpreter{code: []string{"-e", "--source"}, program: []string{"-f", "--file", "-E", "--exec"}, bare: true}
		i.valued = []string{"-f", "--file", "-E", "--exec", "-v", "--assign", "-F", "--field-separator"}
	default:
		i = interpreter{code: []string{"-c", "--command", "-s", "-i"}}
		i.valued = []string{"-o", "-O", "--rcfile", "--init-file"}
		return i, slices.Contains(shells, name)
	}
	return i, true
}

// read returns what makes args inline code, or else the index of the script in
// them, which is -1 if they need none.
func (i interpreter) read(args []string) (inline string, script int) {
	verbs, needsScript := i.verbs, true
	unsure := false // the last option may have taken this argument as its value
	script = -1
	for at := 0; at < len(args); {
		arg := args[at]
		options, used := i.next(args[at:])
		at += max(used, 1)
		for _, o := range options {
			switch {
			case slices.Contains(i.code, o.name):
				return o.name, -1
			case isInlineSource(o.value) && !strings.HasPrefix(o.value, "data:"), o.name == "-m" && slices.Contains([]string{"code", "asyncio", "pdb", "IPython"}, o.value):
				return fromStdin, -1
			case isInlineSource(o.value), slices.Contains([]string{"-M", "-m"}, o.name) && strings.ContainsAny(o.value, "; "):
				return o.name + " with code", -1
			case slices.Contains(i.program, o.name):
				return "", at - 1
			case slices.Contains(i.complete, o.name) || slices.Contains([]string{"--version", "--help"}, o.name):
				needsScript = false
			}
		}
		switch {
		case used > 0:
			unsure = used == 1 && strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=")
		case arg == "--":
			unsure = false
		case slices.Contains(verbs, arg):
			verbs = nil
		case slices.Contains(i.evals, arg) && len(verbs) == len(i.verbs) && script < 0:
			return arg, -1
		case isInlineSource(arg):
			return fromStdin, -1
		case i.bare:
			return "program", -1
		case unsure && !slices.Contains(scriptExtensions, filepath.Ext(arg)):
			script, unsure = at-1, false // read on, in case this is not the script
		default:
			return "", at - 1
		}
	}
	if needsScript && script < 0 {
		return fromStdin, -1
	}
	return "", script
}

const fromStdin = "reading stdin"

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py", ".rb", ".pl", ".php", ".sh"}

func isInlineSource(source string) bool {
	return slices.Contains([]string{"-", "/dev/stdin"}, source) || strings.HasPrefix(source, "data:") ||
		strings.HasPrefix(source, "/dev/fd/") || strings.HasPrefix(source, "/proc/self/")
}

func scriptIndex(runtime string, args []string) int {
	i, _ := interpreterNamed(runtime)
	_, script := i.read(args)
	return script
}

// inlineCode names the code that a program's arguments carry, if any.
func inlineCode(runtime string, args []string) string {
	var what string
	if i, interprets := interpreterNamed(runtime); interprets {
		what, _ = i.read(args)
	} else {
		what = commandOption(runtime, args)
	}
	if what == "" {
		return ""
	}
	return runtime + " " + what
}

// commandOption finds the arguments with which an everyday tool runs a command
// of the caller's choosing.
func commandOption(tool string, args []string) string {
	var anywhere []string
	switch tool {
	case "git":
		global := syntax{valued: []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}}
		for len(args) > 0 {
			options, used := global.next(args)
			if used == 0 {
				break
			}
			if slices.Contains([]string{"-c", "--config-env", "--exec-path"}, options[0].name) {
				return options[0].name
			}
			args = args[used:]
		}
		anywhere = []string{"--exec", "--upload-pack", "--receive-pack", "--extcmd", "foreach", "filter-branch"}
		if len(args) > 0 && slices.Contains([]string{"rebase", "difftool"}, args[0]) {
			anywhere = append(anywhere, "-x")
		}
	case "find":
		anywhere = []string{"-exec", "-execdir", "-ok", "-okdir"}
	case "make", "gmake":
		for at := range args {
			options, _ := syntax{valued: []string{"-f", "--file", "--makefile"}}.next(args[at:])
			if slices.ContainsFunc(options, func(o option) bool { return isInlineSource(o.value) }) {
				return fromStdin
			}
		}
		anywhere = []string{"--eval", "-E"}
	case "mongosh", "mongo":
		anywhere = []string{"--eval"}
	case "su", "runuser", "script":
		anywhere = []string{"-c", "--command"}
	case "pwsh", "powershell":
		anywhere = []string{"-c", "-Command", "-command", "-e", "-EncodedCommand"}
	case "irb", "ipython":
		if len(args) == 0 {
			return fromStdin
		}
	case "rails":
		if len(args) > 0 && (args[0] == "console" || args[0] == "c") {
			return fromStdin
		}
		anywhere = []string{"runner", "r"}
	case "watch":
		return "command"
	}
	at := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(anywhere, optionName(arg)) })
	if at < 0 {
		return ""
	}
	return optionName(args[at])
}

func optionName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}
