// Package sshtest starts a real SSH server on loopback for one test.
package sshtest

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"hush/vault/crash"
)

// Key is a private key.
type Key struct {
	ssh.Signer
	Private crypto.PrivateKey
	PEM     string
}

// KeyOf wraps a private key of package crypto.
func KeyOf(private crypto.PrivateKey) Key {
	return Key{must(ssh.NewSignerFromKey(private)), private, string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))))}
}

// NewKey returns a new Ed25519 key.
func NewKey() Key {
	_, private, _ := ed25519.GenerateKey(rand.Reader)
	return KeyOf(private)
}

// Server is OpenSSH's server, started for each connection to a loopback port.
type Server struct {
	Address string
	HostKey Key
	Client  string // the client's command, without a destination
}

// Start returns a server that lets this user in with any of the keys, or skips the test.
func Start(t *testing.T, authorized ...Key) *Server {
	const program = "/usr/sbin/sshd"
	_, serverErr := os.Stat(program)
	_, clientErr := exec.LookPath("ssh")
	if _, err := os.Stat("/run/sshd"); serverErr != nil || clientErr != nil || err != nil && os.Getuid() == 0 {
		t.Skip("OpenSSH is not installed, or /run/sshd is missing")
	}
	if must(user.Current()).Username == "nobody" {
		t.Skip("sshd does not let nobody log in")
	}
	dir, listener := t.TempDir(), must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	s := &Server{Address: listener.Addr().String(), HostKey: NewKey()}
	var keys []byte
	for _, k := range authorized {
		keys = append(keys, ssh.MarshalAuthorizedKey(k.PublicKey())...)
	}
	config := write(t, filepath.Join(dir, "config"), fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nPermitUserRC no\nAuthenticationMethods publickey\nSetEnv HOME=%s\n",
		write(t, filepath.Join(dir, "host"), s.HostKey.PEM), write(t, filepath.Join(dir, "authorized"), string(keys)), dir))
	crash.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket := must(conn.(*net.TCPConn).File())
			server := exec.CommandContext(t.Context(), program, "-i", "-e", "-f", config)
			server.Stdin, server.Stdout = socket, socket
			if server.Start() == nil {
				crash.Go(func() { _ = server.Wait() })
			}
			socket.Close()
			conn.Close()
		}
	})
	s.Client = fmt.Sprintf("ssh -F /dev/null -o BatchMode=yes -o IdentityFile=none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR -l %s -p %d",
		must(user.Current()).Username, listener.Addr().(*net.TCPAddr).Port)
	return s
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func write(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
