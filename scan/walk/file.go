package walk

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// File is an open file, valid during one call of a Visitor. It reads its
// descriptor directly: os.File spends more system calls on opening a small
// file than reading it takes.
type File struct {
	name string
	dir  *Dir
	fd   int
	top  int // the walk's top folder, open, which shortens each lookup

	quickEnd, atEnd bool
	ctx             context.Context
}

// Path is the file's path from the root.
func (f *File) Path() string { return f.dir.Path + f.name }

// Read implements io.Reader. It fails once the walk has been stopped.
func (f *File) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if f.atEnd {
		return 0, io.EOF
	}
	n, err := f.read(func() (int, error) { return unix.Read(f.fd, p) })
	// A disk's file system may stop early after a whole block, but inside one only at the end.
	f.atEnd = f.quickEnd && n < len(p) && n%512 != 0
	return n, err
}

func (f *File) read(call func() (int, error)) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	for {
		n, err := call()
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// ReadAt implements io.ReaderAt, for reading parts of a large file at once.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.read(func() (int, error) { return unix.Pread(f.fd, p[n:], offset+int64(n)) })
		n += more
	}
	return n, err
}

// Size returns the file's size, or 0 if that is not to be had.
func (f *File) Size() int64 {
	var stat unix.Stat_t
	if unix.Fstat(f.fd, &stat) != nil {
		return 0
	}
	return stat.Size
}

func (f *File) visit(dir *Dir, name string, visit Visitor) (err error) {
	f.dir, f.name, f.atEnd = dir, name, false
	// The flags matter if a link or a pipe took the file's place after the listing.
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOFOLLOW | unix.O_NONBLOCK
	path := f.Path()
	if dir.Path == "" { // the root may be a file, with no folder open
		path = dir.abs + name
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		f.fd, err = unix.Openat(f.top, path, flags, 0)
	}
	if err != nil {
		return err
	}
	defer unix.Close(f.fd)
	return visit(f)
}
