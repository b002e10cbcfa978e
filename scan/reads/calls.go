package reads

import (
	"slices"
	"strings"
)

// noteCall keeps the call that the literal or constant at [first, i] is an argument of.
func (c *code) noteCall(first, i int, name string, constant bool) {
	t := c.t
	paren := t.up(i)
	if t.is(first-1, "=", ":") && t.is(first-2, "key", "name", "var", "variable", "env_var") {
		first -= 2
	}
	if c.language.syntax.Suffixes && t.word(i-1) != "" && t.literal(i) != "" && !t.at(i).First { // with no parentheses
		c.addCall(name, i, 0, site{start: i - 1, end: i + 1, defaulted: t.code(i+1) == ","}, false)
		return
	}
	if t.code(paren) != "(" || !t.is(first-1, "(", ",") || !t.is(i+1, ",", ")") || i-paren > near {
		return
	}
	function := t.callee(paren)
	if t.word(function) == "" || t.is(t.pathStart(function)-1, "new", "def", "function") {
		return
	}
	c.addCall(name, i, t.position(i), site{start: function, end: t.after(paren), defaulted: c.hasDefault(i)}, constant)
}

// addCall keeps a call of the function at s.start, whose argument number arg is the name at token i.
func (c *code) addCall(name string, i, arg int, s site, constant bool) {
	t, function := c.t, s.start
	demanded := t.find(i, s.end, "required") >= 0 && t.find(i, s.end, "true", "True") >= 0
	need, decisive := c.need(s)
	if need == Required && (c.language.results || decisive > i && !c.atLoad(decisive)) {
		need, decisive = NoDefault, t.pathStart(function) // the function may still demand it
	}
	read := c.read(name, c.offset(i), max(need, requiredIf(demanded)))
	c.callsLeft = 0 // most calls are of no wrapper, so following their callers is not worth its time
	if soundsLikeRead("", t.word(function)) || len(c.wrappers) > 0 {
		c.callsLeft = maxCalls
	}
	atLoad := c.work < maxWork && c.atLoad(decisive)
	c.callsLeft = maxCalls
	c.calls = append(c.calls, call{
		Read:     read,
		receiver: strings.Clone(c.receiver(function)), function: strings.Clone(t.word(function)),
		arg: arg, defaulted: s.defaulted, atLoad: atLoad, constant: constant,
	})
}

// isTableName reports whether a field or list is named as one that holds the names of variables.
func isTableName(word string) bool { return len(word) > len("env") && mentionsEnv(word) }

// noteTable keeps the literal at i if it is in `keyEnv: "FOO"` or `envNames = ["FOO"]`.
// It is a read if some code looks up the variable that the field or list names.
func (c *code) noteTable(i int) {
	t := c.t
	value := i
	if t.is(i-1, "[", "(", "{", ",") {
		value = t.up(i)
		if t.code(value-1) == "string" { // []string{
			value -= 3
		}
	}
	label := t.assigned(value)
	if t.code(value-1) == ":" {
		label = value - 2
	}
	if word := t.word(label); isTableName(word) && t.is(i+1, ",", ")", "]", "}") {
		// Only a loop over a whole list can demand its items; a row of a table may never be used.
		c.label(word, c.read(t.literal(i), c.offset(i), requiredIf(value != i && t.up(value) < 0)))
	}
}

// receiver returns what a function is called on: "" for nothing or the current object, "?" for an expression.
func (c *code) receiver(function int) string {
	t := c.t
	switch {
	case t.code(function-1) != "." || t.is(function-2, "this", "self", "$this", "cls", "static"):
		return ""
	case t.word(function-2) == "":
		return "?"
	default:
		return t.word(function - 2)
	}
}

// forwardingWrappers follows parameters and constants into the wrappers that are known by now.
func (c *code) forwardingWrappers() {
	t := c.t
	done := map[int]bool{}
	for round, known := 0, -1; round < 3 && known < len(c.wrappers); round++ {
		known = len(c.wrappers)
		for paren := 1; paren < len(t); paren++ {
			if t[paren].Text != "(" || known == 0 && !mentionsEnv(t[paren-1].Text) || t.word(paren+1) == "" {
				continue
			}
			function := t.callee(paren)
			word := t.word(function)
			local := slices.IndexFunc(c.wrappers, func(w wrapper) bool { return w.function == word })
			if local < 0 && (round > 0 || !mentionsEnv(word) || !soundsLikeRead(c.receiver(function), word)) {
				continue
			}
			w := wrapper{need: requiredIf(insists(word))}
			if local >= 0 {
				w = c.wrappers[local]
			}
			if done[paren] || w.computed || c.defined(paren) >= 0 || local >= 0 && c.receiver(function) != "" {
				continue
			}
			done[paren] = true
			name := paren + 1
			for range w.arg {
				name = t.itemEnd(name) + 1
			}
			if t.word(name) != "" && t.up(name) == paren {
				c.argument(&idiom{upper: true}, function, name, t.after(paren), w.need == Required)
			}
		}
	}
}
