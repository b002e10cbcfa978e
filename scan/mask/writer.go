package mask

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"hush/vault/crash"
)

const (
	// idleDelay is the pause after which a short held tail is released: too
	// brief to notice while typing.
	idleDelay = 15 * time.Millisecond

	// briefDelay is how long the first output waits to see if it is all there
	// is, when the catalog has no index yet.
	briefDelay = 4 * time.Millisecond

	// longHold is the size from which a held tail is searched again only once it
	// has grown by a quarter, so that a huge value in tiny writes stays linear.
	longHold = 4 << 10
)

// Writer masks a stream. Its methods are safe for concurrent use.
type Writer struct {
	catalog *catalog
	dst     io.Writer
	pauses  bool        // a pause releases a short tail
	indexer *time.Timer // see catalog.indexSoon

	mu      sync.Mutex
	scanner scanner
	out     []byte
	last    hit // the masked range that ends last
	sent    int // the raw offset up to which output is decided
	rescan  int // see longHold
	timer   *time.Timer
	wroteAt time.Time
	err     error
	named   []bool // by secret, whether it is in names

	namesMu sync.Mutex // apart from mu, which is held while dst blocks
	names   map[string]struct{}
}

// NewWriter returns a Writer that passes masked output to dst. It writes to dst
// one call at a time, also from its own timer, until Close returns.
func (m *Matcher) NewWriter(dst io.Writer) *Writer {
	w := m.newSteadyWriter(dst)
	w.pauses, w.indexer = true, m.catalog.indexSoon()
	return w
}

// newSteadyWriter returns a Writer without timers.
func (m *Matcher) newSteadyWriter(dst io.Writer) *Writer {
	w := &Writer{catalog: m.catalog, dst: dst, names: map[string]struct{}{}}
	w.scanner.reset()
	return w
}

// Names returns the sorted names of the secrets masked so far.
func (w *Writer) Names() []string {
	w.namesMu.Lock()
	defer w.namesMu.Unlock()
	return slices.Sorted(maps.Keys(w.names))
}

// Write masks p and passes on all but a tail that could begin a match.
func (w *Writer) Write(p []byte) (n int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for piece := range slices.Chunk(p, chunkSize) {
		if w.err != nil {
			break
		}
		raw := &w.scanner.raw
		raw.extend(copy(raw.spare(len(piece)), piece))
		switch {
		case !w.catalog.indexed.Load() && raw.end() <= briefBytes:
			// This may be all there is. If not, the timer will see to it.
		case n+len(piece) < len(p):
			w.mask(endOfChunk)
		case raw.end() >= w.rescan:
			w.mask(endOfWrite)
		}
		if w.err == nil {
			n += len(piece)
		}
	}
	if w.err == nil && w.pauses && w.sent < w.scanner.raw.end() {
		w.wroteAt = time.Now()
		if w.timer == nil {
			w.timer = time.AfterFunc(briefDelay, crash.Guard(w.releaseIdle))
		} else if w.scanner.index != nil { // the first output waits only once
			w.timer.Reset(idleDelay)
		}
	}
	return n, w.err
}

// ReadFrom masks r until its end, in reads large enough to empty a pipe.
func (w *Writer) ReadFrom(r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, 2*chunkSize))
}

// Close passes on what is still held. It does not close the destination.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, errClosed) {
		return nil
	}
	for _, timer := range []*time.Timer{w.timer, w.indexer} {
		if timer != nil {
			timer.Stop()
		}
	}
	if w.err == nil && w.scanner.raw.end() > 0 {
		w.mask(endOfStream)
	}
	err := w.err
	w.err = errClosed
	return err
}

var errClosed = errors.New("write after the masked stream was closed")

func (w *Writer) releaseIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return
	}
	w.mask(endOfWrite)
	if wait := idleDelay - time.Since(w.wroteAt); wait > 0 {
		w.timer.Reset(wait) // a write came after the timer was set
		return
	}
	w.send(w.scanner.releasable(w.last.end))
}

func (w *Writer) mask(ending ending) {
	if w.scanner.index == nil {
		if ending == endOfStream && !w.catalog.indexed.Load() {
			w.scanner.index = w.catalog.indexFor(&w.scanner.raw)
		} else {
			w.scanner.index = w.catalog.index()
		}
		w.named = make([]bool, len(w.scanner.index.names))
	}
	hits, settled := w.scanner.scan(ending)
	for _, h := range hits {
		w.cover(h)
	}
	w.send(settled)
	w.scanner.discardBefore(w.sent)
	w.rescan = 0
	if held := w.scanner.raw.end() - settled; held > longHold {
		w.rescan = w.scanner.raw.end() + held/4
	}
}

// cover replaces a hit with a marker, or lets the last marker stand for it too.
func (w *Writer) cover(h hit) {
	if h.end <= w.last.end {
		return
	}
	raw, names := &w.scanner.raw, w.scanner.index.names
	if h.start > w.sent {
		w.out = append(w.out, raw.slice(w.sent, h.start)...)
		w.sent = h.start
	}
	name := names[h.secret]
	// Fragments that several secrets share may carry any of their names.
	if h.start >= w.last.end || name != names[w.last.secret] && (h.whole || w.last.whole) {
		w.out = append(append(append(w.out, markerOpen...), name...), markerClose...)
		if !w.named[h.secret] {
			w.named[h.secret] = true
			w.namesMu.Lock()
			w.names[name] = struct{}{}
			w.namesMu.Unlock()
		}
		w.last = h
	}
	w.last.end, w.last.whole = h.end, h.whole
	if h.end > w.sent {
		w.out = appendColours(w.out, raw.slice(w.sent, h.end))
		w.sent = h.end
	}
}

// appendColours keeps the colour codes of masked text. Without the reset that
// follows a highlighted prefix, the rest of the output would stay coloured.
func appendColours(out, masked []byte) []byte {
	for {
		at := bytes.IndexByte(masked, esc)
		if at < 0 {
			return out
		}
		size := max(sequenceSize(masked[at:]), 1)
		if masked[at+size-1] == 'm' {
			out = append(out, masked[at:at+size]...)
		}
		masked = masked[at+size:]
	}
}

// send writes the pending output, followed by the raw bytes up to offset.
func (w *Writer) send(offset int) {
	out := w.out
	if offset > w.sent {
		unmasked := w.scanner.raw.slice(w.sent, offset)
		if w.sent = offset; len(out) == 0 {
			out = unmasked
		} else {
			w.out = append(w.out, unmasked...)
			out = w.out
		}
	}
	if len(out) > 0 && w.err == nil {
		_, w.err = w.dst.Write(out)
	}
	w.out = w.out[:0]
}
