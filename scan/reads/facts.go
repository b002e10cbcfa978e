// Package reads finds the environment variables that source code, scripts and
// configuration read. A Reader gives the Facts of one file; Link joins those
// of a tree, where one file's wrapper or constant explains another's call.
package reads

import "strings"

// Need is how much code depends on a variable.
type Need uint8

// The needs, from the least.
const (
	Optional  Need = iota // it has a default, or is a switch
	NoDefault             // nothing provides for its absence, but the program may start without it
	Required              // a schema demands it, or an unconditional read at load fails without it
)

func requiredIf(demanded bool) Need {
	if demanded {
		return Required
	}
	return Optional
}

// Read is one place where a variable is read.
type Read struct {
	Name   string
	File   string
	Line   int
	Need   Need
	CI     bool // only a CI service runs this
	Prefix bool // it reads any variable whose name starts with Name
}

// Facts are what one file says.
type Facts struct {
	file     string
	language *language
	reads    []Read

	// Code, where a name may be a wrapper's argument or a constant's value.
	calls      []call
	wrappers   []wrapper
	constants  []constant
	named      []Read // each Name is that of a constant or a table in another file
	borrowed   []borrowedRead
	exportsEnv bool     // the module hands on the whole environment
	mentions   []string // of a file that was only skimmed: the words before its upper-case literals, and its home's links

	// Declarations that another file may complete.
	classes  []settingsClass
	labelled []labelledRead
	bindings []binding
	built    []string // what a build script sets

	// Scripts, which share variables with those that they source.
	defines map[string]bool
	sources []string // by base name
}

// call passes an upper-case literal to a function that may be a wrapper.
type call struct {
	Read
	receiver, function string
	arg                int
	defaulted          bool // a further argument follows
	atLoad             bool
	constant           bool // Name is that of a constant in another file
}

// wrapper is a function that reads the variable which its argument names.
type wrapper struct {
	function string
	arg      int
	need     Need
	computed bool // it changes the name first, so its calls name no variable
}

type constant struct{ name, value string }

// labelledRead is a field of a structure, schema or table, which counts if some file binds that label to the environment.
type labelledRead struct {
	Read
	label  string
	always bool // it counts anyway, and a binding only gives it a prefix
}

// binding ties a label to the environment, or to a field of an outer label.
type binding struct {
	label, outer, prefix string
	lenient              bool // nothing fails without the label's variables
}

// borrowedRead is env.FOO where env is imported: a read if that module exports the environment.
type borrowedRead struct {
	Read
	module string
}

// lineCounter turns offsets into lines, cheaply when each is near the last.
type lineCounter struct {
	src          string
	offset, line int
}

func (c *lineCounter) lineAt(offset int) int {
	offset = min(offset, len(c.src))
	if offset >= c.offset {
		c.line += strings.Count(c.src[c.offset:offset], "\n")
	} else {
		c.line -= strings.Count(c.src[offset:c.offset], "\n")
	}
	c.offset = offset
	return c.line + 1
}

// text is a file being read.
type text struct {
	*Facts
	lineCounter
	ci bool
}

func newText(file, src string) *text {
	ci := strings.HasPrefix(file, ".circleci/") || strings.HasPrefix(file, ".woodpecker/") ||
		strings.HasPrefix(file, ".github/") || strings.Contains(file, "/.github/")
	return &text{Facts: &Facts{file: file}, lineCounter: lineCounter{src: src}, ci: ci}
}

// read describes a read at an offset. Its name is copied, so that the file's text can go.
func (t *text) read(name string, offset int, need Need) Read {
	return Read{Name: strings.Clone(name), File: t.file, Line: t.lineAt(offset), Need: need, CI: t.ci}
}

func (t *text) add(name string, offset int, need Need) {
	if isName(name) {
		t.reads = append(t.reads, t.read(name, offset, need))
	}
}

func (t *text) addPrefix(prefix string, offset int) {
	if isName(prefix) {
		read := t.read(prefix, offset, Optional)
		read.Prefix = true
		t.reads = append(t.reads, read)
	}
}

func (t *text) label(label string, read Read) {
	t.labelled = append(t.labelled, labelledRead{Read: read, label: strings.Clone(label)})
}

func (t *text) bind(b binding) {
	b.label, b.outer, b.prefix = strings.Clone(b.label), strings.Clone(b.outer), strings.Clone(b.prefix)
	t.bindings = append(t.bindings, b)
}
