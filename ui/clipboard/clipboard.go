// Package clipboard puts text on the person's clipboard, and takes a secret off it again.
package clipboard

import (
	"crypto/sha256"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// Clipboard writes through the terminal (OSC 52), which reaches across SSH, and
// through the desktop's own tool, because some terminals ignore that. Its
// methods may block, and are for any goroutine.
type Clipboard struct {
	// Emit sends an escape sequence to the terminal.
	Emit func(sequence string)
	// Folders are where the desktop's tool is looked for.
	Folders []string

	mu     sync.Mutex
	held   *secret
	closed bool
}

// secret is what is remembered of a copied value.
type secret struct {
	sum  [sha256.Size]byte
	tool *tool // nil if only the terminal got it
}

// Copy sets the clipboard, and reports whether that is certain: a terminal
// does not say if it obeyed. Only a secret is cleared later.
func (c *Clipboard) Copy(text string, isSecret bool) (certain bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	c.Emit(ansi.SetSystemClipboard(text))
	local := copyLocally(c.Folders, text)
	c.held = nil
	if isSecret {
		c.held = &secret{fingerprint(text), local}
	}
	return local != nil
}

// Clear takes the last secret off the clipboard, unless the person is known to
// have copied something else since.
func (c *Clipboard) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
}

// Close is [Clipboard.Clear], and turns away a copy that is still on its way.
func (c *Clipboard) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.clear()
}

func (c *Clipboard) clear() {
	held := c.held
	c.held = nil
	if held == nil {
		return
	}
	if held.tool != nil {
		if now, known := held.tool.read(); known && fingerprint(now) != held.sum {
			return
		}
		held.tool.empty()
	}
	c.Emit(ansi.ResetSystemClipboard)
}

// fingerprint goes by the visible ASCII alone, since a clipboard may rewrite
// line ends and encodings, and a rewritten secret must still be cleared.
func fingerprint(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || r == '?' {
			return -1
		}
		return r
	}, text)))
}
