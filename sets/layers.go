package sets

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/stage"
	"hush/vault"
	"hush/vault/plaintext"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// ErrUnbound is wrapped by the error for a project that uses no set.
var ErrUnbound = errors.New("this project uses no set")

// Layers are the sets of one use, and what comes of laying them over each other.
type Layers struct {
	Sets    []*vault.Set // later sets win
	Secrets []Layered    // sorted by name
	// Stage is the stage in effect, or empty if none applies.
	Stage string
	// Withheld are stored names that the command is to get from its framework instead.
	Withheld []string

	notices []string
}

// Layered is the secret that wins for a name.
type Layered struct {
	vault.Secret
	Set *vault.Set
	// Shadows are the earlier sets that have the name too.
	Shadows []*vault.Set
	// InConflict marks a name that a merge left with no one value, in a [Layers.Listing].
	InConflict bool
}

// Resolve is [Manager.Select] for no command: the named sets or, with no names,
// those that p uses for development.
func (m *Manager) Resolve(p Project, names []string) (Layers, error) {
	return m.Select(p, Choice{Sets: names})
}

func (m *Manager) unbound(p Project) error {
	return m.WaysToASet(p).For(fmt.Errorf("%w (%s)", ErrUnbound, p.Folder))
}

// WaysToASet says how a project that uses no set can get one.
func (m *Manager) WaysToASet(p Project) problem.Step {
	if offer, ok := m.offer(p); ok {
		pick := problem.Next("pick with {}, or name a set for this call", problem.Do("use", "SET")).Then(offer)
		if slices.ContainsFunc(plaintext.Find(p.Dir, false), func(path string) bool { return inFamily(filepath.Base(path)) }) {
			pick = problem.Next("{} stores its .env files", problem.Do("import")).Then(pick)
		}
		if !safefile.Exists(m.bindingsPath()) && !m.Vault.LastBackup().IsZero() {
			return problem.Next("if the list of projects was lost, {} brings it back", problem.Do("restore", "FILE")).Then(pick)
		}
		return pick
	}
	return problem.Next("{} or {} gives it one", problem.Do("import", ".env"), problem.Do("add", "NAME"))
}

// Layer lays sets over each other.
func Layer(sets []*vault.Set) Layers { return layer(sets, nil) }

func layer(sets, ofStage []*vault.Set) Layers {
	size := 0
	for _, set := range sets {
		size += len(set.Secrets)
	}
	// Sorting these is several times faster than sorting whole secrets.
	type place struct {
		secret *vault.Secret
		layer  int
	}
	all := make([]place, 0, size)
	for layer, set := range sets {
		for i := range set.Secrets {
			all = append(all, place{&set.Secrets[i], layer})
		}
	}
	if len(sets) > 1 {
		slices.SortFunc(all, func(a, b place) int { return cmp.Or(strings.Compare(a.secret.Name, b.secret.Name), a.layer-b.layer) })
	}
	winners := make([]Layered, 0, size)
	for _, at := range all {
		next := Layered{Secret: *at.secret, Set: sets[at.layer]}
		if last := len(winners) - 1; last >= 0 && winners[last].Name == next.Name {
			if next.isBlankCredential(ofStage) {
				continue
			}
			next.Shadows = slices.Concat(winners[last].Shadows, []*vault.Set{winners[last].Set})
			winners = winners[:last]
		}
		winners = append(winners, next)
	}
	return Layers{Sets: sets, Secrets: winners}
}

// Empty reports a value that is given to commands, but counts as missing.
func (l Layered) Empty() bool { return l.Length == 0 && !l.InConflict }

// isBlankCredential reports a line such as API_KEY= from a copied example. In a
// stage's set it is meant: that stage is to go without the key.
func (l Layered) isBlankCredential(ofStage []*vault.Set) bool {
	if !l.Empty() || l.Plain {
		return false
	}
	_, named := stage.Split(l.Set.Name)
	return named == "" && !slices.Contains(ofStage, l.Set)
}

// Secret returns the winner for a name.
func (l Layers) Secret(name string) (Layered, bool) {
	i, found := search(l.Secrets, name)
	if !found {
		return Layered{}, false
	}
	return l.Secrets[i], true
}

func search(secrets []Layered, name string) (int, bool) {
	return slices.BinarySearchFunc(secrets, name, func(secret Layered, name string) int { return cmp.Compare(secret.Name, name) })
}

// Listing returns the secrets with, in their places, the names that are in conflict.
func (l Layers) Listing() []Layered {
	listing := slices.Clone(l.Secrets)
	for _, set := range l.Sets {
		for _, conflict := range set.Conflicts {
			row := Layered{Secret: vault.Secret{Name: conflict.Name}, Set: set, InConflict: true}
			switch i, found := search(listing, conflict.Name); {
			case conflict.Name == "": // of the set as a whole
			case found:
				listing[i] = row
			default:
				listing = slices.Insert(listing, i, row)
			}
		}
	}
	return listing
}

// Need is [Layers.Secret] with an error for a name that no set has.
func (l Layers) Need(name string) (Layered, error) {
	if err := vault.CheckName(name); err != nil {
		return Layered{}, err
	}
	secret, ok := l.Secret(name)
	if !ok && slices.Contains(l.Withheld, name) {
		return secret, problem.New(name+" is not given in this stage, where the program sets it by itself",
			"store it in the stage's set, or name exact sets with {}", problem.Do("--set", "SET"))
	}
	if !ok {
		return secret, problem.New(fmt.Sprintf("no secret named %q in %s", name, vault.Some(l.SetNames())),
			"{} shows the names, and {} adds it", problem.Do("list"), problem.Do("add", name))
	}
	return secret, nil
}

// Names returns the secrets' names.
func (l Layers) Names() []string {
	names := make([]string, len(l.Secrets))
	for i, secret := range l.Secrets {
		names[i] = secret.Name
	}
	return names
}

// Filled returns the names whose values are not empty.
func (l Layers) Filled() (names []string) {
	for _, secret := range l.Secrets {
		if !secret.Empty() {
			names = append(names, secret.Name)
		}
	}
	return names
}

// Supplied returns the names that code can count on: the filled ones, and those left to its own loader.
func (l Layers) Supplied() []string { return append(l.Filled(), l.Withheld...) }

// SetNames returns the sets' names in order, as [Manager.Find] tells two of one name apart.
func (l Layers) SetNames() []string {
	names := make([]string, len(l.Sets))
	for i, set := range l.Sets {
		names[i] = set.Name
		switch twin := slices.ContainsFunc(l.Sets, func(other *vault.Set) bool { return other.Name == set.Name && other.Shared != set.Shared }); {
		case twin && set.Shared:
			names[i] = "project:" + set.Name
		case twin:
			names[i] = "library:" + set.Name
		}
	}
	return names
}

// SetIDs returns the sets' ids in order.
func (l Layers) SetIDs() (ids []string) {
	for _, set := range l.Sets {
		ids = append(ids, set.ID)
	}
	return ids
}

// Notices returns what the sets have to tell at each use.
func (l Layers) Notices() (notices []string) {
	for _, set := range l.Sets {
		notices = append(notices, set.Notices...)
	}
	return append(notices, l.notices...)
}

// Usable returns why the layers' values cannot be used, if that shows without the key.
func (l Layers) Usable() error {
	for _, set := range l.Sets {
		if err := set.Usable(); err != nil {
			return err
		}
	}
	return nil
}
