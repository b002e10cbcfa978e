package jobs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxText is the most that [Output.Text] can return.
const MaxText = 10_000

// Output keeps the start and the end of what is written to it, and the first
// error lines from between them. The zero value is empty.
type Output struct {
	head, tail []byte // with nothing between them until size exceeds both
	errorLines []byte
	size       int
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	o.size += len(p)
	room := 0
	if len(o.tail) == 0 {
		room = min(MaxText-len(o.head), len(p))
	}
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, p[room:]...)
	if len(o.tail) <= 2*MaxText {
		return len(p), nil
	}
	cut := len(o.tail) - len(endOf(o.tail, MaxText))
	if len(o.errorLines) < maxErrorLines-maxLine {
		dropped := o.tail[:cut]
		if o.size == len(o.head)+len(o.tail) { // the head may end inside a line
			o.head, dropped = startOf(o.head, MaxText), slices.Concat(o.head[len(startOf(o.head, MaxText)):], dropped)
		}
		o.errorLines = appendErrorLines(o.errorLines, dropped, maxErrorLines)
	}
	o.tail = slices.Delete(o.tail, 0, cut)
	return len(p), nil
}

// Empty reports whether nothing was written.
func (o *Output) Empty() bool { return o.size == 0 }

// Fits reports whether [Output.Text] drops nothing.
func (o *Output) Fits(limit int) bool {
	return o.size <= limit && len(valid(slices.Concat(o.head, o.tail))) <= limit
}

// Text returns the output as valid UTF-8 of at most limit bytes: all of it, or
// its start and its end around the size dropped and the error lines in that part.
func (o *Output) Text(limit int) string {
	kept := slices.Concat(o.head, o.tail)
	if o.Fits(limit) {
		return valid(kept)
	}
	// The end gets more, since that is where a command says what went wrong.
	// Error lines need room, and bytes that are not text grow when they are replaced, so it may take several tries.
	for room := min(limit-50, len(kept)); ; room = room * 7 / 8 {
		head, tail := startOf(kept, room*2/5), endOf(kept, room*3/5)
		gap := fmt.Sprintf("\n[... %d bytes dropped ...]\n", o.size-len(head)-len(tail))
		if lines := o.errorLinesBetween(len(head), len(tail), min(limit/4, maxErrorLines)); len(lines) > 0 {
			gap += "[error lines among them:]\n" + valid(lines) + "[...]\n"
		}
		text := strings.TrimSuffix(valid(head), "\n") + gap + valid(tail)
		if len(text) <= limit || room <= 0 {
			return text
		}
	}
}

// errorLinesBetween returns the error lines that are in neither the first nor the last so many bytes.
func (o *Output) errorLinesBetween(first, last, limit int) []byte {
	kept := slices.Concat(o.head, o.errorLines, o.tail)
	return appendErrorLines(nil, kept[first:len(kept)-last], limit)
}

func valid(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }

// startOf returns up to size bytes, ending with a line if that loses little, or else with a character.
func startOf(data []byte, size int) []byte {
	data = data[:max(size, 0)]
	if i := bytes.LastIndexByte(data, '\n'); i > len(data)*3/4 {
		return data[:i+1]
	}
	return data[:len(data)-unfinished(data)]
}

// endOf is the mirror of startOf.
func endOf(data []byte, size int) []byte {
	data = data[len(data)-max(size, 0):]
	if i := bytes.IndexByte(data, '\n'); i >= 0 && i < len(data)/4 {
		return data[i+1:]
	}
	for i := 1; i < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); i++ {
		data = data[1:]
	}
	return data
}

// unfinished counts the last bytes of data that are the beginning of a character.
func unfinished(data []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(data); n++ {
		if end := data[len(data)-n:]; utf8.RuneStart(end[0]) && !utf8.FullRune(end) {
			return n
		}
	}
	return 0
}

// cutUnfinished removes and returns the beginning of a character at the output's end.
func (o *Output) cutUnfinished() []byte {
	kept := slices.Concat(o.head, o.tail)
	whole := len(kept) - unfinished(kept)
	o.size -= len(kept) - whole
	o.head, o.tail = kept[:min(len(o.head), whole)], kept[min(len(o.head), whole):whole]
	return kept[whole:]
}

func (o *Output) clone() Output {
	return Output{slices.Clone(o.head), slices.Clone(o.tail), slices.Clone(o.errorLines), o.size}
}
