package queue

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"hush/runner/policy"
	"hush/vault/problem"
)

// maxSocketPath is macOS's limit, less the closing NUL.
const maxSocketPath = 103

// SocketPath returns the socket of a hush home. It depends on no variable,
// because MCP clients strip them.
func SocketPath(home string) string {
	if path := filepath.Join(home, "window.sock"); len(path) <= maxSocketPath {
		return path
	}
	return fmt.Sprintf("/tmp/hush-%d/%.12x.sock", os.Getuid(), sha256.Sum256([]byte(home)))
}

// listen may remove a socket, because the caller holds the window's lock.
func listen(home string) (*net.UnixListener, error) {
	path := SocketPath(home)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if dir != home {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			return nil, problem.New(dir+" is not a private folder of yours", "remove it, or set HUSH_HOME to a shorter path")
		}
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	// Another user who connects before this is turned away by peer.
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// dial returns nil, and no error, if no window is open.
func dial(home string) (*link, error) {
	conn, err := net.DialTimeout("unix", SocketPath(home), time.Second)
	if errors.Is(err, fs.ErrPermission) {
		return nil, problem.With(fmt.Errorf("hush's window cannot be reached: %w", err),
			"if a sandbox blocks Unix sockets, allow this one, or use hush's MCP tools, which run outside it")
	} else if err != nil {
		return nil, nil
	}
	l := &link{conn: conn.(*net.UnixConn)}
	if _, err := peer(l.conn); err != nil {
		_ = conn.Close()
		if errors.Is(err, fs.ErrPermission) {
			return nil, problem.New(SocketPath(home)+" is served by another user", "remove it, and run hush as yourself")
		}
		return nil, nil
	}
	return l, nil
}

// peer returns the process at the other end, if it is this user's.
func peer(conn *net.UnixConn) (pid int, err error) {
	pid, uid, err := policy.Peer(conn)
	if err == nil && uid != os.Getuid() {
		err = fs.ErrPermission
	}
	return pid, err
}
