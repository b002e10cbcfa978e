package reads

import (
	"strings"
)

// maxCalls is how many calls may lie between a file's top level and a function that runs at load.
const maxCalls = 3

// maxCallers is how many calls of one function are looked at.
const maxCallers = 8

// atLoad reports whether token i runs whenever the program starts.
func (c *code) atLoad(i int) bool { return c.unconditional(i) && !c.afterEarlyReturn(i) }

// unconditional reports whether nothing around token i is a condition, and each function around it is one that start-up calls.
func (c *code) unconditional(i int) bool {
	t := c.t
	own := c.condition(i)
	if t.code(own) == "case" || t.code(i) == "case" && t.code(t.up(i)-1) == "switch" {
		own = t.up(i) - 1
	}
	for j := t.after(i); (!t.at(j).First || t.continues(j) && t.code(j-1) != ",") && j < i+near && !t.is(j, ";", "{", ":"); j = t.after(j) {
		if t.is(j, "if", "unless") { // a modifier, or Python's conditional expression
			return false
		}
		if t.code(j) == "," && t.is(t.up(j), "(", "[") { // the other items have conditions of their own
			j = max(j, t.after(t.up(j))-1)
		}
	}
	unnamed := false // inside a function whose name has not been met
	for j, steps := i, 0; steps < far; steps++ {
		if t.up(j) == j-1 && t.code(j-1) == "(" && t.code(t.after(j-1)) == "(" { // called where it stands
			unnamed = false
		}
		if unnamed && (t.at(j).First && !t.continues(j) || t.up(j) == j-1) {
			return false
		}
		inner := j
		j = c.outward(j)
		if j < 0 || j == inner {
			return j < 0
		}
		switch {
		case t.before(j) < j:
			j = t.before(j)
			if function := c.defined(j); function >= 0 && t.code(j) == "(" {
				return c.runsAtLoad(function)
			}
		case t.code(j) == "suppress": // Python's, of an exception
			return false
		case t.code(j-1) == ".", j == own, t.code(j) == "if" && t.code(j+1) == "__name__":
		case t.is(j, "try", "begin"):
			if c.carriesOn(j) {
				return false
			}
		case t.code(j) == "|" && t.code(j-3) == "do": // a block's parameter
			j -= 2
		case t.is(j, "def", "defp"):
			return c.runsAtLoad(c.bareDefinition(j))
		case t.code(j) == "=>" && !strings.HasSuffix(c.file, ".php"), t.code(j) == "->",
			t.code(j) == "do" && !t.is(j-1, "configure", "setup") && t.code(t.lineStart(j)) != "defmodule":
			unnamed = true
		case t.is(j, "lambda", "lazy", "function", "func", "fn", "if", "elif", "elsif", "else", "unless", "case", "when", "match", "switch",
			"catch", "except", "rescue", "while", "for", "foreach", "??", "&&", "||", "and", "or"), c.isTernary(j),
			t.code(j) == "|" && (c.language.results || c.language.syntax.Suffixes): // a closure's parameters, in Rust or Ruby
			return false
		}
	}
	return false
}

// isTernary tells the marks of a conditional expression from those of an optional type, a symbol or Rust's ?.
func (c *code) isTernary(i int) bool {
	switch c.t.code(i) {
	case "?":
		return c.language.members && !c.language.forces || c.src[max(0, c.offset(i)-1)] <= ' '
	case "?:":
		return c.src[max(0, c.offset(i)-1)] <= ' '
	case ":":
		return c.t[i].First && strings.HasPrefix(c.src[c.offset(i):], ": ")
	}
	return false
}

// carriesOn reports whether the try at i has a handler that does not fail.
func (c *code) carriesOn(i int) bool {
	t := c.t
	handler := t.nearBlockEnd(i)
	if t.code(i+1) == "{" {
		handler = t.after(i + 1)
	}
	return !t.is(handler, "finally", "ensure", "end") && !c.fails(handler, t.nearBlockEnd(handler))
}

// afterEarlyReturn reports whether a statement such as `if !enabled { return }` comes before token i, in a block that holds it.
func (c *code) afterEarlyReturn(i int) bool {
	t := c.t
	start := t.lineStart(i)
	indent := t.at(start).Indent
	for j := min(start, len(t)) - 1; j >= max(0, start-far); j-- {
		if !t[j].First || t[j].Indent > indent {
			continue
		}
		if t[j].Indent == indent && t.is(j, "if", "unless", "return") && c.returnsQuietly(j) {
			return true
		}
		indent = t[j].Indent
	}
	return false
}

// returnsQuietly reports whether the conditional statement at i ends in a return, of neither an error nor a cached value.
func (c *code) returnsQuietly(i int) bool {
	t := c.t
	end := t.nearBlockEnd(i)
	last := t.lineStart(end - 1)
	at := t.find(last, end, "return")
	if at < 0 || t.find(i, end, "if", "unless") < 0 || last != i && t.lineStart(c.outward(last)) != i {
		return false
	}
	value := t.word(at + 1)
	cached := value != "" && !t.is(at+1, nothing...) && t.find(i, at, value) >= 0
	return !cached && t.find(i, end, "err", "Err") < 0 && !c.fails(i, end)
}

// outward returns the token before j in its statement or list item, or else the last one of the line that it is indented under, or -1.
func (c *code) outward(j int) int {
	t := c.t
	if t.code(j-1) == "," && t.up(j) >= 0 && (t.code(t.up(j)) != "{" || t.is(j+1, ":", "=>") && t.at(t.up(j)+1).First == t.at(j).First) {
		return t.up(j)
	}
	if !t.at(j).First || t.continues(j) {
		return j - 1
	}
	for header, steps := j-1, 0; steps < 10*far; header, steps = t.before(header)-1, steps+1 {
		if t.at(j).Indent == 0 || header < 0 {
			return -1
		}
		if t[header].Indent < t[j].Indent && t[t.before(header)].Indent < t[j].Indent {
			return header
		}
	}
	return j // too far to tell
}

// runsAtLoad reports whether the function named at i is a program's start, loads its configuration, or is called at load in its file.
func (c *code) runsAtLoad(i int) bool {
	t := c.t
	name := t.word(i)
	if runs, known := c.loaders[name]; known {
		return runs
	}
	runs := c.startsProgram(name) && !c.isHandler(i)
	if runs || c.callsLeft == 0 {
		return runs
	}
	c.loaders[name] = runs
	c.callsLeft--
	for j, calls := 0, 0; j < len(t) && !runs && calls < maxCallers; j++ {
		if t[j].Text == name && j != i && t.code(j+1) == "(" && c.receiver(j) == "" {
			calls++
			runs = c.atLoad(t.pathStart(j))
		}
	}
	c.callsLeft++
	c.loaders[name] = runs
	return runs
}

// startsProgram judges by name alone: main, LoadConfig, create_app, or Load in a file of configuration.
func (c *code) startsProgram(function string) bool {
	subject := false
	for _, word := range wordsOf(function) {
		if oneOf(word, "main", "bootstrap", "app", "application", "config", "configuration", "settings", "env", "environment") {
			subject = true
		} else if !oneOf(word, "load", "read", "parse", "get", "new", "init", "create", "build",
			"from", "must", "validate", "check", "setup", "required", "vars", "variables") {
			return false
		}
	}
	return subject || function == "init" && c.language.tuples || strings.Contains(c.file, "onfig") || strings.Contains(c.file, "ettings") || mentionsEnv(c.file)
}

// isHandler reports whether the function named at i takes a request, or is decorated as a route or a property.
func (c *code) isHandler(i int) bool {
	t := c.t
	start := t.lineStart(i)
	above := t.lineStart(start - 1)
	return t.is(above, "@", "#") && t.find(above, start, "route", "get", "post", "Get", "GetMapping", "property") >= 0 ||
		t.find(i+1, t.after(i+1), "req", "request", "$request", "Request", "gin", "echo", "fiber") >= 0
}
