package cli

import (
	"runtime"
	"runtime/debug"
	"time"

	"hush/vault/crash"
)

// ballast keeps a small heap from being collected during every request. It is never written, and so takes no memory.
var ballast []byte //nolint:unused // the collector counts it

// tuneGC sets the garbage collector's pace for a command. .ci/bench measures each case.
func tuneGC(command string) {
	switch command {
	case "window", "demo":
		debug.SetGCPercent(40) // open all day, so size matters more than throughput
		ballast = make([]byte, 16<<20)
	case "scan":
		debug.SetGCPercent(400) // nearly all that a scan allocates is still needed at its end
	default:
		// What a command allocates as it starts is nearly all still needed, and most have ended by then.
		debug.SetGCPercent(1000)
		time.AfterFunc(100*time.Millisecond, crash.Guard(func() { debug.SetGCPercent(200) }))
	}
}

// growStack has the runtime enlarge this goroutine's stack once, while it is shallow.
// Each later doubling would walk every frame, and page in the tables that describe them.
//
//go:noinline
func growStack() {
	var frame [48 << 10]byte
	runtime.KeepAlive(&frame)
}
