package reads

import (
	"iter"
	"path"
	"strings"

	"hush/scan/lex"
)

var jsonSyntax = &lex.Syntax{Spans: []lex.Span{{Open: `"`, Close: `"`}}}

// dollar is $NAME or ${NAME...} in a text that is not a script.
type dollar struct {
	name, rest     string // rest is the start of what follows the name in braces
	offset         int
	braced, nested bool
}

func (d dollar) bare() bool { return d.rest == "" && !d.nested }

func (d dollar) need() Need {
	if d.bare() {
		return NoDefault
	}
	return Optional
}

// dollars yields the variables in a text where $$ is a dollar.
func dollars(text string) iter.Seq[dollar] {
	return func(yield func(dollar) bool) {
		open := 0
		for at := 0; at < len(text)-1; at++ {
			if text[at] == '}' && open > 0 {
				open--
			}
			if text[at] != '$' {
				continue
			}
			ref := dollar{offset: at, nested: open > 0, braced: text[at+1] == '{'}
			switch {
			case text[at+1] == '$':
				at++
				continue
			case ref.braced:
				open++
				ref.name = leadingName(text[at+2:])
				rest := text[at+2+len(ref.name):]
				ref.rest, _, _ = strings.Cut(rest[:min(2, len(rest))], "}")
				if strings.HasPrefix(rest, ".") || ref.rest == "::" {
					continue // a property's path
				}
			default:
				ref.name = leadingName(text[at+1:])
			}
			if ref.name != "" && !yield(ref) {
				return
			}
		}
	}
}

// placeholder is how a kind of configuration file names a variable.
type placeholder struct {
	files string // patterns for the file's name
	open  string // what comes right before the name
}

const justfiles = "*ustfile *.just"

var placeholders = []placeholder{
	{"*.yml *.yaml *.json *.toml *.properties", "${env:"}, // Serverless, OpenTelemetry, Log4j
	{"*.yml *.yaml", ".Env."},                             // GoReleaser
	{"*.yml *.yaml", "lookup('env', '"},                   // Ansible
	{"*.yml *.yaml", "lookup('ansible.builtin.env', '"},
	{"*.yml *.yaml", "env_var('"},     // dbt
	{"*.yml *.yaml", "${oc.env:"},     // Hydra
	{"*.yml *.yaml", ": os.environ/"}, // LiteLLM
	{"config.toml", `"env(`},          // Supabase
	{"*.xml", "${env."},               // Maven
	{"application*.conf", "${"},       // HOCON
	{"*.ini", "if-env = "},            // uWSGI
	{"uwsgi*.ini", "$("},
	{"*.ini *.conf", "%(ENV_"}, // Supervisor
	{"*.conf", "${?"},          // HOCON
	{".npmrc .yarnrc.yml .mcp.json", "${"},
	{"devcontainer.json .devcontainer.json", "${localEnv:"},
	{"Caddyfile", "{$"},
	{"Caddyfile", "{env."},
	{"*.ps1", "$env:"},
	{"*.blade.php", "env('"}, {"*.blade.php", `env("`},
	{justfiles, `env("`}, {justfiles, `env_var("`}, {justfiles, `env_var_or_default("`},
	{justfiles, "env('"}, {justfiles, "env_var('"}, {justfiles, "env_var_or_default('"},
}

func named(file, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, file); matched {
			return true
		}
	}
	return false
}

// readConfig reads the placeholders of a configuration file.
func readConfig(file *text) {
	base := path.Base(file.file)
	spring := named(base, "application*.yml application*.yaml application*.properties bootstrap*.yml bootstrap*.yaml bootstrap*.properties")
	values := named(base, "*.yml *.yaml *.toml")
	unprofiled, _, _ := strings.Cut(file.src, "\n---") // the documents after it are for profiles
	var kinds []placeholder
	for _, p := range placeholders {
		if strings.Contains(file.src, p.open) && named(base, p.files) {
			kinds = append(kinds, p)
		}
	}
	for offset, line := range activeLines(file.src, strings.HasSuffix(base, ".xml")) {
		for _, p := range kinds {
			for _, rest, found := strings.Cut(line, p.open); found; _, rest, found = strings.Cut(rest, p.open) {
				name := leadingName(rest)
				written := p.open == "$env:" && strings.HasPrefix(strings.TrimLeft(rest[len(name):], " "), "=")
				if isUpperName(name) && !written {
					file.add(name, offset, Optional)
				}
			}
		}
		file.symfonyText(line, offset)
		if before, name, ok := strings.Cut(line, "env("); ok && (strings.Trim(before, ` '"`) == "" || strings.HasSuffix(before, `key="`)) {
			file.add(leadingName(name), offset, Optional) // Symfony's default for it
		}
		counts := spring || values && isPlainValue(line)
		for ref := range dollars(line) {
			if counts && ref.braced && isUpperName(ref.name) {
				file.add(ref.name, offset, max(ref.need(), requiredIf(spring && ref.bare() && offset < len(unprofiled))))
			}
		}
	}
}

// isPlainValue reports whether a line gives a key one word or one placeholder. Elsewhere ${FOO} may be a script's.
func isPlainValue(line string) bool {
	key, value, found := strings.Cut(strings.TrimLeft(line, " \t-"), ": ")
	if !found {
		key, value, found = strings.Cut(strings.TrimSpace(line), " = ")
	}
	value = strings.Trim(value, ` "'`)
	return found && !strings.ContainsAny(key, " $") &&
		(!strings.Contains(value, " ") || strings.HasPrefix(value, "${") && strings.Index(value, "}") == len(value)-1)
}

// readVariableMap reads node-config's file, in which each value is a variable's name.
func readVariableMap(file *text) {
	t := tokens(jsonSyntax.Tokens(file.src, nil))
	for i := range t {
		if t.code(i-1) == ":" && isUpperName(t.literal(i)) {
			file.add(t.literal(i), int(t[i].Offset), Optional)
		}
	}
}

// activeLines yields each line that could name a variable, with its offset and without its comment.
func activeLines(src string, xml bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset, inComment := 0, false
		for line := range strings.Lines(src) {
			start := offset
			offset += len(line)
			if xml {
				if inComment {
					_, after, closed := strings.Cut(line, "-->")
					line, inComment = after, !closed
				}
				if before, comment, opened := strings.Cut(line, "<!--"); opened {
					_, after, closed := strings.Cut(comment, "-->")
					line, inComment = before+after, !closed
				}
			}
			if !strings.Contains(line, "$") && !mentionsEnv(line) || strings.HasPrefix(strings.TrimLeft(line, " \t"), "//") || line[0] == '!' || line[0] == ';' {
				continue
			}
			if !yield(start, withoutComment(strings.TrimSuffix(line, "\n"))) {
				return
			}
		}
	}
}

// symfonyText reads %env(processor:NAME)% in one line.
func (t *text) symfonyText(line string, offset int) {
	for _, rest, found := strings.Cut(line, "%env("); found; _, rest, found = strings.Cut(rest, "%env(") {
		inside, _, closed := strings.Cut(rest[:min(len(rest), 300)], ")%")
		if name := inside[strings.LastIndexByte(inside, ':')+1:]; closed && isName(name) {
			need := NoDefault // it is resolved when its service is first used
			if strings.Contains(inside, "default:") || strings.Contains(inside, "defined:") {
				need = Optional
			}
			t.add(name, offset, need)
		}
	}
}
