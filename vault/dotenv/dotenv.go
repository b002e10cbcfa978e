// Package dotenv reads .env files and what other tools export, and writes .env
// files and flat JSON.
//
// It never changes a value silently, and no error or note quotes the input.
package dotenv

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hush/vault/problem"
	"hush/vault/varname"
)

// MaxValue is the largest value, in bytes.
const MaxValue = 1 << 20

const (
	maxFile    = 64 << 20 // of the input, and of its values once references are expanded
	maxEntries = 100_000
)

// Entry is one assignment, and the line where it starts.
type Entry struct {
	Name, Value string
	Line        int
}

// Note tells of a line that was skipped or repeated, or that other parsers
// read differently. It never holds a value. Name is empty for a skipped line
// of a .env file, which could be the tail of a secret.
type Note struct {
	Line       int
	Name, Text string
}

const skipped = "skipped: "

// SkippedCode reports whether the note is of a line that only a shell can carry out.
func (n Note) SkippedCode() bool { return strings.HasPrefix(n.Text, skipped+"shell code") }

// File is what a file assigns, each name once, in the order of first mention.
type File struct {
	Entries []Entry
	Notes   []Note

	raw bool // its references are yet to be expanded
}

// Scope is the other files of a family, whose names a reference may use.
type Scope struct {
	// Above win over the file's own values, and Below fill in for those that it lacks.
	Above, Below map[string]string
	// Raw leaves references and \$ as they are written, for a [Framework].
	Raw bool
}

// Read parses a .env file, JSON or YAML. It returns everything or an error; an
// error about the content starts with "line N: ".
func Read(r io.Reader) (File, error) { return Scope{}.Read(r) }

// Read is [Read] with the scope's names known to references.
func (s Scope) Read(r io.Reader) (File, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxFile+1))
	if err != nil {
		return File{}, err
	}
	if len(raw) > maxFile {
		return File{}, problem.New(fmt.Sprintf("the input is larger than %d MiB", maxFile>>20), "check that it is the right file")
	}
	text, err := decode(raw)
	if err != nil {
		return File{}, err
	}
	found := &collector{scope: s, index: map[string]int{}}
	err = readText(found, text)
	if err != nil && strings.Contains(text, "\r") && !strings.Contains(strings.TrimRight(text, " \t\n"), "\n") {
		// Its lines end in a lone CR.
		found = &collector{scope: s, index: map[string]int{}}
		err = readText(found, strings.ReplaceAll(text, "\r", "\n"))
	}
	if err != nil {
		return File{}, err
	}
	return found.File, nil
}

// decode returns valid UTF-8 whose lines end in "\n".
func decode(raw []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	const resave = "save the file as UTF-8 and import it again"
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", lineError(lineAt(text, at), "a NUL byte: this is a binary file, or UTF-16 with no byte order mark", resave)
	}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 && !utf8.Valid(raw) {
		return "", lineError(lineAt(text, at), "the text is not valid UTF-8 or UTF-16", resave)
	}
	return text, nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}

func lineError(line int, what, next string, ops ...problem.Op) error {
	return problem.New(fmt.Sprintf("line %d: %s", line, what), next, ops...)
}

// collector builds a File, within the limits.
type collector struct {
	File
	scope       Scope
	index       map[string]int // of each name in Entries
	seen, bytes int
}

func (c *collector) lookup(name string) (string, bool) {
	if value, ok := c.scope.Above[name]; ok {
		return value, true
	}
	if i, ok := c.index[name]; ok {
		return c.Entries[i].Value, true
	}
	value, ok := c.scope.Below[name]
	return value, ok
}

func (c *collector) assign(entry Entry) error {
	switch {
	case !varname.Valid(entry.Name):
		return lineError(entry.Line, "not a valid name",
			fmt.Sprintf(`use up to %d letters, digits and "_", and after the first also "." and "-"`, varname.MaxLength))
	case len(entry.Value) > MaxValue:
		return lineError(entry.Line, "the value is larger than 1 MiB", "take it out of the file, or look for a missing closing quote")
	}
	if i, repeated := c.index[entry.Name]; repeated {
		c.Notes = append(c.Notes, Note{entry.Line, entry.Name, fmt.Sprintf("also set on line %d; the later value is used", c.Entries[i].Line)})
		c.Entries[i] = entry
	} else {
		c.index[entry.Name] = len(c.Entries)
		c.Entries = append(c.Entries, entry)
	}
	return c.count(entry.Line, len(entry.Value))
}

func (c *collector) skip(line int, name, why string) error {
	c.Notes = append(c.Notes, Note{line, name, skipped + why})
	return c.count(line, 0)
}

func (c *collector) count(line, size int) error {
	c.seen++
	c.bytes += size
	if c.seen > maxEntries || c.bytes > maxFile {
		return lineError(line, fmt.Sprintf("more than %d names, or %d MiB of values", maxEntries, maxFile>>20), "import the file in parts")
	}
	return nil
}
