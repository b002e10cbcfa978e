package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const blockSize = 256 << 10

// Cursor is how far the log has been read. The zero Cursor is its beginning.
type Cursor [streams]position

type position struct {
	file   fs.FileInfo // the newest file, known by identity since rotation renames it
	offset int64
}

// Tail returns the last n events, oldest first, and where to follow from. Its
// cost depends on n and not on the size of the log.
func (l *Log) Tail(n int) ([]Event, Cursor, error) {
	return l.Search(Cursor{}, n, "")
}

// Search returns the last n events since the cursor whose [Event.Text] holds
// every word of query, in any case. Its memory depends on n alone.
func (l *Log) Search(from Cursor, n int, query string) ([]Event, Cursor, error) {
	var events []Event
	next := from
	for stream := range streams {
		reader := streamReader{from: from[stream], want: n, query: newQuery(query)}
		for age := 0; age < generations && !reader.finished; age++ {
			if err := reader.readFile(l.path(stream, age)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, from, fmt.Errorf("could not read the audit log: %w", err)
			}
		}
		if len(reader.ends) > 0 {
			next[stream] = reader.ends[0]
		}
		slices.Reverse(reader.events)
		events = append(events, reader.events...)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return events[len(events)-min(max(n, 0), len(events)):], next, nil
}

// streamReader reads one stream backwards, newest file first. In that order a
// rotation under way can show it a file twice, but cannot hide one.
type streamReader struct {
	from     position
	want     int
	query    query
	events   []Event    // newest first
	ends     []position // of the last whole line in each file read
	finished bool
}

func (r *streamReader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || slices.ContainsFunc(r.ends, func(end position) bool { return os.SameFile(end.file, info) }) {
		return err
	}
	var start int64
	if os.SameFile(r.from.file, info) && r.from.offset <= info.Size() {
		start, r.finished = r.from.offset, true
	}
	end := position{info, start}
	var rest []byte // the end of a line that begins in an earlier block
	for offset := info.Size(); offset > start; {
		size := min(blockSize, offset-start)
		offset -= size
		block := make([]byte, size, int(size)+len(rest))
		if _, err := file.ReadAt(block, offset); err != nil {
			return err
		}
		if end.offset == start {
			// What follows the last line break may still be on its way.
			block = block[:bytes.LastIndexByte(block, '\n')+1]
			if len(block) > 0 {
				end.offset = offset + int64(len(block))
			}
		}
		rest = r.readLines(append(block, rest...), offset == start)
		if len(r.events) >= r.want {
			r.finished = true
			break
		}
	}
	r.ends = append(r.ends, end)
	return nil
}

// readLines takes the events in text, and returns its first line unless that
// is known to be whole. Lines that are not events are skipped.
func (r *streamReader) readLines(text []byte, whole bool) (rest []byte) {
	for len(text) > 0 && len(r.events) < r.want {
		at := bytes.LastIndexByte(text, '\n')
		if at < 0 && !whole {
			return text[:min(len(text), blockSize)]
		}
		var event Event
		if line := text[at+1:]; len(line) > 0 && r.query.mayMatch(line) &&
			json.Unmarshal(line, &event) == nil && !event.Time.IsZero() && r.query.matches(event) {
			r.events = append(r.events, event)
		}
		text = text[:max(at, 0)]
	}
	return nil
}
