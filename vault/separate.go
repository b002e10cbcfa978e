package vault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hush/vault/audit"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// ErrTwoSets is wrapped by the Err of a file into which git has merged two sets
// of one name. [Vault.Rename] moves the person's own out of it.
var ErrTwoSets = setfile.ErrTwoSets

func (s *Set) twoSets() error {
	return problem.With(fmt.Errorf("set %q has a merge conflict: %w, which two branches shared under one name", s.Name, ErrTwoSets),
		"an admin of either gives theirs another name with {}, and commits", problem.Do("sets rename", s.Name, "NEW-NAME"))
}

// separate moves the person's set out of a file that holds two, under a new name.
func (v *Vault) separate(set *Set, name string) error {
	id, err := v.Keys.Identity()
	if err != nil {
		return err
	}
	return v.Locked(func() error {
		data, err := safefile.Read(set.Path, setfile.MaxFile)
		err = cmp.Or(err, set.Repo.check(), checkFree(set.Repo.SetsDir(), name, ""))
		if err != nil {
			return err
		}
		file, err := setfile.Parse(data)
		if !errors.Is(err, ErrTwoSets) {
			return changedMeanwhile(set)
		}
		parts := file.Sets()
		// The set that this home has pinned is the one that its projects use.
		i := slices.IndexFunc(parts, func(part *setfile.File) bool {
			me, _ := part.Heads()[0].Member(id)
			return me.Admin && (set.ID == "" || set.ID == part.Headers[0].SetID)
		})
		if i < 0 {
			return problem.New(fmt.Sprintf("only an admin of one of the sets named %q can rename it", set.Name), "ask one to do the merge")
		}
		mine := sharedSet(set.Repo, set.Name, set.ID)
		if err := v.readAgainstTrusted(mine, parts[i].Bytes()); err != nil {
			return err
		}
		if mine.ReadOnly || mine.split() {
			return cmp.Or(mine.Usable(), mine.readOnly())
		}
		o, err := v.openAs(mine, id)
		if err == nil {
			err = o.saveHeader(name, mine.Members)
		}
		if err != nil {
			return err
		}
		rest := &setfile.File{Format: file.Format}
		for _, part := range slices.Delete(parts, i, i+1) {
			rest.Headers, rest.Lines = append(rest.Headers, part.Headers...), append(rest.Lines, part.Lines...)
		}
		v.Record(audit.Event{Action: "rename set", What: name, Set: set.Name, Project: set.Repo.ID})
		return writeSet(set.Repo, set.Path, rest.Bytes())
	})
}

// renamedAway reports whether the set that this home knows under set's name now
// has another name in the repository, which only its admins can give it.
func (v *Vault) renamedAway(set *Set) bool {
	names, _ := setNames(set.Repo.SetsDir())
	return slices.ContainsFunc(names, func(name string) bool {
		other := sharedSet(set.Repo, name, "")
		data, err := safefile.Read(other.Path, setfile.MaxFile)
		return name != set.Name && err == nil && v.readAgainstTrusted(other, data) == nil && other.ID == set.ID && other.Pinned && !other.OwnCopy
	})
}
