package reads

import (
	"strings"

	"hush/scan/lex"
)

// condition returns the keyword whose condition holds token i, or -1.
func (c *code) condition(i int) int {
	t := c.t
	start := i
	for start > max(0, i-near) && (!t.at(start).First || t.continues(start)) {
		start--
	}
	for j := i - 1; j >= start; j-- {
		switch {
		case t.is(j, "if", "unless", "elif", "elsif", "elseif", "guard", "assert"), t.code(j) == "require" && t.code(j+1) == "(",
			t.code(j) == "case" && t.is(t.up(j)-1, "switch"): // Go's switch with no subject
			if t.code(j+1) == "(" && t.after(j+1) <= i && !t.is(t.after(j+1), "&&", "||", "and", "or") {
				return -1
			}
			return j
		case t.is(j, "{", "then", "do", "else", "=>"), t.code(j) == ":" && t.up(j) < start:
			return -1
		}
	}
	return -1
}

// guards reports whether the condition at keyword fails the program when the value at [start, end) is missing.
func (c *code) guards(keyword, start, end int) bool {
	t := c.t
	missing := c.asksIfMissing(start, end)
	if c.oneOfAll(start, end) && t.is(keyword, "if", "elif") {
		return c.fails(keyword, t.nearBlockEnd(keyword))
	}
	joint := []string{"&&", "and"} // with this, a failure needs another condition too
	if t.is(keyword, "unless", "guard", "assert", "require") {
		joint = []string{"||", "or"}
		missing = !missing && !t.is(end, "==", "!=", "in", "is") || t.code(end) == "!=" || t.code(end) == "is" && t.code(end+1) == "not"
	}
	if !missing || c.joined(keyword, start, end, joint) {
		return false
	}
	stop := t.nearBlockEnd(keyword)
	if other := t.find(end, stop, "else"); other >= 0 && t.code(keyword) != "guard" {
		stop = other
	}
	// A failure under a later condition of its own is about something else.
	if inner := t.find(end, stop, "if", "try"); inner > 0 && t[inner].First && !t.is(inner-1, "{", ":") {
		stop = inner
	}
	return t.is(keyword, "assert", "require") || c.fails(t.lineStart(keyword), stop)
}

// joined reports whether one of the operators ties the value at [start, end), or a bracket around it, to more of the condition at keyword.
func (c *code) joined(keyword, start, end int, operators []string) bool {
	t := c.t
	for group := t.up(start); group > keyword; group = t.up(group) {
		if t.is(group-1, operators...) || t.is(t.pathStart(group-1)-1, operators...) || t.is(t.after(group), operators...) {
			return true
		}
	}
	return t.is(start-1, operators...) || t.is(start-2, operators...) || t.is(end, operators...) || t.is(end+2, operators...)
}

// oneOfAll reports whether the value at [start, end) is in `!(a && b)` or `not all([a, b])`.
func (c *code) oneOfAll(start, end int) bool {
	t := c.t
	group := t.up(start)
	if !t.is(start-1, "(", "[", ",", "&&", "and") || !t.is(end, ")", "]", ",", "&&", "and") || t.find(group, t.after(group), "||", "or") >= 0 {
		return false
	}
	if t.code(group-2) == "all" {
		return t.code(group-3) == "not"
	}
	return t.code(group) == "(" && t.is(group-1, "!", "not") && !t.is(group-2, "&&", "and") && !t.is(t.after(group), "&&", "and") &&
		(t.code(start-1) != "(" || t.code(end) != ")")
}

func (c *code) asksIfMissing(start, end int) bool {
	t := c.t
	if t.code(start-1) == "(" && t.is(start-2, absent...) {
		return t.code(t.pathStart(start-2)-1) != "!"
	}
	negated := t.is(start-1, "!", "not") || t.code(start-1) == "(" && t.is(start-2, "!", "not") || t.code(start+1) == "not"
	empty := t.is(end+1, nothing...) || t.at(end+1).Kind == lex.String && (t.literal(end+1) == "" || t.literal(end+1) == "undefined")
	reversed := t.code(start-1) == "==" && (t.is(start-2, nothing...) || t.at(start-2).Kind == lex.String && t.literal(start-2) == "")
	short := t.code(end) == "<" && (t.is(start, "len", "strlen") || t.is(end-1, "length", "Length"))
	return negated != (t.is(end, "==", "is") && empty || t.code(end) == "." && t.is(end+1, absent...) || reversed || short ||
		t.code(start-1) == "typeof" && t.code(end) == "!=")
}

// alwaysFails reports whether [from, to) fails with no further condition. Rust's NotUnicode is the error of a variable that is set.
func (c *code) alwaysFails(from, to int) bool {
	return c.t.find(from, to, "if", "unless", "match", "case", "NotUnicode") < 0 && c.fails(from, to)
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
			if t.is(i+2, "New", "Newf", "Errorf") {
				return true
			}
		case "missing", "missingVars", "missing_vars": // gathered, to be reported together
			if t.is(i+2, "append", "push", "add", "Add") || t.code(i+1) == "(" {
				return true
			}
		default: // Rust's Err(...), and Go's ErrMissing
			word := t.word(i)
			if t.code(i+1) == "(" && word != "" && t.code(i-1) != "." && matchesAny(word, "throw*", "raise_*", "die_*", "fatal*", "panic_*") {
				return true
			}
			isError := strings.HasPrefix(word, "Err") || len(word) > 3 && word[:3] == "err" && isUpper(word[3])
			if isError && (t.is(i-1, "return", "=>") || t.code(i-1) == "," && t.code(t.lineStart(i)) == "return") {
				return true
			}
		}
	}
	return false
}
