package proc

import (
	"io"
	"os"
)

const (
	// busyBytes is how much output makes a stream worth more memory.
	busyBytes = 128 << 10
	// pipeSize is what a busy pipe grows to. Quiet ones do not: the system limits
	// the pipe memory of each user.
	pipeSize = 1 << 20
	// busyRead is how much is read from it at a time.
	busyRead = 256 << 10
)

// Roomy returns a writer to file. If file is a pipe and turns out to be busy, it
// is enlarged, so that its two ends need not take turns.
func Roomy(file *os.File) io.Writer { return &roomyFile{file: file} }

type roomyFile struct {
	file    *os.File
	written int64
}

func (r *roomyFile) Write(p []byte) (int, error) {
	before := r.written
	r.written += int64(len(p))
	if before < busyBytes && r.written >= busyBytes {
		control(r.file, growPipe)
	}
	return r.file.Write(p)
}
