package reads

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxAncestry is how many of a class's ancestors are followed further.
const maxAncestry = 6

// settingsClass is a Python class, which holds settings if it descends from pydantic's BaseSettings.
type settingsClass struct {
	name, file string
	bases      []string
	config     map[string]string // what it sets itself, such as env_prefix
	fields     []settingsField
}

type settingsField struct {
	Read
	kind    string // the name of its type
	aliased bool   // Name is the variable's whole name
}

// settingsClasses notes a file's classes. Their ancestors may be in other files.
func settingsClasses(c *code) {
	t := c.t
	for i := range t {
		if t[i].Text != "class" || t.code(i+2) != "(" || t[i].Indent > 16 {
			continue
		}
		class := settingsClass{name: strings.Clone(t.word(i + 1)), file: c.file, config: map[string]string{}}
		body, end := t.after(i+2)+1, t.blockEnd(i)
		for j := i + 3; j < min(body, i+near); j++ {
			if t.word(j) != "" && t.is(j+1, ",", ")") && t.code(j-1) != "=" {
				class.bases = append(class.bases, strings.Clone(t.word(j)))
			}
		}
		for j := i; j < end; j++ {
			switch key := t[j].Text; key {
			case "env_prefix", "env_nested_delimiter", "case_sensitive":
				class.config[strings.Clone(key)] = strings.Clone(t.at(j + 2).Text)
			}
			if j >= body && t[j].First && t[j].Indent == t[body].Indent && t.up(j) < body && t.code(j+1) == ":" {
				class.fields = append(class.fields, c.settingsFields(j)...)
			}
		}
		c.classes = append(c.classes, class)
	}
}

// settingsFields returns the field declared at i, once for each name that it answers to.
func (c *code) settingsFields(i int) (fields []settingsField) {
	t := c.t
	name := t.word(i)
	if name == "" || name[0] == '_' || oneOf(name, "model_config", "else", "try") || t.code(i+2) == "ClassVar" {
		return nil
	}
	end := t.nearBlockEnd(i)
	required := true
	for j := i + 2; j < end; j = t.after(j) {
		if t.code(j) == "=" {
			call := t.find(j+1, j+4, "Field")
			required = call >= 0 && (t.is(call+2, ".", ")") || t.code(call+3) == "=")
		}
	}
	if given := t.find(i+2, end, "default", "default_factory"); given >= 0 && t.code(given+2) != "." {
		required = false
	}
	field := func(name string, aliased bool) settingsField {
		return settingsField{c.read(name, c.offset(i), requiredIf(required && fields == nil)), strings.Clone(t.word(i + 2)), aliased}
	}
	alias := t.find(i+2, end, "validation_alias")
	if alias < 0 {
		alias = t.find(i+2, end, "alias", "env")
	}
	if alias < 0 || t.code(alias+1) != "=" {
		return append(fields, field(name, false))
	}
	for j := alias + 2; j < t.itemEnd(alias); j++ {
		if t.literal(j) != "" {
			fields = append(fields, field(t.literal(j), true))
		}
	}
	return fields
}

// class returns the class that a name means to another, which is the nearest of that name.
func (t tree) class(name string, from *settingsClass) *settingsClass {
	others := slices.DeleteFunc(slices.Clone(t.classes[name]), func(class *settingsClass) bool { return class == from })
	if len(others) == 0 {
		return nil
	}
	closeness := func(class *settingsClass) int { return sharedLength(class.file, from.file) }
	return slices.MaxFunc(others, func(a, b *settingsClass) int { return cmp.Compare(closeness(a), closeness(b)) })
}

// ancestry returns a class and its ancestors, nearest first, and whether BaseSettings is among them.
func (t tree) ancestry(class *settingsClass) (line []*settingsClass, settings bool) {
	line = append(line, class)
	for i := 0; i < min(len(line), maxAncestry); i++ {
		for _, base := range line[i].bases {
			settings = settings || strings.HasSuffix(base, "BaseSettings")
			if parent := t.class(base, line[i]); parent != nil && !slices.Contains(line, parent) {
				line = append(line, parent)
			}
		}
	}
	return line, settings
}

// settingsReads returns the variables that a class reads, if it holds settings.
func (t tree) settingsReads(class *settingsClass) (reads []Read) {
	if len(class.fields) == 0 {
		return nil
	}
	line, settings := t.ancestry(class)
	if !settings {
		return nil
	}
	config := map[string]string{}
	for _, ancestor := range slices.Backward(line) {
		maps.Copy(config, ancestor.config)
	}
	add := func(field settingsField, prefix string) {
		if !field.aliased {
			field.Name = prefix + field.Name
		}
		if config["case_sensitive"] != "True" {
			field.Name = strings.ToUpper(field.Name)
		}
		if isName(field.Name) {
			reads = append(reads, field.Read)
		}
	}
	for _, field := range class.fields {
		inner := t.class(field.kind, class)
		if inner == nil || len(inner.fields) == 0 {
			add(field, config["env_prefix"])
		} else if _, own := t.ancestry(inner); !own && config["env_nested_delimiter"] != "" {
			for _, part := range inner.fields {
				part.Need = min(part.Need, field.Need)
				add(part, config["env_prefix"]+field.Name+config["env_nested_delimiter"])
			}
		}
	}
	return reads
}
