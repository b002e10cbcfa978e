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
	Name string
	dir  *Dir
	fd   int
	ctx  context.Context
}

// Path is the file's path from the root.
func (f *File) Path() string { return f.dir.Path + f.Name }

// Read implements io.Reader. It fails once the walk has been stopped.
func (f *File) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	for {
		n, err := unix.Read(f.fd, p)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (f *File) visit(dir *Dir, name string, visit Visitor) (err error) {
	f.dir, f.Name = dir, name
	// The flags matter if a link or a pipe took the file's place after the listing.
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOFOLLOW | unix.O_NONBLOCK
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		f.fd, err = unix.Open(dir.abs+name, flags, 0)
	}
	if err != nil {
		return err
	}
	defer unix.Close(f.fd)
	return visit(f)
}
