package vault

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"hush/vault/keystore"
	"hush/vault/setfile"
)

// assume returns what test says of the lines' values. A snapshot needs no key,
// but two questions do: whether two lines agree, and whether a pulled address
// carries its own credential. While the key would need a prompt the answer is
// taken to be yes, and [opened.confirm] asks again before any value is given.
func (s *Set) assume(test func(values []string) bool, lines ...*setfile.Line) bool {
	if s.peek == nil {
		return false
	}
	values := make([]string, len(lines))
	for i, line := range lines {
		var err error
		values[i], err = s.peek(line)
		if errors.Is(err, keystore.ErrLocked) {
			s.assumed = true
			return true
		} else if err != nil {
			return false
		}
	}
	return test(values)
}

func allEqual(values []string) bool { return len(slices.Compact(values)) == 1 }

// peeker returns a function that opens set's lines if that needs no prompt.
func (v *Vault) peeker(set *Set) func(*setfile.Line) (string, error) {
	o := &opened{vault: v, set: set}
	unwrap := sync.OnceValue(func() (err error) {
		if !v.Keys.Unprompted() {
			return keystore.ErrLocked
		}
		if o.id, err = v.Keys.Identity(); err != nil {
			return err
		}
		return o.unwrap()
	})
	return func(line *setfile.Line) (string, error) {
		if err := unwrap(); err != nil {
			return "", err
		}
		return o.value(line)
	}
}

// blank returns the set as yet unread, to be read with the key at hand.
func (o *opened) blank() *Set {
	return &Set{Name: o.set.Name, Shared: o.set.Shared, trusted: o.set.trusted, peek: o.value, earlier: o.set.earlier}
}

// confirm refuses a snapshot that was read on an assumption that is wrong.
func (o *opened) confirm() error {
	if !o.set.assumed {
		return nil
	}
	sure := o.blank()
	sure.read(o.set.file, o.set.standing.Headers...)
	if len(sure.Conflicts) > len(o.set.Conflicts) {
		return sure.Usable()
	}
	for _, held := range sure.Held {
		if !o.set.held[held.line.Name] {
			return waitsForAnswer(fmt.Sprintf("a pulled change to set %q %s", sure.Name, held.Change))
		}
	}
	return nil
}
