package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const maxEvent = 64 << 20

// event is what a client sends. Copilot names its fields in camel case, and no event.
type event struct {
	Name    string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Mode    string          `json:"permission_mode"`
	Prompt  *string         `json:"prompt"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Result  json.RawMessage `json:"tool_response"`
	Batch   []struct {
		Result json.RawMessage `json:"tool_response"`
	} `json:"tool_calls"`

	CopilotSession string          `json:"sessionId"`
	CopilotSource  string          `json:"source"`
	CopilotTool    string          `json:"toolName"`
	CopilotInput   json.RawMessage `json:"toolArgs"`
	CopilotResult  json.RawMessage `json:"toolResult"`
}

var (
	errMalformed = errors.New("the client sent something that is not a hook's JSON")
	errHuge      = errors.New("the client sent more than 64 MiB")
)

func readAll(stdin io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxEvent+1))
	if len(data) > maxEvent {
		_, _ = io.Copy(io.Discard, stdin) // a client may take a broken pipe badly
		return nil, errHuge
	}
	return data, err
}

func readEvent(stdin io.Reader) (e event, err error) {
	data, err := readAll(stdin)
	if err != nil {
		return e, err
	}
	// The library's message would quote the input.
	if json.Unmarshal(data, &e) != nil {
		return event{}, errMalformed
	}
	e.Session, e.Tool = cmp.Or(e.Session, e.CopilotSession), cmp.Or(e.Tool, e.CopilotTool)
	if e.Input == nil {
		e.Input = e.CopilotInput
	}
	if e.Result == nil {
		e.Result = e.CopilotResult
	}
	return e, nil
}

// input is the arguments of a client's file and shell tools, under all the names that they have.
type input struct {
	path, command, patch string
	written              []string
}

func (e event) input() (in input) {
	raw := e.Input
	var text string
	if json.Unmarshal(raw, &text) == nil { // Copilot sends a patch, or JSON, as a string
		raw, in.patch = []byte(text), text
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(raw, &fields)
	first := func(names ...string) (value string) {
		for _, name := range names {
			if json.Unmarshal(fields[name], &value) == nil && value != "" {
				break
			}
		}
		return value
	}
	in.path = first("file_path", "filePath", "notebook_path", "absolute_path", "dir_path", "path")
	in.command, in.patch = first("command", "cmd"), cmp.Or(first("patchText", "patch", "input"), in.patch)
	if in.path == "" {
		return in
	}
	for _, name := range []string{"content", "file_text", "new_string", "newString", "new_str", "new_source"} {
		if fields[name] != nil {
			in.written = append(in.written, first(name))
		}
	}
	var edits []json.RawMessage
	_ = json.Unmarshal(fields["edits"], &edits)
	for _, edit := range edits {
		fields = nil
		_ = json.Unmarshal(edit, &fields)
		in.written = append(in.written, first("new_string", "newString", "newText"))
	}
	return in
}

// result is a tool's result. Its strings, keys too, can be replaced while its shape stays.
type result struct {
	root  hujson.Value
	nodes []*hujson.Value
	texts []string
}

// parseResult takes JSON that the standard library has accepted, which limits its depth.
func parseResult(raw []byte) (*result, error) {
	r := &result{}
	var err error
	if r.root, err = hujson.Parse(raw); err != nil {
		return nil, errMalformed
	}
	for node := range r.root.All() {
		if literal, ok := node.Value.(hujson.Literal); ok && (literal.Kind() == '"' || literal.Kind() == '0') {
			r.nodes, r.texts = append(r.nodes, node), append(r.texts, literal.String())
		}
	}
	return r, nil
}

func (r *result) with(texts []string) json.RawMessage {
	for i, node := range r.nodes {
		if texts[i] != r.texts[i] {
			node.Value = hujson.String(texts[i])
		}
	}
	return r.root.Pack()
}

// textOf returns what the model would have read of a result, for a client that takes only text in its place.
func textOf(raw json.RawMessage) string {
	raw = bytes.TrimSpace(raw)
	var text string
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case json.Unmarshal(raw, &text) == nil:
		return text
	case json.Unmarshal(raw, &list) == nil:
		var parts []string
		for _, part := range list {
			parts = append(parts, textOf(part))
		}
		return strings.Join(parts, "\n")
	case json.Unmarshal(raw, &fields) == nil:
		names := []string{"llmContent", "response_parts", "functionResponse", "response", "output", "error", "content", "text"}
		if i := slices.IndexFunc(names, func(name string) bool { return fields[name] != nil }); i >= 0 {
			return textOf(fields[names[i]])
		}
	}
	return string(raw)
}
