package mask

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"hush/sets/catalog"
)

// Finder reports where secrets are. It treats each as [Secret.Whole], so a caller
// cannot guess one by searching. It is safe for concurrent use.
type Finder struct {
	matcher  *Matcher
	secrets  []Secret
	scanners sync.Pool
}

// NewFinder returns at once, and prepares the secrets when they are first needed.
func NewFinder(secrets []Secret) *Finder {
	matcher := New(Whole(secrets))
	matcher.sieves.Store(maxSieves) // it mostly gets many texts
	return &Finder{matcher: matcher, secrets: secrets}
}

// Names returns the sorted names of the secrets that Find looks for.
func (f *Finder) Names() (names []string) {
	for _, c := range f.matcher.credentials() {
		names = append(names, c.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Spared counts the secrets that are too easy to guess to be looked for.
func (f *Finder) Spared() (n int) {
	names := f.Names()
	for _, secret := range f.secrets {
		if _, found := slices.BinarySearch(names, secret.Name); !found && !secret.Plain && secret.Value != "" && !catalog.IsPublicKey(secret.Value) {
			n++
		}
	}
	return n
}

// Mask returns text with what Find would report masked.
func (f *Finder) Mask(text string) string {
	masked, _ := f.matcher.Mask([]byte(text))
	return string(masked)
}

// Find reads r to its end and calls found, in order, once for each name and
// line on which a match starts outside another. Lines count from 1. If reading fails, it reports
// what came before and returns the error.
func (f *Finder) Find(r io.Reader, found func(name string, line int)) error {
	s, _ := f.scanners.Get().(*scanner)
	if s == nil {
		s = new(scanner)
	}
	defer f.scanners.Put(s)
	s.raw, s.earlier = s.raw[:0], false

	line, counted := 1, 0
	countTo := func(offset int) {
		if offset > counted {
			line += bytes.Count(s.raw[counted:offset], []byte{'\n'})
			counted = offset
		}
	}
	// A name's last find covers the parts of the value that lie inside it, on later lines.
	type find struct{ line, end int }
	var last map[string]find
	discarded := 0
	for {
		// Reading as much again as is held keeps a huge value linear.
		size := max(chunkSize, len(s.raw))
		s.raw = slices.Grow(s.raw, size)
		n, err := fill(r, s.raw[len(s.raw):len(s.raw)+size])
		s.raw = s.raw[:len(s.raw)+n]
		s.scan(f.matcher, err != nil)
		for _, h := range s.hits {
			if h.start < counted || h.start >= s.settled {
				continue
			}
			countTo(h.start)
			for _, name := range h.of.names {
				if last == nil {
					last = map[string]find{}
				}
				before := last[name]
				if before.line != line && before.end < discarded+h.end {
					found(name, line)
				}
				last[name] = find{line, max(before.end, discarded+h.end)}
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		countTo(s.settled)
		freed := s.discard()
		counted, discarded = counted-freed, discarded+freed
	}
}

// fill is io.ReadFull, except that it keeps io.EOF apart from a reader's own
// io.ErrUnexpectedEOF, which means a truncated archive or pipe.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}
