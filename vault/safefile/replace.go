package safefile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const tempPrefix = ".hush-tmp-"

func write(path string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, mode|(mode&0o444)>>2); err != nil {
		return err
	}
	sweep(dir)
	temp := filepath.Join(dir, tempPrefix+rand.Text())
	file, link, err := createTemp(temp)
	if err != nil {
		return err
	}
	defer file.Close()
	// The lock tells sweep that the writer is alive. Where there are no locks, sweep gets none either.
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	_, err = file.Write(data)
	err = cmp.Or(err, file.Chmod(mode), file.Sync())
	if err == nil {
		err = link()
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	// The new file is in place, so a folder that cannot be synced is no failure.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

func createNamed(path string) (file *os.File, link func() error, err error) {
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return file, func() error { return nil }, err
}

// sweep removes the temporary files of writers that were killed.
func sweep(dir string) {
	folder, err := os.Open(dir)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		if strings.HasPrefix(name, tempPrefix) && abandoned(filepath.Join(dir, name)) {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

func abandoned(path string) bool {
	file, err := open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// A new, empty file may be one whose writer is about to lock it.
	info, err := file.Stat()
	return err == nil && (info.Size() > 0 || time.Since(info.ModTime()) > lockWait) &&
		syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil
}
