package ui

import (
	"bytes"
	"image/color"
	"io"
	"slices"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"hush/ui/kit"
)

const (
	backgroundReply = "\x1b]11;"
	// maxPaste is well past the largest value, so a paste cut here is refused
	// by whatever receives it.
	maxPaste = 4 << 20
)

// keyboard passes the terminal's input to bubbletea, less two things that it
// mishandles: pastes, from which it drops bytes and which take it quadratic
// time, and the terminal's answer about its background colour.
type keyboard struct {
	source  io.Reader
	send    func(tea.Msg)
	pending []byte
}

func (k *keyboard) Read(p []byte) (int, error) {
	for {
		var err error
		switch keys := k.leadingKeys(); {
		case keys > 0:
			// Bubbletea waits for more after a read that fills its buffer.
			n := copy(p[:len(p)-1], k.pending[:keys])
			if cut := bytes.LastIndexByte(p[:n], ansi.ESC); n < keys && cut > 0 {
				n = cut
			}
			for n < keys && n > 1 && !utf8.RuneStart(k.pending[n]) {
				n--
			}
			k.pending = k.pending[n:]
			return n, nil
		case bytes.HasPrefix(k.pending, []byte(ansi.BracketedPasteStart)):
			err = k.readPaste()
		case bytes.HasPrefix(k.pending, []byte(backgroundReply)):
			err = k.readBackground()
		default:
			err = k.fill()
		}
		if err != nil {
			k.send(tea.Quit())
			return 0, err
		}
	}
}

// leadingKeys counts the pending bytes that come before a paste or a reply,
// or before what may be the beginning of one.
func (k *keyboard) leadingKeys() int {
	for i, b := range k.pending {
		if b != ansi.ESC {
			continue
		}
		for _, marker := range []string{ansi.BracketedPasteStart, backgroundReply} {
			if n := min(len(k.pending)-i, len(marker)); n > 1 && string(k.pending[i:i+n]) == marker[:n] {
				return i
			}
		}
	}
	return len(k.pending)
}

func (k *keyboard) readPaste() error {
	const start, end = len(ansi.BracketedPasteStart), len(ansi.BracketedPasteEnd)
	for from := start; ; {
		if at := bytes.Index(k.pending[from:], []byte(ansi.BracketedPasteEnd)); at >= 0 {
			k.send(kit.Key{Name: kit.Paste, Text: string(k.pending[start : from+at])})
			k.pending = bytes.Clone(k.pending[from+at+end:])
			return nil
		}
		if len(k.pending) > maxPaste+end {
			k.pending = slices.Delete(k.pending, maxPaste, len(k.pending)-end)
		}
		from = max(len(k.pending)-end, start)
		if err := k.fill(); err != nil {
			return err
		}
	}
}

func (k *keyboard) readBackground() error {
	reply := k.pending[len(backgroundReply):]
	end := bytes.IndexAny(reply, "\a\\")
	if end < 0 {
		return k.fill()
	}
	k.pending = reply[end+1:]
	if background := ansi.XParseColor(string(bytes.TrimSuffix(reply[:end], []byte{ansi.ESC}))); background != nil {
		k.send(darkBackground(color.GrayModel.Convert(background).(color.Gray).Y < 128))
	}
	return nil
}

func (k *keyboard) fill() error {
	k.pending = slices.Grow(k.pending, 4096)
	n, err := k.source.Read(k.pending[len(k.pending):cap(k.pending)])
	k.pending = k.pending[:len(k.pending)+n]
	if n > 0 {
		return nil
	}
	return err
}
