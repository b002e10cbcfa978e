package queue

import (
	"io"
	"slices"
	"sync"
)

const tailSize = 32 << 10

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) add(p []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-tailSize):]...)
	if len(t.data) > 2*tailSize {
		t.data = slices.Delete(t.data, 0, len(t.data)-tailSize)
	}
}

func (t *tail) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.data[max(0, len(t.data)-tailSize):])
}

// watched passes masked output on, and keeps its end for the window.
type watched struct {
	to     io.Writer
	tail   *tail
	signal func()
}

func (w watched) Write(p []byte) (int, error) {
	w.tail.add(p)
	w.signal()
	if w.to == nil {
		return len(p), nil
	}
	return w.to.Write(p)
}
