package mask

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// Finder reports whole credentials in any form. It never reports a fragment,
// which would let a caller guess a value piece by piece. It is safe for
// concurrent use.
type Finder struct {
	catalog  *catalog
	scanners sync.Pool
}

// NewFinder returns at once and builds the index in the background.
func NewFinder(secrets []Secret) *Finder {
	return &Finder{catalog: newCatalog(secrets, false)}
}

// Find reads r to its end and calls found, in order, once for each name and
// line on which a match starts. Lines count from 1. If reading fails, it reports
// what came before and returns the error.
func (f *Finder) Find(r io.Reader, found func(name string, line int)) error {
	s, _ := f.scanners.Get().(*scanner)
	if s == nil {
		s = new(scanner)
	}
	defer f.scanners.Put(s)
	s.reset()
	s.index = f.catalog.index()

	line, counted := 1, 0
	countTo := func(offset int) {
		if offset > counted {
			line += bytes.Count(s.raw.slice(counted, offset), []byte{'\n'})
			counted = offset
		}
	}
	var lastLine map[string]int
	for {
		// Reading as much again as is held keeps a huge value linear.
		n, err := fill(r, s.raw.spare(max(chunkSize, len(s.raw.text))))
		s.raw.extend(n)
		ending := endOfChunk
		if err != nil {
			ending = endOfStream
		}
		hits, settled := s.scan(ending)
		for _, h := range hits {
			countTo(h.start)
			if name := s.index.names[h.secret]; lastLine[name] != line {
				if lastLine == nil {
					lastLine = map[string]int{}
				}
				lastLine[name] = line
				found(name, line)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		countTo(settled)
		s.discardBefore(counted)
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
