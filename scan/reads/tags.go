package reads

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"strings"
	"sync"
)

// maxPrefixes bounds the names that one field may have through nested structures.
const maxPrefixes = 16

// nesting is a field that puts a prefix before the names in its type. A type
// is spelled folder/Name, or package.Name from outside; a folder alone stands
// for the prefix that its package gives to the parser.
type nesting struct{ inner, outer, prefix string }

// structTags notes Go's `env:"FOO"` tags, and the prefixes that enclosing fields add.
func structTags(c *code) {
	t := c.t
	folder := path.Dir(c.file) + "/"
	derived := sync.OnceValue(c.derivedPrefix)
	for i := range t {
		if t[i].Text == "Prefix" && t.code(t.up(i)-1) == "Options" && mentionsEnv(t.code(t.up(i)-3)) {
			c.nestings = append(c.nestings, nesting{inner: folder, prefix: strings.Clone(t.literal(i + 2))})
		}
		if t[i].Text == "PrefixLookuper" {
			c.nestings = append(c.nestings, nesting{inner: folder, prefix: strings.Clone(t.literal(i + 2))})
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
			c.nestings = append(c.nestings, nesting{inner, c.structName(t.up(i)), strings.Clone(prefix)})
		}
		name, options, _ := strings.Cut(cmp.Or(tag.Get("env"), tag.Get("envconfig")), ",")
		if key := tag.Get("mapstructure"); name == "" && isUpperName(key) && c.has("AutomaticEnv") { // viper's
			name = key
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
		read := c.read(name, c.offset(i), (required || given && demanded != "false") && !defaulted)
		read.Bare = !read.Required && !defaulted
		c.tags = append(c.tags, labelledRead{read, c.structName(t.up(i))})
	}
}

// derivedPrefix returns what envconfig.Process puts before a name that it derives. One in a tag works without it.
func (c *code) derivedPrefix() string {
	for i := range c.t {
		if c.t[i].Text == "envconfig" && c.t.is(i+2, "Process MustProcess") && c.t.literal(i+4) != "" {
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

// prefixes returns what is put before the names in a type.
func (t tree) prefixes(structure string, depth int) (all []string) {
	folder, name := path.Split(structure)
	for _, key := range [...]string{structure, path.Base(folder) + "." + name} {
		for _, field := range t.nestings[key] {
			if depth == 0 || len(all) >= maxPrefixes || field.outer == "" {
				break
			}
			for _, outer := range t.prefixes(field.outer, depth-1) {
				all = append(all, outer+field.prefix)
			}
		}
	}
	if all != nil {
		return all
	}
	if global := t.nestings[cmp.Or(folder, "./")]; global != nil {
		return []string{global[0].prefix}
	}
	return []string{""}
}
