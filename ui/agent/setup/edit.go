package setup

import (
	"encoding/json"
	"slices"
	"strings"
)

// path is the keys that lead to a value.
type path []string

func (p path) String() string { return strings.Join(p, ".") }

func (p path) with(keys ...string) path { return slices.Concat(p, keys) }

// document is a configuration file in memory. Its changes touch only the text
// that they must. Values go in and out as JSON, whatever the file's format.
type document interface {
	// get returns a value in the form that [encode] gives, or "".
	get(at path) string
	put(e edit) error
	// drop removes a value, and with prune any section that this leaves empty.
	drop(e edit, prune bool) error
	String() string
}

func has(config document, at path) bool { return config.get(at) != "" }

// edit is one value that hush wants in a file.
type edit struct {
	path   path
	value  string // JSON; "" stands for whatever is there
	inList bool   // the value is an element of the list at path
}

func field[T string | []string](name string, value T) edit {
	return edit{path: path{name}, value: encode(value)}
}

// encode returns compact JSON with sorted keys, so that equal values are equal text.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "null" // only TOML's nan and inf, which hush never writes
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func canonical(text []byte) string {
	var value any
	_ = json.Unmarshal(text, &value)
	return encode(value)
}

func (e edit) presentIn(config document) bool {
	current := config.get(e.path)
	if !e.inList {
		return current != "" && (e.value == "" || current == e.value)
	}
	var elements []json.RawMessage
	_ = json.Unmarshal([]byte(current), &elements)
	return slices.ContainsFunc(elements, func(element json.RawMessage) bool { return string(element) == e.value })
}

// describe shows only hush's own words, never what the file held.
func (e edit) describe(sign string) string {
	if e.value == "" {
		return sign + " " + e.path.String()
	}
	return sign + " " + e.path.String() + ": " + e.value
}

// newlineOf returns the line ending that text uses.
func newlineOf(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}
