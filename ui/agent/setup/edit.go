package setup

import (
	"encoding/json"
	"errors"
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
	// drop removes a value, or the last such element, and with prune any section that this leaves empty.
	drop(e edit, prune bool) error
	String() string
}

func has(config document, at path) bool { return config.get(at) != "" }

// edit is one value that hush wants in a file.
type edit struct {
	path   path
	value  string // JSON; "" stands for whatever is there
	inList bool   // the value is an element of the list at path
	// unshown keeps the value out of the preview, because it was read from the file.
	unshown bool
}

func element[T any](list path, value T) edit {
	return edit{path: list, value: encode(value), inList: true}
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
	if e.inList {
		return slices.Contains(elementsOf(config, e.path), e.value)
	}
	current := config.get(e.path)
	return current != "" && (e.value == "" || current == e.value)
}

func elementsOf(config document, list path) (texts []string) {
	var elements []json.RawMessage
	_ = json.Unmarshal([]byte(config.get(list)), &elements)
	for _, element := range elements {
		texts = append(texts, string(element))
	}
	return texts
}

// verbatim is a file that hush writes whole.
type verbatim string

func (verbatim) get(path) string       { return "" }
func (verbatim) put(edit) error        { return errors.ErrUnsupported }
func (verbatim) drop(edit, bool) error { return errors.ErrUnsupported }
func (v verbatim) String() string      { return string(v) }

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
