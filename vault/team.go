package vault

import (
	"fmt"
	"slices"
	"strings"

	"hush/vault/identity"
	"hush/vault/problem"
	"hush/vault/setfile"
)

// AddMember gives the key of each set to the owner of a public key. If one set
// refuses, none is changed. A set that has the key already is left as it is.
func (v *Vault) AddMember(name, publicKey string, sets ...*Set) error {
	key, err := identity.ParsePublic(publicKey)
	if err != nil {
		return err
	}
	if !setfile.ValidMemberName(name) {
		return problem.New("that is not a valid name for a member", "use up to 64 letters, digits and . _ - @ +")
	}
	lacking := slices.DeleteFunc(slices.Clone(sets), func(set *Set) bool {
		_, member := set.Member(key)
		return member
	})
	if len(lacking) == 0 {
		lacking = sets // for the error
	}
	for _, set := range lacking {
		// With no action, nothing is logged.
		if err := v.administer(set, "", "", func(o *opened) error { return o.set.hasRoomFor(name, key) }); err != nil {
			return err
		}
	}
	for _, set := range lacking {
		err := v.administer(set, "team add", name, func(o *opened) error {
			if err := o.set.hasRoomFor(name, key); err != nil {
				return err
			}
			return o.saveHeader(o.set.Name, append(slices.Clone(o.set.Members), Member{Name: name, Key: key}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) hasRoomFor(name string, key identity.PublicKey) error {
	if member, ok := s.Member(key); ok {
		return problem.New(fmt.Sprintf("that key is already a member of set %q, as %q", s.Name, member.Name), "nothing needs doing")
	}
	if i, err := s.memberNamed(name); err == nil {
		return problem.New(fmt.Sprintf("set %q already has a member named %q", s.Name, s.Members[i].Name), "pick another name, or remove that member first")
	}
	if len(s.Members) == setfile.MaxMembers {
		return problem.New(fmt.Sprintf("a set can have at most %d members", setfile.MaxMembers), "remove one, or split the set")
	}
	return nil
}

// AddCI adds a member with one new key to the sets, and returns that private
// key for HUSH_IDENTITY. hush keeps no copy of it.
func (v *Vault) AddCI(name string, sets ...*Set) (string, error) {
	id, err := identity.Generate()
	if err == nil {
		err = v.AddMember(name, string(id.Public()), sets...)
	}
	if err != nil {
		return "", err
	}
	return id.Secret(), nil
}

// MakeAdmin lets a member change the member list.
func (v *Vault) MakeAdmin(set *Set, name string) error {
	return v.administer(set, "team admin", name, func(o *opened) error {
		i, err := o.set.memberNamed(name)
		if err != nil || o.set.Members[i].Admin {
			return err
		}
		members := slices.Clone(o.set.Members)
		members[i].Admin = true
		return o.saveHeader(o.set.Name, members)
	})
}

// RemoveMember seals the set under a new key that the member does not get. It
// returns the secrets to rotate, since git history stays readable to them.
func (v *Vault) RemoveMember(set *Set, name string) (rotate []string, err error) {
	err = v.administer(set, "team rm", name, func(o *opened) error {
		i, err := o.set.memberNamed(name)
		if err != nil {
			return err
		}
		gone := o.set.Members[i]
		members := slices.DeleteFunc(slices.Clone(o.set.Members), func(m Member) bool { return m.Key.Recipient() == gone.Key.Recipient() })
		if !slices.ContainsFunc(members, func(m Member) bool { return m.Admin }) {
			return problem.New(fmt.Sprintf("%q is the last admin of set %q", gone.Name, set.Name), "make another first, with {}", problem.Do("team admin", "NAME --set", set.Name))
		}
		if o.id.Owns(gone.Key) {
			return problem.New("you cannot remove yourself, because you would know the new key", "ask another admin to remove you")
		}
		header, err := o.revise(o.set.Name, members)
		if err != nil {
			return err
		}
		// A conflict stays a conflict, so that nobody can put off their removal by making one.
		lines := slices.Clone(o.set.standing.Lines)
		for i, line := range lines {
			if !o.set.standing.Live(line) {
				continue
			}
			marked := *line
			if line.Kind == setfile.Secret && line.Length() > 0 {
				marked.Rotate, rotate = gone.Name, append(rotate, line.Name)
			}
			if lines[i], err = o.seal(marked, o.lazy(line).Reveal()); err != nil {
				return err
			}
		}
		return o.save(setfile.New(header, lines))
	})
	if err != nil {
		return nil, err
	}
	return slices.Compact(rotate), nil
}

// administer is [Vault.change] for what only an admin may do.
func (v *Vault) administer(set *Set, action, what string, do func(*opened) error) error {
	return v.change(set, action, func(o *opened) error {
		if !o.me.Admin {
			return problem.New(fmt.Sprintf("only an admin of set %q can do that", set.Name), "{} lists its admins", problem.Do("team", "--set", set.Name))
		}
		o.event.What = what
		return do(o)
	})
}

func (o *opened) saveHeader(name string, members []Member) error {
	header, err := o.revise(name, members)
	if err != nil {
		return err
	}
	return o.save(setfile.New(header, o.set.standing.Lines))
}

// revise signs the next header, and makes its key the current one.
func (o *opened) revise(name string, members []Member) (*setfile.Header, error) {
	if o.me.Key != o.id.Public() {
		return nil, problem.New(fmt.Sprintf("set %q lists your public key with a mistake in it", o.set.Name), "have another admin remove you and add you again")
	}
	header, key, err := setfile.Revise(o.set.standing.Headers, o.keys, name, members, o.id)
	if err == nil {
		o.keys = append([]*setfile.Key{key}, o.keys...)
	}
	return header, err
}

// MemberNamed returns the member who has that name or public key.
func (s *Set) MemberNamed(name string) (Member, bool) {
	i, err := s.memberNamed(name)
	if err != nil {
		return Member{}, false
	}
	return s.Members[i], true
}

func (s *Set) memberNamed(name string) (int, error) {
	i := slices.IndexFunc(s.Members, func(m Member) bool { return strings.EqualFold(m.Name, name) || string(m.Key) == name })
	if i < 0 {
		return 0, problem.New(fmt.Sprintf("set %q has no member named %q", s.Name, name), "{} lists them", problem.Do("team", "--set", s.Name))
	}
	return i, nil
}
