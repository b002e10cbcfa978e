package reads

import (
	"slices"
	"strings"

	"hush/scan/lex"
)

// maxWrappers is how many one file may define.
const maxWrappers = 64

// indirect handles a read whose name is in a constant, a parameter or a loop's variable at [name, last].
func (c *code) indirect(s site, name, last int) {
	word := c.t.word(last)
	c.work++
	if name == last && c.work < maxWork {
		if c.loop(s, name) {
			return
		}
		if function, param := c.parameter(name); function >= 0 {
			c.addWrapper(function, param, wrapper{need: c.wrapperNeed(function, param, s)})
			return
		}
	}
	if value, local := c.values[word]; local {
		if value != "" {
			c.reads = append(c.reads, c.judged(value, name, s))
		}
	} else if isUpper(word[0]) || mentionsEnv(word) {
		c.named = append(c.named, c.judged(word, name, s))
	}
}

// wrapperNeed judges what a function does when the variable that it is asked for is unset.
func (c *code) wrapperNeed(function, param int, s site) Need {
	t := c.t
	if c.language.results { // the signature says it: a Result, of something that cannot be empty
		signature := t.after(t.up(param))
		returns := t.find(signature, signature+near, "{")
		if t.find(signature, returns, "Option", "Vec", "bool") >= 0 {
			return Optional
		} else if t.find(signature, returns, "Result") >= 0 {
			return Required
		}
	}
	need, _ := c.need(s)
	return max(need, requiredIf(c.endsInFailure(function, s.end)))
}

// computed notes a function that builds a name from its parameter: its callers name no variable.
func (c *code) computed(from int) {
	t := c.t
	c.claimed[from] = true
	c.work++
	prefix := leadingName(strings.TrimLeft(c.src[c.offset(from):], "f$\"'`"))
	if t.word(from) == "" && isPrefix(prefix) {
		c.addPrefix(prefix, c.offset(from))
	}
	if t.at(from).Kind == lex.Word && t.code(from+1) == "." && t.is(from+2, "upper", "toUpperCase", "to_s", "upcase", "as_ref", "as_str") {
		if function, param := c.parameter(from); function >= 0 {
			c.addWrapper(function, param, wrapper{})
		}
		return
	}
	for i := from; i < min(t.itemEnd(from), from+8); i++ {
		if function, param := c.parameter(i); function >= 0 {
			c.addWrapper(function, param, wrapper{computed: true})
		}
	}
}

func (c *code) addWrapper(function, param int, w wrapper) {
	t := c.t
	w.function = strings.Clone(t.word(function))
	if t.up(param) > function {
		w.arg = t.position(param)
		if t.is(t.up(param)+1, "self", "cls", "&") {
			w.arg--
		}
	} else if t.code(t.lineStart(param)) == "def" {
		for i := function; i < param; i++ {
			if t.code(i) == "," {
				w.arg++
			}
		}
	}
	same := func(old wrapper) bool { return old.function == w.function && old.arg == w.arg }
	if i := slices.IndexFunc(c.wrappers, same); i >= 0 {
		if c.wrappers[i].computed { // otherwise its first read decides
			c.wrappers[i].computed, c.wrappers[i].need = w.computed, w.need
		}
	} else if len(c.wrappers) < maxWrappers {
		c.wrappers = append(c.wrappers, w)
	}
}

// parameter returns where the word at use is declared as a parameter, and its function's name.
func (c *code) parameter(use int) (function, param int) {
	t := c.t
	word := t.word(use)
	for i := use - 1; word != "" && i >= max(0, use-far) && c.work < maxWork; i-- {
		if t[i].Text != word || t[i].Kind != lex.Word {
			continue
		}
		function := -1
		switch {
		case t.code(i+1) == "=>":
			function = t.assigned(i)
		case t.is(i-1, "lambda", "|"):
			function = t.assigned(i - 1)
		case t.code(t.lineStart(i)) == "def" && t.up(i) == t.up(t.lineStart(i)) && (t.code(i-1) == "," || i-1 == c.bareDefinition(i)):
			function = c.bareDefinition(i)
		case t.code(t.up(i)) == "(" && t.after(t.up(i)) <= use:
			function = c.defined(t.up(i))
		}
		if function >= 0 && t.nearBlockEnd(function) > use {
			return function, i
		}
	}
	return -1, -1
}

// bareDefinition returns the function's name in Ruby's `def name a, b` or `def self.name a, b`, which holds token i.
func (c *code) bareDefinition(i int) int {
	name := c.t.lineStart(i) + 1
	if c.t.code(name+1) == "." {
		name += 2
	}
	return name
}

// defined returns the name of the function whose parameters open at paren, or -1 if this is no definition.
func (c *code) defined(paren int) int {
	t := c.t
	name, next := t.callee(paren), t.after(paren)
	if t.is(name, "function", "func", "fn", "async") && t.assigned(name) >= 0 {
		return t.assigned(name)
	}
	if t.is(name, "=", ":") && t.find(next, next+12, "=>") >= 0 {
		name = t.assigned(name + 1)
		if name < 0 {
			name = paren - 2
		}
		return name
	}
	if t.word(name) == "" || t.code(name-1) == "class" || t.is(name, "if", "for", "while", "switch", "catch", "foreach", "elif", "unless", "return", "match", "with", "func", "function") {
		return -1
	}
	keyword := t.is(t.pathStart(name)-1, "def", "defp", "func", "function", "fn", "fun", "sub") || t.code(name-1) == ")" && t.code(t.lineStart(name)) == "func"
	typed := t.at(name).First || t.is(name-1, "{", ",") && t.code(t.up(name)) == "{" || t.word(name-1) != "" || t.is(name-1, "*", ">", "?", "]")
	if keyword || typed && t.is(next, "{", "=>", ":", "throws") && c.condition(name) < 0 {
		return name
	}
	return -1
}

// endsInFailure reports whether a function's last statement fails, as in
// `if v != "" { return v }; panic(...)`.
func (c *code) endsInFailure(function, from int) bool {
	t := c.t
	end := t.nearBlockEnd(function)
	last := t.lineStart(end - 1)
	return last >= from && t.at(last).Indent <= t.at(t.lineStart(from)).Indent && c.condition(end-1) < 0 && c.fails(last, end)
}
