package reads

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// entry is one line of YAML, or one block scalar.
type entry struct {
	parents []string // the keys above it, outermost first
	key     string   // "" for a plain list item or a continued value
	value   string   // without its comment
	offset  int      // of value
	block   bool
}

func (e entry) parent(up int) string {
	if up > len(e.parents) {
		return ""
	}
	return e.parents[len(e.parents)-up]
}

// yamlEntries follows a file's indentation. Unlike a parser it accepts
// templates and fragments, and keeps the offsets inside a block.
func yamlEntries(src string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		var keys []string
		var indents []int
		for at := 0; at < len(src); {
			line, _, _ := strings.Cut(src[at:], "\n")
			start := at
			at = min(len(src), at+len(line)+1)
			line = withoutComment(line)
			content := strings.TrimLeft(line, " \t")
			for strings.HasPrefix(content, "- ") {
				content = strings.TrimLeft(content[1:], " ")
			}
			if content == "" {
				continue
			}
			indent := len(line) - len(content)
			for len(keys) > 0 && indents[len(keys)-1] >= indent {
				keys, indents = keys[:len(keys)-1], indents[:len(keys)-1]
			}
			e := entry{parents: keys, value: content}
			if key, value, ok := strings.Cut(content+" ", ": "); ok && !strings.ContainsAny(key, " $=") {
				e.key, e.value = strings.Trim(key, `"'`), strings.TrimSpace(value)
			}
			e.offset = start + len(line) - len(e.value)
			e.block = oneOf(e.value, "|", "|-", "|+", ">", ">-", ">+")
			if e.block {
				if e.key == "" {
					indent -= 2 // the block hangs from the dash
				}
				e.offset = at
				for next := range strings.Lines(src[at:]) {
					if strings.TrimSpace(next) != "" && len(next)-len(strings.TrimLeft(next, " ")) <= indent {
						break
					}
					at += len(next)
				}
				e.value = src[e.offset:at]
			}
			if !yield(e) {
				return
			}
			if e.key != "" {
				keys, indents = append(keys, e.key), append(indents, indent)
			}
		}
	}
}

// withoutComment cuts a # comment, and trailing space, from a line.
func withoutComment(line string) string {
	quote := byte(0)
	for i := range len(line) {
		afterSpace := i == 0 || line[i-1] == ' ' || line[i-1] == '\t'
		switch c := line[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case (c == '"' || c == '\'') && afterSpace:
			quote = c
		case c == '#' && afterSpace:
			return strings.TrimRight(line[:i], " \t\r")
		}
	}
	return strings.TrimRight(line, " \t\r")
}

// readCompose reads interpolations, and the variables that a service takes over from the host.
func readCompose(file *text) {
	for e := range yamlEntries(file.src) {
		for ref := range dollars(e.value) {
			need := max(ref.need(), requiredIf(!ref.nested && strings.HasPrefix(strings.TrimPrefix(ref.rest, ":"), "?")))
			if e.key == "args" || e.parent(1) == "args" { // only a build needs it
				need = min(need, NoDefault)
			}
			if ref.braced || isUpperName(ref.name) {
				file.add(ref.name, e.offset+ref.offset, need)
			}
		}
		value := strings.Trim(e.value, `"'`)
		anchored := len(e.parents) == 1 && strings.HasPrefix(e.parent(1), "x-") && mentionsEnv(e.parent(1))
		switch passes := anchored || oneOf(e.parent(1), "environment", "args"); {
		case passes && e.key == "" && isUpperName(value), e.key == "environment" && e.parent(2) == "secrets":
			file.add(value, e.offset, Optional)
		case passes && isUpperName(e.key) && (e.value == "" || e.value == "null" || e.value == "~"):
			file.add(e.key, e.offset, Optional)
		case e.key == "environment" && strings.HasPrefix(value, "["):
			for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
				file.add(strings.Trim(item, ` "'`), e.offset, Optional)
			}
		}
	}
}

// readPipeline reads a CI service's file: its secrets, and what its commands use that it does not set.
func readPipeline(file *text) {
	file.ci = true
	s := newShell(file)
	for e := range yamlEntries(file.src) {
		if oneOf(e.parent(1), "env", "variables", "environment") {
			s.define(e.key + assignedName(strings.Trim(e.value, `"'`)))
		}
		if oneOf(e.key, "env", "variables", "environment") && strings.HasPrefix(e.value, "{") {
			for item := range strings.SplitSeq(e.value[1:], ",") {
				s.define(leadingName(strings.TrimLeft(item, ` "'`)))
			}
		}
		if strings.Contains(e.value, "_ENV") { // echo "FOO=x" >> $GITHUB_ENV
			for word := range strings.FieldsSeq(e.value) {
				word = strings.TrimLeft(word, `"'`)
				if name := leadingName(word); strings.HasPrefix(word[len(name):], "<<") || assignedName(word) != "" {
					s.define(name)
				}
			}
		}
	}
	commands := []string{"run", "script", "before_script", "after_script", "command", "commands"}
	for e := range yamlEntries(file.src) {
		expressions(file, e)
		switch {
		case e.parent(1) == "secrets" && e.parent(2) == "workflow_call":
			file.add(e.key, e.offset, Optional)
		case e.parent(1) == "with":
		case oneOf(e.key, commands...) || e.key == "" && oneOf(e.parent(1), commands...) || e.parent(1) == "variables":
			from, to := e.offset, e.offset+len(e.value)
			if !e.block && len(e.value) > 1 && e.value[0] == '\'' {
				from, to = from+1, to-1
			}
			s.run(file.src[from:to], from)
		}
	}
}

var contextName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w.])(?:secrets|vars)(?:\.|\[')(\w+)(?:$|[^\w-])`)
})

// expressions reads secrets.FOO and vars.FOO in GitHub's ${{ }} and if:.
func expressions(file *text, e entry) {
	if !strings.Contains(e.value, "secrets") && !strings.Contains(e.value, "vars") {
		return
	}
	for _, match := range contextName().FindAllStringSubmatchIndex(e.value, -1) {
		if before := e.value[max(0, match[2]-far):match[2]]; e.key == "if" || strings.LastIndex(before, "${{") > strings.LastIndex(before, "}}") {
			file.add(e.value[match[2]:match[3]], e.offset+match[2], Optional)
		}
	}
}
