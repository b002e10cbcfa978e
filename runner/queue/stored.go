package queue

import (
	"errors"
	"fmt"
	"time"

	"hush/runner/wire"
	"hush/sets"
	"hush/vault/problem"
)

// listingTimeout is how long the window may take over a listing.
const listingTimeout = 20 * time.Second

// Hidden returns the error for what cannot be done while a home is hidden from this process.
func Hidden(home string) error {
	return problem.New(fmt.Sprintf("hush's home, %s, cannot be read from here", home),
		"in a sandbox only the window can read it: ask the person to run {} in a terminal; outside one, check who owns it", problem.Do(""))
}

// Ask is [Query] for a process from which the home is hidden, and which so has no other way to know.
func Ask[A, Q any](home, name string, question Q) (A, error) {
	answer, err := Query[A](home, name, question, listingTimeout)
	if errors.Is(err, ErrNoWindow) {
		err = Hidden(home)
	}
	return answer, err
}

// Quiet returns the vault with which a window answers a listing: its own if
// that has the key at hand, and else one that raises no keyring's dialog.
func Quiet(own *sets.Manager) *sets.Manager {
	if kind, _ := own.Vault.Keys.Kind(); kind.Sealed() && own.Vault.Keys.Unprompted() {
		return own
	}
	quiet := sets.Open(own.Vault.Home)
	quiet.Vault.Keys.NoDialogs = true
	return quiet
}

// ProjectAt returns the project in dir. Where the home is hidden it has no
// binding, and serves only to tell the window the folder.
func ProjectAt(m *sets.Manager, dir string) (sets.Project, error) {
	project, err := m.Project(dir)
	if err != nil && project.Dir != "" && wire.HomeHidden(m.Vault.Home) {
		return project, nil
	}
	return project, err
}

const storedQuery = "stored"

type storedQuestion struct {
	Dir   string   `json:"dir"`
	Sets  []string `json:"sets,omitempty"`
	Stage string   `json:"stage,omitempty"`
}

// Names are those that a project's code can count on.
type Names struct {
	All      []string            `json:"all"`
	Packages map[string][]string `json:"packages"` // see [sets.Manager.PackageNames]
}

// Stored returns a project's names, asking the window if the home is hidden.
func Stored(m *sets.Manager, project sets.Project, choice sets.Choice) (names Names, err error) {
	if wire.HomeHidden(m.Vault.Home) {
		return Ask[Names](m.Vault.Home, storedQuery, storedQuestion{project.Dir, choice.Sets, choice.Stage})
	}
	if len(choice.Sets) == 0 {
		names.Packages = m.PackageNames(project, choice.Stage)
	}
	layers, err := m.Select(project, choice)
	if errors.Is(err, sets.ErrUnbound) && choice.Stage == "" {
		return names, nil
	}
	names.All = layers.Supplied()
	return names, err
}

// HandleStored has a window answer [Stored].
func HandleStored(q *Queue, m *sets.Manager) {
	Handle(q, storedQuery, func(_ int, asked storedQuestion) (Names, error) {
		project, err := m.Project(asked.Dir)
		if err != nil {
			return Names{}, err
		}
		return Stored(m, project, sets.Choice{Sets: asked.Sets, Stage: asked.Stage})
	})
}
