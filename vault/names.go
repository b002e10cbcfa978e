package vault

import (
	"maps"
	"slices"
)

// NamesBeside returns the names of the sets that are kept where set is: in the
// library, or in its repository. It opens none of them.
func (v *Vault) NamesBeside(set *Set) ([]string, error) {
	if !set.Shared {
		return setNames(v.LibraryDir())
	}
	pins, err := v.pins()
	if err != nil {
		return nil, err
	}
	names, err := setNames(set.Repo.SetsDir())
	names = slices.AppendSeq(names, maps.Keys(pins[set.Repo.ID]))
	slices.Sort(names)
	return slices.Compact(names), err
}
