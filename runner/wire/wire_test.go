package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listening returns a home with a window, and what that made of each connection.
func listening(t *testing.T, home string) <-chan error {
	greeted := make(chan error, 8)
	l, err := Listen(home, func(conn *net.UnixConn) {
		defer conn.Close()
		_, _, err := Greet(conn)
		greeted <- err
	})
	must(t, err)
	t.Cleanup(l.Close)
	return greeted
}

func TestAFrameTooLargeIsRefusedUnread(t *testing.T) {
	if _, _, err := readFrame(bytes.NewReader(headerOf(Request, MaxFrame+1)), new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestBothEndsTurnAnotherUserAway(t *testing.T) {
	ownUser = func() int { return os.Getuid() + 1 }
	t.Cleanup(func() { ownUser = os.Getuid })
	home := t.TempDir()
	greeted := listening(t, home)
	if _, err := Dial(home); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("the caller got %v", err)
	}
	if err := <-greeted; !errors.Is(err, fs.ErrPermission) {
		t.Errorf("the window got %v", err)
	}
}

func TestTheFirstReleaseIsToldToRestart(t *testing.T) {
	for _, home := range []string{t.TempDir(), t.TempDir() + "/" + strings.Repeat("long", 30)} {
		must(t, os.MkdirAll(home, 0o700))
		listening(t, home)
		conn, err := net.Dial("unix", firstPath(home))
		must(t, err)
		old := &Conn{UnixConn: conn.(*net.UnixConn)}
		must(t, old.WriteFrame('R', []byte("{}")))
		kind, payload, err := old.ReadFrame()
		must(t, errors.Join(err, conn.Close()))
		var reply struct {
			Failure struct{ Outcome, Text string }
		}
		if json.Unmarshal(payload, &reply) != nil || kind != 'd' || reply.Failure.Outcome != "refused" || !strings.Contains(reply.Failure.Text, "restart") {
			t.Errorf("it got %s", payload)
		}
	}
}

func TestAWindowOfTheFirstReleaseIsNotTakenForNone(t *testing.T) {
	home := t.TempDir()
	old, err := net.Listen("unix", firstPath(home))
	must(t, err)
	if _, err := Dial(home); err == nil || !strings.Contains(err.Error(), "restart") {
		t.Errorf("got %v", err)
	}
	old.(*net.UnixListener).SetUnlinkOnClose(false)
	must(t, old.Close())
	if conn, err := Dial(home); conn != nil || err != nil {
		t.Errorf("a dead socket gave %v", err)
	}
}

func TestADeletedSocketIsMadeAgain(t *testing.T) {
	home := t.TempDir()
	listening(t, home)
	for removed, path := range map[string]string{Path(home): Path(home), Dir(home): Path(home), firstPath(home): firstPath(home)} {
		must(t, os.RemoveAll(removed))
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			if conn, err := net.Dial("unix", path); err == nil {
				must(t, conn.Close())
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("%s stayed away: %v", path, err)
			}
		}
	}
}
