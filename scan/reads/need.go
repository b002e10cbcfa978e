package reads

import (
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
const (
	demanding = "unwrap expect orElseThrow required ok_or ok_or_else"
	yielding  = "unwrap_or unwrap_or_else unwrap_or_default ok or or_else map_or map_or_else is_ok is_ok_and is_some is_some_and " +
		"orElse orElseGet getOrElse orNull getOrNull isPresent default Or"
	asserting = "requireNonNull checkNotNull requireNotNull assert invariant ThrowIfNull ThrowIfNullOrEmpty ThrowIfNullOrWhiteSpace"
	absent    = "nil? blank? empty? isEmpty isBlank is_empty is_err is_none isNullOrEmpty isNullOrBlank IsNullOrEmpty IsNullOrWhiteSpace " +
		"is_nil is_null isNull empty"
	membershipTests = "in has key? has_key? include? containsKey hasOwnProperty isset"
	nothing         = "null nil None undefined NULL nullptr false 0"
)

// judged describes the read of a variable whose name is at token at.
func (c *code) judged(variable string, at int, s site) Read {
	read := c.read(variable, c.offset(at), c.requires(variable, s))
	read.Bare = !read.Required && c.isBare(s)
	return read
}

// isBare reports whether nothing around a read provides for an unset variable.
func (c *code) isBare(s site) bool {
	if s.strict || s.defaulted {
		return false
	}
	t := c.t
	const operators = "|| ?? ?: or ||= ??= && and == != in is"
	start, end, verdict := c.unwrap(t.pathStart(s.start), s.end)
	if verdict != "" || t.is(end, operators+" ? else .") || t.is(start-1, operators+" ! !! not match case switch") ||
		c.condition(start) >= 0 || t.find(start, end, membershipTests) >= 0 {
		return false
	}
	if outer := t.after(t.up(start)); t.code(start-1) == "(" && t.is(outer, "|| ?? or") { // Number(read) || 1
		return false
	}
	local, flag := c.receivers(start)
	tested, _ := c.firstTest(local, end)
	return !tested && flag == ""
}

// requires judges whether the code fails without a variable, from the rest of
// the statement and the next few.
func (c *code) requires(variable string, s site) bool {
	t := c.t
	s.start = t.pathStart(s.start)
	if last, ok := c.tested[variable]; ok && s.start-last < near {
		return false // it is used only where it is known to be set
	}
	if t.is(s.end, "{ do") && s.strict && t.word(t.pathStart(s.start)) == "ENV" && c.condition(s.start) < 0 { // fetch's block
		return c.fails(s.end, t.nearBlockEnd(s.end))
	}
	if s.strict {
		piped := t.code(s.end+1) == "pipe" && t.find(s.end, t.after(s.end+2), "withDefault option orElse") >= 0 // Effect
		return !s.defaulted && !piped && !c.caught(s.start) && !c.askedAfter(variable, s.end)
	}
	if s.defaulted && !c.emptyDefault(s.end) && !c.mayBeOmitted(s.end-2) {
		return false
	}
	start, end, verdict := c.unwrap(s.start, s.end)
	switch {
	case verdict != "":
		return verdict == demanding
	case t.is(end, "|| ?? ?: or ||= ??=") && c.condition(start) < 0:
		local, _ := c.receivers(start)
		return c.fallbackFails(end) || c.mayBeOmitted(end+1) && c.checkedLater(local, end)
	case t.code(end) == "else" && t.code(end+1) == "{": // let ... else, guard let ... else
		return c.fails(end, t.after(end+1))
	case t.code(end) == "else":
		return c.fails(end, t.nearBlockEnd(end))
	case t.is(start-1, "match case"):
		return t.find(start, t.nearBlockEnd(start), "if") < 0 && c.fails(end, t.nearBlockEnd(start))
	case t.is(start-1, "|| ?? ?: or") && c.condition(start) < 0:
		return false // one of several sources
	}
	local, flag := c.receivers(start)
	if keyword := c.condition(start); keyword >= 0 {
		required := c.guards(keyword, start, end) || t.code(end) == ";" && c.checkedAt(keyword, end, local, flag)
		if !required {
			c.tested[variable] = end
		}
		return required
	}
	if t.is(end, "== !=") && t.literal(end+1) != "" { // a switch, which may be off
		return false
	}
	return c.checkedLater(local, end) || c.checkedLater(flag, end)
}

// unwrap widens a read over the calls around and after it, until one of them settles the matter.
func (c *code) unwrap(start, end int) (_, _ int, verdict string) {
	t := c.t
	for range 12 {
		switch method := t.word(end + 1); {
		case t.is(end, "! !!") && !t.at(end).First, c.tried(end):
			return start, end, demanding
		case t.code(end) == "." && among(method, absent):
			return start, end, ""
		case t.code(end) == "." && among(method, demanding), t.code(end) == "." && method == "get" && t.code(end+3) == ")":
			return start, end, demanding
		case t.code(end) == "." && method == "ok" && t.is(end+5, "filter context with_context "+demanding):
			end += 4
		case t.code(end) == "." && among(method, yielding):
			if t.code(end+2) == "(" && c.fails(end+2, t.after(end+2)) {
				return start, end, demanding
			}
			return start, end, yielding
		case t.code(end) == "." && method != "":
			if end += 2; t.code(end) == "(" {
				end = t.after(end)
			}
		case t.code(end) == "as" && t.word(end+1) != "":
			end += 2
		case t.is(start-1, ":= =") && t.code(start-3) == "(" && t.code(end) == ")" && t.is(start-4, "if elif not ! ("): // (name := read)
			start, end = start-3, end+1
		case t.code(start-1) == "(" && t.is(end, ") ,"):
			callee := t.word(start - 2)
			switch {
			case among(callee, asserting), callee == "ok" && t.code(start-4) == "assert":
				return start, end, demanding
			case among(callee, yielding):
				return start, end, yielding
			case !among(callee, "TrimSpace trim strip len String isset defined ofNullable Option Boolean") || t.code(end) == ",":
				return start, end, ""
			}
			start, end = t.pathStart(start-2), end+1
		default:
			return start, end, ""
		}
	}
	return start, end, ""
}

// tried reports whether token i is Rust's ?, which the lexer may have joined to a dot.
func (c *code) tried(i int) bool {
	return c.language.results && i < len(c.t) && strings.HasPrefix(c.src[c.offset(i):], "?")
}

// fallbackFails reports whether the last of the alternatives from i on is a failure.
func (c *code) fallbackFails(i int) bool {
	t := c.t
	for limit := i + near; i < limit && !t.is(i, ", ; ) ] }"); i = t.after(i) {
		if t.at(i).First && !t.continues(i) {
			break
		}
		if t.is(i, "|| ?? ?: or") {
			next := i + 1
			if t.is(next, "( {") { // (() => { throw })()
				return c.fails(next, t.after(next))
			}
			if c.fails(next, next+3) {
				return true
			}
		}
	}
	return false
}

func (c *code) emptyDefault(end int) bool {
	last := c.t.at(end - 2)
	return last.Kind == lex.String && last.Text == "" || c.t.is(end-2, "None nil null")
}

// mayBeOmitted reports whether token i is a wrapper's fallback, which is nothing unless the caller gives one.
func (c *code) mayBeOmitted(i int) bool {
	t := c.t
	function, param := c.parameter(i)
	given := t.find(param, t.itemEnd(param), "=")
	return function >= 0 && (given < 0 || t.is(given+1, "None nil null undefined"))
}

// askedAfter handles Python's `os.environ["FOO"] if "FOO" in os.environ else None`.
func (c *code) askedAfter(variable string, end int) bool {
	keyword := c.t.find(end, end+8, "if")
	return keyword >= 0 && c.t.literal(keyword+1) == variable && c.t.code(keyword+2) == "in"
}

// caught reports whether a strict read sits inside a try whose handler carries on.
func (c *code) caught(i int) bool {
	t := c.t
	header := i
	for header > max(0, i-near) && t.at(header).Indent >= t.at(i).Indent {
		header--
	}
	if t.code(header-1) != "try" {
		return false
	}
	handler := t.nearBlockEnd(header)
	return t.code(handler) == "except" && !c.fails(handler, t.nearBlockEnd(handler))
}

// condition returns the keyword whose condition holds token i, or -1.
func (c *code) condition(i int) int {
	t := c.t
	start := i
	for start > max(0, i-near) && (!t.at(start).First || t.continues(start)) {
		start--
	}
	for j := i - 1; j >= start; j-- {
		switch {
		case t.is(j, "if unless elif elsif elseif guard assert"), t.code(j) == "require" && t.code(j+1) == "(",
			t.code(j) == "case" && t.is(t.up(j)-1, "switch"): // Go's switch with no subject
			if t.code(j+1) == "(" && t.after(j+1) <= i && !t.is(t.after(j+1), "&& || and or") {
				return -1
			}
			return j
		case t.is(j, "{ then do else =>"), t.code(j) == ":" && t.up(j) < start:
			return -1
		}
	}
	return -1
}

// guards reports whether the condition at keyword fails the program when the value at [start, end) is missing.
func (c *code) guards(keyword, start, end int) bool {
	t := c.t
	missing := c.asksIfMissing(start, end)
	if c.oneOfAll(start, end) && t.is(keyword, "if elif") {
		return c.fails(keyword, t.nearBlockEnd(keyword))
	}
	if t.is(keyword, "unless guard assert require") {
		missing = !missing && !t.is(end, "== != in is") || t.code(end) == "!=" || t.code(end) == "is" && t.code(end+1) == "not"
	}
	if !missing && t.code(keyword) == "if" && t.is(end, ") { :") { // if present ... else fail
		return c.elseFails(keyword)
	}
	if !missing || t.is(keyword, "if elif") && (t.is(start-1, "&& and") || t.is(start-2, "&& and") || t.is(end, "&& and") || t.is(end+2, "&& and")) {
		return false
	}
	stop := t.nearBlockEnd(keyword)
	if other := t.find(end, stop, "else"); other >= 0 && t.code(keyword) != "guard" {
		stop = other
	}
	// A failure under a later condition of its own is about something else.
	if inner := t.find(end, stop, "if try"); inner > 0 && t[inner].First && !t.is(inner-1, "{ :") {
		stop = inner
	}
	return t.is(keyword, "assert require") || c.fails(t.lineStart(keyword), stop)
}

// oneOfAll reports whether the value at [start, end) is in `!(a && b)` or `not all([a, b])`.
func (c *code) oneOfAll(start, end int) bool {
	t := c.t
	group := t.up(start)
	if !t.is(start-1, "( [ , && and") || !t.is(end, ") ] , && and") || t.find(group, t.after(group), "|| or") >= 0 {
		return false
	}
	if t.code(group-2) == "all" {
		return t.code(group-3) == "not"
	}
	return t.code(group) == "(" && t.is(group-1, "! not") && !t.is(group-2, "&& and") && !t.is(t.after(group), "&& and") &&
		(t.code(start-1) != "(" || t.code(end) != ")")
}

// elseFails reports whether the plain else of the if at keyword starts with a failure.
func (c *code) elseFails(keyword int) bool {
	t := c.t
	for i := keyword + 1; i < min(len(t), keyword+near) && t[i].Indent >= t[keyword].Indent; i++ {
		if t[i].Indent == t[keyword].Indent && t.is(i, "if else") {
			return t.code(i) == "else" && t.is(i+1, "{ :") && c.fails(i, i+5)
		}
	}
	return false
}

func (c *code) asksIfMissing(start, end int) bool {
	t := c.t
	if t.code(start-1) == "(" && t.is(start-2, absent) {
		return t.code(t.pathStart(start-2)-1) != "!"
	}
	negated := t.is(start-1, "! not") || t.code(start-1) == "(" && t.is(start-2, "! not") || t.code(start+1) == "not"
	empty := t.is(end+1, nothing) || t.at(end+1).Kind == lex.String && among("'"+t.literal(end+1), "' 'undefined")
	reversed := t.code(start-1) == "==" && (t.is(start-2, nothing) || t.at(start-2).Kind == lex.String && t.literal(start-2) == "")
	short := t.code(end) == "<" && (t.is(start, "len strlen") || t.is(end-1, "length Length"))
	return negated != (t.is(end, "== is") && empty || t.code(end) == "." && t.is(end+1, absent) || reversed || short ||
		t.code(start-1) == "typeof" && t.code(end) == "!=")
}

// receivers returns the names that the value at i is given to. Go's LookupEnv
// gives two, and Go may assign several values at once.
func (c *code) receivers(i int) (value, flag string) {
	t := c.t
	name := t.assigned(i)
	if values := t.find(t.lineStart(i), i, ":= ="); values > 0 && t.code(values-2) == "," && c.language.tuples {
		names, place := t.lineStart(i), 0
		if t.is(names, "if var") {
			names++
		}
		for j := values + 1; j < i; j = t.after(j) {
			if t.code(j) == "," {
				place++
			}
		}
		if place == 0 && t.is(i+2, "LookupEnv lookupEnv") {
			flag = t.word(names + 2)
		}
		return t.word(names + 2*place), flag
	}
	switch {
	case name >= 0:
		return t.word(name), ""
	case t.code(i-1) == ":": // a field, checked once the structure is built
		return t.word(i - 2), ""
	}
	return "", ""
}

// checkedAt handles Go's `if v, ok := read; !ok {`.
func (c *code) checkedAt(keyword, from int, names ...string) bool {
	for i := from; i < from+8; i++ {
		for _, name := range names {
			if name != "" && c.t.word(i) == name {
				start, end, _ := c.unwrap(i, i+1)
				return c.guards(keyword, start, end)
			}
		}
	}
	return false
}

func (c *code) checkedLater(name string, from int) bool {
	_, fails := c.firstTest(name, from)
	return fails
}

// firstTest reports whether a local name is tested after from, and whether that fails without a value.
func (c *code) firstTest(name string, from int) (tested, fails bool) {
	t := c.t
	if name == "" || name == "_" {
		return false, false
	}
	scope, inFunction := t.functionEnd(from - 1)
	if last := len(c.locals) - 1; !inFunction && (last < 0 || c.locals[last] != name) {
		c.locals = append(c.locals, name)
	}
	for i, uses := from, 0; i < min(scope, from+far) && uses < 6; i++ {
		if t[i].Text != name || t[i].Kind != lex.Word {
			continue
		}
		uses++
		start, end, verdict := c.unwrap(t.pathStart(i), i+1)
		keyword := c.condition(start)
		switch {
		case verdict != "":
			return true, verdict == demanding && t.code(end) != "."
		case keyword >= 0:
			return true, c.guards(keyword, start, end)
		case t.is(end, "|| ?? ?: or"):
			return true, c.fallbackFails(end)
		case t.is(end, "= := ||= ??=") && t.at(start).First:
			return tested || t.is(end, "||= ??="), false
		case t.is(end, "? && == !="):
			tested = true
		}
	}
	return tested, false
}

// fails reports whether [from, to) throws, exits or returns an error.
func (c *code) fails(from, to int) bool {
	t := c.t
	for i := from; i < min(to, len(t), from+far); i++ {
		switch t.word(i) {
		case "throw", "raise", "panic", "abort", "die", "bail", "fatalError", "preconditionFailure", "Fatal", "Fatalf", "Fatalln",
			"Panic", "Panicf", "fatal", "halt", "exitProcess", "croak":
			return true
		case "exit", "Exit":
			if t.code(i+1) != "(" || t.code(i+2) != "0" {
				return true
			}
		case "error", "fail", "stop":
			if t.code(i-1) != "." && (t.code(i+1) == "(" || t.literal(i+1) != "") {
				return true
			}
		case "errors", "fmt", "xerrors", "status":
			if t.is(i+2, "New Newf Errorf") {
				return true
			}
		case "missing", "missingVars", "missing_vars": // gathered, to be reported together
			if t.is(i+2, "append push add Add") || t.code(i+1) == "(" {
				return true
			}
		default: // Rust's Err(...), and Go's ErrMissing
			word := t.word(i)
			if t.code(i+1) == "(" && word != "" && t.code(i-1) != "." && matchesAny(word, "throw* raise_* die_* fatal* panic_*") {
				return true
			}
			isError := strings.HasPrefix(word, "Err") || len(word) > 3 && word[:3] == "err" && isUpper(word[3])
			if isError && (t.is(i-1, "return =>") || t.code(i-1) == "," && t.code(t.lineStart(i)) == "return") {
				return true
			}
		}
	}
	return false
}
