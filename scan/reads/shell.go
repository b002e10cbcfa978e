package reads

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxScript is how much of a script is parsed. The parser recurses, so this also bounds its stack.
const maxScript = 128 << 10

// shellOwn are variables that a shell sets for itself.
var shellOwn = []string{
	"BASH*", "ZSH_*", "COMP_*", "IFS", "OPTARG", "OPTIND", "OPTERR", "REPLY", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "FUNCNAME",
	"PIPESTATUS", "PPID", "UID", "EUID", "OSTYPE", "HOSTTYPE", "MACHTYPE", "OLDPWD", "PS1", "PS2", "PS3", "PS4", "SHLVL", "SHELLOPTS",
	"GROUPS", "EPOCHSECONDS", "EPOCHREALTIME", "MAPFILE", "COMPREPLY", "DIRSTACK", "KSH_VERSION", "PROMPT_COMMAND", "BUFFER", "LBUFFER",
	"RBUFFER", "CURSOR", "KEYMAP", "WIDGET", "RPROMPT", "RPS1", "READLINE_*",
}

// osRelease are the variables that sourcing /etc/os-release defines.
var osRelease = []string{
	"ID", "ID_LIKE", "NAME", "PRETTY_NAME", "VERSION", "VERSION_ID", "VERSION_CODENAME", "UBUNTU_CODENAME", "DISTRIB_ID", "DISTRIB_RELEASE",
	"DISTRIB_CODENAME",
}

// template matches what a CI service or just replaces before a shell sees the text.
var template = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{\{.*?\}\}`) })

// shell reads a script, or the commands inside another kind of file.
type shell struct {
	*text
	defined  map[string]bool
	embedded bool // in a here-document, whose own are not followed
	most     Need // what a read here can amount to

	source string        // the commands being walked
	base   int           // their offset in the file
	path   []syntax.Node // from a statement down to the node in hand
	later  []Read        // bare reads in functions, which may run after an assignment further down
}

func newShell(file *text) *shell {
	return &shell{text: file, defined: map[string]bool{}, most: NoDefault}
}

func readScript(file *text) {
	s := newShell(file)
	s.most, file.defines = Required, s.defined
	s.run(file.src, 0)
}

// run reads commands that are at an offset of the file.
func (s *shell) run(commands string, offset int) {
	if !strings.ContainsAny(commands, "$=") && !strings.Contains(commands, "printenv") {
		return
	}
	s.source, s.base, s.path, s.later = commands, offset, nil, nil
	if strings.Contains(commands, "{{") {
		s.source = template().ReplaceAllStringFunc(commands, func(match string) string { return strings.Repeat("x", len(match)) })
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(s.source[:min(len(commands), maxScript)]), "")
	if err == nil && len(commands) <= maxScript {
		syntax.Walk(script, s.visit)
	} else {
		s.unparsed()
	}
	s.reads = append(s.reads, slices.DeleteFunc(s.later, func(read Read) bool { return s.defined[read.Name] })...)
}

// unparsed reads text that Bash would refuse: each name that it expands and never assigns.
func (s *shell) unparsed() {
	for word := range strings.FieldsSeq(s.source) {
		s.define(assignedName(word))
	}
	for offset, line := range activeLines(s.source, false) {
		for ref := range dollars(line) {
			if s.isInput(ref.name) {
				s.add(ref.name, s.base+offset, Optional)
			}
		}
	}
}

func (s *shell) isInput(name string) bool {
	return !s.defined[name] && (isUpperName(name) || strings.HasPrefix(name, "TF_VAR_")) && !matchesAny(name, shellOwn...)
}

func (s *shell) define(name string) {
	if name != "" {
		s.defined[strings.Clone(name)] = true
	}
}

func (s *shell) textOf(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

// visit reads variables on the way down, and notes definitions on the way back, when their values have been read.
func (s *shell) visit(node syntax.Node) bool {
	if node == nil {
		s.leave(s.path[len(s.path)-1])
		s.path = s.path[:len(s.path)-1]
		return true
	}
	s.path = append(s.path, node)
	if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil {
		s.expand(expansion)
	}
	return true
}

func (s *shell) leave(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.WordIter:
		s.define(node.Name.Value)
	case *syntax.BinaryArithm:
		if node.Op == syntax.Assgn {
			s.define(s.textOf(node.X))
		}
	case *syntax.DeclClause:
		for _, arg := range node.Args {
			if arg.Name != nil && (!arg.Naked || node.Variant.Value != "export") {
				s.define(arg.Name.Value)
			}
		}
	case *syntax.UnaryTest:
		if name := s.textOf(node.X); node.Op == syntax.TsVarSet && s.isInput(name) {
			s.add(name, s.base+int(node.Pos().Offset()), Optional)
		}
	case *syntax.CallExpr:
		s.call(node)
	case *syntax.Redirect: // a script that is written out, or fed to a shell
		if node.Hdoc == nil || s.embedded || !strings.ContainsAny(s.textOf(node.Word), `'"\`) {
			return
		}
		body := node.Hdoc.Lit()
		command, _, _ := strings.Cut(s.textOf(s.path[len(s.path)-2]), "\n")
		if strings.HasSuffix(interpreter(body), "sh") && strings.HasPrefix(body, "#!") || strings.Contains(command, ".sh") || oneOf(leadingName(command), "sh", "bash") {
			inner := newShell(s.text)
			inner.embedded = true
			inner.run(body, s.base+int(node.Hdoc.Pos().Offset()))
		}
	}
}

func (s *shell) call(call *syntax.CallExpr) {
	if len(call.Args) == 0 { // with a command after them, assignments last only for it
		for _, assign := range call.Assigns {
			s.define(assign.Name.Value)
		}
		return
	}
	for i, arg := range call.Args[1:] {
		switch word := strings.Trim(s.textOf(arg), `"'`); call.Args[0].Lit() {
		case "read", "mapfile", "readarray", "getopts", "unset", "printf":
			s.define(arg.Lit())
		case "printenv":
			if s.isInput(word) {
				s.add(word, s.base+int(arg.Pos().Offset()), NoDefault)
			}
		case "source", ".":
			if i == 0 {
				s.sources = append(s.sources, strings.Clone(path.Base(word)))
			}
			if strings.HasSuffix(word, "-release") {
				for _, name := range osRelease {
					s.define(name)
				}
			}
		}
	}
}

func (s *shell) expand(expansion *syntax.ParamExp) {
	name := expansion.Param.Value
	if !s.isInput(name) {
		return
	}
	operator := ""
	if expansion.Exp != nil {
		operator = strings.TrimPrefix(expansion.Exp.Op.String(), ":")
	}
	need, above := s.need(operator)
	for i, node := range above {
		switch node := node.(type) {
		case *syntax.FuncDecl, *syntax.IfClause, *syntax.CaseItem, *syntax.WhileClause:
			need = min(need, NoDefault)
		case *syntax.BinaryCmd: // its first command always runs, but in a pipe a failure ends only that command
			if node.Op == syntax.Pipe || i+1 == len(above) || above[i+1] != node.X {
				need = min(need, NoDefault)
			}
		}
	}
	read := s.read(name, s.base+int(expansion.Pos().Offset()), min(need, s.most))
	if _, inFunction := s.path[min(2, len(s.path)-1)].(*syntax.FuncDecl); inFunction && operator == "" {
		s.later = append(s.later, read)
	} else {
		s.reads = append(s.reads, read)
	}
	if operator == "=" {
		s.define(name)
	}
}

// need judges the expansion in hand, and returns the nodes above the one that decides.
func (s *shell) need(operator string) (Need, []syntax.Node) {
	path := s.path[max(0, len(s.path)-near) : len(s.path)-1]
	if operator == "?" {
		return Required, path
	}
	for i, node := range slices.Backward(path) {
		switch node := node.(type) {
		case *syntax.ParamExp, *syntax.CaseClause:
			return Optional, nil
		case *syntax.Stmt:
			if test := s.textOf(node); strings.HasPrefix(test, "[") || strings.HasPrefix(test, "test ") {
				return s.tested(path[:i+1])
			}
			if oneOf(operator, "-", "=", "+") {
				return Optional, nil
			}
			return NoDefault, nil
		}
	}
	return NoDefault, nil
}

// tested judges a test, the last of path, by whether the script exits when the variable is empty.
func (s *shell) tested(path []syntax.Node) (Need, []syntax.Node) {
	test := s.textOf(path[len(path)-1])
	test = test[:min(len(test), far)]
	empty := strings.Contains(test, "-z ") != strings.Contains(test, "! ") || strings.Contains(test, ` = ""`) || strings.Contains(test, ` == ""`)
	present := !empty && (strings.Contains(test, "-n ") || strings.Count(test, " ") == 2)
	for i := len(path) - 2; i >= 0 && !strings.Contains(test, "&&"); i-- {
		switch node := path[i].(type) {
		case *syntax.IfClause:
			if empty && len(node.Cond) == 1 && path[i+1] == node.Cond[0] && s.exits(node.Then...) {
				return Required, path[:i]
			}
			return Optional, nil
		case *syntax.BinaryCmd:
			and := node.Op == syntax.AndStmt
			if path[i+1] == node.X && (and && empty || !and && present) && s.exits(node.Y) {
				return Required, path[:i]
			}
			if and && (path[i+1] == node.Y || strings.HasPrefix(s.textOf(node.Y), "[")) {
				return Optional, nil // one of several conditions
			}
		}
	}
	return Optional, nil
}

// exits reports whether one of the statements ends the script with a failure.
func (s *shell) exits(statements ...*syntax.Stmt) bool {
	return slices.ContainsFunc(statements, func(statement *syntax.Stmt) bool {
		if block, ok := statement.Cmd.(*syntax.Block); ok {
			return s.exits(block.Stmts...)
		}
		command := s.textOf(statement)
		return oneOf(leadingName(command), "exit", "die", "fail", "fatal", "abort") && !strings.HasPrefix(command, "exit 0")
	})
}

// assignedName returns FOO for FOO=x and FOO+=x.
func assignedName(word string) string {
	name := leadingName(word)
	if rest := word[len(name):]; strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "+=") {
		return name
	}
	return ""
}
