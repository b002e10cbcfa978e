// Package setfile reads and writes version 1 of the set file, as
// docs/format.md specifies it. It holds no rule about whom to trust.
package setfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"hush/vault/dotenv"
)

// Limits of the format.
const (
	MaxFile    = 64 << 20
	MaxValue   = dotenv.MaxValue
	MaxNote    = 4096
	MaxMembers = 1000
	// maxPerName bounds what a merge can leave for one name, or of headers.
	maxPerName = 256
)

// ErrNewer is returned for a file that a later release wrote.
var ErrNewer = errors.New("it was written by a newer hush")

// File is every distinct line of a set file. After a merge it can hold several
// headers, and several lines for one name.
type File struct {
	Headers []*Header
	Lines   []*Line // sorted
}

// Parse reads a set file and checks its headers' signatures. An error gives a
// position and never quotes the file. To spare every run a copy, the result
// points into data, which must not change afterwards.
func Parse(data []byte) (*File, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errors.New("it was saved as UTF-16")
	}
	text := strings.TrimPrefix(unsafe.String(unsafe.SliceData(data), len(data)), "\ufeff")
	lines := make([]Line, 0, min(strings.Count(text, "\n")+1, len(text)/minLine))
	var file File
	number := 0
	for row := range strings.Lines(text) {
		number++
		var err error
		switch row = strings.TrimRight(row, "\r\n"); {
		case row == "" || conflictMarker(row):
		case strings.HasPrefix(row, headerTag+" "):
			err = file.addHeader(row)
		default:
			lines = append(lines, Line{})
			err = lines[len(lines)-1].parse(row)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	file.Lines = make([]*Line, len(lines))
	for i := range lines {
		file.Lines[i] = &lines[i]
	}
	file.Lines = sorted(file.Lines)
	return &file, file.check()
}

// conflictMarker reports a line of git's text merge. Without these lines the
// file is what the union merge would have made.
func conflictMarker(row string) bool {
	return len(row) >= 7 && strings.ContainsRune("<=>|", rune(row[0])) && strings.Count(row[:7], row[:1]) == 7
}

func (f *File) addHeader(row string) error {
	if slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.text == row }) {
		return nil
	}
	if len(f.Headers) == maxPerName {
		return errors.New("too many headers")
	}
	header, err := parseHeader(row)
	if err == nil && !slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.ID == header.ID }) {
		f.Headers = append(f.Headers, header)
	}
	return err
}

func (f *File) check() error {
	if len(f.Headers) == 0 {
		return errors.New("it has no header")
	}
	if slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.SetID != f.Headers[0].SetID }) {
		return errors.New("it holds the headers of two different sets")
	}
	if len(f.Named(About)) == 0 {
		return errors.New("its " + About + " line is missing")
	}
	for i := maxPerName; i < len(f.Lines); i++ {
		if f.Lines[i].Name == f.Lines[i-maxPerName].Name {
			return errors.New("it has too many lines for one name")
		}
	}
	return nil
}

func sorted(lines []*Line) []*Line {
	slices.SortFunc(lines, func(a, b *Line) int { return strings.Compare(a.text, b.text) })
	return slices.CompactFunc(lines, (*Line).Equal)
}

// New returns a file of one header and these lines.
func New(header *Header, lines []*Line) *File {
	return &File{[]*Header{header}, sorted(slices.Clone(lines))}
}

// With returns the file with lines in place of its own for the same names.
func (f *File) With(lines ...*Line) *File {
	names := make(map[string]bool, len(lines))
	for _, line := range lines {
		names[line.Name] = true
	}
	others := slices.DeleteFunc(slices.Clone(f.Lines), func(line *Line) bool { return names[line.Name] })
	return &File{f.Headers, sorted(append(others, lines...))}
}

// Named returns the lines for one name.
func (f *File) Named(name string) []*Line {
	start, _ := slices.BinarySearchFunc(f.Lines, name, func(line *Line, name string) int { return strings.Compare(line.Name, name) })
	return leading(f.Lines[start:], name)
}

// Groups yields the lines of each name, in order.
func (f *File) Groups() iter.Seq[[]*Line] {
	return func(yield func([]*Line) bool) {
		for rest := f.Lines; len(rest) > 0; {
			group := leading(rest, rest[0].Name)
			if rest = rest[len(group):]; !yield(group) {
				return
			}
		}
	}
}

func leading(lines []*Line, name string) []*Line {
	size := 0
	for size < len(lines) && lines[size].Name == name {
		size++
	}
	return lines[:size:size]
}

// Bytes returns the file's text.
func (f *File) Bytes() []byte {
	size := 0
	for _, line := range f.Lines {
		size += len(line.text) + 1
	}
	var out []byte
	for _, header := range f.Headers {
		out = append(append(out, header.text...), '\n')
	}
	out = slices.Grow(out, size)
	for _, line := range f.Lines {
		out = append(append(out, line.text...), '\n')
	}
	return out
}

// Heads returns the headers that no other one follows, newest first.
func (f *File) Heads() []*Header {
	heads := slices.DeleteFunc(slices.Clone(f.Headers), func(h *Header) bool {
		return slices.ContainsFunc(f.Headers, func(other *Header) bool { return other.Follows(h) })
	})
	slices.SortFunc(heads, func(a, b *Header) int { return cmp.Or(b.Generation-a.Generation, cmp.Compare(a.ID, b.ID)) })
	return heads
}

// Standing returns the file under heads, without the lines that others replace.
// Only a line under a head's key can replace another, because a removed member
// still holds the retired ones.
func (f *File) Standing(heads ...*Header) *File {
	standing := &File{heads, make([]*Line, 0, len(f.Lines))}
	for lines := range f.Groups() {
		standing.Lines = append(standing.Lines, standing.survivors(lines)...)
	}
	return standing
}

// Live reports whether line is sealed under the key of one of the file's headers.
func (f *File) Live(line *Line) bool {
	return slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.KeyID == line.KeyID })
}

func (f *File) survivors(lines []*Line) []*Line {
	if len(lines) == 1 {
		return lines
	}
	replaced, live := map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		if f.Live(line) {
			live[line.Version] = true
			for _, version := range line.Replaces {
				replaced[version] = true
			}
		}
	}
	standing := slices.DeleteFunc(slices.Clone(lines), func(line *Line) bool {
		return replaced[line.Version] || live[line.Version] && !f.Live(line)
	})
	if len(standing) == 0 {
		// Lines that replace each other in a circle are a conflict like any other.
		return lines
	}
	return standing
}
