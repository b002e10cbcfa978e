package vault

import (
	"cmp"
	"slices"

	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// ConflictKind says what a merge left open.
type ConflictKind int

const (
	// Versions means that two branches changed one name.
	Versions ConflictKind = iota
	// RetiredKey means that a line is sealed under a key that a removed member holds.
	RetiredKey
	// Members means that two branches changed the member list.
	Members
)

// Conflict is a question that only a person can answer.
type Conflict struct {
	Kind ConflictKind
	// Name is the secret's. It is empty when the conflict is over the set's
	// description and always-ask mark, or over its members.
	Name    string
	Choices []Choice
	// Lists are the member lists that disagree, and Joined is what
	// [Vault.JoinMembers] makes of them: a removal on either side wins.
	Lists  [][]Member
	Joined []Member
}

// Choice is one version in a conflict. For the set's own line, Note is its description.
type Choice struct {
	Secret
	Deleted    bool
	AlwaysAsk  bool
	RetiredKey bool
	// UsedHere marks the version that this machine had before the merge.
	UsedHere bool
	// Earlier marks a version that another choice replaced. A revert may have
	// brought it back, or a text merge across formats only failed to drop it.
	Earlier bool
}

func (c Conflict) String() string {
	name := cmp.Or(c.Name, ownLine)
	switch c.Kind {
	case Members:
		return "two headers with different member lists"
	case RetiredKey:
		return name + " is sealed under a retired key"
	}
	if slices.ContainsFunc(c.Choices, func(choice Choice) bool { return choice.Earlier || choice.line.Absent() }) {
		return name + " was changed on two branches (or on one, if git merged as text)"
	}
	return name + " was changed on two branches"
}

func membersConflict(heads []*setfile.Header) Conflict {
	conflict := Conflict{Kind: Members, Joined: setfile.Join(heads)}
	for _, head := range heads {
		conflict.Lists = append(conflict.Lists, head.Members)
	}
	return conflict
}

// settle returns the one line that stands for a name, or records the conflict.
func (s *Set) settle(lines []*setfile.Line, trusted *setfile.Line) *setfile.Line {
	live := s.header().KeyID
	i := slices.IndexFunc(lines, func(line *setfile.Line) bool { return line.KeyID == live })
	if i >= 0 && (len(lines) == 1 || s.agree(lines)) {
		if trusted != nil && slices.ContainsFunc(lines, trusted.Equal) {
			return lines[slices.IndexFunc(lines, trusted.Equal)]
		}
		for _, line := range lines {
			if line.KeyID == live && line.At.After(lines[i].At) {
				i = slices.Index(lines, line)
			}
		}
		return lines[i]
	}
	if s.split() {
		// Which lines conflict is known only once the members are joined.
		return nil
	}
	conflict := Conflict{Name: publicName(lines[0])}
	for _, line := range lines {
		choice := Choice{
			Secret: secretOf(line), Deleted: line.Kind == setfile.Deleted, AlwaysAsk: line.Kind == setfile.AlwaysAsk,
			RetiredKey: line.KeyID != live && !line.Absent(), UsedHere: trusted != nil && trusted.Version == line.Version,
			Earlier: slices.ContainsFunc(lines, func(other *setfile.Line) bool { return other.KeyID == live && other.Follows(line) }),
		}
		if line.Absent() {
			choice.By, choice.At = "a revert or cherry-pick", lines[len(lines)-1].At
		}
		conflict.Choices = append(conflict.Choices, choice)
		if choice.RetiredKey {
			conflict.Kind = RetiredKey
		}
	}
	s.Conflicts = append(s.Conflicts, conflict)
	return nil
}

// agree reports whether several branches made the same change to a name.
func (s *Set) agree(lines []*setfile.Line) bool {
	if !slices.ContainsFunc(lines, func(line *setfile.Line) bool { return line.Kind != setfile.Deleted }) {
		return true
	}
	first := lines[0]
	differs := func(line *setfile.Line) bool {
		return line.KeyID != first.KeyID || line.Kind != first.Kind || line.Length() != first.Length() ||
			line.Note != first.Note || line.Rotate != first.Rotate || !slices.Equal(line.Hosts, first.Hosts)
	}
	return !slices.ContainsFunc(lines, differs) && s.assume(allEqual, lines...)
}

// ChoiceValue returns the value of one version in a conflict.
func (v *Vault) ChoiceValue(set *Set, choice Choice) (secret.Value, error) {
	o, err := v.open(set)
	if err != nil {
		return secret.Value{}, err
	}
	value, err := o.value(choice.line)
	return secret.New(value), err
}

// Pick ends a conflict over a name by keeping one choice, or with nil by
// deleting the secret. The other values go to the history.
func (v *Vault) Pick(set *Set, conflict Conflict, keep *Choice) error {
	if conflict.Kind == Members || keep == nil && conflict.Name == "" {
		return problem.New("that conflict cannot be ended so", "pick one of its choices")
	}
	return v.change(set, "pick", func(o *opened) error {
		name := conflict.Choices[0].line.Name
		if !slices.EqualFunc(o.set.standing.Named(name), conflict.Choices, func(line *setfile.Line, c Choice) bool { return line.Equal(c.line) }) {
			return changedMeanwhile(set)
		}
		line, value := (&Draft{by: o.me.Name}).line(name)
		if keep != nil && !keep.Deleted {
			var err error
			if value, err = o.value(keep.line); err != nil {
				return err
			}
			line = *keep.line
			if keep.RetiredKey {
				line = exposed(line)
			}
		}
		picked, err := o.succeed(line, value)
		if err != nil {
			return err
		}
		o.event.Names = []string{name}
		return o.saveOwn(picked)
	})
}
