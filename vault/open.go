package vault

import (
	"errors"
	"fmt"
	"slices"

	"hush/vault/audit"
	"hush/vault/hint"
	"hush/vault/identity"
	"hush/vault/keystore"
	"hush/vault/setfile"
)

// ErrNotMember is wrapped by the error for a set that this key does not open.
var ErrNotMember = errors.New("your key is not a member")

// opened is a set whose lines have been authenticated.
type opened struct {
	vault  *Vault
	set    *Set
	id     *identity.Identity
	me     Member
	keys   []*setfile.Key // the current one first
	values map[*setfile.Line]string
	event  audit.Event // what a change will record
}

// Entries returns the set's secrets with their values, exactly as the snapshot shows them.
func (v *Vault) Entries(set *Set) ([]Entry, error) {
	o, err := v.open(set)
	if err != nil {
		return nil, err
	}
	if set.behindTrusted() {
		v.skip(v.refresh(set))
	}
	if err := set.Usable(); err != nil {
		return nil, err
	}
	return o.entries()
}

// Value returns one secret's value.
func (v *Vault) Value(set *Set, name string) (string, error) {
	secret, ok := set.Secret(name)
	if !ok && set.Err == nil {
		return "", NoSecret(name, set.Name)
	}
	o, err := v.open(set)
	if err != nil {
		return "", err
	}
	return o.value(secret.line)
}

func (v *Vault) open(set *Set) (*opened, error) {
	id, err := v.identityFor(set)
	if err != nil {
		return nil, err
	}
	return v.openAs(set, id)
}

func (v *Vault) identityFor(set *Set) (*identity.Identity, error) {
	if set.Err != nil {
		return nil, set.Err
	}
	id, err := v.Keys.Identity()
	if errors.Is(err, keystore.ErrAbsent) && set.Shared {
		return nil, set.notMember()
	}
	return id, err
}

func (v *Vault) openAs(set *Set, id *identity.Identity) (*opened, error) {
	o := &opened{vault: v, set: set, id: id, values: make(map[*setfile.Line]string, len(set.file.Lines))}
	var member bool
	if o.me, member = set.heads[0].Member(id); !member {
		return nil, set.notMember()
	}
	if err := o.unwrap(); err != nil {
		return nil, set.damaged(err)
	}
	// Every live line is checked, since even a replaced one has a say in what stands.
	live := set.liveKeys()
	for _, line := range set.file.Lines {
		if slices.Contains(live, line.KeyID) && o.key(line.KeyID) != nil {
			if _, err := o.value(line); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

func (o *opened) unwrap() error {
	headers := slices.Clone(o.set.heads)
	if o.set.trusted != nil {
		headers = append(headers, o.set.trusted.Headers...)
	}
	for _, header := range headers {
		if _, member := header.Member(o.id); member && o.key(header.KeyID) == nil {
			key, err := header.Unwrap(o.id)
			if err != nil {
				return err
			}
			o.keys = append(append(o.keys, key), header.Retired(key)...)
		}
	}
	return nil
}

func (o *opened) key(id string) *setfile.Key {
	if i := slices.IndexFunc(o.keys, func(key *setfile.Key) bool { return key.ID == id }); i >= 0 {
		return o.keys[i]
	}
	return nil
}

func (o *opened) value(line *setfile.Line) (string, error) {
	if value, ok := o.values[line]; ok {
		return value, nil
	}
	key := o.key(line.KeyID)
	if key == nil {
		return "", hint.New(fmt.Sprintf("this version of %s is sealed under a key that set %q does not have", line.Name, o.set.Name),
			"drop it, and add the value again")
	}
	value, err := key.Open(line)
	if err != nil {
		return "", o.set.damaged(err)
	}
	o.values[line] = value
	return value, nil
}

func (o *opened) entries() ([]Entry, error) {
	entries := make([]Entry, len(o.set.Secrets))
	for i, secret := range o.set.Secrets {
		value, err := o.value(secret.line)
		if err != nil {
			return nil, err
		}
		entries[i] = Entry{secret, value}
	}
	return entries, nil
}

// reseal returns lines under the current key, as the same versions.
func (o *opened) reseal(lines []*setfile.Line) ([]*setfile.Line, error) {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if line.KeyID == o.keys[0].ID {
			continue
		}
		value, err := o.value(line)
		if err == nil {
			lines[i], err = o.keys[0].Seal(*line, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func (s *Set) notMember() error {
	next := "it was made with another key: check HUSH_IDENTITY and HUSH_HOME, or run `hush restore` with your backup"
	if s.Shared {
		next = JoinSteps(s.Name)
	}
	return hint.With(fmt.Errorf("cannot open set %q: %w of it", s.Name, ErrNotMember), next)
}

// JoinSteps says how to become a member of a shared set.
func JoinSteps(set string) string {
	return fmt.Sprintf("to join, send the output of `hush key show` to an admin, who runs `hush team add NAME PUBKEY --set %s` and pushes; then pull and run `hush use %[1]s`", set)
}
