package reads

import (
	"cmp"
	"strings"

	"hush/scan/lex"
)

// maxWork is how many reads and calls of one file are judged or followed. Any more count as optional.
const maxWork = 2000

// code is a file in a programming language, being read.
type code struct {
	*text
	t         tokens
	holds     map[string]bool   // answers to idioms' when
	aliases   map[string]*idiom // local names for the environment
	renamed   map[string]string // local names for the words of idioms
	services  map[string]bool   // names that hold NestJS's ConfigService
	values    map[string]string // constants that hold a name
	texts     map[string]string // constants that hold any text
	lists     map[string]int    // names given a list, and where it opens
	provided  map[string]bool   // variables that earlier code has set, tested or given a default
	loaders   map[string]bool   // answers of runsAtLoad
	callsLeft int               // how many more callers runsAtLoad may follow
	work      int               // see maxWork
	claimed   map[int]bool      // literals that an idiom has read
	declared  map[string]int    // see declaration
	schema    bool              // a schema lists its variables
	listsEnv  bool              // the environment's names are listed, so a literal such as "APP_" picks some
	wholeEnv  bool              // the environment is passed somewhere whole
}

func readCode(file *text, l *language, buffer []lex.Token) *code {
	l.compile()
	file.language = l
	c := &code{
		text: file, callsLeft: maxCalls, t: l.syntax.Tokens(file.src, buffer),
		holds: map[string]bool{}, aliases: map[string]*idiom{}, values: map[string]string{},
		renamed: map[string]string{}, services: map[string]bool{},
		lists: map[string]int{}, texts: map[string]string{}, provided: map[string]bool{}, loaders: map[string]bool{}, claimed: map[int]bool{},
	}
	c.declarations()
	delete(c.texts, "")
	for i := range c.t {
		switch token := &c.t[i]; token.Kind {
		case lex.Word:
			if len(c.renamed) > 0 && c.t.code(i-1) != "." {
				token.Text = cmp.Or(c.renamed[token.Text], token.Text)
			}
			c.atWord(i, token.Text)
		case lex.String:
			if !c.claimed[i] && (isUpperName(token.Text) || l.anyCase && isName(token.Text)) {
				c.noteCall(i, i, token.Text, false)
				c.noteTable(i)
			}
		}
	}
	for i := 0; (c.listsEnv || c.wholeEnv) && i < len(c.t); i++ {
		if prefix := c.t.literal(i); isPrefix(prefix) && !c.claimed[i] {
			c.addPrefix(prefix, c.offset(i))
		}
	}
	c.forwardingWrappers()
	for _, extra := range l.extras {
		extra(c)
	}
	// A module that names its variables one by one has told all there is.
	c.exportsEnv = c.wholeEnv && !c.schema && len(c.reads) < 5
	return c
}

// declarations notes the constants, lists and imports that reads may refer to.
func (c *code) declarations() {
	t := c.t
	for i := range t {
		if t[i].Kind != lex.String {
			continue
		}
		if t.code(i-1) == "=" {
			c.texts[t.word(t.assigned(i))] = t[i].Text
		}
		switch text := t[i].Text; {
		case t.code(i-1) == "from":
			c.imported(i, i-2)
		case t.code(i-2) == "require" && t.code(i-3) == "=":
			c.imported(i, i-4)
		case isUpperName(text) && t.is(i-1, "[", "{", "(") && t.is(i+1, ",", "]", "}"):
			opener := i - 1
			if t.code(i-2) == "string" { // []string{
				opener -= 3
			}
			if name := t.assigned(opener); name >= 0 {
				c.lists[t.word(name)] = i - 1
			}
		case !isUpperName(text) || !t.at(i+1).First && !t.is(i+1, ";", ",", ")", "as"):
		case t.assigned(i) >= 0 && (t.code(t.up(i)) != "(" || t.code(t.up(i)-1) == "const"):
			name := t.word(t.assigned(i))
			if old, seen := c.values[name]; seen && old != text {
				text = "" // a variable, after all
			}
			c.values[name] = text
			c.constants = append(c.constants, constant{strings.Clone(name), strings.Clone(text)})
		}
	}
}

func (c *code) atWord(i int, word string) {
	c.secondNames(i, word)
	if c.language.initials[word[0]] {
		idioms := c.language.anchors[word]
		for _, idiom := range idioms {
			c.try(idiom, i-idiom.anchor)
		}
		if idioms != nil && !c.t.is(i+1, "(", ".", "[") {
			c.importedWord(i)
		}
	}
	if len(c.aliases) > 0 {
		if idiom := c.aliases[word]; idiom != nil && (c.t.code(i-1) != "." || c.t.is(i-2, "this", "self")) {
			c.object(idiom, i, i+1)
		}
	}
	if c.t.code(i+1) == ")" || c.t.code(i+1) == "," {
		if value, local := c.values[word]; value != "" && !c.claimed[i] {
			c.noteCall(c.t.pathStart(i), i, value, false)
		} else if !local && len(word) > len("env") && mentionsEnv(word) && !c.claimed[i] {
			c.noteCall(c.t.pathStart(i), i, word, true)
		}
	}
}

// try matches an idiom at start.
func (c *code) try(idiom *idiom, start int) {
	t := c.t
	at, name := start, -1
	for _, want := range idiom.tokens {
		if want.Text == "(" {
			at = t.skipTypes(at)
		}
		switch {
		case want.Text == "_" && t.code(at) != "(":
			name = at
		case want.Text != "*" && t.code(at) != want.Text:
			return
		}
		at++
	}
	if idiom.when != "" && !c.has(idiom.when) || c.lookAlike(idiom, start) {
		return
	}
	switch {
	case idiom.prefix && name < 0:
		c.listsEnv = true
	case idiom.prefix:
		if prefix := cmp.Or(t.literal(name), c.texts[t.word(name)]); prefix != "" && (!idiom.upper || isPrefix(prefix)) {
			c.addPrefix(strings.ToUpper(strings.TrimSuffix(prefix, "_"))+"_", c.offset(name))
		}
	case name < 0 && t.code(at-1) == "(":
		c.object(idiom, start, t.after(at-1))
	case name < 0:
		c.object(idiom, start, at)
	case idiom.list:
		for _, item := range c.items(t.up(name)) {
			c.record(idiom, t.literal(item), item, site{start: start, end: t.after(t.up(name)), defaulted: !idiom.required, strict: true})
		}
	case idiom.expands:
		c.expansions(name)
	case t.up(name) >= start:
		c.argument(idiom, start, name, t.after(t.up(name)), idiom.required)
	default:
		c.argument(idiom, start, name, at, idiom.required)
	}
}

func (c *code) has(text string) bool {
	holds, known := c.holds[text]
	if !known {
		holds = strings.Contains(c.src, text)
		c.holds[text] = holds
	}
	return holds
}

// lookAlike reports whether a match is a definition, prose in markup, or a
// method of some other object.
func (c *code) lookAlike(idiom *idiom, start int) bool {
	t := c.t
	method, receiver := t.code(start-1) == ".", strings.ToLower(t.word(start-2))
	switch idiom.code {
	case "get(_", "getOrThrow(_":
		return !method || !c.isConfigService(start)
	case "*.GetValue(_":
		return !strings.Contains(strings.ToLower(t.word(start)), "config")
	case "env.*(_":
		return t.is(start+2, "get", "pop", "setdefault", "update", "prefixed", "read_env", "append", "add", "set", "unset", "remove")
	case "Config.*(_":
		return !t.is(start+2, "string", "nonEmptyString", "redacted", "secret", "number", "integer", "boolean", "port", "url", "duration", "logLevel")
	case "env(_", "config(_", "var(_", "environ", "ENV":
		if method && !oneOf(receiver, "env", "dotenv", "dotenvy", "decouple") && receiver != "" {
			return true
		}
	}
	// After a pipe, the first argument in view is the second.
	return t.is(start-1, "def", "function", "fn", "func", "|>") || c.language.members && c.inProse(start)
}

// isConfigService reports whether the method at i is that of NestJS's ConfigService.
func (c *code) isConfigService(i int) bool {
	t := c.t
	receiver := strings.ToLower(t.word(i - 2))
	if c.services[t.word(i-2)] || strings.HasSuffix(receiver, "configservice") || t.code(i-3) == "ConfigService" && t.code(i-2) == ")" {
		return true
	}
	// Other libraries have a config.get, but seldom one with a type.
	if strings.Contains(receiver, "conf") && (t.code(i) == "getOrThrow" || t.code(i+1) == "<") {
		return true
	}
	return (strings.Contains(receiver, "conf") || oneOf(receiver, "cfg", "cs", "env")) && c.has("ConfigService")
}

// inProse reports whether token i is in the text of JSX or a template, which has no quotes to mark it.
func (c *code) inProse(i int) bool {
	t := c.t
	keywords := []string{
		"return", "await", "typeof", "in", "of", "case", "delete", "void", "yield", "new", "throw", "else", "default", "instanceof", "as",
		"extends", "do", "if", "unless", "and", "or", "not", "print", "println", "exists", "defined", "local", "each", "key", "when",
		"is",
	}
	if t.code(i-1) == ">" && t.word(i-2) != "" && t.code(i-3) == "<" {
		return true
	}
	return t.word(i-1) != "" && !t.at(i).First && !t.is(i-1, keywords...)
}

// argument handles the name at index name, in a read that spans [start, end).
func (c *code) argument(idiom *idiom, start, name, end int, strict bool) {
	t := c.t
	if t.word(name) != "" && t.is(name+1, "=", ":") && t.is(name, "key", "name", "var", "variable", "varname") {
		name += 2
	}
	if t.is(name, "&", "*") {
		name++
	}
	last := name
	for t.word(last) != "" && t.code(last+1) == "." && t.word(last+2) != "" && t.code(last+3) != "(" {
		last += 2
	}
	if c.isWrite(start, end) {
		c.claimed[name], c.provided[t.literal(name)] = true, true
		return
	}
	if !t.is(last+1, ",", ")", "]", "}", ";", "in", "not", "|>", "as") && !t.at(last+1).First && !t.is(last+2, "to_string", "into", "freeze") {
		c.computed(name)
		return
	}
	site := site{start: start, end: end, strict: strict, defaulted: !idiom.options && c.hasDefault(last)}
	if t.word(name) != "" {
		c.claimed[last] = true
		if idiom.module == "" {
			c.indirect(site, name, last)
		}
		return
	}
	variable := t.literal(name)
	if idiom.sections {
		variable = strings.ReplaceAll(variable, ":", "__") // how .NET spells a section in the environment
	}
	c.record(idiom, variable, name, site)
}

func (c *code) record(idiom *idiom, variable string, at int, site site) {
	if !isName(variable) || idiom.upper && !isUpperName(variable) || idiom.excepts(variable) || c.claimed[at] {
		return
	}
	c.claimed[at] = true
	read := c.judged(variable, at, site)
	if idiom.module != "" {
		c.borrowed = append(c.borrowed, borrowedRead{read, idiom.module})
	} else {
		c.reads = append(c.reads, read)
	}
}

func (c *code) offset(i int) int { return int(c.t.at(i).Offset) }

func (c *code) isWrite(start, end int) bool {
	return c.t.is(end, "=", "+=") && c.t.code(end-1) != ")" || c.t.is(start-1, "delete", "del") || c.t.code(start-2) == "unset"
}

// hasDefault reports whether an argument that could be a default follows the name that ends at i.
func (c *code) hasDefault(i int) bool {
	t := c.t
	if t.code(t.up(i)) != "(" || t.code(t.up(i)-1) == "!" { // env!'s second argument is a message
		return false
	}
	for n := 0; t.code(i+1) == "," && t.code(i+2) != ")" && n < 8; n++ {
		item := i + 2
		i = t.itemEnd(item) - 1
		switch {
		case t.is(item+1, "=", ":") && t.word(item) != "":
			if t.is(item, "default", "fallback", "defaultValue", "default_value") {
				return true
			}
		case i == item && t.is(item, "int", "float", "bool", "str", "list", "dict"): // django-environ's cast
		case t.code(item) == "{":
			return t.find(item, i, "infer") < 0
		default:
			return true
		}
	}
	return false
}

// expansions handles a string such as "${HOST}:$PORT".
func (c *code) expansions(i int) {
	for ref := range dollars(c.t.literal(i)) {
		if isUpperName(ref.name) {
			c.add(ref.name, c.offset(i), NoDefault)
		}
	}
}
