// Package early tames what two libraries do in init, before main can act.
//
// bubbletea queries the terminal, which eats type-ahead and stalls on one that
// does not answer. keyring connects to the session bus: with no address it
// launches a daemon, and on a silent bus it waits for ever.
//
// Go initialises packages in the order of their paths, as their imports allow.
// Both libraries import os/exec, so this package runs before them as long as
// it imports nothing that os does not, and its path sorts before "os/exec".
package early

import (
	"os"
	"syscall"
	"time"
)

const (
	busVariable = "DBUS_SESSION_BUS_ADDRESS"
	noBus       = "disabled:"
	busWait     = 2 * time.Second
	// silentBus tells the restarted program, and its key store, to leave the bus alone.
	silentBus = "HUSH_SILENT_BUS"
)

var (
	undo     []func()
	watchdog *time.Timer
)

func init() {
	address := busAddress()
	if address != noBus {
		environment := append(os.Environ(), silentBus+"=1")
		watchdog = time.AfterFunc(busWait, func() {
			if program, err := os.Executable(); err == nil {
				_ = syscall.Exec(program, os.Args, environment)
			}
		})
	}
	override("TERM", "dumb")
	override("DISABLE_KWALLET", "1")
	override(busVariable, address)
}

// Restore puts the environment back. main calls it before anything else.
func Restore() {
	if watchdog != nil {
		watchdog.Stop()
	}
	for _, step := range undo {
		step()
	}
}

func busAddress() string {
	if os.Getenv(silentBus) != "" {
		return noBus
	}
	if address := os.Getenv(busVariable); address != "" && address != "autolaunch:" {
		return address
	}
	// MCP clients strip the address, but the user's bus is still in its place.
	socket := "/run/user/" + decimal(os.Getuid()) + "/bus"
	if _, err := os.Stat(socket); err == nil {
		return "unix:path=" + socket
	}
	return noBus
}

func override(name, value string) {
	if old, set := os.LookupEnv(name); set {
		undo = append(undo, func() { _ = os.Setenv(name, old) })
	} else {
		undo = append(undo, func() { _ = os.Unsetenv(name) })
	}
	_ = os.Setenv(name, value)
}

// decimal stands in for strconv, which os does not import.
func decimal(n int) string {
	digit := string(rune('0' + n%10))
	if n < 10 {
		return digit
	}
	return decimal(n/10) + digit
}
