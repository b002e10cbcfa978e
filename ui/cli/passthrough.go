package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"hush/runner/proc"
)

// lineWatcher passes on another program's output, and notes whether it stops in the middle of a line.
type lineWatcher struct {
	to      io.Writer
	midLine *atomic.Bool
}

func (w lineWatcher) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.midLine.Store(p[len(p)-1] != '\n')
	}
	return w.to.Write(p)
}

// foreign returns the writer for output that lands where hush's own notices do.
func (o *output) foreign(to io.Writer) io.Writer { return lineWatcher{to, &o.midLine} }

func (o *output) foreignStdout() io.Writer {
	stdout := proc.Roomy(os.Stdout)
	if proc.SharedOutput() {
		return o.foreign(stdout)
	}
	return stdout
}

// startLine keeps hush's next words from passing for the end of that output.
func (o *output) startLine() {
	_ = o.flush() // keeps the two streams in order; Main reports a failure
	if o.midLine.Swap(false) {
		fmt.Fprintln(os.Stderr)
	}
}
