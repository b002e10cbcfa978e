package ssh

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hush/runner/proc"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"hush/runner/policy"
	"hush/vault/hosts"
)

const probeTimeout = 10 * time.Second

type server struct{ host, port string }

func (s server) address() string { return net.JoinHostPort(s.host, cmp.Or(s.port, "22")) }

// String has the port unless it is 22.
func (s server) String() string { return strings.TrimSuffix(s.address(), ":22") }

// namedServers returns the patterns that are not wildcards.
func namedServers(patterns []string) (servers []server) {
	for _, pattern := range patterns {
		if host, port := hosts.Split(pattern); !strings.Contains(host, "*") {
			servers = append(servers, server{host, port})
		}
	}
	return servers
}

// targetOf returns where the ssh at the other end of conn says that it connects. It proves nothing.
func targetOf(conn *net.UnixConn) server {
	pid, _, err := policy.Peer(conn)
	if err != nil {
		return server{}
	}
	return parseTarget(argumentsOf(pid))
}

// parseTarget reads the host and port from ssh's arguments.
func parseTarget(args []string) (target server) {
	const takeValue = "BbcDEeFIiJLlmOoPpQRSWw"
	var destination, hostName string
	for i := 1; i < len(args); i++ {
		letters, option := strings.CutPrefix(args[i], "-")
		if !option && destination != "" {
			break // the remote command
		} else if !option {
			destination = args[i]
		}
		at := strings.IndexAny(letters, takeValue)
		if !option || at < 0 {
			continue
		}
		value := letters[at+1:]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		name, setting, _ := strings.Cut(strings.Replace(value, "=", " ", 1), " ")
		switch {
		case letters[at] == 'p':
			target.port = cmp.Or(target.port, value)
		case letters[at] == 'o' && strings.EqualFold(name, "Port"):
			target.port = cmp.Or(target.port, strings.TrimSpace(setting))
		case letters[at] == 'o' && strings.EqualFold(name, "HostName"):
			hostName = cmp.Or(hostName, strings.TrimSpace(setting))
		}
	}
	destination = strings.TrimPrefix(destination[strings.LastIndexByte(destination, '@')+1:], "ssh://")
	if host, port, err := net.SplitHostPort(destination); err == nil {
		destination, target.port = host, cmp.Or(target.port, port)
	}
	host, port, valid := hosts.Server(cmp.Or(hostName, destination), cmp.Or(target.port, "22"))
	if !valid {
		return server{}
	}
	return server{host, port}
}

// A prober asks servers for their host keys, as ssh-keyscan does. It sends no login.
type prober struct {
	confirmed sync.Map // by address and key
}

// shows reports whether a server proves that it holds a host key. The error says that it was not reached.
func (p *prober) shows(ctx context.Context, s server, hostKey ssh.PublicKey) (shown bool, err error) {
	id := s.address() + " " + string(hostKey.Marshal())
	if _, found := p.confirmed.Load(id); found {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address())
	if err != nil {
		return false, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	algorithms := []string{hostKey.Type()}
	switch hostKey.Type() {
	case ssh.KeyAlgoRSA:
		algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
	case ssh.CertAlgoRSAv01:
		algorithms = append(algorithms, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01)
	}
	slices.Reverse(algorithms) // SHA-1 comes last
	// The library calls this once the server's signature has been verified.
	confirm := func(_ string, _ net.Addr, presented ssh.PublicKey) error {
		if bytes.Equal(presented.Marshal(), hostKey.Marshal()) {
			p.confirmed.Store(id, true)
		}
		return errors.New("only the host key was wanted")
	}
	_, _, _, _ = ssh.NewClientConn(conn, s.address(), &ssh.ClientConfig{HostKeyAlgorithms: algorithms, HostKeyCallback: confirm})
	_, shown = p.confirmed.Load(id)
	return shown, nil
}

// knownHost reports whether the person's or the system's known_hosts gives a server this key.
func knownHost(own []string, s server, hostKey ssh.PublicKey) bool {
	files := []string{"/etc/ssh/ssh_known_hosts"}
	if home, found := proc.Variables(own)["HOME"]; found {
		files = append(files, filepath.Join(home, ".ssh", "known_hosts"))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return false
		}
		check, err := knownhosts.New(file)
		return err == nil && check(s.address(), &net.TCPAddr{}, hostKey) == nil
	})
}
