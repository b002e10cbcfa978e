package httpcall

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"iter"
	"net/url"
	"strings"

	"hush/vault/problem"
)

// A template is text in which some parts are the names of values.
type template []part

// A part is literal text, then a name, which is empty in the last part.
type part struct{ text, name string }

func literal(text string) template { return template{{text: text}} }

func parseTemplate(text, place string) (template, error) {
	var parts template
	var pending strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		pending.WriteString(before)
		if !found {
			return append(parts, part{text: pending.String()}), nil
		}
		name, rest := cutName(after)
		switch {
		case name != "" && len(parts) == maxPlaceholders:
			return nil, problem.New(fmt.Sprintf("the %s has more than %d placeholders", place, maxPlaceholders), "write $$ for a dollar sign")
		case name != "":
			parts = append(parts, part{pending.String(), name})
			pending.Reset()
			text = rest
		case strings.HasPrefix(after, "{"):
			return nil, problem.New("the "+place+" has a ${ that is not a placeholder", "write ${NAME} for a secret, or $$ for a dollar sign")
		default:
			pending.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
		}
	}
}

// cutName reads NAME or {NAME} from the text after a dollar sign.
func cutName(text string) (name, rest string) {
	text, braced := strings.CutPrefix(text, "{")
	end := 0
	for end < len(text) && (text[end] == '_' || 'a' <= text[end]|0x20 && text[end]|0x20 <= 'z' || end > 0 && '0' <= text[end] && text[end] <= '9') {
		end++
	}
	name, rest = text[:end], text[end:]
	if !braced {
		return name, rest
	}
	if rest, closed := strings.CutPrefix(rest, "}"); closed {
		return name, rest
	}
	return "", ""
}

// mentions yields whatever looks like a placeholder in text that is sent as it is.
func mentions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_, text, _ := strings.Cut(text, "$")
		for after := range strings.SplitSeq(text, "$") {
			if name, _ := cutName(after); name != "" && !yield(name) {
				return
			}
		}
	}
}

// An encoder writes a value for its place, given the literal text since the last one.
type encoder func(before, value string) string

func (t template) expand(values map[string]string, encode encoder) string {
	var out strings.Builder
	for _, part := range t {
		out.WriteString(part.text)
		if part.name != "" {
			out.WriteString(encode(part.text, values[part.name]))
		}
	}
	return out.String()
}

// added returns how many bytes the values add, before any encoding.
func (t template) added(values map[string]string) (size int) {
	for _, part := range t {
		size += len(values[part.name])
	}
	return size
}

func asIs(_, value string) string { return value }

// inQuery avoids "+", which not every server reads as a space.
func inQuery(_, value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

func inXML(_, value string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(value))
	return out.String()
}

// inJSON escapes a value that stands between quotes. Elsewhere the value
// becomes one JSON value: itself if it is one, and otherwise a string.
func inJSON() encoder {
	inString := false
	return func(before, value string) string {
		for i := 0; i < len(before); i++ {
			switch before[i] {
			case '\\':
				i++
			case '"':
				inString = !inString
			}
		}
		quoted, _ := json.Marshal(value)
		switch {
		case inString:
			return string(quoted[1 : len(quoted)-1])
		case json.Valid([]byte(value)):
			return value
		}
		return string(quoted)
	}
}

func bodyEncoder(contentType string) encoder {
	kind, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch kind = strings.TrimSpace(kind); {
	case strings.Contains(kind, "json"):
		return inJSON()
	case kind == formType:
		return inQuery
	case strings.HasSuffix(kind, "xml"):
		return inXML
	}
	return asIs
}
