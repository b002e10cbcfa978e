package cli

import "runtime/debug"

// tuneGC sets the garbage collector's pace for a command. .ci/bench measures each case.
func tuneGC(command string) {
	switch command {
	case "window", "demo":
		debug.SetGCPercent(40) // open all day, so size matters more than throughput
	case "scan":
		debug.SetGCPercent(400) // nearly all that a scan allocates is still needed at its end
	default:
		debug.SetGCPercent(200) // most commands then end before the first collection
	}
}
