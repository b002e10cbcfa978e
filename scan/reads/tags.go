package reads

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"strings"
	"sync"
)

// structTags notes Go's `env:"FOO"` tags, and the prefixes that enclosing fields add. A type's label is
// folder/Name, or package.Name from outside. A package's own label stands for the prefix that its package gives to the parser.
func structTags(c *code) {
	t := c.t
	folder := path.Dir(c.file) + "/"
	derived := sync.OnceValue(c.derivedPrefix)
	for i := range t {
		if t[i].Text == "Prefix" && t.code(t.up(i)-1) == "Options" && mentionsEnv(t.code(t.up(i)-3)) || t[i].Text == "PrefixLookuper" {
			c.bind(binding{label: "package " + folder, prefix: cmp.Or(t.literal(i+2), c.texts[t.word(i+2)])})
		}
		if t.literal(i) == "" || t.code(t.up(i)-1) != "struct" {
			continue
		}
		tag := reflect.StructTag(t[i].Text)
		if prefix := tagPrefix(tag); prefix != "" {
			inner := folder + t.word(i-1)
			if t.code(i-1) == "}" {
				inner = c.structName(t.before(i - 1))
			} else if t.code(i-2) == "." {
				inner = t.word(i-3) + "." + t.word(i-1)
			}
			c.bind(binding{label: inner, outer: c.structName(t.up(i)), prefix: prefix})
		}
		name, options, _ := strings.Cut(cmp.Or(tag.Get("env"), tag.Get("envconfig")), ",")
		if key := tag.Get("mapstructure"); name == "" && isUpperName(key) {
			c.label(viperAutomatic, c.read(key, c.offset(i), Optional))
		}
		if name == "" && tag.Get("split_words") == "true" { // envconfig's
			name = strings.ToUpper(derived() + strings.Join(wordsOf(t.word(t.lineStart(i))), "_"))
		}
		if !isName(name) {
			continue
		}
		required := strings.Contains(options, "required") || strings.Contains(options, "notEmpty") || tag.Get("required") == "true"
		demanded, given := tag.Lookup("env-required")
		defaulted := strings.Contains(options, "default=") || strings.Contains(t[i].Text, `efault:"`)
		need := Optional
		if !defaulted {
			need = max(NoDefault, requiredIf(required || given && demanded != "false"))
		}
		c.labelled = append(c.labelled, labelledRead{c.read(name, c.offset(i), need), c.structName(t.up(i)), true})
	}
}

// derivedPrefix returns what envconfig.Process puts before a name that it derives. One in a tag works without it.
func (c *code) derivedPrefix() string {
	for i := range c.t {
		if c.t[i].Text == "envconfig" && c.t.is(i+2, "Process", "MustProcess") && c.t.literal(i+4) != "" {
			return c.t.literal(i+4) + "_"
		}
	}
	return ""
}

// structName spells the type whose fields open at brace. One that is declared in a field has only its place.
func (c *code) structName(brace int) string {
	if c.t.code(c.t.up(brace)-1) == "struct" {
		return fmt.Sprint(c.file, ":", brace)
	}
	return path.Dir(c.file) + "/" + c.t.word(brace-2)
}

func tagPrefix(tag reflect.StructTag) string {
	if !strings.Contains(string(tag), "refix") {
		return ""
	}
	_, option, _ := strings.Cut(tag.Get("env"), "prefix=")
	option, _, _ = strings.Cut(option, ",")
	return cmp.Or(tag.Get("envPrefix"), tag.Get("env-prefix"), tag.Get("envprefix"), option)
}
