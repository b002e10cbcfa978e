package policy

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs another.
type wrapper struct {
	syntax
	verbs    []string // if set, it wraps only after one of these subcommands
	operands int      // arguments between its options and the command
	assigns  bool     // NAME=value may precede the command
	packages bool     // the command may be name@version
	chdir    []string // options that set the command's folder
	split    []string // options whose value holds more arguments
	shell    []string // options that give the command to a shell
	inert    []string // options with which it runs nothing
}

func wrapperNamed(name string) (w wrapper, found bool) {
	npmValued := []string{"-p", "--package", "-c", "--call", "-w", "--workspace", "--prefix", "--registry", "--cache", "--userconfig", "--loglevel"}
	uvValued := []string{"-p", "--python", "-w", "--with", "--with-editable", "--with-requirements", "--from", "--project", "--directory", "--package",
		"--extra", "--group", "--only-group", "--no-group", "--env-file", "--index", "--index-url", "--default-index", "--extra-index-url", "--config-file", "--cache-dir"}
	switch name {
	case "env":
		w = wrapper{assigns: true, chdir: []string{"-C", "--chdir"}, split: []string{"-S", "--split-string"}}
		w.valued = []string{"-u", "--unset", "-C", "--chdir", "-S", "--split-string", "-P", "-a", "--argv0"}
	case "sudo":
		w = wrapper{assigns: true, chdir: []string{"-D", "--chdir"}, shell: []string{"-s", "--shell", "-i", "--login"}, inert: []string{"-l", "--list", "-e", "--edit"}}
		w.valued = []string{"-u", "--user", "-g", "--group", "-C", "--close-from", "-D", "--chdir", "-h", "--host", "-p", "--prompt", "-R", "--chroot", "-r", "--role", "-t", "--type", "-T", "--command-timeout", "-U", "--other-user"}
	case "doas":
		w.valued, w.shell = []string{"-u", "-C", "-a"}, []string{"-s"}
	case "timeout":
		w.valued, w.operands = []string{"-s", "--signal", "-k", "--kill-after"}, 1
	case "nice":
		w.valued = []string{"-n", "--adjustment"}
	case "ionice":
		w.valued = []string{"-c", "--class", "-n", "--classdata"}
	case "taskset", "chrt":
		w.operands, w.inert = 1, []string{"-p", "--pid"}
	case "flock":
		w.valued, w.operands, w.shell = []string{"-w", "--wait", "--timeout", "-E", "--conflict-exit-code"}, 1, []string{"-c", "--command"}
	case "stdbuf":
		w.valued = []string{"-i", "--input", "-o", "--output", "-e", "--error"}
	case "time":
		w.valued = []string{"-f", "--format", "-o", "--output"}
	case "caffeinate":
		w.valued = []string{"-t", "-w"}
	case "command":
		w.inert = []string{"-v", "-V"}
	case "nohup", "setsid", "unbuffer", "busybox", "toybox", "coreutils":
	case "xargs":
		w.valued = []string{"-a", "--arg-file", "-d", "--delimiter", "-E", "-I", "-J", "-L", "-n", "--max-args", "-P", "--max-procs", "-R", "-S", "-s", "--max-chars", "--process-slot-var"}
		w.attached = []string{"-e", "-i", "-l"}
	case "cross-env":
		w.assigns = true
	case "npx", "bunx", "pnpx":
		w.valued, w.shell, w.packages = npmValued, []string{"-c", "--call"}, true
	case "npm":
		w.valued, w.shell, w.packages, w.verbs = npmValued, []string{"-c", "--call"}, true, []string{"exec", "x"}
	case "pnpm", "yarn":
		w = wrapper{verbs: []string{"dlx", "exec"}, packages: true, shell: []string{"-c", "--shell-mode"}, chdir: []string{"-C", "--dir", "--cwd"}}
		w.valued = []string{"-p", "--package", "-C", "--dir", "--cwd", "-F", "--filter"}
	case "bun":
		w.valued, w.packages, w.verbs = []string{"-p", "--package"}, true, []string{"x"}
	case "uv":
		w.valued, w.chdir, w.verbs = uvValued, []string{"--directory"}, []string{"run"}
	case "uvx":
		w.valued, w.packages = uvValued, true
	case "poetry", "pipenv", "pdm", "pipx":
		w.valued, w.verbs = []string{"-C", "--directory", "-P", "--project", "--spec", "--python"}, []string{"run"}
	case "bundle":
		w.verbs = []string{"exec"}
	case "hush":
		w.valued, w.verbs = []string{"--set", "--only", "--stdin", "--file", "--ask", "--capture", "--why", "--stage", "--as", "--real", "--allow"}, []string{"run", "agent"}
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
		case verbs != nil && slices.Contains(verbs, arg):
			verbs = nil
		case verbs != nil:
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
			case slices.Contains(w.inert, o.name):
				return c, false
			case slices.Contains(w.shell, o.name) && verbs == nil:
				inner.args, inner.inline = []string{"sh"}, name+" "+o.name
				return inner, true
			case slices.Contains(w.chdir, o.name):
				inner.dir = absolute(o.value, inner.dir)
			case slices.Contains(w.split, o.name):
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
