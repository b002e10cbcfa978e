package reads

import (
	"slices"
	"strings"

	"hush/scan/lex"
)

// site is where a read is, and what its own form says.
type site struct {
	start, end int
	strict     bool // it fails by itself when the variable is unset
	defaulted  bool // it is given a default
}

// Calls that fail on a missing value, that supply one, and that ask whether there is one.
var (
	demanding = []string{"unwrap", "expect", "orElseThrow", "required", "ok_or", "ok_or_else"}
	yielding  = []string{
		"unwrap_or", "unwrap_or_else", "unwrap_or_default", "ok", "or", "or_else", "map_or", "map_or_else", "is_ok", "is_ok_and", "is_some",
		"is_some_and", "orElse", "orElseGet", "getOrElse", "orNull", "getOrNull", "isPresent", "default", "Or",
	}
	asserting = []string{"requireNonNull", "checkNotNull", "requireNotNull", "assert", "invariant", "ThrowIfNull", "ThrowIfNullOrEmpty", "ThrowIfNullOrWhiteSpace"}
	absent    = []string{
		"nil?", "blank?", "empty?", "isEmpty", "isBlank", "is_empty", "is_err", "is_none", "isNullOrEmpty", "isNullOrBlank", "IsNullOrEmpty",
		"IsNullOrWhiteSpace", "is_nil", "is_null", "isNull", "empty",
	}
	stringMethods = []string{
		"split", "strip", "rstrip", "trim", "replace", "lower", "upper", "toLowerCase", "toUpperCase", "downcase", "startswith", "startsWith", "toInt",
	}
	membershipTests = []string{"in", "has", "key?", "has_key?", "include?", "containsKey", "hasOwnProperty", "isset"}
	nothing         = []string{"null", "nil", "None", "undefined", "NULL", "nullptr", "false", "0"}
)

// judged describes the read of a variable whose name is at token at.
func (c *code) judged(variable string, at int, s site) Read {
	need, decisive := c.need(s)
	if need == Required && (c.provided[variable] || !c.atLoad(decisive)) {
		need = NoDefault
	}
	c.provided[variable] = c.provided[variable] || need == Optional
	return c.read(variable, c.offset(at), need)
}

// need judges what happens when a read runs and its variable is unset, and returns the token at which that is decided.
func (c *code) need(s site) (need Need, decisive int) {
	t := c.t
	start := t.pathStart(s.start)
	c.work++
	if t.word(start) == "ENV" && t.code(s.end) == "{" && c.isEmpty(s.end+1) && t.code(s.end+2) == "}" { // fetch("KEY") { nil }
		s.end, s.strict, s.defaulted = s.end+3, false, true
	}
	switch {
	case c.work > maxWork:
		return Optional, start
	case s.strict && t.word(start) == "ENV" && t.is(s.end, "{", "do") && c.condition(start) < 0: // fetch's block
		return requiredIf(c.fails(s.end, t.nearBlockEnd(s.end))), start
	case s.strict && !s.defaulted:
		piped := t.code(s.end+1) == "pipe" && t.find(s.end, t.after(s.end+2), "withDefault", "option", "orElse") >= 0 // Effect
		return requiredIf(!piped && !c.caught(start)), start
	case !s.defaulted && c.crashes(start, s.end):
		return requiredIf(!c.caught(start)), start
	case s.defaulted && !c.isEmpty(s.end-2) && !c.mayBeOmitted(s.end-2):
		return Optional, start
	}
	need, decisive = c.use(start, s.end)
	if need == NoDefault {
		first, end, _ := c.unwrap(start, s.end)
		s.defaulted = s.defaulted || t.is(end, "||", "??", "?:", "or")
		need, decisive = c.laterUse(end, c.receivers(first)...)
		// A later test says nothing of a read that may not run, and may be of another variable of that name.
		if need != Required || !c.atLoad(t.lineStart(start)) {
			decisive = start
		}
	}
	if s.defaulted && need == NoDefault {
		need = Optional
	}
	return need, decisive
}

// crashes reports whether the read at [start, end) goes straight into a method or a parser that fails on a missing value.
func (c *code) crashes(start, end int) bool {
	t := c.t
	if !t.is(start, "process", "os", "ENV", "System") { // a helper may have a default of its own
		return false
	}
	if t.code(end) == "!" {
		end++
	}
	switch next := t.after(start - 1); {
	case t.code(end) == ".":
		return c.src[c.offset(end)] == '.' && t.is(end+1, stringMethods...) // not ?. or &.
	case t.code(start-1) != "(":
		return false
	case t.is(start-2, "Atoi", "ParseInt", "ParseUint", "ParseFloat", "ParseBool", "ParseDuration") && t.is(end, ")", ","):
		tested := t.is(next, "if", ";") && t.code(next+1) == t.code(start-6) && t.code(next+2) == "!=" // n, err := strconv.Atoi(read); err != nil
		return tested && t.code(next+4) == "{" && c.alwaysFails(next+4, t.after(next+4))
	}
	return t.code(end) == ")" && (t.is(start-2, "int", "float", "Integer", "to_integer", "URL") || t.is(start-4, "JSON", "json") && t.is(start-2, "parse", "loads"))
}

// use judges what its statement does with the value at [start, end).
func (c *code) use(start, end int) (need Need, decisive int) {
	t := c.t
	start, end, need = c.unwrap(start, end)
	switch keyword := c.condition(start); {
	case need != NoDefault, t.code(end) == ";" && t.is(start-1, ":=", "="): // Go's `if v := read; v == ""` is a later use
		return need, start
	case t.code(end) == "else" && t.code(end+1) == "{": // let ... else, guard let ... else
		return requiredIf(c.fails(end, t.after(end+1))), start
	case keyword >= 0:
		return requiredIf(c.guards(keyword, start, end)), keyword
	case t.is(end, "||", "??", "?:", "or", "||=", "??=") && !c.mayBeOmitted(end+1) && !c.isEmpty(end+1):
		return requiredIf(c.fallbackFails(end)), start
	case t.is(start-1, "match", "case"):
		arm := t.find(end, t.nearBlockEnd(start), "nil", "None", "Err", "error")
		for c.language.results && arm >= 0 && t.up(arm) != end { // inside another arm
			arm = t.find(arm+1, t.after(end), "None", "Err")
		}
		return requiredIf(arm >= 0 && c.alwaysFails(arm+1, min(t.itemEnd(arm), t.nearBlockEnd(arm)))), start - 1
	case t.is(end, "?", "&&", "and", "==", "!=", "in", "is"), t.is(start-1, "||", "??", "?:", "or", "&&", "and", "==", "!=", "!", "!!", "not", "switch"),
		t.find(start, end, membershipTests...) >= 0,
		t.code(start-1) == "(" && t.is(t.after(start-1), "||", "??", "or"): // Number(read) || 1
		return Optional, start
	}
	return NoDefault, start
}

// laterUse judges the first use of a local name after from that says anything of a missing value.
func (c *code) laterUse(from int, names ...string) (need Need, decisive int) {
	t := c.t
	scope := t.functionEnd(from - 1)
	for i, uses := from, 0; i < min(scope, from+far) && uses < 6; i++ {
		if t[i].Kind != lex.Word || t[i].Text == "_" || !slices.Contains(names, t[i].Text) {
			continue
		}
		if t.is(i+1, "=", ":=") && t.at(t.pathStart(i)).First {
			break
		}
		uses++
		need, decisive = c.use(t.pathStart(i), i+1)
		if need != NoDefault {
			return need, decisive
		}
	}
	return NoDefault, from - 1
}

// unwrap widens a read over the calls around and after it. One of them may settle its need.
func (c *code) unwrap(start, end int) (_, _ int, need Need) {
	t := c.t
	for range 12 {
		switch method, forced := t.word(end+1), t.is(end, "!", "!!") && !t.at(end).First; {
		case forced && c.language.forces, c.tried(end):
			return start, end, Required
		case forced: // only a word to the type checker
			end++
		case t.code(end) == "." && slices.Contains(absent, method):
			return start, end, NoDefault
		case t.code(end) == "." && slices.Contains(demanding, method), t.code(end) == "." && method == "get" && t.code(end+3) == ")":
			return start, end, Required
		case t.code(end) == "." && method == "ok" && (t.is(end+5, "filter", "context", "with_context") || t.is(end+5, demanding...)):
			end += 4
		case t.code(end) == "." && slices.Contains(yielding, method):
			return start, end, requiredIf(t.code(end+2) == "(" && c.fails(end+2, min(end+8, t.after(end+2))))
		case t.code(end) == "." && method != "":
			end += 2
			if t.code(end) == "(" {
				end = t.after(end)
			}
		case t.code(end) == "as" && method != "":
			end += 2
		case t.is(start-1, ":=", "=") && t.code(start-3) == "(" && t.code(end) == ")" && t.is(start-4, "if", "elif", "not", "!", "("): // (name := read)
			start, end = start-3, end+1
		case t.code(start-1) != "(" || !t.is(end, ")", ","):
			return start, end, NoDefault
		case t.is(start-2, asserting...), t.code(start-2) == "ok" && t.code(start-4) == "assert":
			return start, end, Required
		case t.is(start-2, yielding...):
			return start, end, Optional
		case t.is(start-2, "TrimSpace", "ToLower", "ToUpper", "trim", "strip", "len", "String", "isset", "defined", "ofNullable", "Option", "Boolean") && t.code(end) == ")":
			start, end = t.pathStart(start-2), end+1
		default:
			return start, end, NoDefault
		}
	}
	return start, end, NoDefault
}

// tried reports whether token i is Rust's ?, which the lexer may have joined to a dot.
func (c *code) tried(i int) bool {
	return c.language.results && i < len(c.t) && strings.HasPrefix(c.src[c.offset(i):], "?")
}

// fallbackFails reports whether the last of the alternatives from i on is a failure.
func (c *code) fallbackFails(i int) bool {
	t := c.t
	for limit := i + near; i < limit && !t.is(i, ",", ";", ")", "]", "}"); i = t.after(i) {
		if t.at(i).First && !t.continues(i) {
			break
		}
		if t.is(i, "||", "??", "?:", "or") {
			next := i + 1
			if t.is(next, "(", "{") { // (() => { throw })()
				return c.fails(next, t.after(next))
			}
			if c.fails(next, next+3) {
				return true
			}
		}
	}
	return false
}

// isEmpty reports whether token i is a default that leaves the variable as good as unset.
func (c *code) isEmpty(i int) bool {
	return c.t.at(i).Kind == lex.String && c.t.literal(i) == "" || c.t.is(i, "None", "nil", "null", "undefined")
}

// mayBeOmitted reports whether token i is a wrapper's fallback, which is nothing unless the caller gives one.
func (c *code) mayBeOmitted(i int) bool {
	t := c.t
	function, param := c.parameter(i)
	given := t.find(param, t.itemEnd(param), "=")
	return function >= 0 && (given < 0 || t.is(given+1, "None", "nil", "null", "undefined"))
}

// caught reports whether a strict read sits inside a try, or before Ruby's rescue modifier, whose handler carries on.
func (c *code) caught(i int) bool {
	t := c.t
	if rescue := t.find(i, t.nearBlockEnd(i), "rescue"); rescue >= 0 && !t[rescue].First {
		return !c.fails(rescue, rescue+3)
	}
	header := i
	for header > max(0, i-near) && t.at(header).Indent >= t.at(i).Indent {
		header--
	}
	return t.code(header-1) == "try" && t.code(header) == ":" && c.carriesOn(header-1)
}

// receivers returns the names that the value at i is given to. Go's LookupEnv
// gives two, and Go may assign several values at once.
func (c *code) receivers(i int) []string {
	t := c.t
	name := t.assigned(i)
	if values := t.find(t.lineStart(i), i, ":=", "="); values > 0 && t.code(values-2) == "," && c.language.tuples {
		names, place := t.lineStart(i), 0
		if t.is(names, "if", "var") {
			names++
		}
		for j := values + 1; j < i; j = t.after(j) {
			if t.code(j) == "," {
				place++
			}
		}
		if place == 0 && t.is(i+2, "LookupEnv", "lookupEnv") {
			return []string{t.word(names), t.word(names + 2)}
		}
		return []string{t.word(names + 2*place)}
	}
	switch {
	case name >= 0:
		return []string{t.word(name)}
	case t.code(i-1) == ":": // a field, checked once the structure is built
		return []string{t.word(i - 2)}
	}
	return nil
}
