// Package crash reports a panic by its type and place alone: its text, and the
// arguments in Go's own trace, could hold a value.
//
// Nothing can recover another goroutine's panic, so each goroutine starts
// through [Go] or [Guard], or defers [Catch].
package crash

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"hush/vault/problem"
)

// ExitCode stays clear of the codes that commands use.
const ExitCode = 125

// report is safe to panic with again.
type report struct{ error }

// Catch, deferred, turns a panic into an error.
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = describe(cause)
	}
}

// Go starts a goroutine whose panic ends the process.
func Go(work func()) { go Guard(work)() }

// Guard returns work for a goroutine that something else starts, such as a timer's.
func Guard(work func()) func() {
	return func() {
		defer func() {
			if cause := recover(); cause != nil {
				exit(describe(cause))
			}
		}()
		work()
	}
}

var last struct {
	sync.Mutex
	restore func()
}

// OnExit says how to put the terminal back if a goroutine ends the process. nil undoes it.
func OnExit(restore func()) {
	last.Lock()
	defer last.Unlock()
	last.restore = restore
}

func exit(why error) {
	last.Lock() // for good: one report is enough
	if last.restore != nil {
		last.restore()
	}
	fmt.Fprintln(os.Stderr, why)
	os.Exit(ExitCode)
}

func describe(cause any) error {
	if known, ok := cause.(report); ok {
		return known
	}
	var text strings.Builder
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(4, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&text, "\n  %s:%d", frame.Function, frame.Line)
	}
	return report{problem.With(fmt.Errorf("hush crashed (%T)%s", cause, &text), "the vault is unharmed; please report this text, which holds no value")}
}
