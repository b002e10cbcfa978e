package dotenv

import (
	"strings"

	"hush/vault/varname"
)

// maxNesting bounds defaults within defaults, so that time stays linear.
const maxNesting = 8

// expansion replaces the references in a value and, in double quotes, its
// escapes. It does both in one pass, so that neither reads the other's output.
type expansion struct {
	*parser
	escapes bool
	out     strings.Builder
}

func (p *parser) expand(text string, escapes bool) string {
	if !strings.ContainsAny(text, `$\`) {
		return text
	}
	e := expansion{parser: p, escapes: escapes}
	e.write(text, maxNesting)
	return e.out.String()
}

// write keeps references as they are once depth is 0. It stops when the value
// is too large to be accepted.
func (e *expansion) write(text string, depth int) {
	for text != "" && e.out.Len() <= MaxValue {
		used := 1
		switch {
		case e.raw && strings.HasPrefix(text, `\$`):
			e.out.WriteString(`\$`)
			used = 2
		case text[0] == '\\' && e.escapes && len(text) > 1:
			used = e.escape(text[1])
		case text[0] == '$' && depth > 0 && !e.raw:
			used = e.dollar(text, depth)
		default:
			e.out.WriteByte(text[0])
		}
		text = text[used:]
	}
}

func (e *expansion) escape(c byte) (used int) {
	switch c {
	case 'n':
		e.out.WriteByte('\n')
		return 2
	case 'r':
		c = '\r'
	case '"', '\\', '$', '`', '!': // the last two as heroku config --shell writes them
	default:
		e.note("kept a backslash that other parsers may read as an escape")
		e.out.WriteByte('\\')
		return 1
	}
	e.note(`read a backslash as an escape; single quotes would keep the backslash`)
	e.out.WriteByte(c)
	return 2
}

func (e *expansion) dollar(text string, depth int) (used int) {
	name, fallback, length := reference(text)
	if length == 0 {
		name = text[1 : 1+wordLength(text[1:])]
		if _, known := e.lookup(name); known {
			e.note("kept $NAME as text; write ${NAME} to use the earlier value")
		}
		if strings.HasPrefix(text, "$(") {
			e.note("kept $(...) as written: hush runs no command")
		}
		e.out.WriteByte('$')
		return 1
	}
	value, known := e.lookup(name)
	if !known {
		e.note("kept a ${NAME} as text, as nothing above it sets that name")
		e.write(text[:length], 0)
		return length
	}
	e.note("replaced a ${NAME} with the value set above it")
	if value == "" {
		e.write(fallback, depth-1)
	}
	e.out.WriteString(value)
	return length
}

// reference parses the ${NAME} or ${NAME:-fallback} that starts text. The
// length is 0 if there is none. One that is never closed has no name, and
// runs to the end of text.
func reference(text string) (name, fallback string, length int) {
	inner, ok := strings.CutPrefix(text, "${")
	name = inner[:varname.Length(inner)]
	start := len("${") + len(name)
	switch {
	case !ok || name == "":
		return "", "", 0
	case strings.HasPrefix(text[start:], "}"):
		return name, "", start + 1
	case !strings.HasPrefix(text[start:], ":-"):
		return "", "", 0
	}
	start += len(":-")
	for i, open := start, 1; i < len(text); i++ {
		switch text[i] {
		case '{':
			open++
		case '}':
			open--
			if open == 0 {
				return name, text[start:i], i + 1
			}
		}
	}
	return "", "", len(text)
}

// wordLength returns the length of the run of letters, digits and "_" that text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		if !varname.IsWordByte(text[i]) {
			return i
		}
	}
	return len(text)
}
