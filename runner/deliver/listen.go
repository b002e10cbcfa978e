package deliver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"hush/vault/crash"
	"hush/vault/problem"
)

// Listen returns a loopback listener that turns other users away. It closes when the run ends.
func (r *Run) Listen() (net.Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // it is of no use on loopback, and slow to set up
	listener, err := config.Listen(r.Context, "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, problem.With(fmt.Errorf("cannot listen for a stand-in: %w", err), "check that this process may listen on 127.0.0.1")
	}
	r.After(func() { _ = listener.Close() })
	return userListener{listener.(*net.TCPListener), os.Getuid()}, nil
}

// Serve hands each of a listener's connections to handle, on a goroutine of its
// own. A connection is closed when handle returns or the run ends.
func (r *Run) Serve(listener net.Listener, handle func(net.Conn)) {
	crash.Go(func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				time.Sleep(50 * time.Millisecond) // out of descriptors, for now
				continue
			}
			crash.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(r.Context, func() { _ = conn.Close() })()
				handle(conn)
			})
		}
	})
}

type userListener struct {
	*net.TCPListener
	uid int
}

func (l userListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if belongsTo(conn, l.uid) {
			return conn, nil
		}
		_ = conn.Close()
	}
}
