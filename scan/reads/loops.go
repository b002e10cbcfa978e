package reads

import "strings"

var loops = []string{"for", "foreach", "forEach", "each", "each_key", "each_pair", "each_value", "map", "filter", "reduce", "select", "reject"}

// loop handles a read whose name is a loop's variable, and reports whether it is one.
func (c *code) loop(s site, use int) bool {
	t := c.t
	for _, variable := range c.namesakes(use) {
		list, names := c.loopList(variable), c.loopNames(variable, use)
		if list < 0 && names == nil {
			continue
		}
		start := t.lineStart(min(variable, use))
		if keyword := t.find(start, variable, "for", "foreach"); keyword >= 0 && t.up(keyword) == t.up(start) {
			start = keyword // a condition may come before it on its line
		}
		need := requiredIf((s.strict && !s.defaulted || c.loopFails(start, s.end)) && c.atLoad(start))
		if elsewhere := t.word(list); elsewhere != "" {
			c.named = append(c.named, c.read(elsewhere, c.offset(use), need))
		}
		for _, item := range c.items(list) {
			c.add(t.literal(item), c.offset(item), need)
		}
		for _, read := range names {
			read.Need = need
			c.reads = append(c.reads, read)
		}
		return true
	}
	return false
}

// namesakes returns where the word at use may be declared: later in a comprehension, or else the nearest first.
func (c *code) namesakes(use int) (places []int) {
	t := c.t
	for i := use + 1; i < use+12; i++ {
		if t.word(i) == t.word(use) && t.code(i-1) == "for" && t.up(i) >= 0 && t.up(i) < use {
			places = append(places, i)
		}
	}
	for i := use - 1; i >= use-near; i-- {
		if t.word(i) == t.word(use) {
			places = append(places, i)
		}
	}
	return places
}

// loopFails reports whether the loop at start fails after its read, or gathers names into something that a failing statement after it tests.
func (c *code) loopFails(start, read int) bool {
	t := c.t
	end := t.nearBlockEnd(start)
	if c.fails(read, end) {
		return true
	}
	for i := end; i < end+near; i++ {
		at := t.find(start, end, t.word(i))
		if t.word(i) != "" && at >= 0 && c.gathers(at) && c.condition(i) >= 0 {
			return c.fails(t.lineStart(i), t.nearBlockEnd(i))
		}
	}
	return false
}

// gathers reports whether the name at i is assigned or added to.
func (c *code) gathers(i int) bool {
	t := c.t
	return t.is(i+1, "=", ":=", "+=", "<", "<<") || t.code(i+1) == ":" && t.is(i-1, "const", "let") ||
		t.code(i+1) == "[" && t.code(t.after(i+1)) == "=" || t.is(i+2, "push", "append", "add", "Add")
}

// loopList returns where the list opens whose items the variable at i runs through,
// or the name of one that is declared elsewhere, or -1.
func (c *code) loopList(i int) int {
	t := c.t
	list := -1
	switch {
	case t.is(i+1, "in", "of", ":") && t.find(i-4, i, "for") >= 0:
		list = i + 2
	case t.code(i+2) == "range":
		list = i + 3
		if t.code(list+2) == "string" {
			list += 3
		}
	case t.code(i-1) == "as":
		list = t.before(i - 2)
	default:
		if method := t.find(i-4, i, "forEach", "filter", "map", "every", "some", "find", "each", "select", "reject"); method >= 0 {
			list = t.before(method - 2)
		}
	}
	if opener, named := c.lists[t.word(list)]; named {
		return opener
	}
	if t.is(list, "[", "(", "{") || isTableName(t.word(list)) && !t.is(list+1, "(", "[") {
		return list
	}
	return -1
}

// loopNames returns the names that the variable at i runs through, if its loop is
// over the keys or values of a dictionary, or over the words of Ruby's %w[].
func (c *code) loopNames(i, use int) (names []Read) {
	t := c.t
	from, to := t.lineStart(i), i+1
	for to < min(use, i+near) && !t.at(to).First {
		to++
	}
	if t.find(from, to, loops...) < 0 {
		return nil
	}
	values := t.is(i-1, ",", "=>") || t.code(t.find(from, to, "values", "each_value")-1) == "."
	for j := from; j < to && names == nil; j++ {
		if at := c.declaration(t.word(j)); at >= 0 && at < from {
			names = c.namesIn(t.find(at, at+near, "=", ":=")+1, values)
		} else if t.is(j+2, loops...) {
			names = c.namesIn(j, values)
		}
	}
	return names
}

// namesIn returns the upper-case keys or values of the dictionary at i, or the words of a string.
func (c *code) namesIn(i int, values bool) (names []Read) {
	t := c.t
	add := func(name string, at int) {
		if isUpperName(name) {
			names = append(names, c.read(name, c.offset(at), Optional))
		}
	}
	for word := range strings.FieldsSeq(t.literal(i)) {
		if c.src[c.offset(i)] == '%' {
			add(word, i)
		}
	}
	if t.code(i) == "map" { // map[string]T{
		i = t.find(i, i+12, "{")
	}
	for key := i + 1; t.is(i, "{", "[") && key < t.after(i)-1 && len(names) < far; key = t.itemEnd(key) + 1 {
		switch {
		case !t.is(key+1, ":", "=>"):
		case values:
			add(t.literal(key+2), key+2)
		default:
			add(t.at(key).Text, key)
		}
	}
	return names
}
