package reads

import (
	"slices"
	"strings"
)

// declaration returns the index of the first name in the file that is given a value or a body, or -1.
func (c *code) declaration(name string) int {
	if c.declared == nil {
		t := c.t
		c.declared = map[string]int{}
		for i := range slices.Backward(t) {
			if at := t.assigned(i); at >= 0 {
				c.declared[t.word(at)] = at
			} else if t.code(i-1) == "function" {
				c.declared[t.word(i)] = i
			}
		}
	}
	if at, found := c.declared[name]; found && name != "" {
		return at
	}
	return -1
}

// optionRows reads `{ doc: "...", env: "FOO", default: 1 }`, as convict and its like describe an option.
func optionRows(c *code) {
	t := c.t
	for i := range len(t) - 1 {
		if t[i+1].Text != ":" || !mentionsEnv(t[i].Text) || !t.is(i, "env", "Env", "envVar", "EnvVar", "envKey", "EnvKey", "envName", "EnvName") || t.code(t.up(i)) != "{" {
			continue
		}
		described, defaulted := false, false
		for key := t.up(i) + 1; key < min(t.after(t.up(i)), t.up(i)+far); key = t.itemEnd(key) + 1 {
			described = described || t.is(key, "doc", "schema", "format", "Usage")
			defaulted = defaulted || t.is(key, "default", "defaultValue", "required", "Default", "DefaultValue", "Required")
		}
		items := []int{i + 2}
		if t.code(i+2) == "[" {
			items = c.items(i + 2)
		}
		for _, item := range items {
			// A single word beside a default may be the name of a stage.
			if name := t.literal(item); isUpperName(name) && (described || defaulted && strings.Contains(name, "_")) {
				c.add(name, c.offset(item), Optional)
			}
		}
	}
}
