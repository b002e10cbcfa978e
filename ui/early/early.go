// Package early prepares the process before anything else runs.
//
// bubbletea queries the terminal in init, which eats type-ahead and stalls on a
// terminal that does not answer. It spares a dumb one. This package runs first
// for the reason that hush/vault/keystore/bus gives, so it too may import only
// what os does.
package early

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Start puts TERM back and closes the ways in which keys and values could leave
// the process unasked. main calls it first.
func Start() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
	_ = os.Unsetenv("TEA_TRACE") // it would log every key typed
	refuseDumps()
}
