package dotenv

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Syntax is how a value with special characters is written. No one way suits every reader.
type Syntax int

const (
	// Quoted is for Compose, shells and dotenv libraries.
	Quoted Syntax = iota
	// Make also has a line for its include, which keeps quotes.
	Make
	// Raw is for `docker run --env-file`, which takes each line as it is.
	Raw
)

// SyntaxFor picks the syntax by the programs in a command line.
func SyntaxFor(programs, args []string) Syntax {
	has := func(names ...string) bool {
		return slices.ContainsFunc(programs, func(program string) bool { return slices.Contains(names, program) })
	}
	line := strings.Join(args, " ")
	switch {
	case has("make", "gmake"):
		return Make
	case has("docker", "podman") && strings.Contains(line, "--env-file") && !strings.Contains(line, "compose"):
		return Raw
	}
	return Quoted
}

// format also returns the names whose values the syntax cannot hold.
func format(names []string, env map[string]string, syntax Syntax) (content string, left []string) {
	var out strings.Builder
	for _, name := range names {
		value, given := env[name]
		if !given {
			continue
		}
		lines, ok := syntax.write(name, value)
		if !ok || !utf8.ValidString(value) {
			left = append(left, name)
			continue
		}
		out.WriteString(lines)
	}
	return out.String(), left
}

// notForMake hides the next line from Make, the only reader that continues a
// comment. Make then has the variable from its environment.
const notForMake = "# \\\n"

func (s Syntax) write(name, value string) (lines string, ok bool) {
	line := func(written string) string { return name + "=" + written + "\n" }
	oneLine := !strings.ContainsAny(value, "\r\n")
	isSpecial := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-./:@%+=,?", r)
	}
	if s == Raw || !strings.ContainsFunc(value, isSpecial) {
		return line(value), oneLine
	}
	quoted, ok := quote(value)
	if s == Quoted {
		return notForMake + line(quoted), ok
	}
	// This line wins over a Makefile's default. Compose, started by a recipe, takes the later one.
	lines = line(strings.NewReplacer("$", "$$", "#", `\#`).Replace(value))
	if ok {
		lines += notForMake + line(quoted)
	}
	return lines, oneLine && !strings.Contains(value, `\#`) && !strings.HasSuffix(value, `\`) && value == strings.TrimSpace(value)
}

func quote(value string) (quoted string, ok bool) {
	if !strings.Contains(value, "'") && !strings.HasSuffix(value, `\`) {
		return "'" + value + "'", true
	}
	// Compose and a shell do not agree on how a backtick is escaped.
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(value) + `"`, !strings.Contains(value, "`")
}
