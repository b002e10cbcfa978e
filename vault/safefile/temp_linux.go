package safefile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createTemp returns a file that gets its name only from link, so that a writer
// killed before then leaves nothing behind.
func createTemp(path string) (file *os.File, link func() error, err error) {
	if file, err = os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600); err != nil {
		return createNamed(path)
	}
	self := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if _, err := os.Stat(self); err != nil {
		_ = file.Close()
		return createNamed(path)
	}
	return file, func() error { return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) }, nil
}
