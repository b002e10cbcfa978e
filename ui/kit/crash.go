package kit

import (
	"fmt"
	"runtime"
	"strings"
)

// Crash reports a panic by its type and place alone: its text, and the
// arguments in Go's own trace, could hold a value.
type Crash struct{ report string }

// Crashed describes a panic. Call it from the function that recovered.
func Crashed(cause any) *Crash {
	if crash, ok := cause.(*Crash); ok {
		return crash
	}
	var report strings.Builder
	fmt.Fprintf(&report, "hush crashed (%T)", cause)
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(4, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&report, "\n  %s:%d", frame.Function, frame.Line)
	}
	return &Crash{report.String()}
}

func (c *Crash) Error() string { return c.report }
