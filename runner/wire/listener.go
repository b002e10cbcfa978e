package wire

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"hush/runner/sandbox"
	"hush/vault/crash"
)

// Listener is a home's socket. If that is deleted, it makes another.
type Listener struct {
	home    string
	handle  func(*net.UnixConn)
	watcher *fsnotify.Watcher // nil where the system has no more of them
	active  sync.WaitGroup

	mu    sync.Mutex
	bound map[string]socket // by path; nil once closed
}

type socket struct {
	*net.UnixListener
	file fs.FileInfo
}

// Listen calls handle with each connection. It may remove a
// socket, so the caller must hold the window's lock.
func Listen(home string, handle func(*net.UnixConn)) (*Listener, error) {
	l := &Listener{home: home, handle: handle, bound: map[string]socket{}}
	l.watcher, _ = fsnotify.NewWatcher()
	l.mu.Lock()
	err := l.bindAll()
	l.mu.Unlock()
	if l.watcher != nil {
		l.active.Go(crash.Guard(l.watch))
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// MakeDir makes the socket's folder, and checks that it is this user's alone.
func MakeDir(home string) error {
	dir := Dir(home)
	if filepath.Dir(dir) != home {
		if err := sandbox.MakePrivate(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o700)
}

// paths returns the socket, and then where the first release looks for it. That
// is told there to restart, or it would take this window for none and run on its own.
func (l *Listener) paths() []string {
	return []string{SparePath(l.home), Path(l.home), firstPath(l.home)}
}

func (l *Listener) bindAll() error {
	if err := MakeDir(l.home); err != nil {
		return err
	}
	for _, path := range l.paths() {
		if now, err := os.Lstat(path); err == nil && os.SameFile(now, l.bound[path].file) {
			continue
		}
		if path == SparePath(l.home) { // the window can do without it
			if sandbox.MakePrivate(filepath.Dir(path)) == nil {
				_ = l.bind(path)
			}
		} else if err := l.bind(path); err != nil {
			return err
		}
	}
	return nil
}

func (l *Listener) bind(path string) error {
	if l.watcher != nil {
		_ = l.watcher.Add(filepath.Dir(path))
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	// Another user who connects before this is turned away by Greet.
	if err := os.Chmod(path, 0o600); err != nil {
		return errors.Join(err, listener.Close())
	}
	_ = l.bound[path].Close() // a nil listener only gives an error
	file, err := os.Lstat(path)
	l.bound[path] = socket{listener, file}
	l.active.Go(crash.Guard(func() { l.accept(listener) }))
	return err
}

func (l *Listener) accept(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		switch {
		case err == nil:
			l.handle(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(50 * time.Millisecond) // out of descriptors, for now
		}
	}
}

func (l *Listener) watch() {
	for {
		select {
		case event, open := <-l.watcher.Events:
			if !open {
				return
			}
			if event.Has(fsnotify.Remove|fsnotify.Rename) && slices.Contains(append(l.paths(), Dir(l.home)), event.Name) {
				time.Sleep(50 * time.Millisecond) // lets rm -r finish, which a new socket would fail
				l.mend()
			}
		case <-l.watcher.Errors:
		}
	}
}

func (l *Listener) mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := os.Stat(l.home); err == nil && l.bound != nil {
		_ = l.bindAll()
	}
}

// Close removes the socket, and returns once handle will not be called again.
func (l *Listener) Close() {
	l.mu.Lock()
	for _, path := range slices.Backward(l.paths()) {
		if bound, listening := l.bound[path]; listening {
			_, _ = bound.Close(), os.Remove(path)
		}
	}
	l.bound = nil
	l.mu.Unlock()
	if l.watcher != nil {
		_ = l.watcher.Close()
	}
	l.active.Wait()
}
