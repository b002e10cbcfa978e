package reads

import (
	"bytes"
	"slices"
	"strings"

	"hush/scan/lex"
)

// excerpt returns the top-level statements that hold the spots, on their own
// lines. Most of a file has no bearing on a plain read, and cutting it into
// tokens would take longer than the rest of a scan.
func excerpt(data []byte, spots []int, syntax *lex.Syntax) string {
	slices.Sort(spots)
	var kept strings.Builder
	done := 0
	for _, spot := range spots {
		if spot < done {
			continue
		}
		start, end := done+statementStart(data[done:spot+1]), spot+statementEnd(data[spot:])
		if gap := data[done:start]; syntax.Balanced(gap) {
			kept.WriteString(strings.Repeat("\n", bytes.Count(gap, []byte("\n"))))
			done = start
		}
		kept.Write(data[done:end])
		done = end
	}
	return kept.String()
}

// startsStatement reports whether text, which begins a line, begins a top-level statement.
func startsStatement(text []byte) bool {
	if len(text) == 0 || !lex.IsWordByte(text[0]) {
		return false
	}
	return !among(leadingName(string(text[:min(len(text), 8)])), "else elif elsif except finally catch rescue end where")
}

// statementStart returns where the last statement in text begins.
func statementStart(text []byte) int {
	for end := len(text); end > 0; {
		end = bytes.LastIndexByte(text[:end], '\n')
		if startsStatement(text[end+1:]) {
			return end + 1
		}
	}
	return 0
}

// statementEnd returns where the first statement in text ends.
func statementEnd(text []byte) int {
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '\n')
		if i < 0 {
			return len(text)
		}
		if at += i + 1; startsStatement(text[at:]) {
			return at
		}
	}
}
