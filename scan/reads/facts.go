// Package reads finds the environment variables that source code, scripts and
// configuration read. A Reader gives the Facts of one file; Link joins those
// of a tree, where one file's wrapper or constant explains another's call.
package reads

import "strings"

// Read is one place where a variable is read.
type Read struct {
	Name     string
	File     string
	Line     int
	Required bool // the code fails without it
	Bare     bool // it neither fails, nor has a default, nor is a condition
	CI       bool // only a CI service runs this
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
	named      []namedRead
	borrowed   []borrowedRead
	exportsEnv bool     // the module hands on the whole environment
	mentions   []string // of a file that was only skimmed: the words before its upper-case literals, and its home's links

	// Declarations that another file may complete.
	classes  []settingsClass
	tags     []labelledRead // by the structure that they are in
	nestings []nesting
	schemas  []labelledRead // by the schema's name
	applied  []string       // the imported schemas that are given the environment
	tables   []labelledRead // by the field or list that holds the name
	symfony  []Read
	defaults []string // for Symfony's reads
	built    []string // what a build script sets

	// Scripts, which share variables with those that they source.
	script   bool
	defines  []string
	sources  []string
	unless   []Read   // required, unless a sourced file that is not in view sets them
	supplies []string // what a container or CI job sets for its commands
}

// call passes an upper-case literal to a function that may be a wrapper.
type call struct {
	Read
	receiver, function string
	arg                int
	defaulted          bool // a further argument follows
	constant           bool // Name is that of a constant in another file
}

// wrapper is a function that reads the variable which its argument names.
type wrapper struct {
	function string
	owner    string // its class or object
	arg      int
	required bool
	bare     bool
	computed bool // it changes the name first, so its calls name no variable
}

type constant struct{ name, value string }

// namedRead is a read whose Name is that of a constant in another file.
type namedRead Read

// labelledRead is a read that depends on what the tree does with its label.
type labelledRead struct {
	Read
	label string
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
	whole []byte // of which src may be an excerpt
	ci    bool
}

func newText(file, src string, whole []byte) *text {
	ci := strings.HasPrefix(file, ".circleci/") || strings.HasPrefix(file, ".woodpecker/") ||
		strings.HasPrefix(file, ".github/") || strings.Contains(file, "/.github/")
	return &text{Facts: &Facts{file: file}, lineCounter: lineCounter{src: src}, whole: whole, ci: ci}
}

// read describes a read at an offset. Its name is copied, so that the file's text can go.
func (t *text) read(name string, offset int, required bool) Read {
	return Read{Name: strings.Clone(name), File: t.file, Line: t.lineAt(offset), Required: required, CI: t.ci}
}

func (t *text) add(name string, offset int, required bool) {
	if isName(name) {
		t.reads = append(t.reads, t.read(name, offset, required))
	}
}

// addBare adds a read that says nothing of whether the variable is needed.
func (t *text) addBare(name string, offset int) {
	if t.add(name, offset, false); isName(name) {
		t.reads[len(t.reads)-1].Bare = true
	}
}
