// Package hook holds the checks that hush makes on an agent client's own
// tools and prompts. It knows nothing of any client's protocol.
package hook

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"hush/runner/policy"
	"hush/runner/queue"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault/audit"
	"hush/vault/keystore"
	"hush/vault/problem"
)

const (
	query = "hook"
	// timeout is shorter than any client waits for a hook.
	timeout = 10 * time.Second
	// keyName is the marker's name for hush's own private key.
	keyName = "HUSH_IDENTITY"
)

// Checker checks on behalf of one client.
type Checker struct {
	Client string
	Home   string
	// Hidden says that a sandbox keeps this process from Home.
	Hidden bool
}

// Masked is some texts with the stored secrets masked, and the names of those.
type Masked struct {
	// Texts is empty when Names is.
	Texts []string `json:"texts,omitempty"`
	Names []string `json:"names,omitempty"`
}

// Mask masks stored secrets, replaced values and hush's key, as whole values
// only. It never prompts: where it cannot read the key, it asks the window.
func (c Checker) Mask(texts ...string) (Masked, error) {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
		return Masked{}, nil
	}
	why := errors.New("a sandbox hides hush's home")
	if !c.Hidden {
		manager := sets.Open(c.Home)
		manager.Vault.Keys.NoDialogs = true
		project, _ := manager.Project(".") // without one, there are still the library and the sets used before
		masked, err := maskStored(manager, project, texts, audit.Event{Who: c.Client, PID: os.Getppid()})
		if err == nil {
			return masked, nil
		}
		why = err
	}
	masked, err := queue.Query[Masked](c.Home, query, texts, timeout)
	if errors.Is(err, queue.ErrNoWindow) {
		err = problem.New(problem.Of(why).What+", and no window is open", "run {} in a terminal, and keep it open", problem.Do(""))
	}
	return masked, err
}

// Serve has a window's queue mask for hooks. project is the window's own.
func Serve(q *queue.Queue, manager *sets.Manager, project sets.Project) {
	// Any process may ask, so each is logged, but not at every tool call.
	var logged sync.Map
	queue.Handle(q, query, func(pid int, texts []string) (Masked, error) {
		if !manager.Vault.Keys.Unprompted() {
			return Masked{}, keystore.ErrLocked
		}
		process := policy.Behind(pid)
		event := audit.Event{Who: cmp.Or(process.Name, "unknown"), PID: process.PID, Action: audit.Search, What: "text sent to the window"}
		if _, known := logged.LoadOrStore(process.PID, true); !known {
			_ = manager.Vault.Record(event)
		}
		return maskStored(manager, project, texts, event)
	})
}

// maskStored logs a find under the Who and PID of event.
func maskStored(manager *sets.Manager, project sets.Project, texts []string, event audit.Event) (masked Masked, err error) {
	entries, _, err := manager.Everything(project)
	if err != nil || len(entries) == 0 {
		return masked, err
	}
	key, err := manager.Vault.Keys.Identity()
	if err != nil {
		return masked, err
	}
	secrets := mask.Stored(append(entries, manager.Vault.Replaced()...))
	masked.Texts, masked.Names = mask.Each(append(secrets, mask.Secret{Name: keyName, Value: key.Secret()}), texts)
	if len(masked.Names) == 0 {
		return Masked{}, nil
	}
	event.Action, event.What, event.Names = audit.Search, "found by the hook", masked.Names
	_ = manager.Vault.Record(event) // a log that cannot be written is no reason to let a secret through
	return masked, nil
}
