package proc

import (
	"bytes"
	"cmp"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"hush/vault/crash"
)

// console is the caller's real terminal.
type console struct {
	in, out   *os.File
	opened    *os.File // /dev/tty, if the standard files do not serve
	exclusive bool     // stdout is the terminal, so nothing later in a pipeline writes to it

	keyboard    *keyboard // nil unless held
	saved, raw  unix.Termios
	addsReturns atomic.Bool // the terminal turns \n into \r\n
	lineWaited  bool
}

// openConsole returns nil if this process has no terminal.
func openConsole() (*console, *Terminal) {
	var first *os.File
	ifTerminal := func(file *os.File) *os.File {
		if modesOf(file) == nil || first != nil && !sameTerminal(first, file) {
			return nil
		}
		first = cmp.Or(first, file)
		return file
	}
	stdout, stderr, stdin := ifTerminal(os.Stdout), ifTerminal(os.Stderr), ifTerminal(os.Stdin)
	c := &console{exclusive: stdout != nil}
	if first == nil || foregroundGroup(first) != 0 && (stdin == nil || first == stdin) {
		c.opened, _ = os.OpenFile("/dev/tty", os.O_RDWR, 0)
	}
	c.in, c.out = cmp.Or(stdin, c.opened, first), cmp.Or(stdout, stderr, c.opened, first)
	if c.in == nil {
		return nil, nil
	}
	t := &Terminal{Size: c.size(), Stdin: stdin != nil, Stdout: stdout != nil, Stderr: stderr != nil}
	t.Foreground = t.Stdin && t.Stdout && c.inForeground()
	// The raw modes of a pager or of the shell's line editor are not meant for the command.
	modes := modesOf(c.in)
	if t.Foreground || modes != nil && modes.Lflag&unix.ICANON != 0 {
		t.Modes = modes
	}
	c.addsReturns.Store(addsReturns(modes))
	return c, t
}

func sameTerminal(a, b *os.File) bool {
	infoA, _ := a.Stat()
	infoB, _ := b.Stat()
	return os.SameFile(infoA, infoB) || foregroundGroup(a) != 0 && foregroundGroup(b) != 0
}

func addsReturns(modes *unix.Termios) bool {
	return modes != nil && modes.Oflag&unix.OPOST != 0 && modes.Oflag&unix.ONLCR != 0
}

// Write shows what the command's pty gave out. Where this terminal adds carriage
// returns too, the pty's are taken away.
func (c *console) Write(p []byte) (int, error) {
	text := p
	if c.addsReturns.Load() {
		text = bytes.ReplaceAll(p, []byte("\r\n"), []byte("\n"))
	}
	if _, err := c.out.Write(text); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *console) size() Size         { return sizeOf(c.out) }
func (c *console) inForeground() bool { return inForeground(c.in) }
func (c *console) gone() bool         { return modesOf(c.in) == nil }
func (c *console) held() bool         { return c.keyboard != nil }

// intact reports whether the terminal is still as take left it.
func (c *console) intact() bool {
	modes := modesOf(c.in)
	return c.inForeground() && modes != nil && *modes == c.raw
}

// lineIgnored reports whether a typed line has lain unread since the last call.
func (c *console) lineIgnored() bool {
	modes, waited := modesOf(c.in), c.lineWaited
	c.lineWaited = modes != nil && modes.Lflag&unix.ICANON != 0 && c.inForeground() && readable(c.in)
	return waited && c.lineWaited
}

// take makes the terminal raw and starts to read keys, if this process may.
func (c *console) take() bool {
	if c.held() {
		return true
	}
	modes := modesOf(c.in)
	if modes == nil || !c.inForeground() {
		return false
	}
	c.saved = *modes
	typed := readTypeAhead(c.in, c.saved)
	modes.Iflag &^= unix.BRKINT | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	modes.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	if c.exclusive {
		modes.Oflag &^= unix.OPOST
	}
	saved := c.saved
	crash.OnExit(func() { c.set(&saved) })
	c.set(modes)
	c.raw = *cmp.Or(modesOf(c.in), modes) // as the driver keeps them
	c.keyboard = readKeys(c.in, append(typed, readUnfinishedLine(c.in)...))
	return true
}

// release undoes take. Modes that another program has set since are left to it.
func (c *console) release() {
	if !c.held() {
		return
	}
	c.keyboard.stop()
	c.keyboard = nil
	crash.OnExit(nil)
	if c.intact() {
		c.set(&c.saved)
	}
}

func (c *console) set(modes *unix.Termios) {
	_ = setModes(c.in, modes) // fails only on a terminal that has gone
	c.addsReturns.Store(addsReturns(modes))
}

func (c *console) close() {
	c.release()
	_ = c.opened.Close()
}
