package kit

import (
	"strings"
	"unicode/utf8"
)

// maxShownPaste is past what any unmasked field accepts, and keeps drawing quick.
const maxShownPaste = 32 << 10

const wordBreaks = " /_"

// Input is one line of editable text. A secret one shows a ● for each
// character and keeps every pasted byte, which bubbles' text fields do not.
type Input struct {
	Secret        bool
	before, after string // the text on each side of the cursor
}

// Value returns the text.
func (in *Input) Value() string { return in.before + in.after }

// Set replaces the text and moves to its end.
func (in *Input) Set(text string) { in.before, in.after = text, "" }

// Press applies an editing key.
func (in *Input) Press(key Key) {
	_, back := utf8.DecodeLastRuneInString(in.before)
	_, forward := utf8.DecodeRuneInString(in.after)
	last := len(in.before) - back
	switch key.Name {
	case "left":
		in.moveTo(last)
	case "right":
		in.moveTo(len(in.before) + forward)
	case "home", "ctrl+a":
		in.moveTo(0)
	case "end", "ctrl+e":
		in.Set(in.Value())
	case "backspace", "ctrl+h":
		in.before = in.before[:last]
	case "delete", "ctrl+d":
		in.after = in.after[forward:]
	case "ctrl+u":
		in.before = ""
	case "ctrl+k":
		in.after = ""
	case "ctrl+w", "alt+backspace":
		in.before = in.before[:in.wordStart()]
	case "ctrl+left", "alt+left", "alt+b":
		in.moveTo(in.wordStart())
	case "ctrl+right", "alt+right", "alt+f":
		rest := strings.TrimLeft(in.after, wordBreaks)
		in.moveTo(len(in.Value()) - len(rest) + strings.IndexAny(rest+" ", wordBreaks))
	case Paste:
		in.before += in.pasted(key.Text)
	default:
		in.before += key.Text
	}
}

func (in *Input) moveTo(at int) { in.before, in.after = in.Value()[:at], in.Value()[at:] }

func (in *Input) wordStart() int {
	return strings.LastIndexAny(strings.TrimRight(in.before, wordBreaks), wordBreaks) + 1
}

func (in *Input) pasted(text string) string {
	if !in.Secret {
		return strings.Join(strings.Fields(text[:min(len(text), maxShownPaste)]), " ")
	}
	text = lineFeeds(text)
	// Only a value of one line loses the line break that was copied with it.
	if line := strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"); !strings.Contains(in.Value()+line, "\n") {
		return line
	}
	return text
}

// lineFeeds undoes a terminal's sending each pasted line feed as a carriage return.
func lineFeeds(paste string) string {
	if strings.Contains(paste, "\n") {
		return paste
	}
	return strings.ReplaceAll(paste, "\r", "\n")
}

// View returns the text around the cursor, styled, in at most width cells.
func (in *Input) View(width int, focused bool) string {
	width = max(width, 4)
	before, after := in.before, in.after
	if in.Secret {
		before = strings.Repeat("●", min(utf8.RuneCountInString(before), width+1))
		after = strings.Repeat("●", min(utf8.RuneCountInString(after), width+1))
	}
	if !focused {
		return Cut(Plain.Of(before+after), width)
	}
	after = Plain.Of(after)
	before = CutStart(before, width-1-min(Width(after), width/3))
	return before + Accent.Of("▏") + Cut(after, width-1-Width(before))
}
