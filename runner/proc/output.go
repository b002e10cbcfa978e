package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"hush/vault/crash"
)

// linger is how long output stays open for what an ended command left running.
const linger = 500 * time.Millisecond

// output carries one of a command's pipes, or its pty, to a writer.
type output struct {
	from       *os.File
	to         io.Writer
	isTerminal bool
	done       chan error

	total int64 // bytes read
	limit int64 // once lingering is over, the total at which to give up
}

func (o *output) start() {
	o.done = make(chan error, 1)
	crash.Go(func() { o.done <- o.copy() })
}

func (o *output) copy() error {
	if o.to == nil {
		o.to = io.Discard
	}
	if o.isTerminal {
		_, _ = io.Copy(o.to, o)
		// If the screen has gone, the caller's SIGHUP tells the command so.
		_, _ = io.Copy(io.Discard, o)
		return nil
	}
	_, err := io.CopyN(o.to, o, busyBytes)
	if err == nil {
		control(o.from, growPipe)
		// Hiding any ReadFrom method makes the copy use this buffer.
		_, err = io.CopyBuffer(struct{ io.Writer }{o.to}, o, make([]byte, busyRead))
	}
	_ = o.from.Close() // the command's next write gets SIGPIPE
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) {
		return nil
	}
	return fmt.Errorf("cannot write the command's output: %w", err)
}

func (o *output) finishSoon() {
	_ = o.from.SetReadDeadline(time.Now().Add(linger))
}

func (o *output) Read(p []byte) (n int, err error) {
	n, err = o.from.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		n, err = o.readBuffered(p)
	}
	o.total += int64(n)
	if errors.Is(err, syscall.EIO) { // how a pty ends
		err = io.EOF
	}
	return n, err
}

// readBuffered reads without waiting, and at most one pipeful in all. That takes
// in everything the command wrote, however slow the writer has been.
func (o *output) readBuffered(p []byte) (n int, err error) {
	if o.limit == 0 {
		o.limit = o.total + pipeSize
	}
	if o.total < o.limit {
		control(o.from, func(fd int) { n, _ = syscall.Read(fd, p) })
	}
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}

// control calls use with file's descriptor, unless file is closed. Unlike Fd, it
// leaves deadlines working.
func control(file *os.File, use func(fd int)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}
