package sets

import (
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
)

// disk is what [disk.trueCase] asks of a file system.
type disk struct {
	exists func(path string) bool
	list   func(dir string) ([]string, error)
}

func realDisk() disk { return disk{safefile.Exists, safefile.List} }

// trueCase returns an absolute path as its folders spell it. Where case does not
// count, as on macOS and on WSL's Windows drives, a shell keeps what was typed.
func (d disk) trueCase(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return path
	}
	dir = d.trueCase(dir)
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	// Only a folder that answers to another spelling is listed.
	if other != name && d.exists(filepath.Join(dir, other)) {
		names, _ := d.list(dir)
		i := slices.IndexFunc(names, func(listed string) bool { return strings.EqualFold(listed, name) })
		if i >= 0 && !slices.Contains(names, name) {
			name = names[i]
		}
	}
	return filepath.Join(dir, name)
}

// sameFolder also knows a folder that an earlier release recorded as it was typed.
func sameFolder(recorded, folder string) bool {
	return recorded == folder || strings.EqualFold(recorded, folder) && safefile.Same(recorded, folder)
}
