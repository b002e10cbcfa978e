package wire

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hush/runner/policy"
	"hush/runner/sandbox"
	"hush/vault/keystore"
)

// SparePath is a second socket, for a process whose sandbox hides the whole home.
func SparePath(home string) string { return shortPath(home) + ".spare" }

// HomeHidden reports whether a sandbox, hush's or a client's, keeps this
// process from a home. Only the window can then say what is in it.
func HomeHidden(home string) bool {
	// A process in such a sandbox makes none of these, though it may write a log.
	for _, name := range []string{"identity", "window.lock", "sets"} {
		if _, err := os.Lstat(filepath.Join(home, name)); err == nil || errors.Is(err, fs.ErrPermission) {
			return err != nil || errors.Is(unix.Access(home, unix.R_OK), fs.ErrPermission)
		}
	}
	if os.Getenv(keystore.Variable) != "" {
		return false
	}
	// The home may just be new. No one sign of a sandbox is proof, but any two of the three are.
	_, marked := policy.DetectAgent(os.Getenv, false)
	confined, covered := marked || sandbox.Inside(), isMountPoint(home)
	if confined == covered {
		return confined
	}
	conn, err := net.DialTimeout("unix", SparePath(home), time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func isMountPoint(dir string) bool {
	var own, parent syscall.Stat_t
	return syscall.Stat(dir, &own) == nil && syscall.Stat(dir+"/..", &parent) == nil && own.Dev != parent.Dev
}
