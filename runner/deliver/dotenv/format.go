package dotenv

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"hush/vault/safefile"
)

// Syntax is how a value with special characters is written. No one way suits every reader.
type Syntax int

const (
	// Quoted is for Compose, shells and dotenv libraries.
	Quoted Syntax = iota
	// Make suits its include as well, but not the likes of `export $(cat .env)`.
	Make
	// Node is Quoted without escapes, which Node's readers do not undo.
	Node
	// Raw is for `docker run --env-file`, which takes each line as it is.
	Raw
)

// SyntaxFor picks the syntax by the programs in a command line, and by the Makefile in its folder.
func SyntaxFor(programs, args []string, dir string) Syntax {
	has := func(names ...string) bool {
		return slices.ContainsFunc(programs, func(program string) bool { return slices.Contains(names, program) })
	}
	line := strings.Join(args, " ")
	switch {
	case has("make", "gmake"):
		return Make
	case has("docker", "podman") && strings.Contains(line, "--env-file") && !strings.Contains(line, "compose"):
		return Raw
	case isIncluded(dir):
		return Make // a script may start it
	case has("node", "bun", "npm", "npx", "pnpm", "yarn", "tsx", "nodemon", "dotenv", "env-cmd") && !strings.Contains(line, "compose") && !hasComposeFile(dir):
		return Node
	}
	return Quoted
}

func hasComposeFile(dir string) bool {
	found, _ := fs.Glob(os.DirFS(dir), "*compose*.y*ml")
	return found != nil
}

func isIncluded(dir string) bool {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		text, _ := safefile.Read(filepath.Join(dir, name), 1<<20)
		if bytes.Contains(text, []byte("include ")) && bytes.Contains(text, []byte(".env")) {
			return true
		}
	}
	return false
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

// notForMake hides the next line from Make, the only reader that continues a comment.
const notForMake = "# \\\n"

// forMake returns the variable that holds a special value for Make, and its text.
func forMake(name, value string) (variable, text string) {
	return "DOTENV_FOR_MAKE_" + name, strings.ReplaceAll(value, "$", "$$")
}

func isSpecial(value string) bool {
	return strings.ContainsFunc(value, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-./:@%+=,?", r)
	})
}

func (s Syntax) write(name, value string) (lines string, ok bool) {
	line := func(written string) string { return name + "=" + written + "\n" }
	oneLine := !strings.ContainsAny(value, "\r\n")
	if s == Raw || !isSpecial(value) {
		return line(value), oneLine
	}
	quoted, ok := quote(value)
	if s != Make {
		return line(quoted), ok && (s == Quoted || len(quoted) == len(value)+len(`""`))
	}
	// Make keeps quotes, and a shell would run a bare value. A reference suits both.
	variable, text := forMake(name, value)
	if ok && oneLine {
		return line("${"+variable+"}") + notForMake + line(quoted), true
	}
	return line("${" + variable + "}"), text == value
}

func quote(value string) (quoted string, ok bool) {
	if !strings.Contains(value, "'") && !strings.HasSuffix(value, `\`) {
		return "'" + value + "'", true
	}
	// Compose and a shell do not agree on how a backtick is escaped.
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(value) + `"`, !strings.Contains(value, "`")
}
