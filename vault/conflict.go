package vault

import (
	"fmt"
	"slices"
	"strings"

	"hush/vault/hint"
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
}

func (c Conflict) String() string {
	name := c.Name
	if name == "" {
		name = "its description"
	}
	switch c.Kind {
	case Members:
		return "two headers with different member lists"
	case RetiredKey:
		return name + " is sealed under a retired key"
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
func (s *Set) settle(lines []*setfile.Line) *setfile.Line {
	live := s.heads[0].KeyID
	if len(lines) == 1 && lines[0].KeyID == live {
		return lines[0]
	}
	if !slices.ContainsFunc(lines, func(line *setfile.Line) bool { return line.Kind != setfile.Deleted }) {
		// Every branch deleted it.
		if i := slices.IndexFunc(lines, func(line *setfile.Line) bool { return line.KeyID == live }); i >= 0 {
			return lines[i]
		}
		return nil
	}
	if len(s.heads) > 1 {
		// Which lines conflict is known only once the members are joined.
		return nil
	}
	conflict := Conflict{Name: publicName(lines[0])}
	for _, line := range lines {
		choice := Choice{secretOf(line), line.Kind == setfile.Deleted, line.Kind == setfile.AlwaysAsk, line.KeyID != live}
		if conflict.Choices = append(conflict.Choices, choice); choice.RetiredKey {
			conflict.Kind = RetiredKey
		}
	}
	s.Conflicts = append(s.Conflicts, conflict)
	return nil
}

// ChoiceValue returns the value of one version in a conflict.
func (v *Vault) ChoiceValue(set *Set, choice Choice) (string, error) {
	o, err := v.open(set)
	if err != nil {
		return "", err
	}
	return o.value(choice.line)
}

// Pick ends a conflict over a name by keeping one choice, or with nil by
// deleting the secret. The other values go to the history.
func (v *Vault) Pick(set *Set, conflict Conflict, keep *Choice) error {
	if conflict.Kind == Members || keep == nil && conflict.Name == "" {
		return hint.New("that conflict cannot be ended so", "pick one of its choices")
	}
	return v.change(set, "pick", func(o *opened) error {
		name := conflict.Choices[0].line.Name
		standing := o.set.standingByName()[name]
		if len(o.set.heads) > 1 || !slices.EqualFunc(standing, conflict.Choices, func(line *setfile.Line, c Choice) bool { return line.Version == c.line.Version }) {
			return changedMeanwhile(set)
		}
		line, value := (&Draft{by: o.me.Name}).line(name)
		if keep != nil {
			var err error
			if value, err = o.value(keep.line); err != nil {
				return err
			}
			if line = *keep.line; keep.RetiredKey && line.Kind == setfile.Secret && line.Rotate == "" {
				line.Rotate = "a removed member"
			}
		}
		line.Succeed(standing...)
		sealed, err := o.keys[0].Seal(line, value)
		if err != nil {
			return err
		}
		o.event.Names = []string{name}
		return o.save(o.set.heads[0], []*setfile.Line{sealed})
	})
}

// JoinMembers ends a conflict between member lists, as [Conflict.Joined]
// shows. Conflicts over single names can show afterwards.
func (v *Vault) JoinMembers(set *Set, conflict Conflict) error {
	return v.change(set, "join members", func(o *opened) error {
		joined := setfile.Join(o.set.heads)
		if len(o.set.heads) < 2 || !slices.Equal(joined, conflict.Joined) {
			return changedMeanwhile(set)
		}
		for _, head := range o.set.heads {
			if me, _ := head.Member(o.id); !me.Admin || !slices.ContainsFunc(joined, func(m Member) bool { return m.Key == me.Key }) {
				return hint.New(fmt.Sprintf("only someone who is an admin of set %q on both branches can join its member lists", set.Name), "ask one to open the window")
			}
		}
		exposed := map[string]string{}
		for _, head := range o.set.heads {
			for _, member := range head.Members {
				if !slices.ContainsFunc(joined, func(m Member) bool { return m.Key == member.Key }) {
					exposed[head.KeyID] = member.Name
				}
			}
		}
		live, heads := o.set.liveKeys(), o.set.heads
		header, err := o.revise(nameOf(o.set.Path), joined)
		if err != nil {
			return err
		}
		var lines []*setfile.Line
		for _, standing := range o.set.standing {
			carried, err := o.carry(standing, live, exposed)
			if err != nil {
				return err
			}
			lines = append(lines, carried...)
		}
		o.event.What = fmt.Sprintf("%d member lists", len(heads))
		return o.save(header, lines)
	})
}

// carry seals a name's lines under the joined key, except those that only an
// exposed key vouches for: a removed member could have written them.
func (o *opened) carry(standing []*setfile.Line, live []string, exposed map[string]string) (carried []*setfile.Line, err error) {
	for i, line := range standing {
		twin := func(other *setfile.Line) bool { return other != line && o.same(line, other) }
		if slices.ContainsFunc(standing[:i], twin) {
			continue
		}
		vouched := exposed[line.KeyID] == "" || slices.ContainsFunc(standing, func(other *setfile.Line) bool { return twin(other) && other.KeyID != line.KeyID })
		if vouched && slices.Contains(live, line.KeyID) {
			sealed, err := o.reseal([]*setfile.Line{line})
			if err != nil {
				return nil, err
			}
			line = sealed[0]
		}
		carried = append(carried, line)
	}
	return carried, nil
}

// same reports whether two lines are one version, sealed twice.
func (o *opened) same(a, b *setfile.Line) bool {
	first, errA := o.value(a)
	second, errB := o.value(b)
	return errA == nil && errB == nil && first == second && a.Version == b.Version && a.Kind == b.Kind &&
		strings.Join(a.Hosts, ",") == strings.Join(b.Hosts, ",")
}
