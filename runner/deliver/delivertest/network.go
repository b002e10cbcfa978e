package delivertest

import (
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"hush/vault/crash"
)

// FreePort returns a loopback port that nothing listens on. It is left in
// TIME_WAIT, so a server can ask for it but no other test is given it by chance.
func FreePort(t testing.TB) string {
	listener := listen(t)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	server.Close()
	_, _ = io.Copy(io.Discard, client) // the side that closes first keeps the port
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Serve hands each connection to a new loopback port to handle, and returns the address.
func Serve(t testing.TB, handle func(*net.TCPConn)) string {
	listener := listen(t)
	t.Cleanup(func() { listener.Close() })
	crash.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			crash.Go(func() {
				defer conn.Close()
				handle(conn.(*net.TCPConn))
			})
		}
	})
	return listener.Addr().String()
}

// InPieces returns an address that leads to address, by a link that cuts both
// directions into pieces of 1 to 128 bytes and pauses after each.
func InPieces(t testing.TB, seed uint64, address string) string {
	return Serve(t, func(near *net.TCPConn) {
		far, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer far.Close()
		var sending sync.WaitGroup
		sending.Go(crash.Guard(func() { trickle(far.(*net.TCPConn), near, rand.New(rand.NewPCG(seed, 1))) }))
		trickle(near, far, rand.New(rand.NewPCG(seed, 2)))
		sending.Wait()
	})
}

func trickle(to *net.TCPConn, from io.Reader, random *rand.Rand) {
	piece := make([]byte, 128)
	for {
		n, readErr := from.Read(piece[:1+random.IntN(1<<random.IntN(8))])
		if _, err := to.Write(piece[:n]); err != nil || readErr != nil {
			_ = to.CloseWrite()
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}
