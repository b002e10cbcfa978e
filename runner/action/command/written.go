package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"hush/runner/action"
	"hush/scan/leaks"
	"hush/scan/mask"
	"hush/vault/audit"
	"hush/vault/crash"
)

const (
	// writtenDelay is how long a result waits for the search of what its command wrote.
	writtenDelay = 90 * time.Millisecond
	// Past these, further files are only counted in the result, and left out of the log.
	maxWrittenNotes, maxWrittenEvents = 10, 100
)

// searchWritten looks for the values that a command held in the project's files
// that changed while it ran. Each find is logged, which tells the window; the
// notes name those that were made in time.
func searchWritten(e *action.Execution, since time.Time) []string {
	held := slices.DeleteFunc(slices.Clone(e.Hidden()), func(hidden mask.Secret) bool { return hidden.Whole && !hidden.Plain })
	var mu sync.Mutex
	var notes []string
	event, log, root, done := e.Plan.Event(), e.Manager.Vault, e.Plan.Project.Root(), make(chan struct{})
	event.Action, event.Verdict = audit.Leak, ""
	crash.Go(func() {
		defer close(done)
		// A folder that cannot be listed holds nothing to report.
		_ = leaks.InChanged(context.Background(), root, since, held, func(file string, names []string) {
			mu.Lock()
			defer mu.Unlock()
			event.What, event.Names = fmt.Sprintf("%s in %s", strings.Join(names, ", "), file), names
			notes = append(notes, fmt.Sprintf("%q changed while the command ran, and holds the real value of %s: do not read or commit it", file, strings.Join(names, ", ")))
			if len(notes) <= maxWrittenEvents {
				_ = log.Record(event) // if this fails so did the run's own line, which the caller has heard of
			}
		})
	})
	select {
	case <-done:
	case <-time.After(writtenDelay):
	}
	mu.Lock()
	defer mu.Unlock()
	sorted := slices.Sorted(slices.Values(notes))
	if more := len(sorted) - maxWrittenNotes; more > 0 {
		sorted = append(sorted[:maxWrittenNotes], fmt.Sprintf("and so do %d more files", more))
	}
	return sorted
}
