// Package setfile reads and writes the set file, as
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
	"hush/vault/varname"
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

// The formats differ in their layout, and in what two lines for one name mean.
const (
	// Format1 is for a file that git does not merge, and was once for all.
	Format1 = 1
	// Format2 keeps the names apart, so that git merges each on its own.
	Format2 = 2

	format2Tag = headerTag + " 2"
	comment    = "# "
	endTag     = comment + "end of the set"

	// These enclose the lines of a library's file. The first release skips them, as it does git's conflict markers.
	openFrame  = "======== start of the set"
	closeFrame = "======== end of the set"
)

var (
	// ErrNewer is returned for a file that a later release wrote.
	ErrNewer = errors.New("it was written by a newer hush")
	// ErrTwoSets comes with the file, which [File.Sets] takes apart.
	ErrTwoSets = errors.New("it holds two different sets")
)

// File is every distinct line of a set file. After a merge it can hold several
// headers, and several lines for one name.
type File struct {
	Format  int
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
	file := &File{Format: Format1}
	rows := strings.Count(text, "\n") + 1
	if strings.HasPrefix(text, format2Tag) {
		rows /= 3
	}
	lines := make([]Line, 0, min(rows, len(text)/minLine))
	var conflict hunk
	number, framed, ended := 0, false, false
	for row := range strings.Lines(text) {
		number++
		row = strings.TrimRight(row, "\r\n")
		var err error
		switch {
		case row == "" || strings.HasPrefix(row, comment):
			ended = ended || row == endTag
		case row == openFrame:
			framed = true
		case row == closeFrame:
			ended = true
		case row == format2Tag:
			file.Format = Format2
		case isMarker(row):
			for _, name := range conflict.mark(row) {
				if file.Format == Format2 {
					lines = append(lines, *absent(name))
				}
			}
		case conflict.inBase() && file.Format == Format2:
			conflict.add(row[:varname.Length(row)])
		case strings.HasPrefix(row, headerTag+" "):
			err = file.addHeader(row)
		default:
			lines = append(lines, Line{})
			line := &lines[len(lines)-1]
			err = line.parse(row)
			conflict.add(line.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if (framed || file.Format == Format2) && !ended {
		return nil, errors.New("it was cut short")
	}
	file.Lines = make([]*Line, len(lines))
	for i := range lines {
		file.Lines[i] = &lines[i]
	}
	file.Lines = sorted(file.Lines)
	return file, file.check()
}

// Salvage returns the lines of a damaged file that can still be read.
func Salvage(data []byte) (lines []*Line) {
	for row := range strings.Lines(string(data)) {
		line := &Line{}
		if line.parse(strings.TrimRight(row, "\r\n")) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}

func (f *File) hasHeader(id string) bool {
	return slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.ID == id })
}

func (f *File) addHeader(row string) error {
	if slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.text == row }) {
		return nil
	}
	if len(f.Headers) == maxPerName {
		return errors.New("too many headers")
	}
	header, err := parseHeader(row)
	if err == nil && !f.hasHeader(header.ID) {
		f.Headers = append(f.Headers, header)
	}
	return err
}

func (f *File) check() error {
	if len(f.Headers) == 0 {
		return errors.New("it has no header")
	}
	if len(f.Named(About)) == 0 {
		return errors.New("its " + About + " line is missing")
	}
	for i := maxPerName; i < len(f.Lines); i++ {
		if f.Lines[i].Name == f.Lines[i-maxPerName].Name {
			return errors.New("it has too many lines for one name")
		}
	}
	if slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.SetID != f.Headers[0].SetID }) {
		return ErrTwoSets
	}
	return nil
}

func sorted(lines []*Line) []*Line {
	slices.SortFunc(lines, func(a, b *Line) int { return strings.Compare(a.text, b.text) })
	return slices.CompactFunc(lines, (*Line).Equal)
}

// New returns a file in [Format1], of one header and these lines.
func New(header *Header, lines []*Line) *File {
	return &File{Format1, []*Header{header}, sorted(slices.Clone(lines))}
}

// In returns the file in another format.
func (f *File) In(format int) *File { return &File{format, f.Headers, f.Lines} }

// With returns the file with lines in place of its own for the same names.
func (f *File) With(lines ...*Line) *File {
	names := make(map[string]bool, len(lines))
	for _, line := range lines {
		names[line.Name] = true
	}
	others := slices.DeleteFunc(slices.Clone(f.Lines), func(line *Line) bool { return names[line.Name] })
	return &File{f.Format, f.Headers, sorted(append(others, lines...))}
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
			rest = rest[len(group):]
			if !yield(group) {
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

// Bytes returns the file's text. In [Format2], lines that never change lie on
// both sides of each name, since git takes changes that touch for one change.
func (f *File) Bytes() []byte {
	size := 0
	for _, line := range f.Lines {
		size += len(line.text) + len(line.Name) + len("\n# \n\n")
	}
	var out bytes.Buffer
	write := func(row string) {
		out.WriteString(row)
		out.WriteByte('\n')
	}
	if f.Format == Format2 {
		write(format2Tag)
	}
	for _, header := range f.Headers {
		write(header.text)
	}
	out.Grow(size)
	for lines := range f.Groups() {
		if f.Format == Format2 {
			write("\n" + comment + lines[0].Name)
		}
		for _, line := range lines {
			write(line.text)
		}
	}
	if f.Format == Format2 {
		write("\n" + endTag)
	}
	return out.Bytes()
}

// Framed returns the text of a library's file: [Format1], marked so that a cut at a line's end shows.
func (f *File) Framed() []byte {
	header, lines, _ := bytes.Cut(f.In(Format1).Bytes(), []byte("\n"))
	return slices.Concat(header, []byte("\n"+openFrame+"\n"), lines, []byte(closeFrame+"\n"))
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
// still holds the retired ones. In [Format2] no version replaces another: git
// leaves two only where both sides changed the name, and one may be a revert.
func (f *File) Standing(heads ...*Header) *File {
	standing := &File{f.Format, heads, make([]*Line, 0, len(f.Lines))}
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
				replaced[version] = f.Format == Format1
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
