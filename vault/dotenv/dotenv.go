// Package dotenv reads and writes .env files and flat JSON, and knows what
// variable names mean to the programs that get them.
//
// It never changes a value silently, and no error or note quotes the input.
package dotenv

// Entry is one assignment, and the line where it starts.
type Entry struct {
	Name, Value string
	Line        int
}

// Note tells of a line that was skipped or repeated, or that other parsers
// read differently. It never holds a value. Name is empty for a skipped line.
type Note struct {
	Line       int
	Name, Text string
}

// File is what a file assigns, each name once, in the order of first mention.
type File struct {
	Entries []Entry
	Notes   []Note
}
