package leaks

import (
	"bytes"
	"io"

	"golang.org/x/sync/errgroup"

	"hush/scan/mask"
	"hush/scan/walk"
	"hush/vault/crash"
)

// partSize is how much of a large file one core searches at a time, so that a
// single long transcript does not leave the others idle.
const partSize = 8 << 20

type seekable interface {
	io.ReaderAt
	Size() int64
}

// overlapFor returns how far a part reads into the next: more than any encoding makes of the longest secret.
func overlapFor(secrets []mask.Secret) int64 {
	longest := 0
	for _, secret := range secrets {
		longest = max(longest, len(secret.Value))
	}
	return 64<<10 + 16*int64(longest)
}

func (r *reader) findInParts(file seekable) (hits, error) {
	size := max(partSize, 4*r.overlap)
	parts := make([]part, (file.Size()+size-1)/size)
	var group errgroup.Group
	group.SetLimit(walk.Workers())
	for i := range parts {
		p := &parts[i]
		p.Reader, p.own = io.NewSectionReader(file, int64(i)*size, size+r.overlap), size
		group.Go(func() (err error) {
			defer crash.Catch(&err)
			p.found, err = r.find(p)
			return err
		})
	}
	err := group.Wait()

	all, linesBefore := hits{}, 0
	for _, p := range parts {
		for name, at := range p.found {
			for _, line := range at.lines {
				all.add(name, linesBefore+line)
			}
			all[name].omitted += at.omitted
		}
		linesBefore += p.lines
	}
	return all, err
}

// part counts the lines in its own bytes as they are read.
type part struct {
	io.Reader
	own   int64
	lines int
	found hits
}

func (p *part) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	own := min(int64(n), p.own)
	p.lines += bytes.Count(buffer[:own], []byte("\n"))
	p.own -= own
	return n, err
}
