// Package startup hides the terminal and the session bus from two libraries
// while they initialise. bubbletea would query the terminal, which eats
// type-ahead and stalls on one that does not answer. keyring would connect to
// the bus, launch a daemon if it knows of none, and wait for ever on a silent one.
//
// Go initialises packages in the order of their paths, as their imports allow.
// Both libraries need os/exec, so this package runs before them as long as it
// imports only os, and its path sorts before "os/exec".
package startup

import "os"

type variable struct {
	name, meanwhile, value string
	wasSet                 bool
}

var hidden = [...]variable{{name: "TERM", meanwhile: "dumb"}, {name: "DBUS_SESSION_BUS_ADDRESS", meanwhile: "disabled:"}}

func init() {
	for i := range hidden {
		v := &hidden[i]
		v.value, v.wasSet = os.LookupEnv(v.name)
		_ = os.Setenv(v.name, v.meanwhile)
	}
}

// Finish puts the environment back. main calls it first.
func Finish() {
	for _, v := range hidden {
		if v.wasSet {
			_ = os.Setenv(v.name, v.value)
		} else {
			_ = os.Unsetenv(v.name)
		}
	}
}
