package hushtest

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

var keys = map[string]string{
	"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f", "delete": "\x1b[3~",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	"home": "\x1b[H", "end": "\x1b[F", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
}

// Terminal is a program on a real pty, seen through a terminal emulator.
type Terminal struct {
	Process *os.Process

	t      testing.TB
	pty    *os.File
	exited chan struct{}
	exit   int

	mu     sync.Mutex
	screen *vt.Emulator
	raw    strings.Builder
}

// Start runs hush on a terminal of 100 columns and 30 rows.
func (w *World) Start(args ...string) *Terminal {
	w.t.Helper()
	return w.StartCommand(w.Command("hush", args...), 100, 30)
}

// StartCommand runs any command on a terminal. Streams that cmd has set are kept.
func (w *World) StartCommand(cmd *exec.Cmd, columns, rows int) *Terminal {
	w.t.Helper()
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if cmd.Stdin != nil {
		attributes.Ctty = 2
	}
	master, err := pty.StartWithAttrs(cmd, size(columns, rows), attributes)
	must(w.t, err)
	master = interruptible(w.t, master)
	term := &Terminal{Process: cmd.Process, t: w.t, pty: master, exited: make(chan struct{}), screen: vt.NewEmulator(columns, rows)}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(display{term}, master)
	}()
	go func() { // the emulator's answers to queries
		_, _ = io.Copy(master, term.screen)
		_, _ = io.Copy(io.Discard, term.screen)
	}()
	go func() {
		defer close(term.exited)
		_ = cmd.Wait() // the exit code says it all
		term.exit = cmd.ProcessState.ExitCode()
		select {
		case <-drained:
		case <-time.After(time.Second): // a descendant still has the terminal
		}
	}()
	w.t.Cleanup(func() {
		<-term.exited
		_ = master.Close()
		_ = term.screen.InputPipe().(io.Closer).Close()
	})
	return term
}

// interruptible returns master as a file that closes at once, even while it is being read.
func interruptible(t testing.TB, master *os.File) *os.File {
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	must(t, err)
	must(t, unix.SetNonblock(fd, true))
	return os.NewFile(uintptr(fd), master.Name())
}

type display struct{ *Terminal }

func (d display) Write(output []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw.Write(output)
	return d.screen.Write(output)
}

// Press sends keys one by one: characters, "ctrl+c", or names such as "enter",
// "esc", "tab" and "down".
func (term *Terminal) Press(names ...string) *Terminal {
	term.t.Helper()
	for _, name := range names {
		key, named := keys[name]
		if letter, control := strings.CutPrefix(name, "ctrl+"); control {
			key = string(letter[0] & 0x1f)
		} else if !named {
			key = name
		}
		term.Type(key)
		time.Sleep(25 * time.Millisecond) // keys that arrive together are read as one
	}
	return term
}

// Type sends text at once, as it is.
func (term *Terminal) Type(text string) *Terminal {
	term.t.Helper()
	_, err := term.pty.WriteString(text)
	must(term.t, err)
	return term
}

// Paste sends text as a bracketed paste.
func (term *Terminal) Paste(text string) *Terminal {
	term.t.Helper()
	return term.Type("\x1b[200~" + text + "\x1b[201~")
}

// Resize changes the size of the terminal.
func (term *Terminal) Resize(columns, rows int) *Terminal {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(columns, rows)
	must(term.t, pty.Setsize(term.pty, size(columns, rows)))
	return term
}

// HangUp closes the terminal under the program, as a dropped connection does.
func (term *Terminal) HangUp() { _ = term.pty.Close() }

// See waits until the screen shows each text.
func (term *Terminal) See(texts ...string) *Terminal {
	term.t.Helper()
	for _, text := range texts {
		if !Eventually(func() bool { return strings.Contains(term.Screen(), text) }) {
			term.t.Fatalf("the screen never showed %q:\n%s", text, term.Screen())
		}
	}
	return term
}

// Gone waits until the screen does not show text.
func (term *Terminal) Gone(text string) *Terminal {
	term.t.Helper()
	if !Eventually(func() bool { return !strings.Contains(term.Screen(), text) }) {
		term.t.Fatalf("the screen still shows %q:\n%s", text, term.Screen())
	}
	return term
}

// Screen returns the text that the terminal shows now.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

// Output returns every byte that the program has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// Wait waits for the program to end, and returns its exit code.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(Patience):
		term.t.Fatalf("the program is still running:\n%s", term.Screen())
	}
	return term.exit
}

func size(columns, rows int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}
}
