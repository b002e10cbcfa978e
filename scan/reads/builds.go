package reads

import (
	"slices"
	"strings"
)

// readDockerfile reads build arguments, secret mounts, and the variables that no ARG or ENV defines.
func readDockerfile(file *text) {
	s := newShell(file, true) // the base image sets variables too
	for start := 0; start < len(file.src); {
		end := instructionEnd(file.src, start)
		line := strings.TrimLeft(file.src[start:end], " \t")
		keyword := leadingName(line)
		args := end - len(line) + len(keyword)
		switch strings.ToUpper(keyword) {
		case "":
		case "ARG":
			for offset, word := range instructionWords(file.src, args, end) {
				if name := leadingName(word); !s.defined[name] && (name == word || assignedName(word) != "") {
					file.add(name, offset, name == word)
					s.define(name)
				}
			}
			s.run(args, end)
		case "ENV":
			s.run(args, end)
			first := true
			for _, word := range instructionWords(file.src, args, end) {
				if name := leadingName(word); first || assignedName(word) != "" {
					s.define(name)
					file.supplies = append(file.supplies, strings.Clone(name))
				}
				first = false
			}
		default:
			for offset, word := range instructionWords(file.src, args, end) {
				if !strings.HasPrefix(word, "--") {
					break
				}
				args = offset + len(word)
				if _, env, ok := strings.Cut(strings.Replace(word, "=", ",", 1), ",env="); ok && strings.Contains(word, "type=secret") {
					file.add(leadingName(env), offset, strings.Contains(word, "required") && !strings.Contains(word, "required=false"))
					s.define(leadingName(env))
				}
			}
			if first, script, _ := strings.Cut(file.src[args:end], "\n"); strings.HasPrefix(strings.TrimLeft(first, " "), "<<") { // RUN <<END
				args = end - len(script)
			}
			s.run(args, end)
		}
		start = end
	}
}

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

// instructionWords yields the words of src[from:to] with their offsets. Quotes keep a word whole.
func instructionWords(src string, from, to int) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		for at := from; at < to; at++ {
			start := at
			for quote := byte(0); at < to && (src[at] > ' ' || quote != 0); at++ {
				if c := src[at]; c == quote {
					quote = 0
				} else if quote == 0 && (c == '"' || c == '\'') {
					quote = c
				}
			}
			if word := src[start:at]; strings.HasPrefix(word, "#") {
				line, _, _ := strings.Cut(src[start:to], "\n")
				at = start + len(line)
			} else if word != "" && word != `\` && !yield(start, word) {
				return
			}
		}
	}
}

// makeOwn are variables that make defines, and the customary flags of its built-in rules.
const makeOwn = "MAKE* MFLAGS CURDIR SHELL CC CXX CPP AR AS LD RM YACC LEX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS ARFLAGS DESTDIR OS NF"

// readMakefile reads the variables that a makefile uses and never assigns.
func readMakefile(file *text) {
	defined := map[string]bool{}
	offset := 0
	for line := range strings.Lines(file.src) {
		start := offset
		offset += len(line)
		line, _, _ = strings.Cut(line, "#")
		if keyword, name, _ := strings.Cut(strings.TrimSpace(line), " "); among(keyword, "ifdef ifndef") && isUpperName(name) && !matchesAny(name, makeOwn) {
			file.add(name, start, keyword == "ifndef" && strings.HasPrefix(strings.TrimLeft(file.src[offset:], " \t"), "$(error"))
		}
		if name, exported := strings.CutPrefix(line, "export "); exported {
			file.supplies = append(file.supplies, strings.Clone(leadingName(name)))
		}
		previous := ""
		for word := range strings.FieldsSeq(line) {
			name := leadingName(strings.TrimLeft(word, "@("))
			switch {
			case among(word, "= := ::= ?= += !="):
				defined[previous] = true
			case among(previous, "define for read foreach") || strings.Contains(word, name+"=") || strings.HasPrefix(word[len(name):], ":=") ||
				strings.HasPrefix(word[len(name):], "?=") || strings.HasPrefix(word[len(name):], "+="):
				defined[name] = true
			case among(previous, "include -include"):
				file.sources = append(file.sources, strings.Clone(word[strings.LastIndexByte(word, '/')+1:]))
			}
			previous = strings.TrimPrefix(word, "$(")
		}
		for at := 0; at < len(line)-2; at++ {
			if line[at] != '$' || strings.IndexByte("({$", line[at+1]) < 0 {
				continue
			}
			if name := leadingName(line[at+2:]); isUpperName(name) && !matchesAny(name, makeOwn) && !matchesAny(name, shellOwn) &&
				!strings.HasPrefix(line[at+2+len(name):], "$") {
				file.addBare(name, start+at)
			}
		}
	}
	file.script = true
	file.reads = slices.DeleteFunc(file.reads, func(r Read) bool { return defined[r.Name] })
	for name := range defined {
		file.defines = append(file.defines, strings.Clone(name))
	}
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
			newShell(command, true).run(0, len(command.src))
		}
	}
}

func readProcfile(file *text) { newShell(file, true).run(0, len(file.src)) }

// readJustfile reads the env functions, and what recipes use that the file does not export.
func readJustfile(file *text) {
	readConfig(file)
	s := newShell(file, true)
	for line := range strings.Lines(file.src) {
		if name, exported := strings.CutPrefix(line, "export "); exported {
			s.define(leadingName(name))
		}
	}
	offset := 0
	for line := range strings.Lines(file.src) {
		if command := strings.TrimLeft(line, " \t@-"); line[0] == ' ' || line[0] == '\t' {
			s.run(offset+len(line)-len(command), offset+len(line))
		} else if !strings.Contains(line, ":=") && line[0] != '#' {
			for parameter := range dollars(line) {
				s.define(parameter.name)
			}
		}
		offset += len(line)
	}
}
