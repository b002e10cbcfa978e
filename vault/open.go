package vault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"hush/vault/audit"
	"hush/vault/identity"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// ErrNotMember is wrapped by the error for a set that this key does not open.
var ErrNotMember = errors.New("your key is not a member")

// opened is a set whose lines have been authenticated.
type opened struct {
	vault *Vault
	set   *Set
	id    *identity.Identity
	me    Member
	keys  []*setfile.Key  // the current one first
	kept  map[string]bool // versions that have gone to the history
	event audit.Event     // what a change will record
	// texts, unless it is nil, keeps the values that authentication has decrypted.
	texts map[*setfile.Line]string
}

// Entries returns the set's secrets, exactly as the snapshot shows them. Each value is decrypted when it is revealed.
func (v *Vault) Entries(set *Set) ([]Entry, error) { return v.entries(set, v.open) }

// Decrypted is [Vault.Entries], but faster for a caller that will reveal every value.
func (v *Vault) Decrypted(set *Set) ([]Entry, error) { return v.entries(set, v.decrypt) }

func (v *Vault) entries(set *Set, open func(*Set) (*opened, error)) ([]Entry, error) {
	if set.Err != nil || set.split() {
		return nil, set.Usable()
	}
	o, err := open(set)
	if err != nil {
		return nil, err
	}
	v.catchUp(set)
	v.Prune()
	if err := set.Usable(); err != nil {
		return nil, err
	}
	v.noteBehindTold(set)
	return o.entries()
}

// Candidates returns the set's secrets for a search or for masking. Unlike
// [Vault.Entries] it takes a set in conflict, and adds every other version that
// may be in use: in a conflict, held for a yes, or newer than this checkout's.
func (v *Vault) Candidates(set *Set) (entries []Entry, err error) {
	if set.assumed {
		if set, err = v.Reload(set); err != nil {
			return nil, err
		}
	}
	o, err := v.decrypt(set)
	if err != nil {
		return nil, err
	}
	v.catchUp(set)
	if entries, err = o.entries(); err != nil {
		return nil, err
	}
	for _, line := range slices.Concat(set.standing.Lines, set.newer) {
		if shown, _ := set.Secret(line.Name); line.Kind != setfile.Secret || shown.line == line {
			continue
		}
		if value, err := o.value(line); err == nil {
			entries = append(entries, Entry{secretOf(line), secret.New(value)})
		}
	}
	return entries, nil
}

// Value returns one secret's value.
func (v *Vault) Value(set *Set, name string) (secret.Value, error) {
	stored, ok := set.Secret(name)
	if !ok && set.Err == nil {
		return secret.Value{}, NoSecret(name, set.Name)
	}
	return v.ChoiceValue(set, Choice{Secret: stored})
}

func (v *Vault) open(set *Set) (*opened, error) {
	id, err := v.identityFor(set)
	if err != nil {
		return nil, err
	}
	return v.openAs(set, id)
}

func (v *Vault) decrypt(set *Set) (*opened, error) {
	id, err := v.identityFor(set)
	if err != nil {
		return nil, err
	}
	return (&opened{vault: v, set: set, id: id, texts: make(map[*setfile.Line]string, len(set.Secrets))}).authenticate()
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
	return (&opened{vault: v, set: set, id: id, kept: map[string]bool{}}).authenticate()
}

func (o *opened) authenticate() (_ *opened, err error) {
	set, member := o.set, false
	o.me, member = set.header().Member(o.id)
	if !member {
		return nil, set.notMember()
	}
	if err := o.vault.checkOrigin(set); err != nil {
		return nil, err
	}
	if err := o.unwrap(); err != nil {
		return nil, set.damaged(err)
	}
	// Every live line is checked, since even a replaced one has a say in what stands.
	for _, line := range set.file.Lines {
		switch key := o.key(line.KeyID); {
		case key == nil || !set.standing.Live(line):
		case o.texts == nil:
			err = key.Check(line)
		default:
			o.texts[line], err = key.Open(line)
		}
		if err != nil {
			return nil, set.damaged(err)
		}
	}
	return o, cmp.Or(o.checkVersions(), o.confirm())
}

// checkVersions refuses a new value under a version that has been seen with
// another, which would slip past the question that a new version raises.
func (o *opened) checkVersions() error {
	for name, seen := range o.set.seenLines() {
		for _, line := range o.set.standing.Named(name) {
			if line.Version != seen.Version || line.Equal(seen) || !o.set.standing.Live(line) {
				continue
			}
			now, _ := o.value(line)
			if was, err := o.value(seen); err == nil && was != now {
				return o.set.damaged(fmt.Errorf("the line for %s was changed outside hush", name))
			}
		}
	}
	return nil
}

func (o *opened) unwrap() error {
	headers := slices.Clone(o.set.standing.Headers)
	if o.set.trusted != nil {
		headers = append(headers, o.set.trusted.Headers...)
	}
	// The headers' own keys come first, since the next header retires only so many.
	var retired []*setfile.Key
	for _, header := range headers {
		if _, member := header.Member(o.id); member && o.key(header.KeyID) == nil {
			key, err := header.Unwrap(o.id)
			if err != nil {
				return err
			}
			o.keys, retired = append(o.keys, key), append(retired, header.Retired(key)...)
		}
	}
	o.keys = append(o.keys, retired...)
	return nil
}

func (o *opened) key(id string) *setfile.Key {
	if i := slices.IndexFunc(o.keys, func(key *setfile.Key) bool { return key.ID == id }); i >= 0 {
		return o.keys[i]
	}
	return nil
}

func (o *opened) value(line *setfile.Line) (string, error) {
	key := o.key(line.KeyID)
	if key == nil {
		return "", problem.New(fmt.Sprintf("this version of %s is sealed under a key that set %q does not have", line.Name, o.set.Name),
			"drop it, and add the value again")
	}
	value, err := key.Open(line)
	if err != nil {
		return "", o.set.damaged(err)
	}
	return value, nil
}

func (o *opened) entries() ([]Entry, error) {
	entries := make([]Entry, len(o.set.Secrets))
	for i, stored := range o.set.Secrets {
		// A line of the trusted copy, shown in place of a held one, has yet to be checked.
		if o.set.held[stored.Name] {
			if _, err := o.value(stored.line); err != nil {
				return nil, err
			}
		}
		entries[i] = Entry{stored, o.lazy(stored.line)}
	}
	return entries, nil
}

// sealedValue is an authenticated line's value, which is decrypted when it is first revealed.
type sealedValue struct {
	key  *setfile.Key
	line *setfile.Line
	once sync.Once
	text string
}

func (s *sealedValue) reveal() string {
	s.once.Do(func() { s.text, _ = s.key.Open(s.line) }) // it has opened before
	return s.text
}

func (o *opened) lazy(line *setfile.Line) secret.Value {
	if text, decrypted := o.texts[line]; decrypted {
		return secret.New(text)
	}
	return secret.Lazy(line.Length(), (&sealedValue{key: o.key(line.KeyID), line: line}).reveal)
}

// reseal returns lines under the current key, as the same versions. It leaves
// out those that do not open.
func (o *opened) reseal(lines ...*setfile.Line) (sealed []*setfile.Line, err error) {
	for _, line := range lines {
		value, closed := o.value(line)
		if closed != nil {
			continue
		}
		if line.KeyID != o.keys[0].ID {
			if line, err = o.seal(exposed(*line), value); err != nil {
				return nil, err
			}
		}
		sealed = append(sealed, line)
	}
	return sealed, nil
}

// exposed marks a line that was sealed under a retired key as one to rotate.
func exposed(line setfile.Line) setfile.Line {
	if line.Kind == setfile.Secret && line.Length() > 0 && line.Rotate == "" {
		line.Rotate = "a removed member"
	}
	return line
}

func (o *opened) seal(line setfile.Line, value string) (*setfile.Line, error) {
	return o.keys[0].Seal(line, value)
}

func (s *Set) notMember() error {
	next := problem.Next("it was made with another key: check HUSH_IDENTITY and HUSH_HOME, or bring back your backup with {}", problem.Do("restore", "FILE"))
	if s.Shared {
		next = JoinSteps(s.Name)
	}
	return next.For(fmt.Errorf("cannot open set %q: %w of it", s.Name, ErrNotMember))
}

// JoinSteps says how to become a member of a shared set.
func JoinSteps(set string) problem.Step {
	return problem.Next("to join, send the key that {} shows to an admin, who adds it with {} and pushes; then pull; "+
		"if you were a member and have lost your key, {} brings it back",
		problem.Do("key show"), problem.Do("team add", "NAME PUBKEY --set", set), problem.Do("restore", "FILE"))
}
