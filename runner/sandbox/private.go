package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"hush/vault/problem"
)

// privateParents lists the places for runs' private files. Memory comes first,
// so that they never reach a disk. No variable moves them on Linux, since every
// sandbox must find them.
func privateParents() []string {
	name := "hush-private-" + strconv.Itoa(os.Getuid())
	if runtime.GOOS != "linux" {
		return []string{filepath.Join(os.TempDir(), name)}
	}
	return []string{"/dev/shm/" + name, "/tmp/" + name}
}

// PrivateParent returns the folder that holds each run's private folder, and
// that every sandbox hides. It is never removed, or its cover would go with it.
func PrivateParent() (dir string, err error) {
	for _, dir = range privateParents() {
		if err = MakePrivate(dir); err == nil {
			return dir, nil
		}
	}
	return "", err
}

// SocketParent returns the folder for the window's sockets that are not in its home. Every sandbox has it read-only.
func SocketParent() string { return "/tmp/hush-" + strconv.Itoa(os.Getuid()) }

// MakePrivate makes a folder in a shared place, and checks that it is this user's alone.
func MakePrivate(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 || !isOwn(info) {
		return problem.New(dir+" is not a private folder of yours", "remove it")
	}
	return nil
}

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }
