package reads

import "slices"

// Methods that read a key of the environment, and those among them that fail without it.
var (
	getters = []string{
		"get", "has", "fetch", "key?", "has_key?", "include?", "member?", "setdefault", "pop", "getOrDefault", "getOrElse", "containsKey",
		"contains", "hasOwnProperty", "dig",
	}
	strictGetters = []string{"fetch", "pop", "getValue"}
)

// aliasIdiom is how a second name for the environment is read. The name may be
// reused in another scope, so only upper-case keys count.
func aliasIdiom(of idiom) *idiom {
	return &idiom{upper: true, required: of.required, except: of.except, module: of.module}
}

// object handles an expression at [start, end) that is the whole environment.
func (c *code) object(idiom *idiom, start, end int) {
	t := c.t
	start = t.pathStart(start)
	// (process.env as Env).FOO, and process.env!.FOO
	switch {
	case t.code(start-1) == "(" && t.code(end) == "as" && t.is(t.after(start-1), ".", "["):
		start, end = start-1, t.after(start-1)
	case t.code(end) == "!" && t.is(end+1, ".", "["):
		end++
	case t.is(end+1, "keys", "to_h") && t.code(end+2) == ".":
		end += 2
	}
	switch member := t.word(end + 1); {
	case t.code(end) == "[":
		c.argument(idiom, start, end+1, t.after(end), idiom.required)
	case t.code(end) == "{" && idiom.code == "$ENV":
		if stop := t.after(end); stop == end+3 && !c.isWrite(start, stop) {
			c.record(idiom, t.at(end+1).Text, end+1, site{start: start, end: stop})
		}
	case t.code(end) == "." && t.code(end+2) == "(":
		if strict := slices.Contains(strictGetters, member); strict || slices.Contains(getters, member) {
			c.argument(idiom, start, end+3, t.after(end+2), strict)
		} else if oneOf(member, "values_at", "slice", "fetch_values") {
			for _, item := range c.items(end + 2) {
				c.add(t.literal(item), c.offset(item), requiredIf(member == "fetch_values" && c.atLoad(start)))
			}
		} else {
			c.listsEnv = true
		}
	case t.code(end) == "." && t.literal(end+2) != "" && slices.Contains(getters, member): // Ruby, with no parentheses
		c.record(idiom, t.literal(end+2), end+2, site{start: start, end: end + 3, strict: member == "fetch", defaulted: t.code(end+3) == ","})
	case t.code(end) == "." && c.language.syntax.Suffixes && t.word(end+2) != "" && !t.at(end+2).First && slices.Contains(getters, member):
		c.indirect(site{start: start, end: end + 3, strict: member == "fetch", defaulted: t.code(end+3) == ","}, end+2, end+2)
	case t.code(end) == ".":
		c.listsEnv = c.listsEnv || !c.language.members
		if c.language.members && !c.isWrite(start, end+2) {
			c.record(idiom, member, end+1, site{start: start, end: end + 2})
		}
	case t.code(start-1) == "in" && t.code(start-2) == "not":
		c.membership(idiom, start-3, end)
	case t.code(start-1) == "in":
		c.membership(idiom, start-2, end)
	case idiom.module != "":
	case t.is(start-1, "=", ":=") && (t.at(end).First || t.is(end, ";", ",", ")", "as", "||", "??", "if")):
		c.bound(idiom, start)
	default:
		c.wholeEnv = true
		c.operand(idiom, start)
	}
}

// operand handles `env = given ?? process.env`, `env = { ...process.env }` and `env = dict(os.environ)`.
func (c *code) operand(idiom *idiom, start int) {
	t := c.t
	value := -1
	switch opener := t.up(start); {
	case t.code(start-1) == "." && t.code(opener) == "{":
		value = opener
	case t.code(start-2) == "dict":
		value = start - 2
	case t.is(start-1, "??", "||", "or", "else") && t.word(start-2) != "":
		value = t.find(t.lineStart(start), start, "=") + 1
	}
	if name := t.assigned(value); name >= 0 {
		c.aliases[t.word(name)] = aliasIdiom(*idiom)
	}
}

func (c *code) membership(idiom *idiom, name, end int) {
	if c.t.code(name-1) == "for" || c.t.code(name-3) == "for" {
		c.listsEnv = true
	} else if !c.t.is(name-1, "+", "%") {
		c.argument(idiom, name, name, end, false)
	}
}

// bound handles `env = process.env` and `{ FOO, BAR: bar = 1 } = process.env`.
func (c *code) bound(idiom *idiom, value int) {
	t := c.t
	pattern := value - 2
	if t.code(pattern-1) == ":" && t.code(pattern-2) == "}" { // a type
		pattern -= 2
	}
	if t.code(pattern) != "}" {
		if name := t.assigned(value); name >= 0 {
			c.aliases[t.word(name)] = aliasIdiom(*idiom)
			c.wholeEnv = true
		}
		return
	}
	for key := t.before(pattern) + 1; key < pattern; key = t.itemEnd(key) + 1 {
		end, local := t.itemEnd(key), key
		if t.code(key+1) == ":" {
			local = key + 2
		}
		if name := t.at(key).Text; (!idiom.upper || isUpperName(name)) && !idiom.excepts(name) {
			need, decisive := c.laterUse(value, t.word(local))
			if t.find(key, end, "=") >= 0 {
				need = Optional
			} else if need == Required && !c.atLoad(decisive) {
				need = NoDefault
			}
			c.add(name, c.offset(key), need)
		}
	}
}

// items returns the upper-case literals in the list that opens at i.
func (c *code) items(i int) (items []int) {
	for item := i + 1; item < c.t.after(i)-1 && len(items) < far; item = c.t.itemEnd(item) + 1 {
		if isUpperName(c.t.literal(item)) && c.t.itemEnd(item) == item+1 {
			items = append(items, item)
		}
	}
	return items
}
