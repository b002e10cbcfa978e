package vault

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hush/vault/audit"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// Change says what an edit did.
type Change struct {
	Added, Changed, Removed []string
	Notices                 []string
	// Undo reverses the change, unless the same names have changed again.
	Undo func() error
}

// Edit changes a set as it is on disk now, all or nothing.
func (v *Vault) Edit(set *Set, edit func(*Draft) error) (change Change, err error) {
	err = v.change(set, "", func(o *opened) error {
		draft, err := o.draft()
		if err == nil {
			err = edit(draft)
		}
		if err == nil {
			change, err = o.commit(draft)
		}
		return err
	})
	return change, err
}

// change runs do on the set as it is now, under the lock, and records it.
func (v *Vault) change(set *Set, action string, do func(*opened) error) error {
	// The key comes first: nobody should wait on the lock while a passphrase is typed.
	id, err := v.identityFor(set)
	if err != nil {
		return err
	}
	return v.Locked(func() error {
		fresh, err := v.reloadForChange(set)
		switch {
		case err != nil:
			return err
		case fresh.Err != nil:
			return fresh.Err
		case fresh.split() && action != joinAction:
			return fresh.Usable()
		case fresh.ReadOnly:
			return fresh.readOnly()
		}
		o, err := v.openAs(fresh, id)
		if err != nil {
			return err
		}
		o.event = audit.Event{Action: action, Set: fresh.Name, Project: fresh.Repo.ID}
		unpinned := fresh.Shared && !fresh.Pinned
		if err := do(o); err != nil {
			return err
		}
		v.Prune()
		// An edit tells of this in its result.
		if action != "" && unpinned && v.Trusts(fresh.ID) && v.Notify != nil {
			for _, notice := range fresh.pinNotices() {
				v.Notify(notice)
			}
		}
		if o.event.Action != "" {
			v.Record(o.event)
		}
		return nil
	})
}

// commit seals what the draft changed, and saves it.
func (o *opened) commit(draft *Draft) (change Change, err error) {
	if draft.Description != o.set.Description || draft.AlwaysAsk != o.set.AlwaysAsk {
		if err := cmp.Or(CheckNote(draft.Description), draft.put(setfile.About, nil)); err != nil {
			return change, err
		}
	}
	var lines []*setfile.Line
	for _, name := range slices.Sorted(maps.Keys(draft.changes)) {
		_, had := o.set.Secret(name)
		switch has := draft.changes[name] != nil; {
		case had && has:
			change.Changed = append(change.Changed, name)
		case has:
			change.Added = append(change.Added, name)
		case had:
			change.Removed = append(change.Removed, name)
		}
		line, err := o.succeed(draft.line(name))
		if err != nil {
			return change, err
		}
		lines = append(lines, line)
	}
	change.Undo = o.vault.undoer(draft)
	if len(lines) == 0 {
		return change, nil
	}
	if o.set.Shared && !o.set.Pinned {
		change.Notices = o.set.pinNotices()
	}
	o.describe(change)
	return change, o.saveOwn(lines...)
}

// succeed seals line as the version that replaces all that stand for its name.
func (o *opened) succeed(line setfile.Line, value string) (*setfile.Line, error) {
	line.Succeed(o.set.standing.Named(line.Name)...)
	return o.seal(line, value)
}

func (o *opened) describe(change Change) {
	o.event.Names = slices.Concat(change.Added, change.Changed, change.Removed)
	switch {
	case o.event.Action != "":
	case len(o.event.Names) == 0:
		o.event.Action = "edit set"
	case len(o.event.Names) == len(change.Added):
		o.event.Action = "add"
	case len(o.event.Names) == len(change.Removed):
		o.event.Action = "delete"
	default:
		o.event.Action = "edit"
	}
}

// undoer compares contents, not versions, so that several edits of one name can be undone in turn.
func (v *Vault) undoer(draft *Draft) func() error {
	// Only what changed is kept, so that an undo offer does not hold every value in memory.
	was, description, alwaysAsk := draft.set, strings.Clone(draft.Description), draft.AlwaysAsk
	set := &Set{
		ID: strings.Clone(was.ID), Name: strings.Clone(was.Name), Shared: was.Shared, Repo: was.Repo,
		Description: strings.Clone(was.Description), AlwaysAsk: was.AlwaysAsk,
	}
	before, after := map[string]*Entry{}, map[string]*Entry{}
	for name, entry := range draft.changes {
		name = strings.Clone(name)
		before[name], after[name] = draft.stored(name).detached(), entry.detached()
	}
	return func() error {
		_, err := v.Edit(set, func(d *Draft) error {
			for name, left := range after {
				now := d.stored(name)
				same := now == left || now != nil && left != nil && now.same(*left) && now.Rotate == left.Rotate
				if name == setfile.About {
					same = d.Description == description && d.AlwaysAsk == alwaysAsk
					d.Description, d.AlwaysAsk = set.Description, set.AlwaysAsk
				}
				if !same || d.put(name, before[name]) != nil || d.set.held[name] {
					return changedMeanwhile(set)
				}
			}
			return nil
		})
		return err
	}
}

// detached returns a copy that does not keep its file's whole text in memory.
func (e *Entry) detached() *Entry {
	if e == nil {
		return nil
	}
	clone := *e
	clone.line, clone.Hosts, clone.Value = nil, nil, secret.New(e.Value.Reveal())
	for _, host := range e.Hosts {
		clone.Hosts = append(clone.Hosts, strings.Clone(host))
	}
	clone.Name, clone.Note, clone.By, clone.Rotate = strings.Clone(e.Name), strings.Clone(e.Note), strings.Clone(e.By), strings.Clone(e.Rotate)
	return &clone
}

func changedMeanwhile(set *Set) error {
	return problem.New(fmt.Sprintf("set %q has changed meanwhile, so nothing was done", set.Name), "look at it again")
}

func (s *Set) readOnly() error {
	return problem.New(fmt.Sprintf("set %q has an older member list in this checkout than hush has seen, so hush writes nothing to it", s.Name),
		"pull or merge the newer one; after a rollback, {} can write your own copy back", problem.InWindow("fix"))
}
