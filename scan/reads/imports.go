package reads

import (
	"path"
	"strings"
)

// imported handles `import { ... } from "module"` and `{ ... } = require("module")`.
// The module's name is at i, and what is taken from it ends at last.
func (c *code) imported(i, last int) {
	t := c.t
	module := t.literal(i)
	switch {
	case strings.HasPrefix(module, "$env/static/") || strings.HasPrefix(module, "astro:env/"):
		if t.code(last-1) == "as" { // import * as env
			c.aliases[t.word(last)] = &idiom{upper: true}
		}
		for _, key := range c.taken(last) {
			if isUpperName(t.word(key)) {
				c.add(t.word(key), c.offset(key), requiredIf(module[0] == '$'))
			}
		}
	case strings.HasPrefix(module, "$env/dynamic/") || oneOf(module, "process", "node:process", "bun", "std-env"):
		c.takesEnv(last)
	default:
		if t.code(last) == "}" {
			last--
		}
		if t.is(last, "env", "environment", "ENV", "Env") && mentionsEnv(path.Base(module)) && strings.Contains(module, "/") {
			c.aliases[t.word(last)] = &idiom{upper: true, module: strings.Clone(module)}
		}
	}
}

// taken returns where each item starts in the braces that close at last.
func (c *code) taken(last int) (keys []int) {
	for key := c.t.before(last) + 1; c.t.code(last) == "}" && key < last; key = c.t.itemEnd(key) + 1 {
		keys = append(keys, key)
	}
	return keys
}

// takesEnv handles `{ env }`, `{ env as vars }` and `{ env: vars }`, which close at last.
func (c *code) takesEnv(last int) {
	for _, key := range c.taken(last) {
		if c.t.code(key) == "env" {
			c.aliases[c.t.word(c.t.itemEnd(key)-1)] = &idiom{upper: true}
		}
	}
}

// importedWord handles an idiom's word in `use std::env::var` or `from os import getenv as get`.
func (c *code) importedWord(i int) {
	t := c.t
	if !t.is(t.lineStart(i), "import", "from", "use") {
		return
	}
	if t.code(i+1) == "as" && t.word(i+2) != "" && c.aliases[t.word(i+2)] == nil {
		c.renamed[t.word(i+2)] = t.word(i)
	}
}

// secondNames notes a name that a type or a constructor ties to the environment.
func (c *code) secondNames(i int, word string) {
	t := c.t
	switch word {
	case "ProcessEnv":
		if t.code(i-3) == ":" { // env: NodeJS.ProcessEnv
			c.aliases[t.word(i-4)] = &idiom{upper: true}
		}
	case "process":
		if t.code(i-1) == "=" && t.code(i+1) != "." {
			c.takesEnv(i - 2)
		}
	case "Env", "FileAwareEnv":
		if name := t.assigned(t.pathStart(i)); name >= 0 && t.code(i+1) == "(" && t.word(name) != "env" && c.has("environ") {
			c.renamed[t.word(name)] = "env"
		}
	case "ConfigService":
		if t.code(i-1) == ":" {
			c.services[t.word(i-2)] = true
		} else if name := t.assigned(t.pathStart(t.callee(i - 1))); name >= 0 { // app.get(ConfigService)
			c.services[t.word(name)] = true
		}
	}
}
