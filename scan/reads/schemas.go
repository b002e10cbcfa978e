package reads

import (
	"maps"
	"path"
	"slices"
	"strings"

	"hush/scan/lex"
)

var (
	schemaBuilders = []string{"object", "strictObject", "looseObject", "extend", "keys", "Object"}
	schemaParsers  = []string{"parse", "safeParse", "parseAsync", "safeParseAsync", "validate", "validateSync", "validateAsync"}
	schemaTakers   = []string{"cleanEnv", "envsafe", "parseEnv"}
)

// schemaKeys reads the keys of JavaScript schemas: t3-env, zod, valibot, Joi, envalid and their like.
func schemaKeys(c *code) {
	t := c.t
	applied := c.appliedSchemas()
	imported := maps.Clone(applied)
	var keys []Read
	for key := range t {
		if !isUpperName(t[key].Text) || t.code(key+1) != ":" || !t.is(key-1, "{", ",") || t.code(t.up(key)) != "{" {
			continue
		}
		name, exported := c.schemaName(t.up(key))
		delete(imported, name)
		forEnv, used := applied[name]
		if forEnv || c.isEnvSchema(t.up(key), used && applied[anySchema]) {
			keys = append(keys, c.schemaKey(key))
		} else if exported && t.code(t.itemEnd(key)-1) == ")" {
			c.label(name, c.schemaKey(key))
		}
	}
	for name, forEnv := range imported {
		if forEnv && name != anySchema {
			c.bind(binding{label: name})
		}
	}
	// A schema outranks the reads that feed it, as in t3-env's runtimeEnv.
	declared := map[string]bool{}
	for _, key := range keys {
		declared[key.Name] = true
	}
	for i, read := range c.reads {
		if declared[read.Name] {
			c.reads[i].Need = Optional
		}
	}
	c.reads, c.schema = append(c.reads, keys...), len(keys) > 0
}

// anySchema is the key under which appliedSchemas says that some schema is given the environment.
const anySchema = "*"

// appliedSchemas returns the names of the schemas that the file uses, and whether on the environment.
func (c *code) appliedSchemas() map[string]bool {
	t := c.t
	applied := map[string]bool{}
	note := func(name int, forEnv bool) {
		if word := t.word(name); word != "" {
			applied[word] = applied[word] || forEnv
		}
		applied[anySchema] = applied[anySchema] || forEnv
	}
	for i := range t {
		switch word := t.word(i); {
		case len(word) < len("parse"):
		case word == "validationSchema" && t.is(i+1, ",", "}"):
			note(i, c.has("ConfigModule"))
		case word == "validationSchema" && t.code(i+1) == ":" && t.is(i+3, ",", "}"):
			note(i+2, c.has("ConfigModule"))
		case t.code(i+1) == ":" && t.is(i+3, ",", "}") && c.isCreateEnvSection(i):
			note(i+2, true)
		case t.code(i+1) != "(":
		case slices.Contains(schemaTakers, word):
			if name := t.itemEnd(i+2) + 1; t.is(name+1, ",", ")") {
				note(name, true)
			}
		case slices.Contains(schemaParsers, word) && t.code(i+3) == "," && c.isEnvironment(i+4): // valibot's parse(schema, process.env)
			note(i+2, true)
		case slices.Contains(schemaParsers, word) && t.code(i-1) == ".":
			note(i-2, c.isEnvironment(i+2))
		}
	}
	return applied
}

// isEnvironment reports whether the argument at i is the whole environment.
func (c *code) isEnvironment(i int) bool {
	last := c.t.itemEnd(i) - 1
	if c.t.code(last) == "}" { // { ...process.env }
		return c.t.find(i, last, "env") >= 0
	}
	return c.t.code(last) == "env" || c.aliases[c.t.word(last)] != nil
}

func (c *code) isCreateEnvSection(key int) bool {
	return c.t.is(key, "server", "client", "shared") && c.t.code(c.t.up(c.t.up(key))-1) == "createEnv"
}

// schemaName returns the name given to the object that opens at brace, or to the schema built from it.
func (c *code) schemaName(brace int) (name string, exported bool) {
	t := c.t
	value := brace
	if function := t.callee(brace - 1); t.code(brace-1) == "(" && t.is(function, schemaBuilders...) {
		for value = t.pathStart(function); t.code(value-1) == "." && t.code(value-2) == ")" && function-value < near; { // Joi.object().keys(
			value = t.pathStart(t.before(value-2) - 1)
		}
	}
	at := t.assigned(value)
	return t.word(at), t.code(at-2) == "export"
}

// isEnvSchema reports whether what surrounds the object at brace makes it a schema of the environment.
func (c *code) isEnvSchema(brace int, usedOnOtherData bool) bool {
	t := c.t
	function := t.callee(t.up(brace))
	switch {
	case t.code(brace-1) == ":" && c.isCreateEnvSection(brace-2):
		return true
	case t.code(t.up(brace)) != "(":
		return false
	case t.is(function, schemaTakers...), t.code(function) == "create" && t.code(function-2) == "Env":
		return true
	case !t.is(function, schemaBuilders...):
		return false
	}
	named := slices.ContainsFunc(t[max(0, function-8):function], func(token lex.Token) bool {
		return token.Kind == lex.Word && (token.Text != "env" && mentionsEnv(token.Text) || strings.HasSuffix(token.Text, "alidationSchema"))
	})
	return named || !usedOnOtherData && (c.wholeEnv || mentionsEnv(path.Base(c.file)) || t.find(function-8, function, "env") >= 0)
}

func (c *code) schemaKey(key int) Read {
	t := c.t
	value, end := key+2, t.itemEnd(key)
	required := !c.allowsAbsence(value, end) && !c.isPartial(t.up(key))
	if helper := c.declaration(t.word(value)); helper >= 0 && t.code(helper+2) != "require" {
		required = required && !c.allowsAbsence(helper, t.nearBlockEnd(helper))
	} else if t.code(value+1) == "(" && t.is(value+2, "true", "false") { // an imported helper, given its default
		required = false
	}
	if t.is(value, "Joi", "joi", "yup", "Yup") { // optional until told otherwise
		required = required && t.find(value, end, "required") >= 0 && t.find(value, end, "when") < 0
	}
	return c.read(t[key].Text, c.offset(key), requiredIf(required))
}

// isPartial reports whether zod's partial() is called on the object that opens at brace, there or by its name.
func (c *code) isPartial(brace int) bool {
	t := c.t
	for end := t.after(t.up(brace)); t.code(end) == "." && end < brace+10*far; end = t.after(end + 2) {
		if t.code(end+1) == "partial" {
			return true
		}
	}
	name, _ := c.schemaName(brace)
	return name != "" && c.has(name+".partial(")
}

// allowsAbsence reports whether the schema at [from, to) accepts undefined or has a default.
func (c *code) allowsAbsence(from, to int) bool {
	t := c.t
	for i := from; i < to; i++ {
		if matchesAny(t.word(i), "optional*", "default", "prefault", "nullish", "catch", "fallback", "Optional") ||
			t.code(i-1) == "." && t.is(i, "undefined", "any", "unknown") && t.is(i-2, "z", "v") || t.code(i) == "boolean" && t.code(i-2) == "coerce" {
			return true
		}
	}
	return false
}
