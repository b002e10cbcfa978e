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
	// pause is how long output waits for more before it is shown: too brief to notice while typing.
	pause = 15 * time.Millisecond
	// maxGathered is how much of one long write is passed on at a time. Each time wakes the reader.
	maxGathered = 4 * chunkSize
)

// Writer masks a stream. Its methods are safe for concurrent use.
type Writer struct {
	// Patience is how long a word at the end of the stream waits for its rest,
	// in case it starts a [Secret.Whole]. Set it before the first write.
	Patience time.Duration
	// Pauses is true if a pause shows what is held. Clear it before the first write, for a stream that nobody watches.
	Pauses bool

	matcher *Matcher
	dst     io.Writer

	mu      sync.Mutex
	scanner scanner
	out     []byte
	err     error

	// These are offsets in scanner.raw.
	last    hit // the masked range that ends last
	sent    int // output is decided up to here
	scanned int // the last scan had this much
	due     int // the timer is set for the text before this

	timer     *time.Timer
	timed     bool // it is set for a pause
	wordWaits bool // see Patience
	wroteAt   time.Time

	namesMu sync.Mutex // apart from mu, which is held while dst blocks
	names   map[string]struct{}
}

// NewWriter returns a Writer that passes masked output to dst. It writes to dst
// one call at a time, also from its own timer, until Close returns.
func (m *Matcher) NewWriter(dst io.Writer) *Writer {
	return &Writer{Patience: 2 * time.Second, matcher: m, dst: dst, Pauses: true, names: map[string]struct{}{}}
}

// Names returns the sorted names of the secrets masked so far.
func (w *Writer) Names() []string {
	w.namesMu.Lock()
	defer w.namesMu.Unlock()
	return slices.Sorted(maps.Keys(w.names))
}

// Write masks p. The end of the stream is passed on when more follows, at a pause, or by Close.
func (w *Writer) Write(p []byte) (n int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && w.matcher.empty {
		n, w.err = w.dst.Write(p)
		return n, w.err
	}
	s := &w.scanner
	for piece := range slices.Chunk(p, chunkSize) {
		if w.err != nil {
			break
		}
		s.raw = append(s.raw, piece...)
		// What is held is searched again each time, so it must stay a small share.
		if len(s.raw) >= 2*w.scanned+briefSize {
			w.mask(false, 0)
		}
		if w.err == nil {
			n += len(piece)
		}
	}
	w.flush()
	if w.Pauses && w.err == nil {
		w.wroteAt = time.Now()
		if w.timer == nil {
			w.timer = time.AfterFunc(pause, crash.Guard(w.showDue))
		} else if !w.timed {
			w.timer.Reset(pause)
		}
		if !w.timed {
			w.due, w.timed = len(s.raw), true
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
	if w.timer != nil {
		w.timer.Stop()
	}
	if w.err == nil && w.sent < len(w.scanner.raw) {
		w.mask(true, 0)
	}
	err := w.err
	w.err = errClosed
	return err
}

var errClosed = errors.New("write after the masked stream was closed")

// showDue shows the text that has waited for a whole pause, and sets the timer for any that came since.
func (w *Writer) showDue() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return
	}
	later := w.due < len(w.scanner.raw)
	if w.sent < w.due {
		w.mask(false, w.due)
	}
	w.due, w.timed = len(w.scanner.raw), later
	if waited := time.Since(w.wroteAt); later {
		w.timer.Reset(pause - waited)
	} else if w.sent < w.due && w.wordWaits {
		w.timer.Reset(w.Patience - waited)
	}
}

// mask passes on the text that is settled, and what may be shown of the text before due.
func (w *Writer) mask(final bool, due int) {
	s := &w.scanner
	x := s.scan(w.matcher, final)
	limit := s.settled
	if due > limit {
		// What is held for a secret that the reader does not hold depends on the text alone.
		w.wordWaits = x.unheld && time.Since(w.wroteAt) < w.Patience
		if w.wordWaits {
			due = min(due, s.lastWord())
		}
		limit = max(limit, min(due, s.showable(x)))
	}
	for _, h := range s.hits {
		if h.start < limit {
			w.cover(h)
		}
	}
	if limit > w.sent {
		w.out, w.sent = append(w.out, s.raw[w.sent:limit]...), limit
	}
	if final || due > 0 || len(w.out) >= maxGathered {
		w.flush()
	}
	if !final {
		freed := s.discard()
		w.last.start, w.last.end, w.sent, w.due = w.last.start-freed, w.last.end-freed, w.sent-freed, w.due-freed
		w.scanned = len(s.raw)
	}
}

// cover replaces a hit with a marker, or lets the last marker stand for it too.
func (w *Writer) cover(h hit) {
	if h.end <= w.sent {
		return
	}
	raw := w.scanner.raw
	// Pieces that several secrets share may carry any of their names.
	joins := h.start < w.last.end && w.sent == w.last.end && (h.name == w.last.name || !h.whole && !w.last.whole)
	if h.start > w.sent {
		w.out = append(w.out, raw[w.sent:h.start]...)
		w.sent = h.start
	}
	if !joins {
		w.out = append(append(append(w.out, markerOpen...), h.name...), markerClose...)
		if h.name != w.last.name {
			w.namesMu.Lock()
			w.names[h.name] = struct{}{}
			w.namesMu.Unlock()
		}
		w.last = h
	}
	w.out = appendColours(w.out, raw[w.sent:h.end])
	w.last.end, w.last.whole, w.sent = h.end, h.whole, h.end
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

// flush writes the output that has been gathered.
func (w *Writer) flush() {
	if len(w.out) > 0 && w.err == nil {
		_, w.err = w.dst.Write(w.out)
	}
	w.out = w.out[:0]
}
