package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"hush/vault/problem"
)

// maxArguments bounds all the arguments of a call, as JSON.
const maxArguments = 1 << 20

// arguments holds those of every tool; [Tool.params] says which a tool takes.
// It is also how a result spells a call that it suggests.
type arguments struct {
	ID    string   `json:"id,omitempty"`
	Stop  bool     `json:"stop,omitempty"`
	Wait  *float64 `json:"wait,omitempty"`
	Until string   `json:"until,omitempty"`
	Find  string   `json:"find,omitempty"`

	Key     string `json:"key,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Service string `json:"service,omitempty"`
	Path    string `json:"path,omitempty"`
	Set     string `json:"set,omitempty"`
	Stage   string `json:"stage,omitempty"`
	Where   string `json:"where,omitempty"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Only    []string          `json:"only,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Stdin   string            `json:"stdin,omitempty"`
	Files   []string          `json:"files,omitempty"`
	Ask     []string          `json:"ask,omitempty"`
	As      map[string]string `json:"as,omitempty"`
	Dotenv  bool              `json:"dotenv,omitempty"`
	Real    []string          `json:"real,omitempty"`
	Allow   []string          `json:"allow,omitempty"`

	URL        string            `json:"url,omitempty"`
	Method     string            `json:"method,omitempty"`
	Headers    map[string]string `json:"headers,omitempty"`
	Header     string            `json:"header,omitempty"`
	Body       string            `json:"body,omitempty"`
	Substitute []string          `json:"substitute,omitempty"`
	User       string            `json:"user,omitempty"`

	Sets    []string `json:"sets,omitempty"`
	Capture string   `json:"capture,omitempty"`
	Why     string   `json:"why,omitempty"`
	Cwd     string   `json:"cwd,omitempty"`
}

// suggest spells a call for the agent to make.
func suggest(tool string, args arguments) string {
	encoded, _ := json.Marshal(args) // strings and booleans always encode
	return tool + " " + string(encoded)
}

// kind is the type of an argument, as an error names it.
type kind string

const (
	text    kind = "a string"
	texts   kind = "an array of strings"
	pairs   kind = "an object of strings"
	flag    kind = "true or false"
	seconds kind = "a number of seconds, 0 or more"
)

type param struct {
	name     string
	kind     kind
	about    string
	required bool
	choices  []string
}

func optional(name string, kind kind, about string, choices ...string) param {
	return param{name: name, kind: kind, about: about, choices: choices}
}

func required(name, about string) param {
	return param{name: name, kind: text, about: about, required: true}
}

// parse checks a call's arguments. Its errors quote none, since an agent may have put a value in one.
func (t Tool) parse(raw json.RawMessage) (args arguments, err error) {
	if len(raw) > maxArguments {
		return args, problem.New(fmt.Sprintf("the arguments are larger than %d MiB", maxArguments>>20), "put large data in a file, and run a command that reads it")
	}
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return args, problem.New("the arguments are not a JSON object", t.usage())
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(t.params, func(p param) bool { return p.name == name }) {
			return args, problem.New("unknown argument"+mention(name), t.usage())
		}
	}
	for _, p := range t.params {
		if fault := p.check(given[p.name]); fault != "" {
			return args, problem.New(fmt.Sprintf("the argument %q %s", p.name, fault), t.usage())
		}
	}
	if len(given) > 0 {
		err = json.Unmarshal(raw, &args)
	}
	return args, err
}

// check says what is wrong with an argument. Null and "" stand for one that was left out.
func (p param) check(raw json.RawMessage) (fault string) {
	if len(raw) == 0 || string(raw) == "null" || p.kind == text && string(raw) == `""` {
		if p.required {
			return "is required"
		}
		return ""
	}
	var values []*string
	var err error
	switch p.kind {
	case text:
		values = []*string{new("")}
		err = json.Unmarshal(raw, values[0])
	case texts:
		err = json.Unmarshal(raw, &values)
	case pairs:
		var named map[string]*string
		err = json.Unmarshal(raw, &named)
		values = slices.Collect(maps.Values(named))
	case flag:
		err = json.Unmarshal(raw, new(bool))
	case seconds:
		var number float64
		if json.Unmarshal(raw, &number) != nil || number < 0 {
			return "must be " + string(p.kind)
		}
	}
	if err != nil || slices.Contains(values, nil) {
		return "must be " + string(p.kind)
	}
	if p.choices != nil && slices.ContainsFunc(values, func(value *string) bool { return !slices.Contains(p.choices, *value) }) {
		return "takes only " + strings.Join(p.choices, " or ")
	}
	return ""
}

func (t Tool) usage() string {
	names := make([]string, len(t.params))
	for i, p := range t.params {
		names[i] = p.name
		if p.required {
			names[i] += " (required)"
		}
	}
	return t.Name + " takes " + strings.Join(names, ", ")
}

// mention quotes a mistaken name, after a space, unless it could be something other than a name.
func mention(name string) string {
	if len(name) > 24 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return ""
	}
	return fmt.Sprintf(" %q", name)
}

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() json.RawMessage {
	object := jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range t.params {
		object.Properties[p.name] = p.schema()
		object.PropertyOrder = append(object.PropertyOrder, p.name)
		if p.required {
			object.Required = append(object.Required, p.name)
		}
	}
	encoded, _ := json.Marshal(object) // a schema always encodes
	return encoded
}

func (p param) schema() *jsonschema.Schema {
	element := &jsonschema.Schema{Type: "string"}
	for _, choice := range p.choices {
		element.Enum = append(element.Enum, choice)
	}
	schema := element
	switch p.kind {
	case texts:
		schema = &jsonschema.Schema{Type: "array", Items: element}
	case pairs:
		schema = &jsonschema.Schema{Type: "object", AdditionalProperties: element}
	case flag:
		schema = &jsonschema.Schema{Type: "boolean"}
	case seconds:
		schema = &jsonschema.Schema{Type: "number"}
	}
	schema.Description = p.about
	return schema
}
