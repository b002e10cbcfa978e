package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
)

// All is the n for which [Log.Each] gives every event.
const All = math.MaxInt

// Each calls use with the last n events, oldest first. Its memory does not grow with n.
func (l *Log) Each(n int, use func(Event) error) error {
	const few = 10_000
	if n <= few {
		events, _, err := l.Tail(n)
		for i := 0; i < len(events) && err == nil; i++ {
			err = use(events[i])
		}
		return err
	}
	total := 0
	if n != All {
		if err := l.Each(All, func(Event) error { total++; return nil }); err != nil {
			return err
		}
	}
	var cursors [streams]forwardReader
	for stream := range cursors {
		defer cursors[stream].close()
		if err := cursors[stream].open(l, stream); err != nil {
			return fmt.Errorf("could not read the audit log: %w", err)
		}
	}
	for seen := 1; ; seen++ {
		first := &cursors[done]
		if other := &cursors[refusals]; first.ended || !other.ended && other.event.Time.Before(first.event.Time) {
			first = other
		}
		if first.ended {
			return nil
		}
		if seen > total-n {
			if err := use(first.event); err != nil {
				return err
			}
		}
		if err := first.advance(); err != nil {
			return fmt.Errorf("could not read the audit log: %w", err)
		}
	}
}

// forwardReader reads one stream's files, oldest first.
type forwardReader struct {
	files []*os.File
	lines *bufio.Reader
	event Event // the next one, unless ended
	ended bool
}

// open takes the newest file first. In that order a rotation under way can show
// it a file twice, but cannot hide one.
func (r *forwardReader) open(l *Log, stream int) error {
	var seen []fs.FileInfo
	var parts []io.Reader
	for age := range generations {
		file, err := os.Open(l.path(stream, age))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		r.files = append(r.files, file)
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(other, info) }) {
			// The line break ends a line that a crash left unfinished.
			seen, parts = append(seen, info), append([]io.Reader{file, strings.NewReader("\n")}, parts...)
		}
	}
	r.lines = bufio.NewReaderSize(io.MultiReader(parts...), blockSize)
	return r.advance()
}

// advance skips the lines that are not events.
func (r *forwardReader) advance() error {
	for {
		line, err := r.lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			r.ended = true
			if err == io.EOF {
				return nil
			}
			return err
		}
		r.event = Event{}
		if json.Unmarshal(line, &r.event) == nil && !r.event.Time.IsZero() {
			return nil
		}
	}
}

func (r *forwardReader) close() {
	for _, file := range r.files {
		_ = file.Close()
	}
}
