package dotenv

import (
	"slices"
	"strings"

	"hush/vault/problem"
	"hush/vault/varname"
)

const (
	blanks        = " \t"
	noBreakSpaces = "\u00a0\u2007\u202f"
	spaces        = blanks + "\r" + noBreakSpaces
)

// parser reads a .env file one statement at a time. A statement is a line, or
// several when its value spans them.
type parser struct {
	*collector
	rest  string   // the unread input
	line  int      // where the statement starts
	notes []string // on the statement
	// wrapped says that the last value looked like the first line of wrapped base64.
	wrapped bool
	vercel  bool
}

func readEnv(found *collector, text string) error {
	found.raw = found.scope.Raw
	p := parser{collector: found, rest: text, line: 1}
	for p.rest != "" {
		before := p.rest
		if err := p.statement(); err != nil {
			return err
		}
		p.line += strings.Count(before[:len(before)-len(p.rest)], "\n")
	}
	return nil
}

func (p *parser) statement() error {
	line, _, _ := strings.Cut(p.rest, "\n")
	if p.wrapped && isBase64Tail(strings.Trim(line, spaces)) {
		return p.fail("this looks like the rest of the base64 value on the line above", "join the lines, or put the whole value in quotes")
	}
	p.wrapped, p.notes = false, p.notes[:0]
	if endsStatement(line) {
		p.vercel = inVercelBlock(p.vercel, line)
		_, err := p.takeLine()
		return err
	}

	if p.vercel {
		if name, value, ok := vercelLine(line); ok {
			p.rest = strings.TrimPrefix(p.rest[len(line):], "\n")
			return p.assign(Entry{name, value, p.line})
		}
	}
	if read, err := p.shellStatement(line); read {
		return err
	}

	p.rest = strings.TrimLeft(p.rest, blanks)
	prefix := exportPrefix(p.rest)
	p.rest = p.rest[prefix:]
	name := p.rest[:varname.Length(p.rest)]
	afterName := p.rest[len(name):]
	p.rest = strings.TrimLeft(afterName, blanks)
	switch {
	case name != "" && strings.HasPrefix(p.rest, "="):
	case name != "" && (strings.HasPrefix(p.rest, ": ") || strings.HasPrefix(p.rest, ":\t")):
		p.note(`read "NAME: value" as NAME=value`)
	default:
		return p.bareName(name, afterName)
	}
	p.rest = p.rest[1:]

	raw, _, _ := strings.Cut(p.rest, "\n")
	if _, known := p.lookup(name); prefix > 0 && !known && needsShell(name, raw) && strings.Count(raw, `"`)%2 == 0 {
		if _, err := p.takeLine(); err != nil {
			return err
		}
		return p.skip(p.line, name, "shell code works out this value, and hush runs no command")
	}
	value, err := p.value()
	if err != nil {
		return err
	}
	for _, text := range p.notes {
		p.Notes = append(p.Notes, Note{p.line, name, text})
	}
	return p.assign(Entry{name, value, p.line})
}

// bareName skips a line that holds only a name, and refuses anything else.
func (p *parser) bareName(name, afterName string) error {
	rest, err := p.takeLine()
	first := name
	if name == "" {
		first, _, _ = strings.Cut(rest, " ")
	}
	switch {
	case err != nil:
		return err
	case isShellCommand(first) && (first != "set" || setsOptions(rest)):
		return p.skip(p.line, "", "shell code, and hush runs no command")
	case slices.Contains([]string{"if", "case", "for", "while", "function", "set", "setenv", "[", "[["}, first) || strings.HasPrefix(first, "$env:"):
		return lineError(p.line, "this is a shell script, not a list of NAME=value lines", fromShell, problem.Do("import", "--from-env NAME..."))
	case name != "" && endsStatement(rest) && !strings.HasPrefix(afterName, "#"):
		return p.skip(p.line, "", "a name with no value")
	case strings.IndexAny(rest, noBreakSpaces+"\u200b\ufeff") == 0:
		return p.fail("an invisible character before or after the name", "type the start of the line again")
	case name == "" && (strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "```") || strings.HasPrefix(rest, "{")):
		return p.fail("a // comment, a code fence or JSON after other lines", "remove what is round the JSON or the NAME=value lines")
	}
	return p.fail("expected NAME=value", "start a comment with #, and put a value that spans lines in single quotes")
}

func (p *parser) value() (string, error) {
	start := strings.TrimLeft(p.rest, blanks+noBreakSpaces)
	if strings.ContainsAny(p.rest[:len(p.rest)-len(start)], noBreakSpaces) {
		p.note(noteNoBreakSpace)
	}
	if start != "" && strings.IndexByte("'\"`", start[0]) >= 0 {
		return p.quoted(start[0], start[1:])
	}
	return p.unquoted()
}

// takeLine consumes the rest of a line that is outside quotes.
func (p *parser) takeLine() (string, error) {
	line, rest, _ := strings.Cut(p.rest, "\n")
	p.rest = rest
	if strings.Contains(strings.TrimRight(line, spaces), "\r") {
		return "", p.fail("a carriage return with no line feed after it", "save the file with LF or CRLF line endings")
	}
	return line, nil
}

// endsStatement reports whether the first line of text is blank or a comment.
func endsStatement(text string) bool {
	text = strings.TrimLeft(text, spaces)
	return text == "" || text[0] == '#' || text[0] == '\n'
}

func (p *parser) note(text string) {
	if !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

func (p *parser) fail(what, next string) error {
	return lineError(p.line, what, next)
}
