package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"hush/ui/kit"
)

// Keys that come closer together than this were pasted, not typed.
const pasteGap = 25 * time.Millisecond

// keyReader takes a byte at a time, and so leaves what is typed after the
// answer to whoever reads next.
type keyReader struct {
	tty   *os.File
	lines bool
	held  []byte // a control key that ended the last run of text
}

func (r *keyReader) next() (kit.Key, error) {
	var text []byte
	for len(text) == 0 || r.pending() {
		b, err := r.read()
		if err != nil {
			return kit.Key{}, err
		}
		newline := b == '\r' || b == '\n'
		switch {
		// A terminal without bracketed paste shows a paste only by its speed.
		case b >= ' ' && b != 0x7f || b == '\t' || newline && r.lines && r.pending():
			text = append(text, b)
		case len(text) > 0:
			r.held = []byte{b}
			return typed(text), nil
		case newline:
			return kit.Key{Name: "enter"}, nil
		case b == 0x7f || b == '\b':
			return kit.Key{Name: "backspace"}, nil
		case b == ansi.ESC:
			return r.sequence()
		case strings.ContainsRune("cduw", rune(b|0x60)):
			return kit.Key{Name: "ctrl+" + string(rune(b|0x60))}, nil
		}
	}
	return typed(text), nil
}

func typed(text []byte) kit.Key {
	if bytes.ContainsAny(text, "\r\n") {
		return kit.Key{Name: kit.Paste, Text: string(text)}
	}
	return kit.Key{Text: string(text)}
}

// sequence reads what follows ESC: a paste, or a key that means nothing here.
func (r *keyReader) sequence() (kit.Key, error) {
	text := []byte{ansi.ESC}
	for r.pending() {
		b, err := r.read()
		text = append(text, b)
		if err != nil || b >= '@' && len(text) > 2 {
			break
		}
	}
	if string(text) != ansi.BracketedPasteStart {
		return kit.Key{}, nil
	}
	for text = nil; ; {
		b, err := r.read()
		text = append(text, b)
		if pasted, ended := bytes.CutSuffix(text, []byte(ansi.BracketedPasteEnd)); ended || err != nil {
			return kit.Key{Name: kit.Paste, Text: string(pasted)}, err
		}
	}
}

func (r *keyReader) read() (byte, error) {
	var b [1]byte
	if copy(b[:], r.held) > 0 {
		r.held = nil
		return b[0], nil
	}
	_, err := io.ReadFull(r.tty, b[:])
	return b[0], err
}

// pending uses select, as macOS cannot poll a terminal.
func (r *keyReader) pending() bool {
	for fd := int(r.tty.Fd()); ; {
		var readable unix.FdSet
		readable.Set(fd)
		wait := unix.NsecToTimeval(int64(pasteGap))
		if n, err := unix.Select(fd+1, &readable, nil, nil, &wait); !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
