package clipboard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"hush/ui/clipboard"
)

// A stand-in for every tool. It keeps the clipboard in a file beside itself.
const script = `#!/bin/sh
echo "$0 $* $(env)" >> calls
case "${0##*/} $*" in
*paste*|*-out*) cat board ;;
*--clear*) : > board ;;
*) cat > board ;;
esac
`

type desktop struct {
	*clipboard.Clipboard
	t        *testing.T
	folder   string
	terminal strings.Builder
}

func newDesktop(t *testing.T, variable string, programs ...string) *desktop {
	for _, name := range []string{"SSH_CONNECTION", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"} {
		t.Setenv(name, "")
	}
	t.Setenv(variable, "set")
	d := &desktop{t: t, folder: t.TempDir()}
	d.Clipboard = &clipboard.Clipboard{Emit: func(sequence string) { d.terminal.WriteString(sequence) }, Folders: []string{d.folder}}
	for _, program := range programs {
		d.write(program, script)
	}
	return d
}

func (d *desktop) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.folder, name), []byte(text), 0o700); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desktop) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(d.folder, name))
	return string(text)
}

func (d *desktop) holds(want string) {
	d.t.Helper()
	if got := d.read("board"); got != want {
		d.t.Fatalf("the clipboard holds %q, want %q", got, want)
	}
}

func TestEachDesktopGetsTheValueAndLosesItAgain(t *testing.T) {
	const value = "FAKE é\n"
	for _, c := range []struct{ variable, programs, want string }{
		{"TERM", "pbcopy pbpaste", value},
		{"WAYLAND_DISPLAY", "wl-copy wl-paste", value},
		{"DISPLAY", "xclip", value},
		{"DISPLAY", "xsel", value},
		{"WSL_DISTRO_NAME", "clip.exe", "F\x00A\x00K\x00E\x00 \x00\xe9\x00\n\x00"},
	} {
		t.Run(c.programs, func(t *testing.T) {
			t.Setenv("HUSH_IDENTITY", "FAKE-identity")
			d := newDesktop(t, c.variable, strings.Fields(c.programs)...)
			if !d.Copy(value, true) {
				t.Fatal("the tool was not used")
			}
			d.holds(c.want)
			d.Clear()
			d.holds("")
			if calls := d.read("calls"); strings.Contains(calls, "FAKE") {
				t.Errorf("a tool's arguments or environment hold a secret: %s", calls)
			}
			if got := d.terminal.String(); got != ansi.SetSystemClipboard(value)+ansi.ResetSystemClipboard {
				t.Errorf("the terminal got %q", got)
			}
		})
	}
}

func TestOnlyASecretThatIsStillThereIsCleared(t *testing.T) {
	d := newDesktop(t, "DISPLAY", "xclip")
	d.Copy("FAKE-value", true)
	d.write("board", "copied since")
	d.Clear()
	d.holds("copied since")
	d.Copy("FAKE-value", true)
	d.Copy("public", false)
	d.Clear()
	d.holds("public")
	if strings.Contains(d.terminal.String(), ansi.ResetSystemClipboard) {
		t.Error("the terminal was told to clear")
	}
	d.Copy("FAKE\nlines\n", true)
	d.write("board", "FAKE\r\nlines")
	d.Close()
	d.Copy("FAKE-late", true)
	d.holds("")
}

func TestWithNoToolOnlyTheTerminalGetsIt(t *testing.T) {
	for name, prepare := range map[string]func(*desktop){
		"over SSH":     func(d *desktop) { d.t.Setenv("SSH_CONNECTION", "set") },
		"no display":   func(d *desktop) { d.t.Setenv("DISPLAY", "") },
		"only on PATH": func(d *desktop) { d.Folders = nil; d.t.Setenv("PATH", d.folder) },
		"failing":      func(d *desktop) { d.write("xclip", "#!/bin/sh\nexit 1\n") },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, "DISPLAY", "xclip")
			prepare(d)
			if d.Copy("FAKE-value", true) || d.terminal.String() != ansi.SetSystemClipboard("FAKE-value") {
				t.Fatalf("the copy was called certain, or the terminal got %q", d.terminal.String())
			}
			d.holds("")
		})
	}
}
