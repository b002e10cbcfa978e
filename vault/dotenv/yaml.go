package dotenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"hush/vault/varname"
)

const maxYAML = 4 << 20

// isYAML tells YAML from a .env file, in which "NAME: value" is allowed too, by
// a line that opens a nested block.
func isYAML(first, text string) bool {
	if first == "---" {
		return true
	}
	if name := varname.Length(first); name == 0 || !strings.HasPrefix(first[name:], ":") {
		return false
	}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		value = strings.TrimSpace(value)
		opens := strings.Trim(value, "|>+-") == "" || strings.HasPrefix(value, "'") && strings.Contains(value[1:], "''")
		if varname.Valid(name) && strings.Contains(line, ":") && opens {
			return true
		}
	}
	return false
}

// readYAML reads YAML as the JSON that says the same on the same lines.
func readYAML(found *collector, text string) error {
	if len(text) > maxYAML {
		return lineError(1, fmt.Sprintf("this YAML is larger than %d MiB", maxYAML>>20), "export it as JSON")
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			// The library's message may quote the input, so only its position is used.
			line := 1
			_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
			return lineError(line, "not valid YAML", "look at the indentation and the quotes there")
		}
		switch root := document.Content[0]; {
		case root.Tag == "!!null":
		case root.Kind == yaml.ScalarNode:
			return lineError(root.Line, "expected NAME: value in this YAML", "put a space after the colon")
		default:
			out := jsonWriter{line: 1}
			out.write(root)
			if out.Len() > maxFile {
				return lineError(root.Line, "this YAML is too large once its aliases are filled in", "export it as JSON")
			}
			if err := readJSON(found, out.String()); err != nil {
				return err
			}
		}
	}
}

type jsonWriter struct {
	strings.Builder
	line int
}

func (w *jsonWriter) write(node *yaml.Node) {
	for ; w.line < node.Line; w.line++ {
		w.WriteByte('\n')
	}
	switch {
	case w.Len() > maxFile:
	case node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode:
		w.write(node.Alias)
	case node.Kind == yaml.ScalarNode && node.Tag == "!!null":
		w.WriteString("null")
	case node.Kind == yaml.ScalarNode:
		text, _ := json.Marshal(node.Value) // as written: 0123 and no are not converted
		w.Write(text)
	case node.Kind == yaml.MappingNode:
		w.collection(node, "{}", ",:")
	default:
		w.collection(node, "[]", ",")
	}
}

func (w *jsonWriter) collection(node *yaml.Node, brackets, separators string) {
	w.WriteByte(brackets[0])
	for i, child := range node.Content {
		if i > 0 {
			w.WriteByte(separators[i%len(separators)])
		}
		w.write(child)
	}
	w.WriteByte(brackets[1])
}
