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
	"github.com/google/renameio/v2"

	"hush/vault/hint"
)

const lockWait = 30 * time.Second

// Read returns a regular file of at most limit bytes. It follows no link in
// the path's last element, and never blocks on a pipe.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ELOOP) {
		return nil, notRegular(path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, notRegular(path)
	case info.Size() > limit:
		return nil, hint.New(fmt.Sprintf("%s is larger than the limit of %d bytes", path, limit), "check that it is the right file")
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// Write replaces path with an owner-only file, whole or not at all, and makes
// its folders as needed.
func Write(path string, data []byte) error {
	return WriteMode(path, data, 0o600)
}

// WriteMode is [Write] for a file that others may read.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	if err := write(path, data, mode); err != nil {
		return hint.With(fmt.Errorf("could not save %s: %w", path, err),
			"the file is unchanged; check that the disk has room and that the folder can be written")
	}
	return nil
}

func write(path string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, mode|mode&0o444>>2); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := pending.Write(data); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	// The new file is in place, so a folder that cannot be synced is no failure.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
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
		return hint.New("another hush process is holding "+path, "let it finish, or stop it, and try again")
	} else if err != nil {
		return hint.With(fmt.Errorf("could not lock %s: %w", path, err), "check that the folder can be written, or set HUSH_HOME to one that can")
	}
	defer lock.Close()
	return do()
}

// ReadOnly reports whether err means that a folder cannot be written at all.
func ReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR)
}

func notRegular(path string) error {
	return hint.New(path+" is not a regular file", "replace the link or folder with the file itself")
}
