package policy

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs another. Lists are space-separated.
type wrapper struct {
	syntax
	verbs    string // if set, it wraps only after one of these subcommands
	operands int    // arguments between its options and the command
	assigns  bool   // NAME=value may precede the command
	packages bool   // the command may be name@version
	chdir    string // options that set the command's folder
	split    string // options whose value holds more arguments
	shell    string // options that give the command to a shell
	inert    string // options with which it runs nothing
}

func wrapperNamed(name string) (w wrapper, found bool) {
	const npmValued = "-p --package -c --call -w --workspace --prefix --registry --cache --userconfig --loglevel"
	const uvValued = "-p --python -w --with --with-editable --with-requirements --from --project --directory --package " +
		"--extra --group --only-group --no-group --env-file --index --index-url --default-index --extra-index-url --config-file --cache-dir"
	switch name {
	case "env":
		w = wrapper{assigns: true, chdir: "-C --chdir", split: "-S --split-string"}
		w.valued = "-u --unset -C --chdir -S --split-string -P -a --argv0"
	case "sudo":
		w = wrapper{assigns: true, chdir: "-D --chdir", shell: "-s --shell -i --login", inert: "-l --list -e --edit"}
		w.valued = "-u --user -g --group -C --close-from -D --chdir -h --host -p --prompt -R --chroot -r --role -t --type -T --command-timeout -U --other-user"
	case "doas":
		w.valued, w.shell = "-u -C -a", "-s"
	case "timeout":
		w.valued, w.operands = "-s --signal -k --kill-after", 1
	case "nice":
		w.valued = "-n --adjustment"
	case "ionice":
		w.valued = "-c --class -n --classdata"
	case "taskset", "chrt":
		w.operands, w.inert = 1, "-p --pid"
	case "flock":
		w.valued, w.operands, w.shell = "-w --wait --timeout -E --conflict-exit-code", 1, "-c --command"
	case "stdbuf":
		w.valued = "-i --input -o --output -e --error"
	case "time":
		w.valued = "-f --format -o --output"
	case "caffeinate":
		w.valued = "-t -w"
	case "command":
		w.inert = "-v -V"
	case "nohup", "setsid", "unbuffer", "busybox", "toybox", "coreutils":
	case "xargs":
		w.valued = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars --process-slot-var"
		w.attached = "-e -i -l"
	case "cross-env":
		w.assigns = true
	case "npx", "bunx", "pnpx":
		w.valued, w.shell, w.packages = npmValued, "-c --call", true
	case "npm":
		w.valued, w.shell, w.packages, w.verbs = npmValued, "-c --call", true, "exec x"
	case "pnpm", "yarn":
		w = wrapper{verbs: "dlx exec", packages: true, shell: "-c --shell-mode", chdir: "-C --dir --cwd"}
		w.valued = "-p --package -C --dir --cwd -F --filter"
	case "bun":
		w.valued, w.packages, w.verbs = "-p --package", true, "x"
	case "uv":
		w.valued, w.chdir, w.verbs = uvValued, "--directory", "run"
	case "uvx":
		w.valued, w.packages = uvValued, true
	case "poetry", "pipenv", "pdm", "pipx":
		w.valued, w.verbs = "-C --directory -P --project --spec --python", "run"
	case "bundle":
		w.verbs = "exec"
	case "hush":
		w.valued, w.verbs = "--set --only --stdin --file --ask --capture --why", "run"
	default:
		return w, false
	}
	return w, true
}

// call is a command line, with what the wrappers around it have done.
type call struct {
	args      []string
	dir, path string
	inline    string // a wrapper's option that runs shell code
	rewritten bool   // args are no longer the tail of the whole command line
}

// unwrap returns the command that c runs, if its program, called name, is a
// wrapper and has been given one.
func (c call) unwrap(name string) (inner call, wraps bool) {
	w, found := wrapperNamed(name)
	if !found {
		return c, false
	}
	inner = c
	inner.args = c.args[1:]
	verbs, operands, optionsEnded := w.verbs, w.operands, false
	for len(inner.args) > 0 {
		arg := inner.args[0]
		options, used := w.next(inner.args)
		if optionsEnded {
			options, used = nil, 0
		}
		switch {
		case used > 0:
		case arg == "--" && !optionsEnded:
			optionsEnded = true
		case verbs != "" && among(verbs, arg):
			verbs = ""
		case verbs != "":
			return c, false
		case operands > 0:
			operands--
		case w.assigns && (arg == "-" || strings.Contains(arg, "=")):
			if path, isPath := strings.CutPrefix(arg, "PATH="); isPath {
				inner.path = path
			}
		default:
			if w.packages {
				inner.dropVersion()
			}
			return inner, true
		}
		inner.args = inner.args[max(used, 1):]
		for _, o := range options {
			switch {
			case among(w.inert, o.name):
				return c, false
			case among(w.shell, o.name) && verbs == "":
				inner.args, inner.inline = []string{"sh"}, name+" "+o.name
				return inner, true
			case among(w.chdir, o.name):
				inner.dir = absolute(o.value, inner.dir)
			case among(w.split, o.name):
				// As a step of its own, so that the bound on steps bounds this too.
				inner.args, inner.rewritten = slices.Concat([]string{name}, splitWords(o.value), inner.args), true
				return inner, true
			}
		}
	}
	return c, false
}

// dropVersion turns tsx@4 into tsx.
func (c *call) dropVersion() {
	if at := strings.LastIndex(c.args[0], "@"); at > 0 {
		c.args = slices.Concat([]string{c.args[0][:at]}, c.args[1:])
	}
}

// splitWords splits text as env -S does.
func splitWords(text string) (words []string) {
	var word []byte
	var quote byte
	flush := func() {
		if word != nil {
			words, word = append(words, string(word)), nil
		}
	}
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case quote == 0 && strings.HasPrefix(text[i:], `\_`):
			i++
			flush()
		case char == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote == 0 && (char == '"' || char == '\''):
			quote = char
			if word == nil {
				word = []byte{}
			}
		case quote != 0 && char == quote:
			quote = 0
		case quote == 0 && strings.IndexByte(" \t\n\r\v\f", char) >= 0:
			flush()
		default:
			word = append(word, char)
		}
	}
	flush()
	return words
}
