package dotenv

import (
	"strings"
	"unicode/utf8"
)

const (
	noteNoBreakSpace = "removed a no-break space next to the value"
	pemBegin, pemEnd = "-----BEGIN ", "-----END "
	base64Alphabet   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
)

func (p *parser) unquoted() (string, error) {
	line, err := p.takeLine()
	if err != nil {
		return "", err
	}
	line = strings.Trim(withoutComment(line), blanks+"\r")
	value := strings.Trim(line, spaces)
	if value != line {
		p.note(noteNoBreakSpace)
	}
	if opensPEM(value) {
		return p.pem(value)
	}
	if strings.HasSuffix(value, ` \`) {
		return "", p.fail("a backslash continues this line", "give each NAME=value one line, or put the whole value in quotes")
	}
	if strings.Contains(value, "#") {
		p.note("kept a # as part of the value; a comment needs a space before it")
	}
	switch {
	case !strings.Contains(value, `\`) || startsWithDrive(value) || startsAsJSON(value):
	case p.raw && strings.Count(value, `\`) == strings.Count(value, `\$`):
	case strings.Contains(value, `\n`):
		p.note(`kept \n as a backslash and an n; if sops wrote it for a line break, import its JSON output instead`)
	default:
		p.note("kept a backslash that a shell would drop; put export before the name to read it as a shell does")
	}
	if hasSecondAssignment(value) {
		p.note("kept what looks like a second NAME=value as part of this one; give each a line of its own")
	}
	if inSmartQuotes(value) {
		p.note("kept the curly quotes round the value as part of it")
	}
	p.wrapped = (len(value) == 64 || len(value) == 76) && strings.Trim(value, base64Alphabet) == ""
	return p.expand(value, false), nil
}

func hasSecondAssignment(value string) bool {
	_, after, _ := strings.Cut(value, " ")
	name := after[:wordLength(after)]
	return len(name) > 1 && name == strings.ToUpper(name) && strings.HasPrefix(after[len(name):], "=")
}

func withoutComment(line string) string {
	for _, opener := range []string{" #", "\t#"} {
		line, _, _ = strings.Cut(line, opener)
	}
	return line
}

func inSmartQuotes(value string) bool {
	const quotes = "“”„‘’‚«»"
	first, size := utf8.DecodeRuneInString(value)
	last, _ := utf8.DecodeLastRuneInString(value[size:])
	return strings.ContainsRune(quotes, first) && strings.ContainsRune(quotes, last)
}

func isBase64Tail(line string) bool {
	line = strings.TrimRight(line, "=")
	return len(line) >= 16 && strings.Trim(line, base64Alphabet) == ""
}

func opensPEM(line string) bool {
	return strings.HasPrefix(line, pemBegin) && !strings.Contains(line, pemEnd) && strings.HasSuffix(line, "-----")
}

// pem reads on from a BEGIN line to the END of the last block that follows directly.
func (p *parser) pem(begin string) (string, error) {
	p.note("read an unquoted PEM block as one value")
	var value strings.Builder
	value.WriteString(begin)
	beginLine := p.line
	for at := p.line + 1; p.rest != ""; at++ {
		line, rest, _ := strings.Cut(p.rest, "\n")
		if strings.Contains(line, pemBegin) {
			break // this block has no END, and the next one's must not be taken for it
		}
		p.rest = rest
		value.WriteByte('\n')
		end := strings.Trim(withoutComment(line), spaces)
		if !strings.HasPrefix(end, pemEnd) || !strings.HasSuffix(end, "-----") {
			value.WriteString(line)
			continue
		}
		value.WriteString(end)
		line, rest, _ = strings.Cut(p.rest, "\n")
		begin = strings.Trim(line, spaces)
		if !opensPEM(begin) {
			return value.String(), nil
		}
		value.WriteString("\n" + begin)
		at++
		p.rest, beginLine = rest, at
	}
	return "", lineError(beginLine, "a PEM block with no END line", "paste the whole block, from BEGIN to END")
}
