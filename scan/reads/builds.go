package reads

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// readDockerfile reads build arguments, secret mounts, and the variables that no ARG or ENV defines.
func readDockerfile(file *text) {
	s := newShell(file)
	for start, end := 0, 0; start < len(file.src); start = end {
		end = instructionEnd(file.src, start)
		line := strings.TrimLeft(file.src[start:end], " \t")
		keyword := strings.ToUpper(leadingName(line))
		if keyword == "" {
			continue
		}
		offset := end - len(line) + len(keyword)
		args := file.src[offset:end]
		if first, script, _ := strings.Cut(args, "\n"); keyword == "RUN" && strings.HasPrefix(strings.TrimSpace(first), "<<") {
			s.run(script, end-len(script))
			continue
		}
		args = dockerComment().ReplaceAllStringFunc(args, func(comment string) string { return strings.Repeat(" ", len(comment)) })
		var defines []string
		flags, command := 0, 0
		for i, match := range dockerWord().FindAllStringIndex(args, far) {
			word := args[match[0]:match[1]]
			name := leadingName(word)
			if i == flags && strings.HasPrefix(word, "--") {
				flags, command = i+1, match[1]
			}
			if _, env, ok := strings.Cut(strings.Replace(word, "=", ",", 1), ",env="); ok && strings.Contains(word, "type=secret") {
				file.add(leadingName(env), offset+match[0], NoDefault)
				s.define(leadingName(env))
			} else if keyword == "ARG" && !s.defined[name] && (name == word || assignedName(word) != "") {
				file.add(name, offset+match[0], Optional)
				s.define(name)
			} else if keyword == "ENV" && (i == 0 || assignedName(word) != "") {
				defines = append(defines, name)
			}
		}
		s.run(args[command:], offset+command)
		for _, name := range defines {
			s.define(name)
		}
	}
}

var (
	// dockerComment matches a comment or an empty line inside an instruction, with its line break.
	dockerComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*(#[^!].*|\r)?\n`) })
	dockerWord    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[^\s"'\\]|"[^"]*"|'[^']*')+`) })
)

// instructionEnd returns the offset past the instruction at start, with its continuations and heredoc.
func instructionEnd(src string, start int) int {
	end, label := start, ""
	for line := range strings.Lines(src[start:]) {
		first := end == start
		end += len(line)
		line = strings.TrimSpace(line)
		comment := strings.HasPrefix(line, "#") || line == ""
		if _, doc, ok := strings.Cut(line, "<<"); ok && label == "" && !comment {
			label = leadingName(strings.TrimLeft(doc, `-'"`))
		}
		if first && comment || label != "" && line == label || label == "" && !comment && !strings.HasSuffix(line, `\`) {
			break
		}
	}
	return end
}

// makeOwn are variables that make defines, and the customary flags of its built-in rules.
var makeOwn = []string{
	"MAKE*", "MFLAGS", "CURDIR", "SHELL", "CC", "CXX", "CPP", "AR", "AS", "LD", "RM", "YACC", "LEX", "CFLAGS", "CXXFLAGS", "CPPFLAGS",
	"LDFLAGS", "LDLIBS", "ARFLAGS", "DESTDIR", "OS", "NF",
}

// readMakefile reads the variables that a makefile uses and never assigns.
func readMakefile(file *text) {
	defined := map[string]bool{}
	offset := 0
	for line := range strings.Lines(file.src) {
		start := offset
		offset += len(line)
		line, _, _ = strings.Cut(line, "#")
		if keyword, name, _ := strings.Cut(strings.TrimSpace(line), " "); oneOf(keyword, "ifdef", "ifndef") && isUpperName(name) && !matchesAny(name, makeOwn...) {
			file.add(name, start, Optional)
		}
		previous := ""
		for word := range strings.FieldsSeq(line) {
			name := leadingName(strings.TrimLeft(word, "@("))
			switch {
			case oneOf(word, "=", ":=", "::=", "?=", "+=", "!="):
				defined[previous] = true
			case oneOf(previous, "define", "for", "read", "foreach") || strings.Contains(word, name+"=") || strings.HasPrefix(word[len(name):], ":=") ||
				strings.HasPrefix(word[len(name):], "?=") || strings.HasPrefix(word[len(name):], "+="):
				defined[name] = true
			case oneOf(previous, "include", "-include"):
				file.sources = append(file.sources, strings.Clone(word[strings.LastIndexByte(word, '/')+1:]))
			}
			previous = strings.TrimPrefix(word, "$(")
		}
		for at := 0; at < len(line)-2; at++ {
			if line[at] != '$' || strings.IndexByte("({$", line[at+1]) < 0 {
				continue
			}
			if name := leadingName(line[at+2:]); isUpperName(name) && !matchesAny(name, makeOwn...) && !matchesAny(name, shellOwn...) &&
				!strings.HasPrefix(line[at+2+len(name):], "$") {
				file.add(name, start+at, NoDefault)
			}
		}
	}
	file.defines = defined
	file.reads = slices.DeleteFunc(file.reads, func(r Read) bool { return defined[r.Name] })
}

// readPackageScripts reads the commands under "scripts" in package.json.
func readPackageScripts(file *text) {
	_, scripts, found := strings.Cut(file.src, `"scripts"`)
	if !found || !strings.Contains(scripts, "$") {
		return
	}
	t := tokens(jsonSyntax.Tokens(file.src, nil))
	for i := range t {
		if object := t.up(i); t.code(i-1) == ":" && t.literal(object-2) == "scripts" && t.up(object) == 0 {
			// JSON's \" is a quote to the shell; a space keeps the offsets.
			command := &text{Facts: file.Facts, lineCounter: lineCounter{src: strings.ReplaceAll(t.literal(i), `\"`, ` "`)}}
			command.line = file.lineAt(int(t[i].Offset)) - 1
			newShell(command).run(command.src, 0)
		}
	}
}

func readProcfile(file *text) { newShell(file).run(file.src, 0) }
