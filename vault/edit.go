package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hush/vault/audit"
	"hush/vault/hint"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

const mergeRule = "sets/*.hush merge=union text eol=lf"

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
		fresh, err := v.Reload(set)
		switch {
		case err != nil:
			return err
		case fresh.Err != nil:
			return fresh.Err
		case fresh.ReadOnly:
			return hint.New(fmt.Sprintf("set %q has an older member list in this checkout than hush has seen, so hush writes nothing to it", fresh.Name),
				"pull or merge the newer one; after a rollback, write your own copy back in the window")
		}
		o, err := v.openAs(fresh, id)
		if err != nil {
			return err
		}
		o.event = audit.Event{Action: action, Set: fresh.Name, Project: fresh.Repo.ID}
		if err := do(o); err != nil {
			return err
		}
		v.Prune()
		if o.event.Action != "" {
			v.Record(o.event)
		}
		return nil
	})
}

func (o *opened) draft() (*Draft, error) {
	entries, err := o.entries()
	draft := &Draft{
		Description: o.set.Description, AlwaysAsk: o.set.AlwaysAsk,
		set: o.set, by: o.me.Name, entries: make(map[string]Entry, len(entries)), touched: map[string]bool{},
	}
	for _, entry := range entries {
		draft.entries[entry.Name] = entry
	}
	return draft, err
}

// commit seals what the draft touched, and saves it.
func (o *opened) commit(draft *Draft) (change Change, err error) {
	if draft.Description != o.set.Description || draft.AlwaysAsk != o.set.AlwaysAsk {
		if err := errors.Join(checkNote(draft.Description), draft.touch(setfile.About)); err != nil {
			return change, err
		}
	}
	before, err := o.draft()
	if err != nil {
		return change, err
	}
	standing := o.set.standingByName()
	var lines []*setfile.Line
	for _, name := range draft.touchedNames() {
		_, had := before.entries[name]
		_, has := draft.entries[name]
		switch {
		case name == setfile.About:
		case had && has:
			change.Changed = append(change.Changed, name)
		case has:
			change.Added = append(change.Added, name)
		case had:
			change.Removed = append(change.Removed, name)
		}
		line, value := draft.line(name)
		line.Succeed(standing[name]...)
		sealed, err := o.keys[0].Seal(line, value)
		if err != nil {
			return change, err
		}
		lines = append(lines, sealed)
	}
	change.Undo = o.vault.undoer(o.set, before, lines)
	if len(lines) == 0 {
		return change, nil
	}
	if o.set.Shared && !o.set.Pinned {
		change.Notices = o.set.pinNotices()
	}
	o.describe(change)
	return change, o.save(o.set.heads[0], lines)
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

// line returns what the file should hold for name, before it has a version.
func (d *Draft) line(name string) (line setfile.Line, value string) {
	line = setfile.Line{Name: name, Kind: setfile.Deleted, At: time.Now(), By: d.by}
	if name == setfile.About {
		line.Kind, line.Note = setfile.Normal, d.Description
		if d.AlwaysAsk {
			line.Kind = setfile.AlwaysAsk
		}
	} else if entry, ok := d.entries[name]; ok {
		line = setfile.Line{Name: name, Kind: setfile.Secret, At: entry.At, By: entry.By, Hosts: entry.Hosts, Note: entry.Note, Rotate: entry.Rotate}
		if value = entry.Value; entry.Plain {
			line.Kind = setfile.Plain
		}
	}
	return line, value
}

func (v *Vault) undoer(set *Set, before *Draft, written []*setfile.Line) func() error {
	// Only what changed is kept, so that an undo offer does not hold the whole set in memory.
	earlier := map[string]Entry{}
	for _, line := range written {
		if entry, ok := before.entries[line.Name]; ok {
			earlier[line.Name] = entry
		}
	}
	description, alwaysAsk := before.Description, before.AlwaysAsk
	return func() error {
		_, err := v.Edit(set, func(d *Draft) error {
			standing := d.set.standingByName()
			for _, line := range written {
				if now := standing[line.Name]; len(now) != 1 || now[0].Version != line.Version {
					return changedMeanwhile(set)
				}
				d.touched[line.Name] = true
				if entry, ok := earlier[line.Name]; ok {
					d.entries[line.Name] = entry
				} else if delete(d.entries, line.Name); line.Name == setfile.About {
					d.Description, d.AlwaysAsk = description, alwaysAsk
				}
			}
			return nil
		})
		return err
	}
}

func (s *Set) standingByName() map[string][]*setfile.Line {
	standing := make(map[string][]*setfile.Line, len(s.standing))
	for _, lines := range s.standing {
		standing[lines[0].Name] = lines
	}
	return standing
}

// save writes the set under header, with lines in place of those of the same
// names. The values that go are in the history first.
func (o *opened) save(header *setfile.Header, lines []*setfile.Line) error {
	if err := o.keepValues(o.outgoing(lines)); err != nil {
		return err
	}
	file := withLines(&setfile.File{Headers: []*setfile.Header{header}, Lines: slices.Concat(o.set.standing...)}, lines...)
	data := file.Bytes()
	if len(data) > setfile.MaxFile {
		return hint.New(fmt.Sprintf("set %q would pass the limit of %d MiB", o.set.Name, setfile.MaxFile>>20), "split it into several sets")
	}
	saved := &Set{Shared: o.set.Shared, Repo: o.set.Repo, Path: filepath.Join(filepath.Dir(o.set.Path), header.Name+extension)}
	if !saved.Shared {
		return safefile.Write(saved.Path, data)
	}
	if err := writeShared(saved.Repo, saved.Path, data); err != nil {
		return err
	}
	if o.set.trusted != nil {
		// The person's own change needs no yes; one that was only sealed anew still does.
		saved.trusted = withLines(o.set.trusted, o.ownLines(lines)...)
	}
	saved.read(file, file.Headers)
	o.set = saved
	o.vault.skip(o.remember())
	return nil
}

// ownLines returns the lines that are new versions.
func (o *opened) ownLines(lines []*setfile.Line) []*setfile.Line {
	standing := o.set.standingByName()
	return slices.DeleteFunc(slices.Clone(lines), func(line *setfile.Line) bool {
		return slices.ContainsFunc(standing[line.Name], func(old *setfile.Line) bool { return old.Version == line.Version })
	})
}

// outgoing returns the lines, in the file or the trusted copy, whose value the new ones end.
func (o *opened) outgoing(lines []*setfile.Line) (gone []*setfile.Line) {
	standing, seen := o.set.standingByName(), o.set.seenLines()
	for _, line := range o.ownLines(lines) {
		earlier := standing[line.Name]
		if trusted := seen[line.Name]; trusted != nil && !slices.ContainsFunc(earlier, func(l *setfile.Line) bool { return l.Version == trusted.Version }) {
			earlier = append(earlier, trusted)
		}
		value, _ := o.value(line)
		for _, old := range earlier {
			if was, err := o.value(old); err == nil && was != value {
				gone = append(gone, old)
			}
		}
	}
	return gone
}

// writeShared writes a set into a repository, beside the rule that merges it.
func writeShared(repo Repo, path string, data []byte) error {
	if err := repo.check(); err != nil {
		return err
	}
	attributes := filepath.Join(repo.Dir, ".hush", ".gitattributes")
	rules, err := safefile.Read(attributes, 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !strings.Contains(string(rules), mergeRule) {
		text := strings.TrimLeft(strings.TrimRight(string(rules), "\n")+"\n"+mergeRule+"\n", "\n")
		if err := safefile.WriteMode(attributes, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return safefile.WriteMode(path, data, 0o644)
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hint.With(fmt.Errorf("could not remove %s: %w", path, err), "check that the folder can be written")
	}
	return nil
}

func changedMeanwhile(set *Set) error {
	return hint.New(fmt.Sprintf("set %q has changed meanwhile, so nothing was done", set.Name), "look at it again")
}
