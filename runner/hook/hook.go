// Package hook holds the checks that hush makes on an agent client's own
// tools and prompts. It knows nothing of any client's protocol.
package hook

import (
	"errors"
	"os"
	"slices"

	"hush/runner/queue"
	"hush/runner/search"
	"hush/sets"
	"hush/vault/audit"
	"hush/vault/problem"
)

// Checker checks on behalf of one client.
type Checker struct {
	Client string
	Home   string
	// Hidden says that a sandbox keeps this process from Home.
	Hidden bool
}

// Mask is [search.Mask]. It never prompts: where it cannot read the key, it asks the window.
func (c Checker) Mask(texts ...string) (search.Masked, error) {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
		return search.Masked{}, nil
	}
	why := errors.New("a sandbox hides hush's home")
	if !c.Hidden {
		manager := sets.Open(c.Home)
		manager.Vault.Keys.NoDialogs = true
		project, _ := manager.Project(".") // without one, there are still the library and the sets used before
		masked, err := search.Mask(manager, project, texts, audit.Event{Who: c.Client, PID: os.Getppid(), What: "found by the hook"})
		if err == nil {
			return masked, nil
		}
		why = err
	}
	masked, err := search.MaskInWindow(c.Home, texts...)
	if errors.Is(err, queue.ErrNoWindow) {
		err = problem.New(problem.Of(why).What+", and no window is open", "run {} in a terminal, and keep it open", problem.Do(""))
	}
	return masked, err
}
