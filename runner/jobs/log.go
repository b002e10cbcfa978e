package jobs

import (
	"bytes"
	"fmt"
	"slices"
)

// maxLogs is how much output a table keeps for searching, over all its jobs.
const maxLogs = 8 << 20

// maxLine is how much is shown of a line that was picked out of the output.
const maxLine = 400

// log is the latest output of a job, for searching.
type log struct {
	text         []byte
	droppedLines int
}

// halve drops the older half, up to the end of a line if one is near.
func (l *log) halve() {
	cut := len(l.text) / 2
	if i := bytes.IndexByte(l.text[cut:], '\n'); i >= 0 && i < maxLine {
		cut += i + 1
	}
	l.droppedLines += bytes.Count(l.text[:cut], []byte("\n"))
	l.text = bytes.Clone(l.text[cut:])
}

// holds reports whether text ends within the last n bytes.
func (l *log) holds(text string, n int) bool {
	return bytes.Contains(l.text[max(0, len(l.text)-n-len(text)+1):], []byte(text))
}

// Found is what a search of a job's output gave.
type Found struct {
	Lines int
	// Dropped is how many of the output's first lines were no longer there to search.
	Dropped int
}

// find returns the lines that hold text, with their numbers.
func (l *log) find(text string) (lines Output, found Found) {
	found.Dropped = l.droppedLines
	number, wanted := l.droppedLines, []byte(text)
	for line := range bytes.Lines(l.text) {
		number++
		if at := bytes.Index(line, wanted); at >= 0 {
			found.Lines++
			fmt.Fprintf(&lines, "%d: %s", number, around(line, at))
		}
	}
	return lines, found
}

// around returns a line, or the part of a long one that is near an offset, with a line break.
func around(line []byte, at int) []byte {
	line = bytes.TrimRight(line, "\r\n")
	if len(line) > maxLine && at > maxLine/4 {
		line = slices.Concat([]byte("..."), endOf(line[:min(len(line), at+maxLine)], min(len(line)-at, maxLine)+maxLine/4))
	}
	if len(line) > maxLine {
		line = slices.Concat(startOf(line, maxLine), []byte("..."))
	}
	return slices.Concat(line, []byte("\n"))
}

// trimLogs keeps the logs within their bound, at the cost of the longest. It needs the lock held.
func (t *Table) trimLogs() {
	for {
		total, longest := 0, &log{}
		for _, j := range t.jobs {
			total += len(j.log.text)
			if len(j.log.text) > len(longest.text) {
				longest = &j.log
			}
		}
		if total <= maxLogs {
			return
		}
		longest.halve()
	}
}
