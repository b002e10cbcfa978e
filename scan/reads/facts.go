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
	mentions   []string // of a file that was only skimmed: the words before its upper-case literals

	// Scripts, which share variables with those that they source.
	script   bool
	defines  []string
	sources  []string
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
	arg      int
	required bool
	computed bool // it changes the name first, so its calls name no variable
}

type constant struct{ name, value string }

// namedRead is a read whose Name is that of a constant in another file.
type namedRead Read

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
