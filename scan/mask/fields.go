package mask

import (
	"encoding/json"
	"strings"

	"hush/sets/catalog"
	"hush/vault/varname"
)

const maxLabel = 64

// fields reads the labelled values in text, however it separates them. One
// reader serves JSON, YAML, INI, XML, connection strings, headers and flags.
func (s *splitter) fields(text string) {
	manyLines := strings.Contains(text, "\n")
	spaced := manyLines || strings.HasPrefix(text, "machine ") || strings.HasPrefix(text, "default login ") // .netrc
	braces := 0
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '=' && c != ':' && c != ' ' && c != '>' {
			continue
		}
		label, start := labelBefore(text[:at])
		if label == "" || !separates(text[:at], label, text[at:], spaced) {
			continue
		}
		if len(label) >= 3 && catalog.IsWordy(label) || len(label) > pieceSize && varname.Password(label) {
			s.pairs++
			s.tokens(text[:start] + " ")
		} else {
			s.tokens(text[:at] + " ")
		}
		value, rest := readValue(text[:at], text[at:])
		// In YAML's flow style, the braces that are open close behind the last value.
		braces += strings.Count(text[:at], "{") - strings.Count(text[:at], "}")
		for ; braces > 0 && text[at] == ':' && strings.HasSuffix(value, "}") && strings.HasSuffix(strings.TrimSpace(text[:len(text)-len(rest)]), "}"); braces-- {
			value = strings.TrimSpace(value[:len(value)-1])
		}
		if label == "Basic" || label == "Bearer" || label == "Token" {
			label = "Authorization"
		}
		s.field(label, value)
		// In a file, an unquoted password may well hold what looks like another pair.
		line, _, _ := strings.Cut(text[at+1:min(len(text), at+256)], "\n")
		line = strings.TrimSpace(line)
		if manyLines && len(line) > len(value) && strings.HasPrefix(line, value) && value != "" &&
			line[len(value)] != ' ' && text[at-1] != '"' && text[at] != '>' && varname.Credential(label) {
			s.add(line, inPieces)
		}
		text, at = rest, -1
	}
	s.tokens(text)
}

func isLabelByte(c byte) bool { return varname.IsWordByte(c) || c == '.' || c == '-' }

// labelBefore returns the name that text ends in, perhaps in quotes or before spaces.
func labelBefore(text string) (label string, start int) {
	end := len(text)
	for end > 0 && end > len(text)-maxLabel && strings.IndexByte(" \t\"']", text[end-1]) >= 0 {
		end--
	}
	for start = end; start > 0 && isLabelByte(text[start-1]); start-- {
		if end-start == maxLabel {
			return "", 0
		}
	}
	return text[start:end], start
}

// separates reports whether after starts with what parts label from its value. If spaced is set, a space may.
func separates(before, label, after string, spaced bool) bool {
	if len(after) < 2 {
		return false
	}
	switch after[0] {
	case '=':
		return strings.IndexByte("=\r\n", after[1]) < 0 && strings.HasSuffix(before, label) || !strings.HasSuffix(before, label) // not base64's padding
	case ':':
		return after[1] <= ' ' || !strings.HasSuffix(before, label) || varname.Credential(label) && catalog.IsWordy(label) && after[1] != '/'
	case '>':
		return strings.HasSuffix(before, "<"+label) && after[1] > ' ' && after[1] != '<' && !isPlaceholderTag(after[1:])
	}
	if !strings.HasSuffix(before, label) || strings.IndexByte(" =:-", after[1]) >= 0 {
		return false
	}
	return (label == "Basic" || label == "Bearer" || label == "Token") && before == label ||
		(label[0] == '-' || spaced && strings.Contains(label, "pass")) && varname.Credential(label)
}

// isPlaceholderTag tells <otp>, <otp> from an element, by the text after the first tag.
func isPlaceholderTag(after string) bool {
	content, next, _ := strings.Cut(after, "<")
	return !strings.HasPrefix(next, "/") && len(appendLetters(nil, []byte(content))) == 0
}

// readValue reads the value behind the separator that starts text.
func readValue(before, text string) (value, rest string) {
	separator := text[0]
	text = strings.TrimLeft(strings.TrimPrefix(text[1:], "> "), " \t")
	if line, next, _ := strings.Cut(text[:min(len(text), 5)], "\n"); separator == ':' && line != "" && strings.Trim(line, "|>-+\r") == "" {
		text = strings.TrimLeft(text[min(len(text), 5)-len(next):], " \t") // a YAML block starts on the next line
	}
	if text == "" || separator == ':' && (text[0] == '{' || text[0] == '[') {
		return "", text
	}
	if value, rest, ok := readQuoted(text); ok {
		return value, rest
	}
	inJSON := strings.HasSuffix(before, `"`)
	end := 0
	for ; end < len(text) && text[end] != '\n'; end++ {
		c := text[end]
		if separator == ' ' && c == ' ' || separator == '>' && c == '<' || inJSON && (c == ',' || c == '}') || startsNextField(text[end:]) {
			break
		}
	}
	return strings.TrimSpace(text[:end]), text[end:]
}

func readQuoted(text string) (value, rest string, ok bool) {
	closer := text[0]
	if closer == '{' {
		closer = '}'
	} else if closer != '"' && closer != '\'' {
		return "", "", false
	}
	for end := 1; end < len(text) && text[end] != '\n'; end++ {
		if text[end] == '\\' && closer == '"' {
			end++
		} else if text[end] == closer {
			value = text[1:end]
			if closer == '"' && strings.Contains(value, `\`) {
				_ = json.Unmarshal([]byte(text[:end+1]), &value) // if it is not JSON, it stays as it is
			}
			return value, text[end+1:], closer != '}' || !strings.Contains(value, `"`)
		}
	}
	return "", "", false
}

// startsNextField reports whether text starts with a delimiter, and then a label, a flag, a comment or nothing.
func startsNextField(text string) bool {
	delimiter := text[0]
	if delimiter != ';' && delimiter != ',' && delimiter != '&' && delimiter != ' ' {
		return false
	}
	next := strings.TrimPrefix(text[1:min(len(text), maxLabel)], " ")
	if next == "" || next[0] == '\n' || next[0] == '\r' || delimiter == ' ' && (next[0] == '-' || next[0] == '#') {
		return true
	}
	size := 0
	for size < len(next) && (isLabelByte(next[size]) || delimiter == ';' && next[size] == ' ') {
		size++
	}
	return size > 0 && (strings.HasPrefix(next[size:], "=") && size+1 < len(next) && next[size+1] != '=' || strings.HasPrefix(next[size:], ": "))
}
