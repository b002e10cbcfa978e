package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"hush/runner/policy"
	"hush/runner/sandbox"
	"hush/vault/problem"
)

// version changes whenever two builds could misread each other's frames.
const version = "2"

// maxPath is macOS's limit on a socket's path, less the closing NUL.
const maxPath = 103

const socketName = "window.sock"

// Dir returns the folder that holds a home's socket and nothing else, so that a
// sandbox can leave it open. It depends on no variable, because MCP clients strip them.
func Dir(home string) string {
	if dir := filepath.Join(home, "socket"); len(dir)+len("/"+socketName) <= maxPath {
		return dir
	}
	return shortPath(home)
}

// Path returns the socket of a hush home.
func Path(home string) string { return filepath.Join(Dir(home), socketName) }

// firstPath is where the first release looks for a window.
func firstPath(home string) string {
	if path := filepath.Join(home, socketName); len(path) <= maxPath {
		return path
	}
	return shortPath(home) + ".sock"
}

func shortPath(home string) string {
	return fmt.Sprintf("%s/%.12x", sandbox.SocketParent(), sha256.Sum256([]byte(home)))
}

const mixedVersions = "the hush window and this process are different versions of hush"

const restart = "restart the window and the agent, so that both run the installed version"

// Dial returns nil, and no error, if no window is open.
func Dial(home string) (*Conn, error) {
	conn, err := net.DialTimeout("unix", Path(home), time.Second)
	if err != nil && HomeHidden(home) {
		conn, err = net.DialTimeout("unix", SparePath(home), time.Second)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil, problem.With(fmt.Errorf("hush's window cannot be reached: %w", err),
			"this shell's sandbox blocks the socket: call hush_run or another of hush's MCP tools, which run outside it")
	} else if err != nil {
		return nil, refuseFirstRelease(home)
	}
	c := &Conn{UnixConn: conn.(*net.UnixConn)}
	_, err = peer(c.UnixConn)
	if err == nil {
		err = c.WriteFrame(hello, []byte(version))
	}
	if err == nil {
		return c, nil
	}
	_ = conn.Close()
	if errors.Is(err, fs.ErrPermission) {
		return nil, problem.New(Path(home)+" is served by another user", "remove it, and run hush as yourself")
	}
	return nil, nil
}

// refuseFirstRelease returns an error if a window of the first release is open.
func refuseFirstRelease(home string) error {
	conn, err := net.DialTimeout("unix", firstPath(home), time.Second)
	if err != nil {
		return nil
	}
	_ = conn.Close()
	if conn, err := net.DialTimeout("unix", Path(home), time.Second); err == nil {
		return conn.Close() // a window of this version has just opened
	}
	return problem.New(mixedVersions, restart)
}

// Greet checks a new connection's user and version, and returns its process.
func Greet(conn *net.UnixConn) (c *Conn, pid int, err error) {
	if pid, err = peer(conn); err != nil {
		return nil, 0, err
	}
	c = &Conn{UnixConn: conn}
	k, payload, err := c.ReadFrame()
	c.DropFile()
	if err != nil || k == hello && string(payload) == version {
		return c, pid, err
	}
	if k == hello {
		_, _, _ = c.ReadFrame() // or closing would reset the connection under the reply
		c.DropFile()
	}
	// Every version reads this: the first takes text, and later ones what and next.
	_ = c.WriteFrame(Done, fmt.Appendf(nil, `{"failure":{"outcome":"refused","exit":125,"text":%q,"what":%q,"next":{"text":%q}}}`,
		mixedVersions+"\nhint: "+restart, mixedVersions, restart))
	return nil, 0, errors.New(mixedVersions)
}

// ownUser is a variable so that a test can be another user.
var ownUser = os.Getuid

// peer returns the process at the other end, if it is this user's.
func peer(conn *net.UnixConn) (pid int, err error) {
	pid, uid, err := policy.Peer(conn)
	if err == nil && uid != ownUser() {
		err = fs.ErrPermission
	}
	return pid, err
}
