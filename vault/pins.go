package vault

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"hush/vault/safefile"
)

// pinTable maps a repository, then a set's name there, to the set's id.
type pinTable map[string]map[string]string

type pinsFile struct {
	Version      int      `json:"version"`
	Repositories pinTable `json:"repositories"`
}

func (v *Vault) pinsPath() string { return filepath.Join(v.TrustedDir(), "pins.json") }

func (v *Vault) pins() (pinTable, error) {
	var file pinsFile
	err := safefile.ReadJSON(v.pinsPath(), &file)
	if file.Version > homeVersion {
		return nil, Newer(v.pinsPath())
	}
	return file.Repositories, err
}

// editPins needs the lock, and writes only a change.
func (v *Vault) editPins(edit func(pinTable)) error {
	old, err := v.pins()
	if err != nil {
		return err
	}
	pins := pinTable{}
	pins.add(old)
	edit(pins)
	if maps.EqualFunc(pins, old, maps.Equal) {
		return nil
	}
	return safefile.WriteJSON(v.pinsPath(), pinsFile{homeVersion, pins})
}

// add takes the pins whose name and set are both new to their repository.
func (pins pinTable) add(more pinTable) {
	for repo, names := range more {
		for name, id := range names {
			if pins[repo] == nil {
				pins[repo] = map[string]string{}
			}
			if pins[repo][name] == "" && !slices.Contains(slices.Collect(maps.Values(pins[repo])), id) {
				pins[repo][name] = id
			}
		}
	}
}

// pin records that name means this set in repo, or with no name forgets the set there.
func (v *Vault) pin(repo Repo, name, id string) error {
	if repo == (Repo{}) {
		return nil
	}
	return v.editPins(func(pins pinTable) {
		maps.DeleteFunc(pins[repo.ID], func(pinnedName, pinnedID string) bool { return pinnedID == id || pinnedName == name })
		if name != "" {
			pins.add(pinTable{repo.ID: {name: id}})
		} else if len(pins[repo.ID]) == 0 {
			delete(pins, repo.ID)
		}
	})
}

// MovePins follows the repository in the folder from to its new folder.
func (v *Vault) MovePins(from, to string) error {
	return v.Locked(func() error {
		return v.editPins(func(pins pinTable) {
			pins.add(pinTable{to: pins[from]})
			if !safefile.Exists(from) {
				delete(pins, from)
			}
		})
	})
}

// PinnedIDs returns the shared sets that this home has used.
func (v *Vault) PinnedIDs() (ids []string) {
	pins, _ := v.pins()
	for _, names := range pins {
		ids = slices.AppendSeq(ids, maps.Values(names))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// PinnedSet returns a shared set from a repository that this home has used it
// in, if possible one that still has its file, or nil.
func (v *Vault) PinnedSet(id string) (found *Set) {
	pins, _ := v.pins()
	for _, repo := range slices.Sorted(maps.Keys(pins)) {
		for name, pinned := range pins[repo] {
			if pinned == id && (found == nil || found.OwnCopy) {
				found = cmp.Or(v.ProjectSet(Repo{ID: repo, Dir: repo}, name), found)
			}
		}
	}
	return found
}
