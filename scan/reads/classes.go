package reads

import (
	"slices"
	"strings"
)

// validatedClasses reads the class with which NestJS and class-validator describe the environment.
func validatedClasses(c *code) {
	t := c.t
	for i := range t {
		if t[i].Text != "class" || !mentionsEnv(t.word(i+1)) || t.code(i+2) != "{" || !c.has("class-validator") {
			continue
		}
		decorated, optional := false, false
		for j := i + 3; j < t.after(i+2); j = t.after(j) {
			switch {
			case t.code(j-1) == "@":
				decorated, optional = true, optional || t.is(j, "IsOptional", "ValidateIf")
			case t.word(j) != "" && t.is(j+1, ":", "!", "?", "?:", "="):
				end := j + 1
				for end < j+near && !t.at(end).First {
					end++
				}
				if decorated && isUpperName(t.word(j)) {
					c.add(t.word(j), c.offset(j), requiredIf(!optional && t.find(j, end, "=", "?", "?:") < 0))
				}
				decorated, optional = false, false
			}
		}
	}
}

// envyStructs reads the fields of the structure that Rust's envy fills: the one
// named beside the call, or else the file's only one.
func envyStructs(c *code) {
	t := c.t
	call, structs := -1, []int{}
	for i := range t {
		if t.code(i) == "envy" && t.is(i+2, "from_env", "prefixed") {
			call = i
		} else if t.code(i) == "struct" && t.code(i+2) == "{" {
			structs = append(structs, i+1)
		}
	}
	from, to := t.lineStart(call), t.nearBlockEnd(call)
	filled := slices.IndexFunc(structs, func(name int) bool { return len(structs) == 1 || t.find(from, to, t.word(name)) >= 0 })
	if call < 0 || filled < 0 {
		return
	}
	body := structs[filled] + 1
	for field := body + 1; field < t.after(body); field = t.after(field) {
		if t.code(field+1) != ":" {
			continue
		}
		start := t.lineStart(field)
		attribute := t.before(start - 1)
		required := t.code(field+2) != "Option" && t.find(attribute, start, "default") < 0
		if t.find(attribute, start, "flatten", "skip", "rename") < 0 {
			c.add(t.literal(call+4)+strings.ToUpper(t.word(field)), c.offset(field), requiredIf(required))
		}
	}
}
