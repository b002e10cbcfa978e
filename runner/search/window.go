package search

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"hush/runner/queue"
)

// A long text is sent in pieces, which overlap by more than a secret of any usual size takes.
const pieceSize, overlap = 4 << 20, 256 << 10

// Window searches through the window of a home, as a [mask.Finder] would here.
type Window struct {
	home string
	// Secrets is how many it looks for.
	Secrets int

	mu  sync.Mutex
	err error
}

// Dial fails unless a window is open that has the key.
func Dial(home string) (*Window, error) {
	w := &Window{home: home}
	a, err := w.ask(question{})
	w.Secrets = a.Secrets
	return w, err
}

// Unsearched is [sets.Manager.Unsearched] for the project in dir, an absolute path.
func (w *Window) Unsearched(dir string) string {
	a, _ := w.ask(question{Dir: dir})
	return a.Unsearched
}

// Err returns why some text was not searched, if any was not.
func (w *Window) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Window) ask(q question) (answer, error) {
	if err := w.Err(); err != nil {
		return answer{}, err
	}
	a, err := queue.Query[answer](w.home, findQuery, q, findTimeout)
	w.fail(err)
	return a, err
}

func (w *Window) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, err)
}

// Mask returns text with the secrets masked, or nothing if the window does not answer.
func (w *Window) Mask(text string) string {
	if w.Err() != nil {
		return ""
	}
	masked, err := MaskInWindow(w.home, text)
	if err != nil {
		w.fail(err)
		return ""
	}
	if len(masked.Texts) == 0 {
		return text
	}
	return masked.Texts[0]
}

// Find is [mask.Finder.Find], but may report a place twice.
func (w *Window) Find(r io.Reader, found func(name string, line int)) error {
	var text bytes.Buffer
	for linesBefore := 0; ; {
		_, readErr := io.CopyN(&text, r, pieceSize)
		a, err := w.ask(question{Text: text.Bytes()})
		for _, at := range a.Found {
			found(at.Name, linesBefore+at.Line)
		}
		if errors.Is(readErr, io.EOF) {
			return err
		}
		err = cmp.Or(readErr, err)
		if err != nil {
			return err
		}
		linesBefore += bytes.Count(text.Next(text.Len()-overlap), []byte("\n"))
	}
}
