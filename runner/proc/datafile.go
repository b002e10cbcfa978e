package proc

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// OutputIsDataFile reports whether this process's stdout is a file that is no
// log. A log is also stderr, is appended to, or is named like one.
func OutputIsDataFile() bool {
	var stat unix.Stat_t
	// A file with no name is one through which a parent reads the output.
	if unix.Fstat(unix.Stdout, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Nlink == 0 || SharedOutput() {
		return false
	}
	flags, _ := unix.FcntlInt(os.Stdout.Fd(), unix.F_GETFL, 0)
	return flags&unix.O_APPEND == 0 && !slices.Contains([]string{".log", ".out", ".txt"}, filepath.Ext(pathOf(unix.Stdout)))
}
