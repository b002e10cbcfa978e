// Package bus tames what the keyring library does in init: it connects to the
// session bus, launches a daemon if it knows of none, and waits for ever on a
// silent one.
//
// Go initialises packages in the order of their paths, as their imports allow.
// The library imports os/exec, so this package runs before it as long as it
// imports nothing that os does not, and its path sorts before "os/exec".
package bus

import (
	"os"
	"syscall"
	"time"
)

const (
	// Switch keeps hush away from the OS keyring when it is "off".
	Switch = "HUSH_KEYRING"
	// Silent is the value of [Switch] after the bus failed to answer at start-up.
	Silent = "silent"

	addressVariable = "DBUS_SESSION_BUS_ADDRESS"
	nowhere         = "disabled:"
	answerWait      = 2 * time.Second
)

var (
	original    string
	hadOriginal bool
	watchdog    *time.Timer
)

func init() {
	original, hadOriginal = os.LookupEnv(addressVariable)
	address := find()
	if address != nowhere {
		// Nothing can interrupt another package's init, so start again without the bus.
		_ = os.Unsetenv(Switch)
		environment := append(os.Environ(), Switch+"="+Silent)
		watchdog = time.AfterFunc(answerWait, func() {
			if program, err := os.Executable(); err == nil {
				_ = syscall.Exec(program, os.Args, environment)
			}
		})
	}
	_ = os.Setenv(addressVariable, address)
}

// Restore puts the environment back, once the keyring library is initialised.
func Restore() {
	if watchdog != nil {
		watchdog.Stop()
	}
	if hadOriginal {
		_ = os.Setenv(addressVariable, original)
	} else {
		_ = os.Unsetenv(addressVariable)
	}
}

func find() string {
	if mode := os.Getenv(Switch); mode == "off" || mode == Silent {
		return nowhere
	}
	if original != "" && original != "autolaunch:" {
		return original
	}
	// MCP clients strip the address, but the user's bus is still in its place.
	socket := "/run/user/" + decimal(os.Getuid()) + "/bus"
	if _, err := os.Stat(socket); err == nil {
		return "unix:path=" + socket
	}
	return nowhere
}

// decimal stands in for strconv, which os does not import.
func decimal(n int) string {
	digit := string(rune('0' + n%10))
	if n < 10 {
		return digit
	}
	return decimal(n/10) + digit
}
