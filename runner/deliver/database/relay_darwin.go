package database

import (
	"context"
	"io"
	"net"

	"hush/vault/crash"
)

// relay copies with two goroutines for each connection.
type relay struct{}

func (*relay) join(_ context.Context, client, server net.Conn) {
	crash.Go(func() {
		_, _ = io.Copy(server, client)
		CloseWrite(server)
	})
	_, _ = io.Copy(client, server)
}
