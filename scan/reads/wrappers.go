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
	if name == last {
		if c.loop(s, name) {
			return
		}
		if function, param := c.parameter(name); function >= 0 {
			c.addWrapper(function, param, wrapper{required: c.wrapperRequires(function, param, s), bare: c.isBare(s)})
			return
		}
	}
	if value, local := c.values[word]; local {
		if value != "" {
			c.reads = append(c.reads, c.judged(value, name, s))
		}
	} else if isUpper(word[0]) || mentionsEnv(word) {
		c.named = append(c.named, namedRead(c.judged(word, name, s)))
	}
}

// loop handles a read whose name is a loop's variable, and reports whether it is one.
func (c *code) loop(s site, name int) bool {
	t := c.t
	c.looped = c.looped || t.find(name-near, name+12, loops) >= 0
	list, names := c.loopList(name), c.loopNames(name)
	if list < 0 && names == nil {
		return false
	}
	required := s.strict && !s.defaulted || c.fails(s.end, s.end+near)
	if elsewhere := t.word(list); elsewhere != "" {
		c.named = append(c.named, namedRead(c.read(elsewhere, c.offset(name), required)))
	}
	for _, item := range c.items(list) {
		c.add(t.literal(item), c.offset(item), required)
	}
	for _, read := range names {
		read.Required = required
		c.reads = append(c.reads, read)
	}
	return true
}

// wrapperRequires reports whether a function fails when the variable that it is asked for is unset.
func (c *code) wrapperRequires(function, param int, s site) bool {
	t := c.t
	if c.language.results { // the signature says it: a Result, of something that cannot be empty
		signature := t.after(t.up(param))
		returns := t.find(signature, signature+near, "{")
		if t.find(signature, returns, "Option Vec bool") >= 0 {
			return false
		} else if t.find(signature, returns, "Result") >= 0 {
			return true
		}
	}
	return c.requires(t.word(function)+"("+t.word(param), s) || c.endsInFailure(function, s.end)
}

// computed notes a function that builds a name from its parameter: its callers name no variable.
func (c *code) computed(from int) {
	t := c.t
	c.claimed[from] = true
	if t.at(from).Kind == lex.Word && t.code(from+1) == "." && t.is(from+2, "upper toUpperCase to_s upcase as_ref as_str") {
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
		if w.arg = t.position(param); t.is(t.up(param)+1, "self cls &") {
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
		old := &c.wrappers[i]
		old.required, old.bare, old.computed = old.required || w.required, old.bare && w.bare, old.computed && w.computed
	} else if len(c.wrappers) < maxWrappers {
		w.owner = strings.Clone(c.owner(function))
		c.wrappers = append(c.wrappers, w)
	}
}

// owner returns the name of the class, module or object that a function is in.
func (c *code) owner(function int) string {
	t := c.t
	header := t.up(function)
	if header < 0 {
		for header = function; header > 0 && t[header].Indent >= t[function].Indent; {
			header--
		}
	}
	if keyword := t.find(t.lineStart(header), header, "class module object const impl"); keyword >= 0 {
		return t.word(keyword + 1)
	}
	return ""
}

// parameter returns where the word at use is declared as a parameter, and its function's name.
func (c *code) parameter(use int) (function, param int) {
	t := c.t
	word := t.word(use)
	for i := use - 1; word != "" && i >= max(0, use-far); i-- {
		if t[i].Text != word || t[i].Kind != lex.Word {
			continue
		}
		function := -1
		switch {
		case t.code(i+1) == "=>":
			function = t.assigned(i)
		case t.is(i-1, "lambda |"):
			function = t.assigned(i - 1)
		case t.code(t.lineStart(i)) == "def" && t.up(i) == t.up(t.lineStart(i)) && t.is(i-1, ", "+t.word(c.bareDefinition(i))):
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
	if t.is(name, "function func fn async") && t.assigned(name) >= 0 {
		return t.assigned(name)
	}
	if t.is(name, "= :") && t.find(next, next+12, "=>") >= 0 {
		if name = t.assigned(name + 1); name < 0 {
			name = paren - 2
		}
		return name
	}
	if t.word(name) == "" || t.is(name, "if for while switch catch foreach elif unless return match with func function") {
		return -1
	}
	keyword := t.is(t.pathStart(name)-1, "def defp func function fn fun sub") || t.code(name-1) == ")" && t.code(t.lineStart(name)) == "func"
	typed := t.at(name).First || t.is(name-1, "{ ,") && t.code(t.up(name)) == "{" || t.word(name-1) != "" || t.is(name-1, "* > ? ]")
	if keyword || typed && t.is(next, "{ => : throws") && c.condition(name) < 0 {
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

// loopList returns where the list opens whose items the word at use runs through,
// or the name of one that is declared elsewhere, or -1.
func (c *code) loopList(use int) int {
	t := c.t
	for i := max(0, use-near); i < min(len(t), use+12); i++ {
		if i == use || t[i].Text != t[use].Text || t[i].Kind != lex.Word {
			continue
		}
		list := -1
		switch {
		case t.is(i+1, "in of :") && t.find(i-4, i, "for") >= 0:
			list = i + 2
		case t.code(i+2) == "range":
			if list = i + 3; t.code(list+2) == "string" {
				list += 3
			}
		case t.code(i-1) == "as":
			list = t.before(i - 2)
		default:
			if method := t.find(i-4, i, "forEach filter map every some find each select reject"); method >= 0 {
				list = t.before(method - 2)
			}
		}
		if opener, named := c.lists[t.word(list)]; named {
			return opener
		} else if t.is(list, "[ ( {") || isTableName(t.word(list)) && !t.is(list+1, "( [") {
			return list
		}
	}
	return -1
}

// noteCall keeps the call that the literal or constant at [first, i] is an argument of.
func (c *code) noteCall(first, i int, name string, constant bool) {
	t := c.t
	paren := t.up(i)
	if t.is(first-1, "= :") && t.is(first-2, "key name var variable env_var") {
		first -= 2
	}
	if c.language.syntax.Suffixes && t.word(i-1) != "" && t.literal(i) != "" && !t.at(i).First { // with no parentheses
		c.addCall(name, i, 0, site{start: i - 1, end: i + 1, defaulted: t.code(i+1) == ","}, false)
		return
	}
	if t.code(paren) != "(" || !t.is(first-1, "( ,") || !t.is(i+1, ", )") || i-paren > near {
		return
	}
	function := t.callee(paren)
	if t.word(function) == "" || t.is(t.pathStart(function)-1, "new def function") {
		return
	}
	c.addCall(name, i, t.position(i), site{start: function, end: t.after(paren), defaulted: c.hasDefault(i)}, constant)
}

// addCall keeps a call of the function at s.start, whose argument number arg is the name at token i.
func (c *code) addCall(name string, i, arg int, s site, constant bool) {
	t, function := c.t, s.start
	demanded := t.find(i, s.end, "required") >= 0 && t.find(i, s.end, "true True") >= 0
	read := c.judged(name, i, s)
	read.Required = demanded || read.Required && !c.language.results
	c.calls = append(c.calls, call{
		Read:     read,
		receiver: strings.Clone(c.receiver(function)), function: strings.Clone(t.word(function)),
		arg: arg, defaulted: s.defaulted, constant: constant,
	})
}

// isTableName reports whether a field or list is named as one that holds the names of variables.
func isTableName(word string) bool { return len(word) > len("env") && mentionsEnv(word) }

// noteTable keeps the literal at i if it is in `keyEnv: "FOO"` or `envNames = ["FOO"]`.
// It is a read if some code looks up the variable that the field or list names.
func (c *code) noteTable(i int) {
	t := c.t
	value := i
	if t.is(i-1, "[ ( { ,") {
		if value = t.up(i); t.code(value-1) == "string" { // []string{
			value -= 3
		}
	}
	label := t.assigned(value)
	if t.code(value-1) == ":" {
		label = value - 2
	}
	if word := t.word(label); isTableName(word) && t.is(i+1, ", ) ] }") {
		// Only a loop over a whole list can demand its items; a row of a table may never be used.
		c.tables = append(c.tables, labelledRead{c.read(t.literal(i), c.offset(i), value != i && t.up(value) < 0), strings.Clone(word)})
	}
}

// receiver returns what a function is called on: "" for nothing or the current object, "?" for an expression.
func (c *code) receiver(function int) string {
	switch t := c.t; {
	case t.code(function-1) != "." || t.is(function-2, "this self $this cls static"):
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
			if t[paren].Text != "(" || t.word(paren+1) == "" {
				continue
			}
			function := t.callee(paren)
			word := t.word(function)
			local := slices.IndexFunc(c.wrappers, func(w wrapper) bool { return w.function == word })
			if local < 0 && (round > 0 || !mentionsEnv(word) || !soundsLikeRead(c.receiver(function), word)) {
				continue
			}
			w := wrapper{required: insists(word)}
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
				c.argument(&idiom{upper: true}, function, name, t.after(paren), w.required)
			}
		}
	}
}
