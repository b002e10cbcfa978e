package proxy

import (
	"context"
	"crypto/tls"
	"net"
	"strconv"
	"strings"

	"hush/vault/hosts"
)

// A target is a host and port in the one spelling that is checked and dialled.
type target struct{ host, port string }

func newTarget(host, port string) (to target, valid bool) {
	cleaned, err := hosts.Clean([]string{host})
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil || len(cleaned) != 1 || strings.Contains(host, "*") {
		return target{}, false
	}
	return target{cleaned[0], strconv.FormatUint(number, 10)}, true
}

func (t target) address() string { return net.JoinHostPort(t.host, t.port) }

func (t target) String() string { return strings.TrimSuffix(t.address(), ":443") }

// A boundConn is an intercepted connection, and where its CONNECT asked to go.
type boundConn struct {
	net.Conn
	to target
}

type targetKey struct{}

func withTarget(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, targetKey{}, conn.(*tls.Conn).NetConn().(*boundConn).to)
}
