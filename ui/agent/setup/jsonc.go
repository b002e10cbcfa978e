package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	whitespace = " \t\r\n"
	maxDepth   = 10_000
)

// jsonDocument is JSON with comments. The library finds the places, and the
// edits are made in the text, in the style of what is round them.
type jsonDocument struct {
	text string
	root hujson.Value
}

func parseJSON(text string) (document, error) {
	if tooDeep(text) {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	d := &jsonDocument{}
	err := d.load(text)
	if err != nil {
		// A file with nothing but comments, or nothing at all, is an empty object.
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newlineOf(text)
		}
		if d.load(text+"{}"+newlineOf(text)) != nil {
			return nil, err
		}
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return d, nil
}

// tooDeep spares the parser, which recurses without a limit.
func tooDeep(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return depth > maxDepth
}

func (d *jsonDocument) load(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its newline
	if err != nil {
		// The library's message quotes the file, so only its position is used.
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		return fmt.Errorf("line %d is not valid JSON", min(line, 1+strings.Count(text, "\n")))
	}
	d.text, d.root = text, root
	return nil
}

func (d *jsonDocument) String() string { return d.text }

// child is a member of an object or an element of an array.
type child struct {
	name  string
	start int // of the name, if it has one
	value *hujson.Value
}

func children(container *hujson.Value) []child {
	var found []child
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i, member := range v.Members {
			found = append(found, child{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i, element := range v.Elements {
			found = append(found, child{"", element.StartOffset, &v.Elements[i]})
		}
	}
	return found
}

// walk returns the root and then each value along a path, as far as they
// exist. Of a repeated key it takes the last, as the clients do.
func (d *jsonDocument) walk(at path) []*hujson.Value {
	trail := []*hujson.Value{&d.root}
	for depth, key := range at {
		for _, member := range slices.Backward(children(trail[depth])) {
			if member.name == key {
				trail = append(trail, member.value)
				break
			}
		}
		if len(trail) == depth+1 {
			break
		}
	}
	return trail
}

func (d *jsonDocument) get(at path) string {
	if trail := d.walk(at); len(trail) > len(at) {
		return valueOf(trail[len(at)])
	}
	return ""
}

// keys returns an object's keys in the order of the file.
func (d *jsonDocument) keys(at path) (names []string) {
	if trail := d.walk(at); len(trail) > len(at) {
		for _, member := range children(trail[len(at)]) {
			names = append(names, member.name)
		}
	}
	return names
}

func valueOf(node *hujson.Value) string {
	plain := node.Clone()
	plain.Minimize()
	return canonical(plain.Pack())
}

func (d *jsonDocument) put(e edit) error {
	trail := d.walk(e.path)
	depth, last := len(trail)-1, trail[len(trail)-1]
	switch {
	case depth == len(e.path) && !e.inList:
		return d.load(d.text[:last.StartOffset] + e.value + d.text[last.EndOffset:])
	case depth == len(e.path) && last.Value.Kind() == '[':
		return d.load(d.appended(trail, e.value))
	case depth == len(e.path):
		return fmt.Errorf("%s is not a list", e.path)
	case last.Value.Kind() != '{':
		return fmt.Errorf("%s is not an object", e.path[:depth])
	}
	member := encode(e.path[depth]) + ": "
	switch {
	case depth < len(e.path)-1:
		member += "{}"
	case e.inList:
		member += "[]"
	default:
		return d.load(d.appended(trail, member+e.value))
	}
	if err := d.load(d.appended(trail, member)); err != nil {
		return err
	}
	return d.put(e)
}

// appended returns the text with one more child in the last value of trail.
func (d *jsonDocument) appended(trail []*hujson.Value, item string) string {
	container := trail[len(trail)-1]
	siblings, closer := children(container), container.EndOffset-1
	at := len(strings.TrimRight(d.text[:closer], whitespace))
	lead, tail := "", ""
	if d.spansLines(trail) {
		newline, outer := newlineOf(d.text), d.indentAt(container.StartOffset)
		lead = newline + outer + d.indentStep()
		if len(siblings) > 0 && lineStart(d.text, siblings[0].start) > container.StartOffset {
			lead = newline + d.indentAt(siblings[0].start)
		}
		if lineEnd := strings.IndexAny(d.text[at:closer], "\r\n"); lineEnd >= 0 {
			at += lineEnd
		} else if len(siblings) == 0 {
			tail = newline + outer
		}
	} else if len(siblings) > 0 {
		lead = " "
	}
	before := d.text[:at]
	if len(siblings) > 0 {
		if last := siblings[len(siblings)-1].value; last.AfterExtra != nil {
			item += "," // this file uses trailing commas
		} else {
			before = before[:last.EndOffset] + "," + before[last.EndOffset:]
		}
	}
	return before + lead + item + tail + d.text[at:]
}

// spansLines reports whether a container has a line for each child. An empty one follows its parent.
func (d *jsonDocument) spansLines(trail []*hujson.Value) bool {
	for _, container := range slices.Backward(trail) {
		if strings.Contains(d.text[container.StartOffset:container.EndOffset], "\n") {
			return true
		} else if len(children(container)) > 0 {
			return false
		}
	}
	return true
}

func (d *jsonDocument) indentAt(offset int) string {
	line := d.text[lineStart(d.text, offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *jsonDocument) indentStep() string {
	if members := children(&d.root); len(members) > 0 {
		return cmp.Or(d.indentAt(members[0].start), "  ")
	}
	return "  "
}

func (d *jsonDocument) drop(e edit, prune bool) error {
	holder := e.path
	if !e.inList {
		holder = e.path[:len(e.path)-1]
	}
	for again := true; again; again = !e.inList && e.presentIn(d) { // a key may be repeated
		container := d.walk(holder)[len(holder)]
		siblings := children(container)
		i := len(siblings) - 1
		for e.inList && valueOf(siblings[i].value) != e.value || !e.inList && siblings[i].name != e.path[len(holder)] {
			i--
		}
		if err := d.load(d.without(container, siblings, i)); err != nil {
			return err
		}
	}
	// A section that still holds a comment is not empty.
	if left := d.walk(holder)[len(holder)]; prune && len(holder) > 0 && left.EndOffset-left.StartOffset == len("{}") {
		return d.drop(edit{path: holder}, prune)
	}
	return nil
}

// without returns the text less one child, its comma and, if it had any to itself, its lines.
func (d *jsonDocument) without(container *hujson.Value, siblings []child, i int) string {
	gone := siblings[i].value
	before, after := strings.TrimRight(d.text[:siblings[i].start], " \t"), d.text[gone.EndOffset:]
	if i < len(siblings)-1 || gone.AfterExtra != nil {
		after = string(gone.AfterExtra) + after[len(gone.AfterExtra)+len(","):]
	} else if i > 0 {
		previous := siblings[i-1].value
		comma := previous.EndOffset + len(previous.AfterExtra)
		before = before[:comma] + before[comma+1:]
	}
	// Joining lines is safe unless it would put what follows inside a // comment.
	joined := strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
	if strings.IndexAny(strings.TrimLeft(after, " \t"), "\r\n") == 0 || !strings.Contains(joined[lineStart(joined, len(joined)):], "//") {
		before = joined
	}
	if rest := strings.TrimLeft(after, whitespace); len(siblings) == 1 && len(before) == container.StartOffset+1 && rest[0] != '/' {
		after = rest
	}
	return before + after
}
