package vault

import (
	"cmp"
	"fmt"
	"slices"

	"hush/vault/problem"
	"hush/vault/setfile"
)

const joinAction = "join members"

// JoinMembers ends a conflict between member lists, as [Conflict.Joined]
// shows. Conflicts over single names can show afterwards.
func (v *Vault) JoinMembers(set *Set, conflict Conflict) error {
	return v.change(set, joinAction, func(o *opened) error {
		heads := o.set.standing.Headers
		joined := setfile.Join(heads)
		if !o.set.split() || !slices.Equal(joined, conflict.Joined) {
			return changedMeanwhile(set)
		}
		// Every reader has one of these heads pinned, and must accept the signer.
		missed := map[string][]setfile.Removal{}
		for _, head := range heads {
			if me, _ := head.Member(o.id); !me.Admin || !slices.ContainsFunc(joined, func(m Member) bool { return m.Key == me.Key }) {
				return problem.New(fmt.Sprintf("only someone who is an admin of set %q on both branches can join its member lists", set.Name), "ask one to open the window")
			}
			missed[head.KeyID] = append(missed[head.KeyID], head.Missed(heads)...)
		}
		header, err := o.revise(o.set.Name, joined)
		if err != nil {
			return err
		}
		var lines []*setfile.Line
		// Replaced lines count too: what replaced them may not be carried.
		for group := range o.set.file.Groups() {
			carried, err := o.carry(group, missed)
			if err != nil {
				return err
			}
			lines = append(lines, carried...)
		}
		o.event.What = fmt.Sprintf("%d member lists", len(heads))
		return o.save(setfile.New(header, lines).In(o.set.file.Format).Standing(header))
	})
}

// carry seals a name's lines under the joined key, except those that a removed
// member could have written. missed has the removals that each head's key lacks.
func (o *opened) carry(lines []*setfile.Line, missed map[string][]setfile.Removal) (carried []*setfile.Line, err error) {
	for rest := slices.Clone(lines); len(rest) > 0; {
		first := rest[0]
		rest = rest[1:]
		if !o.set.standing.Live(first) {
			carried = append(carried, first)
			continue
		}
		line, suspects := *first, slices.Clone(missed[first.KeyID])
		rest = slices.DeleteFunc(rest, func(twin *setfile.Line) bool {
			if !o.set.standing.Live(twin) || !o.same(first, twin) {
				return false
			}
			line.Rotate = cmp.Or(line.Rotate, twin.Rotate)
			suspects = slices.DeleteFunc(suspects, func(r setfile.Removal) bool { return !slices.Contains(missed[twin.KeyID], r) })
			return true
		})
		if len(suspects) == 0 && (first.KeyID != o.keys[0].ID || line.Rotate != first.Rotate) {
			if first, err = o.seal(line, o.lazy(first).Reveal()); err != nil {
				return nil, err
			}
		}
		carried = append(carried, first)
	}
	return carried, nil
}

// same reports whether two live lines are one version, sealed twice.
func (o *opened) same(a, b *setfile.Line) bool {
	return a.Version == b.Version && o.lazy(a).Equal(o.lazy(b)) && a.Kind == b.Kind && a.Note == b.Note &&
		slices.Equal(a.Hosts, b.Hosts) && slices.Equal(a.Replaces, b.Replaces)
}
