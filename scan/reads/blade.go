package reads

import (
	"bytes"
	"strings"

	"hush/scan/lex"
)

// bladeSpans are the parts of a Laravel template that are not HTML, apart from directives.
var bladeSpans = [...]lex.Span{
	{Open: "{{--", Close: "--}}", Comment: true}, {Open: "{{", Close: "}}"}, {Open: "{!!", Close: "!!}"},
	{Open: "<?", Close: "?>"}, {Open: "@php", Close: "@endphp"},
}

// bladeAsPHP returns the code of a template as plain PHP, on the same lines.
func bladeAsPHP(template []byte) (php []byte) {
	for rest := string(template); rest != ""; {
		code, size := bladeCode(rest)
		if code != "" {
			php = append(append(append(php, "<? "...), code...), "?>"...)
		}
		php = append(php, bytes.Repeat([]byte("\n"), strings.Count(rest[:size], "\n")-strings.Count(code, "\n"))...)
		rest = rest[size:]
	}
	return php
}

// bladeCode returns the code that text starts with, if any, and how much of text to pass over.
func bladeCode(text string) (code string, size int) {
	if text[0] == '@' { // a directive, such as @if (...)
		arguments := strings.TrimLeft(text[1+len(leadingName(text[1:])):], " ")
		if strings.HasPrefix(arguments, "(") {
			end := len(text) - len(arguments) + parenthesesEnd(arguments)
			return text[1:end], end
		}
	}
	for _, span := range bladeSpans {
		if inside, opens := strings.CutPrefix(text, span.Open); opens {
			code, after, _ := strings.Cut(inside, span.Close)
			if span.Comment {
				code = ""
			}
			return code, len(text) - len(after)
		}
	}
	if next := strings.IndexAny(text[1:], "@{<"); next >= 0 {
		return "", 1 + next
	}
	return "", len(text)
}

// parenthesesEnd returns the offset past the parenthesis that closes the one which text starts with.
func parenthesesEnd(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '(':
			open++
		case ')':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
