package dotenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"hush/vault/problem"
	"hush/vault/varname"
)

const flatShape = `write it as {"NAME": "value", ...}; {} keeps a whole file as one secret`

func nestedError(line int) error {
	return lineError(line, "a nested object or list", flatShape, problem.Do("add", "NAME", "< FILE"))
}

// member is a field of an object or an element of an array.
type member struct {
	name  string
	value json.RawMessage
	line  int
}

func startsAsJSON(text string) bool {
	text = strings.TrimSpace(text)
	if elements, isArray := strings.CutPrefix(text, "["); isArray {
		// Not the [section] of an INI file.
		return strings.IndexAny(strings.TrimSpace(elements), `{["]`) == 0
	}
	return strings.HasPrefix(text, "{")
}

// readJSON reads a flat object, or what another secrets manager prints.
func readJSON(found *collector, text string) error {
	members, err := splitJSON(text)
	if err != nil {
		return err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		members, err = pairs(members)
	} else {
		members, err = unwrap(members, lineAt(text, strings.IndexByte(text, '{')))
	}
	if err != nil {
		return err
	}
	for _, m := range members {
		if err := assignJSON(found, m); err != nil {
			return err
		}
	}
	return nil
}

// splitJSON returns the members of an object or array in order, repeats included.
func splitJSON(text string) (object, error) {
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); errors.As(err, &syntax) {
		// The library's message quotes the input, so only its position is used.
		return nil, lineError(lineAt(text, max(int(syntax.Offset)-1, 0)), "not valid JSON",
			"look for a missing or extra comma, a comment, an unescaped quote or a cut-off end")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	opener, err := decoder.Token()
	var members object
	// One member past the limit is enough for the collector to refuse.
	for line, counted := 1, 0; err == nil && decoder.More() && len(members) <= maxEntries; {
		var m member
		if opener == json.Delim('{') {
			key, _ := decoder.Token()
			m.name, _ = key.(string)
		}
		err = decoder.Decode(&m.value)
		start := max(int(decoder.InputOffset())-len(m.value), counted)
		line += strings.Count(text[counted:start], "\n")
		m.line, counted = line, start
		members = append(members, m)
	}
	return members, err
}

func assignJSON(found *collector, m member) error {
	// Doppler lists each secret as an object, whose "computed" has its references filled in.
	var doppler struct{ Computed json.RawMessage }
	if m.value[0] == '{' && json.Unmarshal(m.value, &doppler) == nil && doppler.Computed != nil {
		m.value = doppler.Computed
	}
	switch {
	case m.nested():
		return nestedError(m.line)
	case m.value[0] == 'n' && varname.Valid(m.name):
		return found.skip(m.line, m.name, "a name with no value")
	}
	value, exact := scalar(m.value)
	if !exact {
		return lineError(m.line, `the value holds \u0000 or half a surrogate pair`, "store such a value as base64")
	}
	return found.assign(Entry{m.name, value, m.line})
}

// scalar returns a string's text, or a number or boolean as it is written.
// It is not exact if a variable cannot hold it.
func scalar(raw json.RawMessage) (value string, exact bool) {
	if json.Unmarshal(raw, &value) != nil {
		return string(raw), true
	}
	// The library turns a broken escape into U+FFFD without a word.
	replaced := strings.Count(value, "\ufffd")
	if replaced > 0 {
		replaced -= bytes.Count(raw, []byte("\ufffd")) + bytes.Count(bytes.ToLower(raw), []byte(`\ufffd`))
	}
	return value, replaced <= 0 && !strings.Contains(value, "\x00")
}
