package reads

import (
	"cmp"
	"reflect"
	"strings"

	"hush/scan/lex"
)

// maxPrefixes bounds the names that one field may have through nested structures.
const maxPrefixes = 16

// structTags reads Go's `env:"FOO"` tags, under the prefixes that enclosing fields in this file add.
func structTags(c *code) {
	t := c.t
	prefixed := map[string][]int{} // the tags that give a prefix to each type
	global := ""
	for i := range t {
		if t[i].Kind == lex.String && tagPrefix(t[i].Text) != "" {
			prefixed[t.word(i-1)] = append(prefixed[t.word(i-1)], i)
		}
		if t[i].Text == "Prefix" && t.code(t.up(i)-1) == "Options" {
			global = t.literal(i + 2)
		}
	}
	for i := range t {
		if t[i].Kind != lex.String || t.code(t.up(i)-1) != "struct" {
			continue
		}
		tag := reflect.StructTag(t[i].Text)
		name, options, _ := strings.Cut(cmp.Or(tag.Get("env"), tag.Get("envconfig")), ",")
		if key := tag.Get("mapstructure"); name == "" && isUpperName(key) && c.has("AutomaticEnv") { // viper's
			name = key
		}
		if name == "" {
			continue
		}
		required := strings.Contains(options, "required") || strings.Contains(options, "notEmpty") || tag.Get("required") == "true"
		_, demanded := tag.Lookup("env-required")
		defaulted := strings.Contains(strings.ToLower(t[i].Text), "default")
		for _, prefix := range c.prefixes(t.up(i), prefixed, 3) {
			c.add(global+prefix+name, c.offset(i), (required || demanded) && !defaulted)
		}
	}
}

func tagPrefix(text string) string {
	if !strings.Contains(text, "refix") {
		return ""
	}
	tag := reflect.StructTag(text)
	_, option, _ := strings.Cut(tag.Get("env"), "prefix=")
	option, _, _ = strings.Cut(option, ",")
	return cmp.Or(tag.Get("envPrefix"), tag.Get("env-prefix"), tag.Get("envprefix"), option)
}

// prefixes returns what is put before the names in the structure that opens at brace.
func (c *code) prefixes(brace int, prefixed map[string][]int, depth int) (all []string) {
	t := c.t
	tags := prefixed[t.word(brace-2)]
	if inline := t.code(t.up(brace)-1) == "struct"; inline {
		tags = []int{t.after(brace)}
	}
	for _, tag := range tags {
		if depth == 0 || len(all) >= maxPrefixes {
			break
		}
		for _, outer := range c.prefixes(t.up(tag-1), prefixed, depth-1) {
			all = append(all, outer+tagPrefix(t.literal(tag)))
		}
	}
	if all == nil {
		return []string{""}
	}
	return all
}
