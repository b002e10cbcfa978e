package proc

import (
	"bytes"
	"os"
	"syscall"

	"github.com/muesli/cancelreader"
	"golang.org/x/sys/unix"

	"hush/vault/crash"
)

const maxLine = 4096 // what a terminal holds of one line

// keyboard reads a raw terminal, and takes no key from it once stopped.
type keyboard struct {
	keys     chan []byte // closed when the terminal can no longer be read
	reader   cancelreader.CancelReader
	stopping chan struct{}
}

// readKeys delivers typed, then what is read from tty.
func readKeys(tty *os.File, typed []byte) *keyboard {
	k := &keyboard{keys: make(chan []byte, 1), stopping: make(chan struct{})}
	if len(typed) > 0 {
		k.keys <- typed
	}
	if reader, err := cancelreader.NewReader(tty); err == nil {
		k.reader = reader
		crash.Go(k.read)
	}
	return k
}

func (k *keyboard) read() {
	defer k.reader.Close()
	defer func() { <-k.stopping }() // Cancel needs the reader open
	defer close(k.keys)
	buffer := make([]byte, maxLine)
	for {
		n, err := k.reader.Read(buffer)
		if err != nil {
			return
		}
		select {
		case k.keys <- bytes.Clone(buffer[:n]):
		case <-k.stopping:
			return
		}
	}
}

// takeWaiting returns the keys that have been typed so far.
func (k *keyboard) takeWaiting() (typed []byte) {
	select {
	case typed = <-k.keys:
	default:
	}
	return typed
}

func (k *keyboard) stop() {
	if k.reader != nil {
		k.reader.Cancel()
	}
	close(k.stopping)
}

// readTypeAhead reads the finished lines that wait on a terminal in line mode.
// Raw mode would keep their text but turn each Ctrl-D into a NUL. It leaves
// Ctrl-D an ordinary key, for raw mode to follow.
func readTypeAhead(tty *os.File, modes unix.Termios) (typed []byte) {
	if modes.Lflag&unix.ICANON == 0 {
		return nil
	}
	endOfFile := modes.Cc[unix.VEOF]
	modes.Cc[unix.VEOF] = disabledKey
	_ = setModes(tty, &modes)
	line := make([]byte, maxLine)
	for len(typed) < maxLine && readable(tty) {
		var n int
		control(tty, func(fd int) { n, _ = syscall.Read(fd, line) })
		if n < 0 {
			break
		}
		typed = append(typed, line[:n]...)
		if n == 0 || line[n-1] != '\n' {
			typed = append(typed, endOfFile)
		}
	}
	return typed
}

// readUnfinishedLine reads what a terminal gives up once it is raw.
func readUnfinishedLine(tty *os.File) []byte {
	if !readable(tty) {
		return nil
	}
	line := make([]byte, maxLine)
	n, _ := tty.Read(line)
	return line[:n]
}

// readable uses select, because poll does not work on macOS's /dev/tty.
func readable(tty *os.File) (ready bool) {
	control(tty, func(fd int) {
		if fd < unix.FD_SETSIZE {
			var files unix.FdSet
			files.Set(fd)
			n, _ := unix.Select(fd+1, &files, nil, nil, &unix.Timeval{})
			ready = n > 0
		}
	})
	return ready
}
