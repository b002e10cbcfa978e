package vault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hush/vault/hosts"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
	"hush/vault/varname"
)

// Draft is a set being changed. Nothing is saved unless all of it is.
type Draft struct {
	Description string
	AlwaysAsk   bool

	set   *Set
	by    string
	value func(*setfile.Line) secret.Value
	// changes has nil for a name that is deleted, and for the set's own line.
	changes map[string]*Entry
}

func (o *opened) draft() (*Draft, error) {
	_, err := o.entries()
	return &Draft{o.set.Description, o.set.AlwaysAsk, o.set, o.me.Name, o.lazy, map[string]*Entry{}}, err
}

// Get returns the named entry as the draft has it.
func (d *Draft) Get(name string) (Entry, bool) {
	entry, changed := d.changes[name]
	if !changed {
		entry = d.stored(name)
	}
	if entry == nil {
		return Entry{}, false
	}
	return *entry, true
}

func (d *Draft) stored(name string) *Entry {
	if stored, ok := d.set.Secret(name); ok {
		return &Entry{stored, d.value(stored.line)}
	}
	return nil
}

// Values returns every value in the draft by name.
func (d *Draft) Values() map[string]string {
	values := make(map[string]string, len(d.set.Secrets))
	for _, secret := range d.set.Secrets {
		values[secret.Name] = d.value(secret.line).Reveal()
	}
	for name, entry := range d.changes {
		delete(values, name)
		if entry != nil {
			values[name] = entry.Value.Reveal()
		}
	}
	return values
}

// Put adds an entry, or replaces the one of its name.
func (d *Draft) Put(entry Entry) (err error) {
	if entry.Hosts, err = hosts.Clean(entry.Hosts); err != nil {
		return err
	}
	old, exists := d.Get(entry.Name)
	if exists && old.same(entry) {
		return nil
	}
	if err := entry.check(); err != nil {
		return err
	}
	if d.set.held[entry.Name] {
		return waitsForAnswer(fmt.Sprintf("a pulled change to %s waits for an answer", entry.Name))
	}
	switch {
	case exists && old.Value.Equal(entry.Value):
		entry.At, entry.By, entry.Rotate = old.At, old.By, old.Rotate
	case exists || entry.At.IsZero():
		// A mark stays only if it came with the new value.
		entry.At, entry.By = time.Now(), d.by
		if entry.line != nil && entry.line == old.line {
			entry.Rotate = ""
		}
	}
	return d.put(entry.Name, &entry)
}

// Update changes some fields of an entry, and leaves the rest as they are now.
func (d *Draft) Update(name string, change func(*Entry)) error {
	old, ok := d.Get(name)
	if !ok {
		return d.missing(name)
	}
	entry := old
	change(&entry)
	if entry.Name != name {
		if _, taken := d.Get(entry.Name); taken {
			return problem.New(fmt.Sprintf("set %q already has %s", d.set.Name, entry.Name), "pick another name, or delete that secret first")
		}
		if !old.Value.Equal(entry.Value) {
			entry.At, entry.Rotate = time.Time{}, ""
		}
		if err := d.Delete(name); err != nil {
			return err
		}
	}
	return d.Put(entry)
}

// Delete removes the named entry.
func (d *Draft) Delete(name string) error {
	if _, ok := d.Get(name); !ok {
		return d.missing(name)
	}
	return d.put(name, nil)
}

func (d *Draft) missing(name string) error {
	return cmp.Or(d.conflict(name), NoSecret(name, d.set.Name))
}

func (d *Draft) put(name string, entry *Entry) error {
	err := d.conflict(name)
	if err == nil {
		d.changes[name] = entry
	}
	return err
}

func (d *Draft) conflict(name string) error {
	if slices.ContainsFunc(d.set.Conflicts, func(c Conflict) bool { return c.Choices[0].line.Name == name }) {
		return d.set.Usable()
	}
	return nil
}

// rewrite makes a new version of what the set shows for name.
func (d *Draft) rewrite(name string) { d.changes[name] = d.stored(name) }

// line returns what the file should hold for name, before it has a version.
func (d *Draft) line(name string) (line setfile.Line, value string) {
	line = setfile.Line{Name: name, Kind: setfile.Deleted, At: time.Now(), By: d.by}
	if name == setfile.About {
		line.Kind, line.Note = setfile.Normal, d.Description
		if d.AlwaysAsk {
			line.Kind = setfile.AlwaysAsk
		}
	} else if entry := d.changes[name]; entry != nil {
		line = setfile.Line{Name: name, Kind: setfile.Secret, At: entry.At, By: cmp.Or(entry.By, d.by), Hosts: entry.Hosts, Note: entry.Note, Rotate: entry.Rotate}
		value = entry.Value.Reveal()
		if entry.Plain {
			line.Kind = setfile.Plain
		}
	}
	return line, value
}

// CheckName returns why name cannot be a secret's. It never quotes the name,
// which may be a value typed in the wrong place.
func CheckName(name string) error {
	if !varname.Valid(name) {
		return problem.New("that is not a valid name for a secret", "use letters, digits and _, as in STRIPE_SECRET_KEY")
	}
	return nil
}

// CheckValue returns why value cannot be stored under name.
func CheckValue(name, value string) error {
	switch {
	case len(value) > setfile.MaxValue:
		return problem.New(fmt.Sprintf("the value of %s is larger than the limit of 1 MiB", name), "store a key to the data, not the data")
	case strings.Contains(value, "\x00"):
		return problem.New(fmt.Sprintf("the value of %s holds a NUL byte, which no environment can carry", name), "store it as base64")
	case strings.Contains(value, "[redacted:") || strings.HasSuffix(value, "••••••"):
		return problem.New(fmt.Sprintf("the value of %s holds a hush marker, not the real value", name), "get the value from where it was issued")
	}
	return nil
}

func (e Entry) same(other Entry) bool {
	return e.Name == other.Name && e.Value.Equal(other.Value) && e.Plain == other.Plain && e.Note == other.Note && slices.Equal(e.Hosts, other.Hosts)
}

func (e Entry) check() error {
	if err := CheckName(e.Name); err != nil {
		return err
	}
	if err := CheckNote(e.Note); err != nil {
		return err
	}
	if !e.Plain && e.Value.Len() >= 8 && strings.Contains(e.Note, e.Value.Reveal()) {
		return problem.New(fmt.Sprintf("the note of %s holds its value", e.Name), "notes are not encrypted: leave the value out")
	}
	return CheckValue(e.Name, e.Value.Reveal())
}

// CheckNote returns why a note or description cannot be stored, if it cannot.
func CheckNote(note string) error {
	if len(note) > setfile.MaxNote {
		return problem.New(fmt.Sprintf("a note or description can have at most %d bytes", setfile.MaxNote), "shorten it")
	}
	return nil
}
