package deliver

import (
	"io"
	"net"
	"os"
	"testing"

	"hush/runner/proc"
)

func TestAListenerServesOnlyItsOwnUser(t *testing.T) {
	for uid, want := range map[int]string{os.Getuid(): "hello", os.Getuid() + 1: ""} {
		run := NewRun(nil, proc.NewGuard())
		listener, err := run.Listen()
		if err != nil {
			t.Fatal(err)
		}
		run.Serve(userListener{listener.(userListener).TCPListener, uid}, func(conn net.Conn) { _, _ = io.WriteString(conn, "hello") })
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(conn); string(got) != want {
			t.Errorf("a listener for user %d said %q", uid, got)
		}
		_ = conn.Close()
		if _, err := run.End(); err != nil {
			t.Fatal(err)
		}
		if _, err := net.Dial("tcp", listener.Addr().String()); err == nil {
			t.Error("the port outlived the run")
		}
	}
}
