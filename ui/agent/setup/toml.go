package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlDocument is edited by whole statements, which the library finds.
type tomlDocument struct {
	text       string // ends in a newline, unless it is empty
	added      string // the final newline that the file lacked
	values     map[string]any
	statements []statement
}

// statement is a [table] header or a key = value.
type statement struct {
	path       path // in full
	header     bool
	start, end int
}

func parseTOML(text string) (document, error) {
	d := &tomlDocument{}
	if text != "" && !strings.HasSuffix(text, "\n") {
		d.added = newlineOf(text)
	}
	return d, d.load(text + d.added)
}

func (d *tomlDocument) load(text string) error {
	values := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &values); err != nil {
		// The library's message quotes the file, so only its position is used.
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return fmt.Errorf("line %d is not valid TOML", line)
		}
		return errors.New("it is not valid TOML")
	}
	d.text, d.values, d.statements = text, values, nil
	var parser unstable.Parser
	var table path
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue, start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
		for keys := node.Key(); keys.Next(); {
			s.path = append(s.path, string(keys.Node().Data))
			if s.header {
				s.start, s.end = int(keys.Node().Raw.Offset), int(keys.Node().Raw.Offset)
			}
		}
		if s.header {
			table = s.path
		} else {
			s.path = table.with(s.path...)
		}
		d.statements = append(d.statements, s)
	}
	return nil
}

func (d *tomlDocument) String() string { return strings.TrimSuffix(d.text, d.added) }

func (d *tomlDocument) get(at path) string {
	var value any = d.values
	for _, key := range at {
		table, _ := value.(map[string]any)
		value = table[key]
		if value == nil {
			return ""
		}
	}
	return encode(value)
}

// put writes strings, numbers and lists of strings, which JSON and TOML spell alike.
func (d *tomlDocument) put(e edit) error {
	table := e.path[:len(e.path)-1]
	newline := newlineOf(d.text)
	line := dotted(e.path[len(table):]) + " = " + e.value
	text := "[" + dotted(table) + "]" + newline + line + newline
	if len(table) == 0 {
		text = line + newline + d.text
	} else if d.text != "" {
		text = d.text + newline + text
	}
	inTable := len(table) == 0
	for _, s := range d.statements {
		if s.header {
			inTable = slices.Equal(s.path, table)
		}
		if inTable && slices.Equal(s.path, e.path) {
			text = d.text[:s.start] + line + d.text[s.end:]
			break
		} else if inTable {
			text = d.text[:d.lineEnd(s)] + line + newline + d.text[d.lineEnd(s):]
		}
	}
	if d.load(text) != nil || !e.presentIn(d) {
		return notATable(table)
	}
	return nil
}

func dotted(keys path) string {
	var quoted []string
	for _, key := range keys {
		if strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			key = encode(key)
		}
		quoted = append(quoted, key)
	}
	return strings.Join(quoted, ".")
}

func (d *tomlDocument) drop(e edit, _ bool) error {
	text := d.text
	for _, s := range slices.Backward(d.statements) {
		if len(s.path) < len(e.path) || !slices.Equal(s.path[:len(e.path)], e.path) {
			continue
		}
		before := text[:lineStart(text, s.start)]
		if newline := newlineOf(d.text); s.header && strings.HasSuffix(before, "\n"+newline) {
			before = strings.TrimSuffix(before, newline)
		}
		text = before + text[d.lineEnd(s):]
	}
	if d.load(text) != nil || e.presentIn(d) {
		return notATable(e.path)
	}
	return nil
}

func (d *tomlDocument) lineEnd(s statement) int {
	return s.end + strings.IndexByte(d.text[s.end:], '\n') + 1
}

func notATable(table path) error {
	return fmt.Errorf("%s can only be changed as a table of its own, headed [%[1]s]", table)
}
