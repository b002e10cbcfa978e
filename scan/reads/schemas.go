package reads

import (
	"path"
	"slices"
	"strings"

	"hush/scan/lex"
)

// schemaKeys reads the keys of JavaScript schemas: t3-env, zod, valibot, Joi, envalid and their like.
func schemaKeys(c *code) {
	t := c.t
	for key := range t {
		if t.code(key+1) != ":" || !isUpperName(t[key].Text) || !t.is(key-1, "{ ,") || t.code(t.up(key)) != "{" {
			continue
		}
		object := t.up(key)
		function := t.callee(t.up(object))
		switch {
		case t.code(object-1) == ":" && t.is(object-2, "server client shared") && t.code(t.up(t.up(object))-1) == "createEnv":
		case t.code(t.up(object)) != "(":
			continue
		case t.is(function, "cleanEnv envsafe parseEnv"), t.code(function) == "create" && t.code(function-2) == "Env":
		case !t.is(function, "object strictObject looseObject extend keys Object") || !c.describesEnv(function):
			continue
		}
		value, end := key+2, t.itemEnd(key)
		required := !slices.ContainsFunc(t[value:max(value, end)], func(token lex.Token) bool {
			return token.Kind == lex.Word && (among(token.Text, "default prefault nullish catch fallback Optional") || strings.HasPrefix(token.Text, "optional"))
		})
		if t.is(value, "Joi joi yup Yup") { // optional until told otherwise
			required = required && t.find(value, end, "required") >= 0 && t.find(value, end, "when") < 0
		}
		c.schema = true
		c.add(t[key].Text, c.offset(key), required)
	}
}

// describesEnv reports whether the schema built at i is for the environment.
func (c *code) describesEnv(i int) bool {
	if c.wholeEnv || mentionsEnv(path.Base(c.file)) {
		return true
	}
	return slices.ContainsFunc(c.t[max(0, i-8):i], func(token lex.Token) bool {
		return token.Kind == lex.Word && (mentionsEnv(token.Text) || strings.HasSuffix(token.Text, "alidationSchema"))
	})
}

// settingsClass is a Python class that may hold settings.
type settingsClass struct {
	body, end         int
	prefix, delimiter string
	keepCase          bool
	settings          bool // it descends from BaseSettings
}

// settingsFields reads the fields of pydantic's BaseSettings classes.
func settingsFields(c *code) {
	if !c.has("BaseSettings") {
		return
	}
	t := c.t
	classes := map[string]settingsClass{}
	for i := range t {
		if t.code(i) != "class" || t.code(i+2) != "(" || t[i].Indent > 16 {
			continue
		}
		var class settingsClass
		for base := i + 3; base < min(t.after(i+2), i+near); base++ {
			if parent := classes[t.word(base)]; parent.settings {
				class = parent
			}
			class.settings = class.settings || strings.HasSuffix(t.word(base), "BaseSettings")
		}
		if !class.settings && t.find(i+3, t.after(i+2), "BaseModel") < 0 {
			continue
		}
		class.body, class.end = t.after(i+2)+1, t.blockEnd(i)
		for j := i; j < class.end; j++ {
			switch value := t.at(j + 2).Text; t[j].Text {
			case "env_prefix":
				class.prefix = value
			case "env_nested_delimiter":
				class.delimiter = value
			case "case_sensitive":
				class.keepCase = value == "True"
			}
		}
		if class.settings {
			c.fields(class, classes, true)
		}
		classes[t.word(i+1)] = class
	}
}

func (c *code) fields(class settingsClass, classes map[string]settingsClass, outermost bool) {
	t := c.t
	for i := class.body; i < class.end; i++ {
		name := t.word(i)
		if !t[i].First || t[i].Indent != t.at(class.body).Indent || t.up(i) >= class.body || t.code(i+1) != ":" ||
			name == "" || name[0] == '_' || name == "model_config" || t.code(i+2) == "ClassVar" {
			continue
		}
		name = class.prefix + name
		if inner, nested := classes[t.word(i+2)]; nested {
			if outermost && class.delimiter != "" && !inner.settings {
				inner.prefix = name + class.delimiter
				c.fields(inner, classes, false)
			}
			continue
		}
		end := t.nearBlockEnd(i)
		required := true
		for j := i + 2; j < end; j = t.after(j) {
			if t.code(j) == "=" {
				required = t.code(j+1) == "Field" && (t.is(j+3, ". )") || t.code(j+4) == "=")
			}
		}
		if given := t.find(i+2, end, "default default_factory"); given >= 0 && t.code(given+2) != "." {
			required = false
		}
		if alias := t.find(i+2, end, "alias validation_alias env"); alias >= 0 && t.code(alias+1) == "=" {
			if t.code(alias+2) == "AliasChoices" {
				alias += 2
			}
			name = t.literal(alias + 2)
		}
		if !class.keepCase {
			name = strings.ToUpper(name)
		}
		c.add(name, c.offset(i), required)
	}
}

// schemeDefaults handles django-environ's Env(DEBUG=(bool, False)), which gives later reads a default.
func schemeDefaults(c *code) {
	t := c.t
	defaulted := map[string]bool{}
	for i := range t {
		if t.code(i+1) == "=" && t.code(i+2) == "(" && t.is(t.up(i)-1, "Env FileAwareEnv") && isUpperName(t.word(i)) {
			defaulted[t.word(i)] = true
			c.add(t.word(i), c.offset(i), false)
		}
	}
	for i, read := range c.reads {
		c.reads[i].Required = read.Required && !defaulted[read.Name]
	}
}

// attributeFields reads Rust's #[arg(env = "FOO")] and #[envconfig(from = "FOO")].
func attributeFields(c *code) {
	t := c.t
	for i := range t {
		list := t.up(i)
		if word := t.word(i); word != "env" && word != "from" || t.code(list-3) != "#" || !t.is(list-1, "arg clap structopt envconfig config") {
			continue
		}
		field := t.find(t.after(list-2), i+near, ":")
		for field >= 0 && t.up(field) != t.up(list-2) {
			field = t.find(field+1, i+near, ":")
		}
		name, at := strings.ToUpper(t.word(field-1)), field
		if t.code(i+1) == "=" {
			name, at = t.literal(i+2)+c.values[t.word(i+2)], i
		}
		defaulted := t.find(list, field, "default default_value default_value_t default_values_t default_value_os_t") >= 0
		c.add(name, c.offset(at), !defaulted && !t.is(field+1, "Option bool Vec"))
	}
}

// terraformVariables reads the inputs of a root module; a child module's come from its caller.
func terraformVariables(c *code) {
	t := c.t
	if !strings.HasSuffix(c.file, ".tf") || strings.Contains("/"+c.file, "/modules/") {
		return
	}
	for i := range t {
		if t.code(i) != "variable" || t.up(i) >= 0 || t.code(i+2) != "{" {
			continue
		}
		required := true
		for j := i + 3; j < t.after(i+2); j = t.after(j) {
			required = required && (t.code(j) != "default" || t.code(j+1) != "=")
		}
		c.add("TF_VAR_"+t[i+1].Text, c.offset(i), required)
	}
}

// symfonyStrings reads '%env(FOO)%' and #[Autowire(env: 'FOO')] in PHP, and lists given to phpdotenv.
func symfonyStrings(c *code) {
	t := c.t
	for i := range t {
		switch text := t.literal(i); {
		case strings.Contains(text, "%env("):
			c.symfony(text, c.offset(i))
		case t.code(i-2) == "env" && t.code(t.up(i)-1) == "Autowire":
			c.symfony("%env("+text+")%", c.offset(i))
		case t.code(i) == "required" && t.code(i+2) == "[" && c.has("otenv"):
			for _, item := range c.items(i + 2) {
				c.add(t.literal(item), c.offset(item), true)
			}
		}
	}
}
