package mask

import (
	"slices"
	"strings"

	"hush/vault/varname"
)

// contextSize is how many bytes before a word can say that it is a credential.
const contextSize = 128

const blank, quotes = " \t\x00", "\"'`"

// around returns the text on both sides of a hit, without escapes. The edges of the stream read as line breaks.
func (s *scanner) around(h hit) (before, after string) {
	before = unescape(string(s.raw[max(h.start-contextSize, 0):h.start]))
	if h.start <= contextSize && !s.earlier {
		before = "\n" + before
	}
	after = unescape(string(s.raw[h.end:min(h.end+contextSize/4, len(s.raw))]))
	if h.end+contextSize/4 >= len(s.raw) && s.final {
		after += "\n"
	}
	return before, after
}

func insideWord(before string, text []byte, after string) bool {
	return before != "" && varname.IsWordByte(before[len(before)-1]) && varname.IsWordByte(text[0]) ||
		after != "" && varname.IsWordByte(after[0]) && varname.IsWordByte(text[len(text)-1])
}

// nameInContext returns a name of a guessable secret if the text around it says that
// it is a credential: NAME=x, password: x, user:x@, or alone on its line. Else it returns "".
func nameInContext(before, after string, c *credential) string {
	if strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@") {
		return c.names[0]
	}
	after = strings.TrimLeft(after, "\x00")
	if !endsValue(after) {
		return ""
	}
	trimmed, next := strings.TrimRight(before, blank), strings.TrimLeft(after, blank)
	alone := strings.HasSuffix(trimmed, "\n") && (strings.HasPrefix(next, "\n") || strings.HasPrefix(next, "\r"))
	if alone && slices.ContainsFunc([]byte(c.text), isLetter) { // a line of dashes is a rule
		return c.names[0]
	}
	if name := nameInCellBefore(before, c); name != "" {
		return name
	}
	trimmed = strings.TrimRight(withoutWrappers(trimmed), blank+quotes)
	label, _ := labelBefore(strings.ReplaceAll(strings.TrimRight(trimmed, "=:>"), "\x00", ""))
	switch {
	case strings.HasSuffix(trimmed, label) && !strings.HasPrefix(label, "--"): // nothing gives it a value
		return ""
	case slices.Contains(c.names, label):
		return label
	case varname.Password(label):
		return c.names[0]
	}
	return ""
}

// endsValue reports whether a value can end before this text. A full stop must end a sentence: app.get() is code.
func endsValue(after string) bool {
	after = strings.TrimPrefix(after, ".")
	return after != "" && (after[0] <= ' ' || strings.IndexByte(quotes+",;&)]}<|", after[0]) >= 0)
}

// withoutWrappers cuts what a language prints before a string's opening quote: b', Some(" or SecretStr('.
// A function in lower case, as in getenv("app"), takes a name and not the value.
func withoutWrappers(before string) string {
	text := strings.TrimRight(before, quotes)
	if text == before {
		return before
	}
	if prefix, start := labelBefore(text); prefix == "b" || prefix == "u" {
		text = text[:start]
	}
	for strings.HasSuffix(text, "(") {
		wrapper, start := labelBefore(text[:len(text)-1])
		if wrapper == "" || wrapper[0]-'A' >= 26 || strings.Contains(wrapper, ".") {
			break
		}
		text = text[:start]
	}
	return text
}

// nameInCellBefore returns the secret's own name if that fills the cell before, in a table or a tuple.
// Any other label would do harm, as in a list of fields: "password", "user".
func nameInCellBefore(before string, c *credential) string {
	text := strings.TrimRight(before, blank+quotes+",|│")
	label, _ := labelBefore(text)
	gap := strings.ReplaceAll(before[len(text):], "\x00", "")
	if slices.Contains(c.names, label) && (strings.ContainsAny(gap, "|│\t") || strings.HasPrefix(gap, "  ") || strings.Contains(gap, ",") && gap != ", ") {
		return label
	}
	return ""
}
