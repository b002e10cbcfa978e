package reads

import (
	"slices"
	"strings"
)

var loops = []string{"for", "foreach", "forEach", "each", "each_key", "each_pair", "each_value", "map", "filter", "reduce", "select", "reject"}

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

// loopNames returns the names that the word at use runs through, if its loop is
// over the keys or values of a dictionary, or over the words of Ruby's %w[].
func (c *code) loopNames(use int) (names []Read) {
	t := c.t
	for i := max(0, use-near); i < use && names == nil; i++ {
		if t.word(i) != t.word(use) {
			continue
		}
		from, to := t.lineStart(i), i+1
		for to < min(use, i+near) && !t.at(to).First {
			to++
		}
		if t.find(from, to, loops...) < 0 {
			continue
		}
		values := t.is(i-1, ",", "=>") || t.code(t.find(from, to, "values", "each_value")-1) == "."
		for j := from; j < to && names == nil; j++ {
			if at := c.declaration(t.word(j)); at >= 0 && at < from {
				names = c.namesIn(t.find(at, at+near, "=", ":=")+1, values)
			} else if t.is(j+2, loops...) {
				names = c.namesIn(j, values)
			}
		}
	}
	return names
}

// namesIn returns the upper-case keys or values of the dictionary at i, or the words of a string.
func (c *code) namesIn(i int, values bool) (names []Read) {
	t := c.t
	add := func(name string, at int) {
		if isUpperName(name) {
			names = append(names, c.read(name, c.offset(at), Optional))
		}
	}
	for word := range strings.FieldsSeq(t.literal(i)) {
		if c.src[c.offset(i)] == '%' {
			add(word, i)
		}
	}
	if t.code(i) == "map" { // map[string]T{
		i = t.find(i, i+12, "{")
	}
	for key := i + 1; t.is(i, "{", "[") && key < t.after(i)-1 && len(names) < far; key = t.itemEnd(key) + 1 {
		switch {
		case !t.is(key+1, ":", "=>"):
		case values:
			add(t.literal(key+2), key+2)
		default:
			add(t.at(key).Text, key)
		}
	}
	return names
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
