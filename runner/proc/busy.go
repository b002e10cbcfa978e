package proc

import (
	"io"
	"os"

	"hush/vault/crash"
)

const (
	// busyBytes is how much output makes a stream worth more memory.
	busyBytes = 128 << 10
	// pipeSize is what a busy pipe grows to. Quiet ones do not: the system limits
	// the pipe memory of each user.
	pipeSize = 1 << 20

	aheadBuffers, aheadSize = 3, 256 << 10
)

// copyAhead reads from while it writes what it read before. It returns the first
// error of either, io.EOF included. A read may still be under way after an error
// of to, until from is closed.
func copyAhead(to io.Writer, from io.Reader) error {
	type piece struct {
		data []byte
		err  error
	}
	free, filled := make(chan []byte, aheadBuffers), make(chan piece, aheadBuffers)
	defer close(free)
	for range aheadBuffers {
		free <- make([]byte, aheadSize)
	}
	crash.Go(func() {
		for buffer := range free {
			n, err := from.Read(buffer)
			if filled <- (piece{buffer[:n], err}); err != nil {
				return
			}
		}
	})
	for {
		p := <-filled
		if len(p.data) > 0 {
			if _, err := to.Write(p.data); err != nil {
				return err
			}
		}
		if p.err != nil {
			return p.err
		}
		free <- p.data[:aheadSize]
	}
}

// Roomy returns a writer to file. If file is a pipe and turns out to be busy, it
// is enlarged, so that its two ends need not take turns.
func Roomy(file *os.File) io.Writer { return &roomyFile{file: file} }

type roomyFile struct {
	file    *os.File
	written int64
}

func (r *roomyFile) Write(p []byte) (int, error) {
	before := r.written
	if r.written += int64(len(p)); before < busyBytes && r.written >= busyBytes {
		control(r.file, growPipe)
	}
	return r.file.Write(p)
}
