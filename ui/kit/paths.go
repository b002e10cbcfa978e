package kit

import (
	"os"
	"path/filepath"
	"strings"
)

// Tilde writes a path in the person's home folder as "~/…".
func Tilde(path string) string {
	home, err := os.UserHomeDir()
	if rest, inside := strings.CutPrefix(path+"/", home+"/"); err == nil && inside {
		return filepath.Join("~", rest)
	}
	return path
}

// Path reads the field as a path, as a shell in dir would.
func (f *Field) Path(dir string) string {
	path := f.Trimmed()
	if rest, inside := strings.CutPrefix(path+"/", "~/"); inside {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
