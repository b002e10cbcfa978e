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
	// Make is for its include, which keeps quotes.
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
		written, ok := syntax.write(value)
		if !ok || !utf8.ValidString(value) {
			left = append(left, name)
			continue
		}
		out.WriteString(name + "=" + written + "\n")
	}
	return out.String(), left
}

func (s Syntax) write(value string) (written string, ok bool) {
	oneLine := !strings.ContainsAny(value, "\r\n")
	isSpecial := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-./:@%+=,?", r)
	}
	switch {
	case s == Raw || !strings.ContainsFunc(value, isSpecial):
		return value, oneLine
	case s == Make:
		// Make has every variable from its environment as well, so one that is left out still arrives.
		escaped := strings.NewReplacer("$", "$$", "#", `\#`).Replace(value)
		return escaped, oneLine && !strings.Contains(value, `\#`) && !strings.HasSuffix(value, `\`) && value == strings.TrimSpace(value)
	case !strings.Contains(value, "'") && !strings.HasSuffix(value, `\`):
		return "'" + value + "'", true
	}
	// Compose and a shell do not agree on how a backtick is escaped.
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(value) + `"`, !strings.Contains(value, "`")
}
