// Package databasetest starts real database servers on loopback, each for one
// test. It skips the test where the server is not installed.
package databasetest

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"hush/runner/deliver/delivertest"
	"hush/vault/crash"
)

// The login of every server. The user may create databases.
const (
	User     = "app"
	Password = "fake-db-password-Zq81xW4mKd"
	Database = "shop"
)

// nobody runs the servers that refuse to run as root.
const nobody = 65534

// Server is a running server.
type Server struct {
	// Port is on 127.0.0.1. TLSPort is the same, but for Redis.
	Port, TLSPort string
	// CA is the file that verifies the server's certificate, which names only 127.0.0.1.
	CA string

	scheme, dir string
	t           testing.TB
	// asCaller keeps root from handing the server to another user.
	asCaller bool
}

// URL returns the login as a URL with no parameters.
func (s *Server) URL() string {
	u := url.URL{Scheme: s.scheme, User: url.UserPassword(User, Password), Host: "127.0.0.1:" + s.Port, Path: Database}
	if s.scheme == "redis" {
		u.User, u.Path = url.UserPassword("", Password), ""
	}
	return u.String()
}

// Program returns the path of a server or client, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name)
	slices.Reverse(versions)
	for _, candidate := range append(versions, name, "/usr/sbin/"+name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed", name)
	return ""
}

// Fenced returns a folder of clients that do nothing unless they are told where
// to connect, so that a test never tries this machine's own server.
func Fenced(t testing.TB, programs ...string) string {
	dir := filepath.Join(t.TempDir(), "mariadb") // by which its client is told from MySQL's
	must(t, os.Mkdir(dir, 0o700))
	for _, name := range programs {
		script := "#!/bin/sh\ncase \"$PGHOST $*\" in *127.0.0.1*|*--defaults-file=*) exec " + Program(t, name) + ` "$@";; esac; exit 1`
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700))
	}
	return dir
}

func newServer(t testing.TB, scheme string) *Server {
	dir, err := os.MkdirTemp("/tmp", "hush-db-") // another user must reach it, and a socket's path is short
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{Port: delivertest.FreePort(t), CA: filepath.Join(dir, "cert.pem"), scheme: scheme, dir: dir, t: t}
	s.TLSPort = s.Port
	if os.Getuid() == 0 {
		must(t, os.Chown(dir, nobody, nobody))
	}
	cert, key := Certificate(t)
	s.write("cert.pem", cert)
	s.write("key.pem", key)
	return s
}

func (s *Server) write(name, content string) string {
	path := filepath.Join(s.dir, name)
	must(s.t, os.WriteFile(path, []byte(content), 0o600))
	if os.Getuid() == 0 {
		must(s.t, os.Chown(path, nobody, nobody))
	}
	return path
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=/usr/sbin:/usr/bin:/bin:" + filepath.Dir(program), "HOME=" + s.dir}
	if os.Getuid() == 0 && !s.asCaller {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (s *Server) run(cmd *exec.Cmd) {
	if output, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd.Path, err, output)
	}
}

// start waits until the server's log says that it is ready, and stops it with the test.
func (s *Server) start(cmd *exec.Cmd, ready string, stop syscall.Signal) {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(s.t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	must(s.t, cmd.Start())
	ended := make(chan struct{})
	crash.Go(func() {
		_ = cmd.Wait()
		close(ended)
	})
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(stop)
		<-ended
	})
	giveUp := time.After(3 * time.Minute)
	for !bytes.Contains(s.Log(), []byte(ready)) {
		select {
		case <-ended:
			s.t.Fatalf("%s ended:\n%s", cmd.Path, s.Log())
		case <-giveUp:
			s.t.Fatalf("%s did not start:\n%s", cmd.Path, s.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Log returns what the server has written so far.
func (s *Server) Log() []byte {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return log
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(fmt.Errorf("cannot start a database: %w", err))
	}
}
