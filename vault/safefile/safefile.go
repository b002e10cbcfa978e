// Package safefile reads and writes hush's files so that a crash, a full disk
// or a second writer loses nothing.
package safefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"hush/vault/problem"
)

const lockWait = 30 * time.Second

// Read returns a regular file of at most limit bytes. It follows no link in
// the path's last element, and never blocks on a pipe.
func Read(path string, limit int64) ([]byte, error) {
	file, err := open(path)
	if errors.Is(err, syscall.ELOOP) {
		return nil, notRegular(path)
	} else if err != nil {
		return nil, explain(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, notRegular(path)
	case info.Size() > limit:
		return nil, problem.New(fmt.Sprintf("%s is larger than the limit of %d bytes", path, limit), "check that it is the right file")
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// List returns the names in a folder, sorted, and none if there is no such folder.
func List(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	err = explain(err)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		// Nothing lies below a file.
		return fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	case errors.Is(err, fs.ErrPermission):
		return problem.With(err, "check its owner and mode; for another user, set HUSH_HOME to a folder of their own")
	}
	return err
}

// Write replaces path with an owner-only file, whole or not at all, and makes
// its folders as needed.
func Write(path string, data []byte) error {
	return WriteMode(path, data, 0o600)
}

// WriteMode is [Write] for a file that others may read.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	if err := write(path, data, mode); err != nil {
		return problem.With(fmt.Errorf("could not save %s: %w", path, cause(err)),
			"the file is unchanged; check that the disk has room and that the folder can be written")
	}
	return nil
}

// SetAside renames a damaged file, so that nothing is lost when it is replaced.
func SetAside(path string) (aside string, err error) {
	aside = path + ".damaged-" + time.Now().UTC().Format("20060102-150405.000")
	return aside, explain(os.Rename(path, aside))
}

// Locked runs do while holding the lock file at path. The lock belongs to the
// process and ends with it. It is not re-entrant.
func Locked(path string, do func() error) error {
	lock := flock.New(path, flock.SetPermissions(0o600))
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return problem.New("another hush process is holding "+path, "let it finish, or stop it, and try again")
	} else if err != nil {
		return problem.With(fmt.Errorf("could not lock %s: %w", path, err), "check that the folder can be written, or set HUSH_HOME to one that can")
	}
	defer lock.Close()
	return do()
}

// ReadOnly reports whether err means that a folder cannot be written at all.
func ReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR)
}

func notRegular(path string) error {
	return problem.New(path+" is not a regular file", "replace the link or folder with the file itself")
}

// cause drops the name of a temporary file, which would mean nothing to the person.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Exists reports whether anything is at path, be it a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
