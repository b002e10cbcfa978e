package queue

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"hush/runner"
)

// Status counts a home's requests.
type Status struct {
	Window  bool `json:"window"`
	Waiting int  `json:"waiting"`
	Running int  `json:"running"`
	// Unlocked is true if the window needs no passphrase.
	Unlocked bool `json:"unlocked,omitempty"`
}

const statusQuery = "status"

// StatusOf asks the window or, with none, counts the requests that callers hold.
func StatusOf(home string) (Status, error) {
	status, err := Query[Status](home, statusQuery, struct{}{}, 2*time.Second)
	switch {
	case errors.Is(err, ErrNoWindow):
		return Status{Waiting: countHolds(home)}, nil
	case errors.Is(err, errSilent):
		return Status{Window: true}, nil // it is stopped, or just closing
	}
	return status, err
}

func (q *Queue) status(int, struct{}) (Status, error) {
	status := Status{Window: true, Unlocked: !q.gate.NeedsPassphrase()}
	for _, item := range q.Items() {
		if item.Running {
			status.Running++
		} else {
			status.Waiting++
		}
	}
	return status, nil
}

// hold is a request that its caller keeps until a window opens. Its mark on
// disk is an empty locked file, good only for counting.
type hold struct {
	plan *runner.Plan
	mark *flock.Flock
}

func holdsDir(home string) string { return filepath.Join(home, "held") }

func newHold(home string, plan *runner.Plan) *hold {
	h := &hold{plan, flock.New(filepath.Join(holdsDir(home), NewID()), flock.SetPermissions(0o600))}
	// In a sandbox the home may be read-only; the request then goes uncounted.
	if os.MkdirAll(holdsDir(home), 0o700) == nil {
		countHolds(home)
		_ = h.mark.Lock()
	}
	return h
}

func (h *hold) release() {
	if h != nil {
		_ = os.Remove(h.mark.Path())
		_ = h.mark.Close()
	}
}

// countHolds also clears the marks of callers that were killed.
func countHolds(home string) (live int) {
	marks, _ := os.ReadDir(holdsDir(home))
	for _, entry := range marks {
		mark := flock.New(filepath.Join(holdsDir(home), entry.Name()), flock.SetFlag(os.O_RDONLY))
		free, err := mark.TryRLock()
		if err == nil && !free {
			live++
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Second {
			_ = os.Remove(mark.Path())
		}
		_ = mark.Close()
	}
	return live
}
