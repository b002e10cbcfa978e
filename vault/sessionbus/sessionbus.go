// Package sessionbus connects to the desktop's D-Bus session bus. Unlike the
// D-Bus library, it never starts a bus and never waits long for a silent one.
package sessionbus

import (
	"errors"
	"fmt"
	"os"
	"time"

	"hush/vault/crash"

	"github.com/godbus/dbus"
)

const answerWait = 2 * time.Second

// ErrNone means that this session has no bus.
var ErrNone = errors.New("there is no session bus")

// Connect returns a connection of the caller's own.
func Connect() (*dbus.Conn, error) {
	address := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if address == "" || address == "autolaunch:" {
		// MCP clients strip the address, but the user's bus is still in its place.
		address = fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, ErrNone
	}
	limit := time.AfterFunc(answerWait, crash.Guard(func() { _ = conn.Close() }))
	err = conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if !limit.Stop() {
		return nil, errors.New("the session bus gave no answer")
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("%w: %w", ErrNone, err)
	}
	return conn, nil
}
