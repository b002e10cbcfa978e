package clipboard

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

const timeout = 3 * time.Second

// SystemFolders returns where clipboard tools are installed. PATH is not asked:
// a project can put its own folders on it, and the tool is handed the value.
func SystemFolders() []string {
	return []string{"/usr/bin", "/bin", "/run/current-system/sw/bin", "/mnt/c/Windows/System32"}
}

// tool is a desktop's clipboard program. It gets the text on its standard input.
type tool struct {
	needs              string   // the variable that says its desktop is there
	copy, paste, clear []string // with no clear, nothing is copied instead
	wide               bool     // it reads UTF-16
	folder             string
}

func tools() []tool {
	return []tool{
		{copy: []string{"pbcopy"}, paste: []string{"pbpaste"}},
		{needs: "WAYLAND_DISPLAY", copy: []string{"wl-copy", "--type", "text/plain"}, paste: []string{"wl-paste", "--no-newline"}, clear: []string{"wl-copy", "--clear"}},
		{needs: "DISPLAY", copy: []string{"xclip", "-selection", "clipboard"}, paste: []string{"xclip", "-selection", "clipboard", "-out"}},
		{needs: "DISPLAY", copy: []string{"xsel", "--clipboard", "--input"}, paste: []string{"xsel", "--clipboard", "--output"}, clear: []string{"xsel", "--clipboard", "--clear"}},
		{needs: "WSL_DISTRO_NAME", copy: []string{"clip.exe"}, wide: true},
	}
}

// copyLocally returns the first tool that took the text, or nil.
func copyLocally(folders []string, text string) *tool {
	if os.Getenv("SSH_CONNECTION") != "" {
		return nil // this machine's desktop is not the one that the person sits at
	}
	for _, t := range tools() {
		if t.needs != "" && os.Getenv(t.needs) == "" {
			continue
		}
		for _, t.folder = range folders {
			if _, err := os.Stat(filepath.Join(t.folder, t.copy[0])); err != nil {
				continue
			}
			if t.run(t.copy, text, nil) == nil {
				return &t
			}
			break
		}
	}
	return nil
}

func (t *tool) read() (text string, known bool) {
	var out bytes.Buffer
	known = t.paste != nil && t.run(t.paste, "", &out) == nil
	return out.String(), known
}

func (t *tool) empty() {
	if t.clear == nil {
		_ = t.run(t.copy, "", nil)
	} else {
		_ = t.run(t.clear, "", nil)
	}
}

// run leaves a tool's output unconnected unless it is wanted, because one that
// copies stays behind to serve the clipboard, and would hold a pipe open.
func (t *tool) run(args []string, input string, output *bytes.Buffer) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(t.folder, args[0]), args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay, cmd.Stdin = t.folder, environment(), timeout, strings.NewReader(input)
	if t.wide && input != "" {
		wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(input)))
		cmd.Stdin = bytes.NewReader(wide)
	}
	if output != nil {
		cmd.Stdout = output
	}
	return cmd.Run()
}

// environment is what leads a tool to its desktop, and nothing that loads code.
func environment() []string {
	kept := []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "HOME", "WSL_INTEROP"}
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(kept, name)
	}), "PATH=/usr/bin:/bin", "LANG=en_US.UTF-8")
}
