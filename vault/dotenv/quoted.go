package dotenv

import (
	"encoding/json"
	"strings"
)

// shellApostrophe closes single quotes, adds an apostrophe and opens them again.
const shellApostrophe = `'\''`

// quoted reads a value from just after its opening quote.
func (p *parser) quoted(quote byte, text string) (string, error) {
	var value string
	var closed bool
	switch quote {
	case '\'':
		value, p.rest, closed = p.singleQuoted(text)
	case '"':
		value, p.rest, closed = p.doubleQuoted(text)
	default:
		p.note("read backticks as quotes; nothing was run")
		value, p.rest, closed = strings.Cut(text, "`")
	}
	if !closed {
		return "", p.fail("the quote that opens this value is never closed", "add the closing quote")
	}
	after, err := p.takeLine()
	if err == nil && !endsStatement(after) {
		err = p.fail("text after the value's closing quote", "remove it, or look for a missing or unescaped quote in this value")
	}
	return value, err
}

func (p *parser) singleQuoted(text string) (value, rest string, closed bool) {
	var out strings.Builder
	for firstLine := true; ; {
		part, rest, found := strings.Cut(text, "'")
		if !found {
			return "", "", false
		}
		out.WriteString(part)
		firstLine = firstLine && !strings.Contains(part, "\n")
		switch {
		case strings.HasPrefix(text[len(part):], shellApostrophe):
			p.note(`read the shell's '\'' as one apostrophe`)
			text = text[len(part)+len(shellApostrophe):]
		case strings.HasSuffix(part, `\`) && (!firstLine || !closesLine(rest)):
			p.note(`kept \' as a backslash and an apostrophe`)
			text = rest
		default:
			if value := out.String(); strings.Contains(value[min(1, len(value)):], `\\`) && !startsAsJSON(value) {
				p.note("kept a doubled backslash; if heroku config --shell wrote it for one, import its JSON output instead")
			}
			return out.String(), rest, true
		}
		out.WriteByte('\'')
	}
}

// closesLine reports whether the quote before rest is the last one on its
// line, with at most a comment after it.
func closesLine(rest string) bool {
	end := strings.IndexAny(rest, "'\n")
	if end >= 0 && rest[end] == '\'' {
		return false
	}
	return endsStatement(rest) && !strings.HasPrefix(rest, "#")
}

func (p *parser) doubleQuoted(text string) (value, rest string, closed bool) {
	if length := unescapedJSON(text); length > 0 {
		p.note("read the JSON between the outer quotes as it is written")
		return text[:length], text[length+1:], true
	}
	if startsWithDrive(text) {
		p.note("kept every backslash, as this looks like a Windows path")
		value, rest, closed = strings.Cut(text, `"`)
		return p.expand(value, false), rest, closed
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return p.expand(text[:i], true), text[i+1:], true
		}
	}
	return "", "", false
}

// unescapedJSON returns the length of the one-line JSON object or array, with
// bare quotes inside it and a closing quote after it, that starts text, or 0.
func unescapedJSON(text string) int {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return 0
	}
	line, _, _ := strings.Cut(text, "\n")
	var document json.RawMessage
	if json.NewDecoder(strings.NewReader(line)).Decode(&document) != nil {
		return 0
	}
	after, closed := strings.CutPrefix(line[len(document):], `"`)
	if !closed || !endsStatement(after) || !strings.Contains(line[:len(document)], `"`) {
		return 0
	}
	return len(document)
}

func startsWithDrive(text string) bool {
	return len(text) > 2 && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z' &&
		text[1:3] == `:\` && !strings.HasPrefix(text[3:], `\`)
}
