package reads

import (
	"path"
	"slices"
	"strings"
)

// shellOwn are variables that a shell sets for itself.
const shellOwn = "BASH* ZSH_* COMP_* IFS OPTARG OPTIND OPTERR REPLY RANDOM SRANDOM SECONDS LINENO FUNCNAME PIPESTATUS PPID UID EUID " +
	"OSTYPE HOSTTYPE MACHTYPE OLDPWD PS1 PS2 PS3 PS4 SHLVL SHELLOPTS GROUPS EPOCHSECONDS EPOCHREALTIME MAPFILE COMPREPLY DIRSTACK KSH_VERSION PROMPT_COMMAND " +
	"BUFFER LBUFFER RBUFFER CURSOR KEYMAP WIDGET RPROMPT RPS1 READLINE_*"

// osRelease are the variables that sourcing /etc/os-release defines.
const osRelease = "ID ID_LIKE NAME PRETTY_NAME VERSION VERSION_ID VERSION_CODENAME UBUNTU_CODENAME DISTRIB_ID DISTRIB_RELEASE DISTRIB_CODENAME"

const maxShellDepth = 40

// shell reads a script, or the commands inside another kind of file.
type shell struct {
	*text
	at, end  int
	depth    int
	defined  map[string]bool
	guarded  map[string]bool // tested or defaulted already, so a bare use is no demand
	invited  map[string]bool // defaulted or tested for being set, so meant to come from outside
	lenient  bool            // values may come from somewhere that is not in view
	heredocs []shellHeredoc
	refs     []shellRef // of the command being read
}

type shellRef struct {
	name, rest string // rest is what follows the name in braces, such as ":-x"
	offset     int
}

type shellHeredoc struct {
	label  string
	quoted bool
}

func newShell(file *text, lenient bool) *shell {
	return &shell{text: file, lenient: lenient, defined: map[string]bool{}, guarded: map[string]bool{}, invited: map[string]bool{}}
}

func readScript(file *text) {
	s := newShell(file, false)
	s.run(0, len(file.src))
	file.script = true
	for name := range s.defined {
		file.defines = append(file.defines, strings.Clone(name))
	}
	// A function may use what the script assigns further down.
	indented := indentedLines(file.src)
	for line := range strings.Lines(file.src) {
		if name := assignedName(line); name != "" && strings.Count(line, name) == 1 {
			delete(s.invited, name) // whatever came from outside is overwritten
		}
	}
	own := func(r Read) bool { return s.defined[r.Name] && !s.invited[r.Name] && indented[r.Line-1] }
	file.reads, file.unless = slices.DeleteFunc(file.reads, own), slices.DeleteFunc(file.unless, own)
}

// indentedLines says of each line whether it may be in a function.
func indentedLines(src string) (indented []bool) {
	inFunction := false
	for line := range strings.Lines(src) {
		starts := strings.Contains(line, "() {") || strings.Contains(line, "(){") || strings.HasPrefix(line, "function ")
		indented = append(indented, line[0] == ' ' || line[0] == '\t' || starts || inFunction)
		if line[0] == '}' || starts && line[0] > ' ' {
			inFunction = starts && !strings.HasSuffix(strings.TrimSpace(line), "}")
		}
	}
	return indented
}

// run reads the commands in src[from:to].
func (s *shell) run(from, to int) {
	s.at, s.end, s.heredocs = from, to, nil
	s.commands(0)
}

// commands reads up to the end, or past closer.
func (s *shell) commands(closer byte) {
	outer := s.refs
	s.refs = nil
	s.depth++
	var words []string
	parens, inTest := 0, false
	for s.at < s.end {
		c := s.src[s.at]
		switch {
		case c == ' ' || c == '\t' || c == '\r':
			s.at++
		case s.next("\\\n") || s.next("\\\r"):
			s.skipPast("\n")
		case c == '#':
			s.at = s.lineEnd(s.at)
		case c == closer && parens == 0:
			s.at++
			s.command(words)
			s.refs = outer
			s.depth--
			return
		case s.next("(("):
			s.arithmetic()
		case s.next("<<") && !s.next("<<<"):
			s.heredoc()
		case strings.IndexByte("\n;&|()", c) >= 0:
			if c == '(' {
				parens++
			} else if c == ')' && parens > 0 {
				parens--
			}
			if !inTest || c == ';' {
				s.command(words)
				words, inTest = words[:0], false
			}
			if s.at++; c == '\n' {
				s.heredocBodies()
			}
		default:
			word := s.word(closer)
			inTest = word == "[[" || inTest && word != "]]"
			if len(words) > 0 || !among(word, "if elif then else do while until ! { time") {
				words = append(words, word)
			}
		}
	}
	s.command(words)
	s.refs = outer
	s.depth--
}

// command judges the variables of one finished command, then notes what it defines.
func (s *shell) command(words []string) {
	test := len(words) > 0 && among(words[0], "[ [[ test case")
	asksIfSet := test && (slices.Contains(words, "-z") || slices.Contains(words, "-n") || slices.Contains(words, `""`) || len(words) <= 3)
	for i, word := range words[:max(0, len(words)-1)] { // these name a variable without a dollar
		if test && word == "-v" || i == 0 && word == "printenv" {
			s.refs = append(s.refs, shellRef{words[i+1], "-", s.at - 1})
		}
	}
	for _, ref := range s.refs {
		if s.defined[ref.name] || !isUpperName(ref.name) && !strings.HasPrefix(ref.name, "TF_VAR_") || matchesAny(ref.name, shellOwn) {
			continue
		}
		operator := strings.TrimPrefix(ref.rest, ":")
		defaulted := operator != "" && strings.IndexByte("-=+", operator[0]) >= 0
		switch bare := !test && !defaulted && !s.guarded[ref.name]; {
		case strings.HasPrefix(operator, "?") || test && s.exitsWithout(ref):
			s.add(ref.name, ref.offset, true)
		case bare && (s.lenient || len(s.sources) > 0):
			if s.addBare(ref.name, ref.offset); !s.lenient {
				s.unless = append(s.unless, s.read(ref.name, ref.offset, true))
			}
		default:
			s.add(ref.name, ref.offset, bare)
		}
		if defaulted || strings.HasPrefix(operator, "?") || asksIfSet {
			s.invited[ref.name] = true
		}
		s.guarded[ref.name] = s.guarded[ref.name] || s.invited[ref.name] || test
		if strings.HasPrefix(operator, "=") {
			s.defined[ref.name] = true
		}
	}
	s.refs = s.refs[:0]
	s.definitions(words)
}

func (s *shell) definitions(words []string) {
	assignments := 0
	for assignments < len(words) && assignedName(words[assignments]) != "" {
		assignments++
	}
	if assignments == len(words) { // with a command after them, they last only for it
		words, assignments = append([]string{"export"}, words...), 0
	}
	args := words[assignments+1:]
	switch command := words[assignments]; command {
	case "export", "readonly":
		for _, arg := range args {
			s.define(assignedName(arg))
		}
	case "local", "declare", "typeset", "read", "mapfile", "readarray", "getopts", "let", "unset":
		for _, arg := range args {
			s.define(leadingName(strings.Trim(arg, `"'`)))
		}
	case "for", "select":
		if len(args) > 0 {
			s.define(args[0])
		}
	case "printf":
		if len(args) > 1 && args[0] == "-v" {
			s.define(args[1])
		}
	case "eval":
		s.lenient = true
	case "source", ".":
		if len(args) > 0 {
			s.source(path.Base(strings.Trim(args[0], `"'`)))
		}
	}
}

func (s *shell) source(file string) {
	s.sources = append(s.sources, strings.Clone(file))
	if strings.HasSuffix(file, "-release") {
		for name := range strings.FieldsSeq(osRelease) {
			s.define(name)
		}
	}
}

func (s *shell) define(name string) {
	if name != "" {
		s.defined[name] = true
	}
}

// assignedName returns FOO for FOO=x, FOO+=x and FOO[1]=x.
func assignedName(word string) string {
	name := leadingName(word)
	if rest := word[len(name):]; strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "+=") || strings.HasPrefix(rest, "[") && strings.Contains(rest, "]=") {
		return name
	}
	return ""
}

// exitsWithout reports whether the test that has just ended leads to an exit when ref is empty.
func (s *shell) exitsWithout(ref shellRef) bool {
	before := strings.TrimRight(s.src[max(0, ref.offset-12):ref.offset], ` "`)
	empty := strings.HasSuffix(before, "-z") || strings.HasSuffix(before, "!") || strings.HasSuffix(before, "! -n")
	compared := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s.src[ref.offset:s.at], "${"), ref.name), `:-}" `)
	empty = empty || strings.HasPrefix(compared, `= ""`) || strings.HasPrefix(compared, `== ""`)
	after := strings.TrimLeft(s.src[s.at:min(s.end, s.at+600)], " ")
	line, _, _ := strings.Cut(after, "\n")
	opensBlock := strings.Contains(line, "then") || strings.HasSuffix(strings.TrimSpace(line), "{") || line == ""
	if or := strings.HasPrefix(line, "||"); or && !strings.Contains(line, "then") {
		empty = !empty && (strings.HasSuffix(before, "-n") || strings.HasSuffix(before, "["))
	}
	if !empty || strings.HasPrefix(line, "&&") && strings.Contains(line, "then") {
		return false
	}
	if !opensBlock {
		after = line
	}
	previous := ""
	for word := range strings.FieldsFuncSeq(after, func(r rune) bool { return r <= ' ' || r == ';' }) {
		switch {
		case among(previous, "exit return") && isDigit(word[0]):
			return word != "0"
		case among(word, "die fail fatal abort") && among(previous, "then && || {"):
			return true
		case among(word, "fi else elif }") || assignedName(word) == ref.name:
			return previous == "exit"
		}
		previous = word
	}
	return previous == "exit"
}
