package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// maxFrame is far above maxArguments, so that a call that is too large can still be answered by its id.
const maxFrame = 32 << 20

// ErrLongFrame is the error for a line that was skipped. The next can be read.
var ErrLongFrame = fmt.Errorf("the message is longer than %d MiB", maxFrame>>20)

// Wire carries one JSON frame a line, as both protocols do.
type Wire struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out io.Writer
}

// NewWire returns a wire over two streams.
func NewWire(in io.Reader, out io.Writer) *Wire {
	return &Wire{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

// Read returns the next line that is not blank.
func (w *Wire) Read() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := w.in.ReadSlice('\n')
		size += len(part)
		if size <= maxFrame {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if size > maxFrame {
			return nil, ErrLongFrame
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) > 0 {
			return line, nil
		} else if err != nil {
			return nil, err
		}
		size = 0
	}
}

// Write sends a frame. It is safe for concurrent use.
func (w *Wire) Write(frame json.RawMessage) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(append(frame, '\n'))
	return err
}
