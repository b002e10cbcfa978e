package database

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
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
	// stream is what is read and written: the connection, until a relay takes over its descriptor.
	stream io.ReadWriter
}

// bound limits a connection's handshake in time and size.
func bound(conn net.Conn) *socket {
	Extend(conn)
	return &socket{Conn: conn, left: maxHandshake, stream: conn}
}

// Extend starts a handshake's time anew, as after a wait for the person.
func Extend(conn net.Conn) { _ = conn.SetDeadline(time.Now().Add(handshakeTimeout)) }

// Unbound lifts the limits of a connection whose handshake is over.
func Unbound(conn net.Conn) {
	socketOf(conn).left = -1
	_ = conn.SetDeadline(time.Time{})
}

func socketOf(conn net.Conn) *socket {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return conn.(*socket)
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
		return s.stream.Read(buffer)
	}
	if s.left == 0 {
		return 0, errTooLarge
	}
	n, err := s.stream.Read(buffer[:min(len(buffer), s.left)])
	s.left -= n
	return n, err
}

func (s *socket) Write(data []byte) (int, error) { return s.stream.Write(data) }

// peek waits for a client's first byte, and leaves it to be read.
func (s *socket) peek() (byte, error) {
	first := make([]byte, 1)
	n, err := s.Conn.Read(first)
	s.stream = struct {
		io.Reader
		io.Writer
	}{io.MultiReader(bytes.NewReader(first[:n]), s.Conn), s.Conn}
	return first[0], err
}

// StartsTLS waits for a client's first byte, and reports whether it is that of TLS.
func StartsTLS(client net.Conn) bool {
	const handshakeRecord = 22
	first, _ := socketOf(client).peek()
	return first == handshakeRecord
}

// CloseWrite tells the other side that nothing more will come.
func CloseWrite(conn net.Conn) {
	if secured, ok := conn.(*tls.Conn); ok {
		_ = secured.CloseWrite()
	}
	if tcp, ok := socketOf(conn).Conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}

// Refuse sends a last message. It then reads on for a moment, since closing a
// socket with unread input resets it and may lose the message.
func Refuse(client net.Conn, message []byte) {
	_ = client.SetDeadline(time.Now().Add(time.Second))
	_, _ = client.Write(message)
	CloseWrite(client)
	_, _ = io.Copy(io.Discard, socketOf(client).Conn)
}

// CopyN is [io.CopyN] without a second buffer.
func CopyN(to io.Writer, from *bufio.Reader, size int) error {
	for size > 0 {
		piece, err := from.Peek(min(size, max(from.Buffered(), 1)))
		if err != nil {
			return err
		}
		if _, err := to.Write(piece); err != nil {
			return err
		}
		_, _ = from.Discard(len(piece))
		size -= len(piece)
	}
	return nil
}
