package dotenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"hush/vault/problem"
	"hush/vault/shell"
	"hush/vault/varname"
)

// FormatEnv returns a .env file that [Read] gives back unchanged. A shell that
// sources it runs nothing.
func FormatEnv(entries []Entry) ([]byte, error) {
	if err := checkExport(entries); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, entry := range entries {
		lines := assignment(entry)
		if back, err := Read(strings.NewReader(lines)); err != nil || back.Entries[0].Value != entry.Value {
			return nil, problem.New("a .env file cannot hold the value of "+entry.Name, "export the set as JSON")
		}
		out.WriteString(lines)
	}
	return withinLimit(out.Bytes())
}

func assignment(entry Entry) string {
	name, value := entry.Name, entry.Value
	start := name + "="
	if wordLength(name) < len(name) || name[0] <= '9' {
		// A shell would take the line for a command, since the name is no identifier.
		start = "export " + start
	}
	if !strings.Contains(value, "\r\n") && (!strings.Contains(value, "\n") || !strings.HasSuffix(value, `\`)) {
		return start + shell.Quote(value) + "\n"
	}
	// Single quotes cannot hold this value.
	return start + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\r", `\r`, "`", "\\`").Replace(value) + "\"\n"
}

// FormatJSON returns a flat object that [Read] gives back unchanged.
func FormatJSON(entries []Entry) ([]byte, error) {
	if err := checkExport(entries); err != nil {
		return nil, err
	}
	object := make(map[string]string, len(entries))
	for _, entry := range entries {
		object[entry.Name] = entry.Value
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(object); err != nil {
		return nil, err
	}
	members, _ := splitJSON(out.String())
	if back, err := unwrap(members, 1); err != nil || len(back) != len(members) || len(back) > 0 && &back[0] != &members[0] {
		return nil, problem.New("as JSON, this set would be read back as another tool's reply", "export the set as a .env file")
	}
	return withinLimit(out.Bytes())
}

func checkExport(entries []Entry) error {
	seen := make(map[string]bool, len(entries))
	for i, entry := range entries {
		switch {
		case !varname.Valid(entry.Name) || seen[entry.Name]:
			return problem.New(fmt.Sprintf("name %d is repeated or not valid", i+1), "rename that secret")
		case !utf8.ValidString(entry.Value) || strings.Contains(entry.Value, "\x00"):
			return problem.New(entry.Name+" is binary, and an export is text", "store it as base64, or make a backup instead")
		}
		seen[entry.Name] = true
	}
	return nil
}

func withinLimit(file []byte) ([]byte, error) {
	if len(file) > maxFile {
		return nil, problem.New(fmt.Sprintf("the export would be larger than the %d MiB that import reads", maxFile>>20), "make a backup instead")
	}
	return file, nil
}
