// Package setfile reads and writes version 1 of the set file, as
// docs/format.md specifies it. It holds no rule about whom to trust.
package setfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits of the format.
const (
	MaxFile    = 256 << 20
	MaxValue   = 1 << 20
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
// position and never quotes the file.
func Parse(data []byte) (*File, error) {
	text := strings.TrimPrefix(string(data), "\ufeff")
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
	file.sort()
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
	f.Headers = append(f.Headers, header)
	return err
}

func (f *File) check() error {
	if len(f.Headers) == 0 {
		return errors.New("it has no header")
	}
	if slices.ContainsFunc(f.Headers, func(h *Header) bool { return h.SetID != f.Headers[0].SetID }) {
		return errors.New("it holds the headers of two different sets")
	}
	if len(f.Lines) == 0 || f.Lines[0].Name != About {
		return errors.New("its " + About + " line is missing")
	}
	for i := maxPerName; i < len(f.Lines); i++ {
		if f.Lines[i].Name == f.Lines[i-maxPerName].Name {
			return errors.New("it has too many lines for one name")
		}
	}
	return nil
}

func (f *File) sort() {
	slices.SortFunc(f.Lines, func(a, b *Line) int { return cmp.Compare(a.text, b.text) })
	f.Lines = slices.CompactFunc(f.Lines, func(a, b *Line) bool { return a.text == b.text })
}

// Bytes returns the file's text, sorted.
func (f *File) Bytes() []byte {
	f.sort()
	var out []byte
	for _, header := range f.Headers {
		out = append(append(out, header.text...), '\n')
	}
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

// Survivors returns, for each name in order, the lines that stand. Only a line
// under one of the live keys can replace another, because a removed member
// still holds the retired ones.
func (f *File) Survivors(live ...string) [][]*Line {
	groups := make([][]*Line, 0, len(f.Lines))
	for rest := f.Lines; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].Name == rest[0].Name {
			size++
		}
		groups, rest = append(groups, survivors(rest[:size:size], live)), rest[size:]
	}
	return groups
}

func survivors(lines []*Line, live []string) []*Line {
	if len(lines) == 1 {
		return lines
	}
	standing := slices.DeleteFunc(slices.Clone(lines), func(line *Line) bool {
		retired := !slices.Contains(live, line.KeyID)
		return slices.ContainsFunc(lines, func(other *Line) bool {
			return slices.Contains(live, other.KeyID) && (other.Follows(line) || retired && other.Version == line.Version)
		})
	})
	if len(standing) == 0 {
		// Lines that replace each other in a circle are a conflict like any other.
		return lines
	}
	return standing
}
