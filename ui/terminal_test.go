package ui

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"

	"hush/sets"
	"hush/ui/hushtest"
	"hush/ui/kit"
)

func TestACrashRestoresTheTerminalAndPrintsNoValue(t *testing.T) {
	for name, crash := range map[string]func(*kit.Shell){
		"in a key": func(*kit.Shell) { panic("FAKE-value") },
		"in work":  func(shell *kit.Shell) { shell.Work("", func() error { panic("FAKE-value") }, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			keys, tty, err := pty.Open()
			if err != nil {
				t.Fatal(err)
			}
			defer keys.Close()
			drawn := make(chan string)
			go func() {
				_, _ = keys.Read(make([]byte, 1)) // the terminal is raw by now
				_, _ = keys.WriteString("x")
				all, _ := io.ReadAll(keys)
				drawn <- string(all)
			}()
			w, pane := wordWindow(3)
			defer w.Close()
			pane.keys = []kit.Binding{{Key: "x", Do: func() { crash(w.shell) }}}
			before, _ := term.GetState(int(tty.Fd()))
			err = show(w, tty, tty)
			after, _ := term.GetState(int(tty.Fd()))
			_, _ = keys.WriteString("\n") // ends the read that the window left behind
			_ = tty.Close()
			if err == nil || strings.Contains(err.Error(), "FAKE") || !strings.Contains(err.Error(), "TestACrash") {
				t.Errorf("the report is %v", err)
			}
			if *before != *after || !strings.Contains(<-drawn, leaveScreen) {
				t.Error("the terminal was not restored")
			}
		})
	}
}

func TestASignalRestoresTheTerminalAndClearsTheClipboard(t *testing.T) {
	w := hushtest.New(t).With("SSH_CONNECTION=set") // which keeps it off the real clipboard
	w.Stdin("FAKE-token-value").Must("add", "API_TOKEN")
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT} {
		window := w.Start().See("API_TOKEN").Press("c").See("Copied").Press("r").See("FAKE-token-value")
		if err := window.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		window.Wait()
		if _, after, left := strings.Cut(window.Gone("FAKE").Output(), leaveScreen); !left || !strings.Contains(after, ansi.ResetSystemClipboard) {
			t.Errorf("after %v the output ends in %q", signal, after)
		}
	}
}

func TestAChangeOnTheCommandLineAppearsWithoutAKey(t *testing.T) {
	w := hushtest.New(t)
	w.Stdin("FAKE-token-value").Must("add", "API_TOKEN")
	window := w.Start().See("API_TOKEN")
	w.Stdin("FAKE-other-value").Must("add", "OTHER_TOKEN")
	window.See("▸ API_TOKEN", "1 of 2")
}

func TestTheLargestValueIsPastedWhole(t *testing.T) {
	w := hushtest.New(t)
	w.Stdin("FAKE-token-value").Must("add", "API_TOKEN")
	value := strings.Repeat("FAKE é\t\xff\x1b[Aqd\r\n", 1<<16)[:1<<20]
	window := w.Start().See("API_TOKEN").Type("nBIG\r").Paste(value + "!").Press("enter").See("larger than the limit")
	window.Press("backspace", "enter").See("Added BIG").Resize(60, 20).See("enter details").Press("q").Wait()
	vault := sets.Open(w.HushHome())
	if got, err := vault.Vault.Value(vault.Vault.LibrarySet("shop"), "BIG"); got.Reveal() != value {
		t.Fatalf("got %d bytes, want %d: %v", got.Len(), len(value), err)
	}
}

func TestColoursFollowTheTerminal(t *testing.T) {
	const darkAccent, lightAccent = "38;5;75", "38;5;25"
	w := hushtest.New(t).With("TERM=xterm-256color")
	window := w.Start().See("Welcome").Type("\x1b]11;rgb:0000/0000/0000\a")
	if !hushtest.Eventually(func() bool { return strings.Contains(window.Output(), darkAccent) }) {
		t.Error("no colours for a dark background")
	}
	window.Type("\x1b]11;rgb:ffff/ffff/ffff\a")
	if !hushtest.Eventually(func() bool { return strings.Contains(window.Output(), lightAccent) }) {
		t.Error("no colours for a light background")
	}
	if strings.Contains(w.With("NO_COLOR=1").Start().See("Welcome").Output(), "38;5;") {
		t.Error("NO_COLOR was ignored")
	}
}
