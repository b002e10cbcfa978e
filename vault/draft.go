package vault

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hush/vault/dotenv"
	"hush/vault/hint"
	"hush/vault/hosts"
	"hush/vault/setfile"
)

// Draft is a set being changed. Nothing is saved unless all of it is.
type Draft struct {
	Description string
	AlwaysAsk   bool

	set     *Set
	by      string
	entries map[string]Entry
	touched map[string]bool
}

// Get returns the named entry as the draft has it.
func (d *Draft) Get(name string) (Entry, bool) {
	entry, ok := d.entries[name]
	return entry, ok
}

// Values returns every value in the draft by name.
func (d *Draft) Values() map[string]string {
	values := make(map[string]string, len(d.entries))
	for name, entry := range d.entries {
		values[name] = entry.Value
	}
	return values
}

// Put adds an entry, or replaces the one of its name.
func (d *Draft) Put(entry Entry) (err error) {
	if entry.Hosts, err = hosts.Clean(entry.Hosts); err != nil {
		return err
	}
	old, exists := d.entries[entry.Name]
	if exists && old.Value == entry.Value && old.Plain == entry.Plain && old.Note == entry.Note && slices.Equal(old.Hosts, entry.Hosts) {
		return nil
	}
	if err := entry.check(); err != nil {
		return err
	}
	if slices.ContainsFunc(d.set.Held, func(h Held) bool { return h.Name == entry.Name }) {
		return hint.New(fmt.Sprintf("a pulled change to %s waits for an answer", entry.Name), "open the window with `hush`, press 2, and accept or reject it")
	}
	switch {
	case exists && old.Value == entry.Value:
		entry.At, entry.By, entry.Rotate = old.At, old.By, old.Rotate
	case exists || entry.At.IsZero():
		entry.At, entry.By, entry.Rotate = time.Now(), d.by, ""
	}
	if err := d.touch(entry.Name); err != nil {
		return err
	}
	d.entries[entry.Name] = entry
	return nil
}

// Update changes some fields of an entry, and leaves the rest as they are now.
func (d *Draft) Update(name string, change func(*Entry)) error {
	entry, ok := d.entries[name]
	if !ok {
		return d.missing(name)
	}
	change(&entry)
	if entry.Name != name {
		if _, taken := d.entries[entry.Name]; taken {
			return hint.New(fmt.Sprintf("set %q already has %s", d.set.Name, entry.Name), "pick another name, or delete that secret first")
		}
		if old := d.entries[name]; old.Value != entry.Value {
			entry.At = time.Time{}
		}
		if err := d.Delete(name); err != nil {
			return err
		}
	}
	return d.Put(entry)
}

// Delete removes the named entry.
func (d *Draft) Delete(name string) error {
	if _, ok := d.entries[name]; !ok {
		return d.missing(name)
	}
	delete(d.entries, name)
	return d.touch(name)
}

func (d *Draft) missing(name string) error {
	if err := d.touch(name); err != nil {
		return err
	}
	return NoSecret(name, d.set.Name)
}

func (d *Draft) touch(name string) error {
	if slices.ContainsFunc(d.set.Conflicts, func(c Conflict) bool { return c.Kind == Members || c.Choices[0].line.Name == name }) {
		return d.set.Usable()
	}
	d.touched[name] = true
	return nil
}

func (d *Draft) touchedNames() []string { return slices.Sorted(maps.Keys(d.touched)) }

// CheckName returns why name cannot be a secret's. It never quotes the name,
// which may be a value typed in the wrong place.
func CheckName(name string) error {
	if !dotenv.ValidName(name) {
		return hint.New("that is not a valid name for a secret", "use letters, digits and _, as in STRIPE_SECRET_KEY; a value is never an argument")
	}
	return nil
}

// CheckValue returns why value cannot be stored under name.
func CheckValue(name, value string) error {
	switch {
	case len(value) > setfile.MaxValue:
		return hint.New(fmt.Sprintf("the value of %s is larger than the limit of 1 MiB", name), "store a key to the data, not the data")
	case strings.Contains(value, "\x00"):
		return hint.New(fmt.Sprintf("the value of %s holds a NUL byte, which no environment can carry", name), "store it as base64")
	case strings.Contains(value, "[redacted:") || strings.HasSuffix(value, "••••••"):
		return hint.New(fmt.Sprintf("the value of %s holds a hush marker, not the real value", name), "get the value from where it was issued")
	}
	return nil
}

func (e Entry) check() error {
	if err := CheckName(e.Name); err != nil {
		return err
	}
	if err := checkNote(e.Note); err != nil {
		return err
	}
	if !e.Plain && len(e.Value) >= 8 && strings.Contains(e.Note, e.Value) {
		return hint.New(fmt.Sprintf("the note of %s holds its value", e.Name), "notes are not encrypted: leave the value out")
	}
	return CheckValue(e.Name, e.Value)
}

func checkNote(note string) error {
	if len(note) > setfile.MaxNote {
		return hint.New(fmt.Sprintf("a note or description can have at most %d bytes", setfile.MaxNote), "shorten it")
	}
	return nil
}
