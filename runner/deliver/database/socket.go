package database

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"hush/vault/crash"
)

const (
	dialTimeout      = 15 * time.Second
	handshakeTimeout = 30 * time.Second
	// maxHandshake is all that either side may send before the login is over.
	maxHandshake = 256 << 10
)

var errTooLarge = errors.New("the handshake is too large")

// socket is a TCP connection, under any TLS. It is bounded in time and size until [Unbound].
type socket struct {
	net.Conn
	// left is how much more may be read, or negative once there is no bound.
	left int
	stop func() bool
}

// bound limits a connection's handshake in time and size.
func bound(conn net.Conn) *socket {
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))
	return &socket{Conn: conn, left: maxHandshake}
}

// Unbound lifts the limits of a connection whose handshake is over.
func Unbound(conn net.Conn) {
	socketOf(conn).left = -1
	_ = conn.SetDeadline(time.Time{})
}

func socketOf(conn net.Conn) *socket {
	for {
		switch wrapper := conn.(type) {
		case *socket:
			return wrapper
		case interface{ NetConn() net.Conn }:
			conn = wrapper.NetConn()
		}
	}
}

func (s *socket) closeWith(ctx context.Context) *socket {
	s.stop = context.AfterFunc(ctx, crash.Guard(func() { _ = s.Conn.Close() }))
	return s
}

func (s *socket) Close() error {
	if s.stop != nil {
		s.stop()
	}
	return s.Conn.Close()
}

func (s *socket) Read(buffer []byte) (int, error) {
	if s.left < 0 {
		return s.Conn.Read(buffer)
	}
	if s.left == 0 {
		return 0, errTooLarge
	}
	n, err := s.Conn.Read(buffer[:min(len(buffer), s.left)])
	s.left -= n
	return n, err
}

func (s *socket) closeWrite() {
	if tcp, ok := s.Conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}

func (s *socket) drain() {
	s.closeWrite()
	_, _ = io.CopyN(io.Discard, s.Conn, 4*maxHandshake)
}

// Relay copies both ways until either side ends.
func (p *Proxy) Relay(client, server net.Conn) {
	Unbound(client)
	Unbound(server)
	crash.Go(func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	})
	_, _ = io.Copy(client, server)
}
