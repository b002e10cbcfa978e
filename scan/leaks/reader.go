package leaks

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow admits every standard compression level up to 20.
const maxZstdWindow = 32 << 20

// reader searches one file after another with the same buffers.
type reader struct {
	ctx      context.Context
	searcher Searcher
	sniffer  sniffer
	overlap  int64
	zstd     *zstdPool
}

func (s *search) newReader(ctx context.Context) *reader {
	return &reader{ctx: ctx, searcher: s.searcher, overlap: s.overlap, zstd: &s.zstd}
}

// search returns what a file holds, looking inside gzip and zstd. With an
// error, it returns what it found before it.
func (r *reader) search(file io.Reader) (hits, error) {
	r.sniffer = sniffer{file: file}
	found, err := r.find(&r.sniffer)
	if errors.Is(err, errLarge) {
		return r.findInParts(file.(seekable))
	} else if !errors.Is(err, errPacked) {
		return found, err
	}
	packed := io.MultiReader(bytes.NewReader(r.sniffer.head), file)
	switch format := formatOf(r.sniffer.head); format {
	case "gzip":
		plain, err := gzip.NewReader(packed)
		if err != nil {
			return nil, fmt.Errorf("cannot unpack it: %w", err)
		}
		return r.findUnpacked(plain)
	case "zstd":
		plain, err := r.zstd.take(packed)
		if err != nil {
			return nil, err
		}
		defer r.zstd.give(plain)
		return r.findUnpacked(plain)
	default:
		if found, err = r.find(packed); err == nil { // an archive may store some members as they are
			err = fmt.Errorf("a compressed archive (%s)", format)
		}
		return found, err
	}
}

var (
	errPacked = errors.New("packed")
	errLarge  = errors.New("large")
)

// sniffer passes an ordinary file through without a copy. At a packed one it
// keeps what it has read and fails with errPacked; at a large one, with errLarge.
type sniffer struct {
	file    io.Reader
	started bool
	head    []byte
}

func (s *sniffer) Read(p []byte) (int, error) {
	if s.started {
		return s.file.Read(p)
	}
	s.started = true
	const longestMagic = 6
	n, err := io.ReadAtLeast(s.file, p, min(longestMagic, len(p)))
	if formatOf(p[:n]) != "" {
		s.head = bytes.Clone(p[:n])
		return 0, errPacked
	}
	if file, ok := s.file.(seekable); ok && n == len(p) && file.Size() > 2*partSize {
		return 0, errLarge
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func formatOf(magic []byte) string {
	for _, format := range [...]struct{ name, magic string }{
		{"gzip", "\x1f\x8b\x08"},
		{"zstd", "\x28\xb5\x2f\xfd"},
		{"zip", "PK\x03\x04"},
		{"xz", "\xfd7zXZ\x00"},
		{"bzip2", "BZh91A"},
		{"7z", "7z\xbc\xaf\x27\x1c"},
	} {
		if bytes.HasPrefix(magic, []byte(format.magic)) {
			return format.name
		}
	}
	return ""
}

func (r *reader) findUnpacked(plain io.Reader) (hits, error) {
	found, err := r.find(cancellable{r.ctx, plain})
	if err != nil {
		err = fmt.Errorf("cannot unpack it: %w", err)
	}
	return found, err
}

func (r *reader) find(text io.Reader) (hits, error) {
	var found hits
	err := r.searcher.Find(text, func(name string, line int) {
		if found == nil {
			found = hits{}
		}
		found.add(name, line)
	})
	return found, err
}

// cancellable stops a small file that unpacks without end.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

// zstdPool lends two decoders. Each holds a window of megabytes, so one for
// every core would make memory grow with the machine.
type zstdPool struct {
	once sync.Once
	idle chan *zstd.Decoder
}

func (p *zstdPool) take(packed io.Reader) (decoder *zstd.Decoder, err error) {
	p.once.Do(func() {
		p.idle = make(chan *zstd.Decoder, 2)
		p.idle <- nil
		p.idle <- nil
	})
	decoder = <-p.idle
	if decoder != nil {
		err = decoder.Reset(packed)
	} else {
		decoder, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	if err != nil {
		p.give(nil)
	}
	return decoder, err
}

func (p *zstdPool) give(decoder *zstd.Decoder) { p.idle <- decoder }
