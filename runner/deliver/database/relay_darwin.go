package database

import (
	"context"
	"io"
	"net"

	"hush/vault/crash"
)

// relay copies with two goroutines for each connection.
type relay struct{}

func (*relay) join(_ context.Context, client, server net.Conn, edit func([]byte)) {
	crash.Go(func() {
		defer CloseWrite(server)
		buffer := make([]byte, 32<<10)
		for {
			n, readErr := client.Read(buffer)
			if edit != nil {
				edit(buffer[:n])
			}
			if _, err := server.Write(buffer[:n]); err != nil || readErr != nil {
				return
			}
		}
	})
	_, _ = io.Copy(client, server)
}
