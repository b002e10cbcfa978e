package agent

import (
	"encoding/json"
	"testing"
)

func TestEachArgumentTakesTheTypeThatItsSchemaDeclares(t *testing.T) {
	samples := map[string]string{"string": `"a"`, "array": `["a"]`, "object": `{"a": "b"}`, "boolean": "true", "number": "2"}
	for _, tool := range Tools() {
		for _, p := range tool.params {
			p.choices = nil
			declared := p.schema().Type
			if fault := p.check(json.RawMessage(samples[declared])); fault != "" || samples[declared] == "" {
				t.Errorf("%s declares %s as %s, but it %s", tool.Name, p.name, declared, fault)
			}
		}
	}
}
