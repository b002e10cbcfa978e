package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"hush/vault/crash"
)

const (
	// linger is how long output stays open for what an ended command left running.
	linger = 500 * time.Millisecond
	// briefLinger takes its place where nothing is lost by going on.
	briefLinger = 50 * time.Millisecond
)

// output carries one of a command's pipes, or its pty, to a writer.
type output struct {
	from       *os.File
	to         io.Writer
	own        *os.File // the file of this process's that it is meant for
	isTerminal bool
	done       chan error

	total int64 // bytes read
	limit int64 // once lingering is over, the total at which to give up
	open  bool  // it was given up while a background child could still write

	// wholeLines keeps an unfinished line in rest, so that no value is split between two maskers.
	wholeLines atomic.Bool
	rest       []byte
}

func (o *output) start() {
	o.done = make(chan error, 1)
	crash.Go(func() { o.done <- o.copy() })
}

func (o *output) copy() error {
	if o.to == nil {
		o.to = io.Discard
	}
	_, err := io.CopyN(o, o, busyBytes)
	if err == nil {
		control(o.from, growPipe)
		_, err = io.CopyBuffer(o, o, make([]byte, busyRead))
	}
	if err == nil || errors.Is(err, io.EOF) {
		if o.open && o.wholeLines.Load() {
			return nil
		}
		err = nil
		if len(o.rest) > 0 {
			_, err = o.to.Write(o.rest)
		}
	}
	if o.isTerminal {
		// If the screen has gone, the caller's controls tell the command so.
		_, _ = io.Copy(io.Discard, o)
		err = nil
	} else {
		_ = o.from.Close() // the command's next write gets SIGPIPE
	}
	o.open = false
	return LostOutput(err)
}

// LostOutput returns the error for a failed write of a command's output, or nil if only its reader has gone.
func LostOutput(err error) error {
	if err == nil || errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) {
		return nil
	}
	return fmt.Errorf("cannot write the command's output: %w", err)
}

// finishSoon is called once the command has ended.
func (o *output) finishSoon(handsOver bool) {
	wait := linger
	if handsOver && o.own != nil {
		wait = briefLinger
		o.wholeLines.Store(true)
	}
	_ = o.from.SetReadDeadline(time.Now().Add(wait))
}

func (o *output) Write(p []byte) (int, error) {
	if !o.wholeLines.Load() {
		return o.to.Write(p)
	}
	text := slices.Concat(o.rest, p)
	end := bytes.LastIndexByte(text, '\n') + 1
	if len(text)-end > maxLine {
		end = len(text)
	}
	o.rest = bytes.Clone(text[end:])
	_, err := o.to.Write(text[:end])
	return len(p), err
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
	err = syscall.EAGAIN
	if o.total < o.limit {
		control(o.from, func(fd int) { n, err = syscall.Read(fd, p) })
	}
	if n <= 0 {
		o.open = errors.Is(err, syscall.EAGAIN)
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
