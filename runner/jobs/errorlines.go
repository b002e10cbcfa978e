package jobs

import (
	"bytes"
	"slices"
)

// maxErrorLines is how many bytes of error lines are kept from a dropped middle.
const maxErrorLines = MaxText / 4

var (
	errorMarks = []string{
		"FAIL", "ERROR", "FATAL", "ERR!", "Error", "Exception", "Traceback", "Fail", "failed", "failure",
		"error:", "error[", "error TS", " error  ", "[error]", "=error", `"error"`, "panic:", "panicked", "fatal:", "not ok ", "E   assert", "✗", "✕", "✖", "×",
	}
	// A test that passes may have any word in its name.
	passMarks = []string{"PASS", "✓", "✔", "... ok", "=== RUN"}
)

// appendErrorLines appends the lines of text that tell of an error, while there is room within limit.
func appendErrorLines(kept, text []byte, limit int) []byte {
	marks := slices.DeleteFunc(slices.Clone(errorMarks), func(mark string) bool { return !bytes.Contains(text, []byte(mark)) })
	if len(marks) == 0 {
		return kept
	}
	for line := range bytes.Lines(text) {
		at := indexOfAny(line, marks)
		if at < 0 || indexOfAny(line, passMarks) >= 0 || bytes.HasPrefix(line, []byte("ok ")) {
			continue
		}
		line = around(line, at)
		if len(kept)+len(line) <= limit && !bytes.Contains(kept, line) {
			kept = append(kept, line...)
		}
	}
	return kept
}

func indexOfAny(line []byte, marks []string) int {
	for _, mark := range marks {
		if at := bytes.Index(line, []byte(mark)); at >= 0 {
			return at
		}
	}
	return -1
}
