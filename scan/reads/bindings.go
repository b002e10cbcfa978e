package reads

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// The labels of viper's keys: those that BindEnv ties to the environment, and those that only AutomaticEnv does.
const (
	viperBound     = "viper.BindEnv"
	viperAutomatic = "viper.AutomaticEnv"
)

// viperKeys notes the keys that Go's viper looks for in the environment, and the prefix that it gives them.
func viperKeys(c *code) {
	t := c.t
	if !c.has("viper") {
		return
	}
	prefix, automatic := "", false
	for i := range t {
		if t.code(i-1) != "." || t.code(i+1) != "(" {
			continue
		}
		method, key := t.word(i), cmp.Or(t.literal(i+2), c.texts[t.word(i+2)])
		name := strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(key, ".", "_"), "-", "_"))
		onViper := t.is(i-2, "v", "vp") || strings.HasSuffix(t.word(i-2), "iper")
		switch {
		case method == "AutomaticEnv":
			automatic = true
		case !isName(name):
		case method == "SetEnvPrefix":
			prefix = name + "_"
			c.bind(binding{label: viperBound, prefix: prefix})
		case oneOf(method, "BindEnv", "MustBindEnv") && t.code(i+3) == ")", onViper && strings.HasPrefix(method, "Get") && isUpperName(key):
			c.labelled = append(c.labelled, labelledRead{c.read(name, c.offset(i+2), Optional), viperBound, true})
		case oneOf(method, "SetDefault", "BindPFlag"), onViper && strings.HasPrefix(method, "Get"):
			c.label(viperAutomatic, c.read(name, c.offset(i+2), Optional))
		}
	}
	if automatic {
		c.bind(binding{label: viperAutomatic, prefix: prefix})
	}
}

var nameof = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`nameof\((?:\w+\.)*(\w+)\)`) })

// withoutNameof turns C#'s nameof(A.B) into the "B" that it means.
func withoutNameof(source []byte) []byte { return nameof().ReplaceAll(source, []byte(`"$1"`)) }

// optionClasses notes the properties of C# classes, and the sections of the configuration that classes are bound to.
func optionClasses(c *code) {
	t := c.t
	for i := range t {
		switch class := t.up(i); {
		case t.is(i, "GetSection", "GetRequiredSection", "BindConfiguration") && t.code(i+1) == "(" && t.code(t.before(i-2)-1) != "GetSection":
			c.section(i)
		case t.code(i) == "GetConnectionString" && t.literal(i+2) != "":
			c.add("ConnectionStrings__"+t.literal(i+2), c.offset(i), NoDefault)
		case t.code(i+1) == "{" && t.code(i+2) == "get" && t.find(i, t.after(i+1), "set", "init") >= 0:
			c.property(t.word(t.find(t.lineStart(class), class, "class", "record")+1), i)
		case t.code(class) == "(" && t.find(class-3, class-1, "record") >= 0 && t.is(i+1, ",", ")", "=") && (t.word(i-1) != "" || t.code(i-1) == "?"):
			c.property(t.word(class-1), i) // a positional record's parameter
		}
	}
}

// property notes the property that is named at i, after its type.
func (c *code) property(owner string, i int) {
	t := c.t
	switch kind := cmp.Or(t.word(i-1), t.word(i-2)); { // before any ?
	case t.is(i-1, ">", "]") || t.is(i-2, ">", "]") && t.code(i-1) == "?": // its items are numbered
	case kind != "" && isUpper(kind[0]) && !oneOf(kind, "Uri", "TimeSpan", "Guid", "String"):
		c.bind(binding{label: kind, outer: owner, prefix: t.word(i) + "__"})
	default:
		c.label(owner, c.read(t.word(i), c.offset(i), Optional))
	}
}

// section handles the GetSection at i, and what its statement does with the section.
func (c *code) section(i int) {
	t := c.t
	prefix, end := "", i-1
	for t.code(end) == "." && t.is(end+1, "GetSection", "GetRequiredSection", "BindConfiguration") {
		last := t.after(end+2) - 2
		key := cmp.Or(t.literal(last), c.texts[t.word(last)])
		if key == "" && t.code(last-1) == "." { // a constant of the class, by custom its own name
			key = strings.TrimSuffix(strings.TrimSuffix(t.word(last-2), "Options"), "Settings")
		}
		prefix, end = prefix+strings.ReplaceAll(key, ":", "__")+"__", last+2
	}
	start := t.lineStart(i)
	generic := t.find(start, t.nearBlockEnd(start), "Get", "Configure", "AddOptions", "AddOptionsWithValidateOnStart")
	switch key := t.skipTypes(end + 2); {
	case !isName(prefix) || prefix[0] == '_':
	case t.code(end) == "[" && t.literal(end+1) != "":
		c.add(prefix+t.literal(end+1), c.offset(i), NoDefault)
	case t.code(end+1) == "GetValue" && t.literal(key+1) != "":
		c.add(prefix+t.literal(key+1), c.offset(i), Optional)
	case t.code(end+1) == "Value", t.code(end+1) == "Get" && t.is(end+3, "string", "int", "bool"):
		c.add(strings.TrimSuffix(prefix, "__"), c.offset(i), NoDefault)
	case t.code(generic+1) == "<":
		c.bind(binding{label: t.word(t.skipTypes(generic+1) - 2), prefix: prefix})
	case t.code(end+1) == "Bind" && t.code(c.declaration(t.word(end+3))+2) == "new":
		c.bind(binding{label: t.word(c.declaration(t.word(end+3)) + 3), prefix: prefix})
	default:
		c.addPrefix(prefix, c.offset(i))
	}
}
