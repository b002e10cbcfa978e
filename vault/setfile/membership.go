package setfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/vault/identity"
)

// Create starts a set with owner as its one member.
func Create(name, ownerName string, owner *identity.Identity) (*Header, *Key, error) {
	header := &Header{SetID: randomID(longID), Name: name, Generation: 1}
	key, err := generateKey(header.SetID)
	if err != nil {
		return nil, nil, err
	}
	if err := header.wrap(key, []Member{{Name: ownerName, Key: owner.Public(), Admin: true}}, true); err != nil {
		return nil, nil, err
	}
	header, err = header.sign(owner)
	return header, key, err
}

// Revise returns the header that follows heads, with this name and these
// members. keys are those that admin holds, the first head's own first. The
// key is replaced if anyone leaves, or if heads disagree on it.
func Revise(heads []*Header, keys []*Key, name string, members []Member, admin *identity.Identity) (*Header, *Key, error) {
	next := &Header{SetID: heads[0].SetID, Name: name}
	var inherited []string
	rekey := false
	for _, head := range heads {
		next.Generation = max(next.Generation, head.Generation+1)
		next.ancestors, inherited = append(next.ancestors, head.ID), append(inherited, head.ancestors...)
		next.removals, next.appointments = append(next.removals, head.removals...), append(next.appointments, head.appointments...)
	}
	for _, head := range heads {
		removed := head.Missed(heads)
		rekey = rekey || head.KeyID != heads[0].KeyID || len(removed) > 0
		for _, member := range head.Members {
			if recipient := member.Key.Recipient(); !holds(members, recipient) && !removes(removed, member) {
				rekey, next.removals = true, append(next.removals, Removal{next.Generation, recipient, randomID(shortID)})
			}
		}
	}
	next.ancestors = newest(maxAncestors, append(next.ancestors, inherited...))
	slices.SortStableFunc(next.removals, func(a, b Removal) int { return cmp.Compare(b.generation, a.generation) })
	next.removals = newest(maxAncestors, next.removals)
	next.appoint(heads, members, admin)

	key, retired := keys[0], keys[1:]
	if rekey {
		fresh, err := generateKey(next.SetID)
		if err != nil {
			return nil, nil, err
		}
		key, retired = fresh, keys
	}
	next.retire(key, retired)
	if err := next.wrap(key, members, rekey); err != nil {
		return nil, nil, err
	}
	next, err := next.sign(admin)
	return next, key, err
}

// Missed returns the removals in heads that h has not heard of. Whoever they
// removed may have gone on writing on h's branch.
func (h *Header) Missed(heads []*Header) (missed []Removal) {
	known := make(map[Removal]bool, len(h.removals))
	for _, r := range h.removals {
		known[r] = true
	}
	for _, head := range heads {
		for _, r := range head.removals {
			if !known[r] {
				known[r], missed = true, append(missed, r)
			}
		}
	}
	return missed
}

func removes(removals []Removal, member Member) bool {
	recipient := member.Key.Recipient()
	return slices.ContainsFunc(removals, func(r Removal) bool { return r.recipient == recipient })
}

// Join returns everyone in heads whom no other branch has removed.
func Join(heads []*Header) (members []Member) {
	for _, head := range heads {
		removed := head.Missed(heads)
		for _, member := range head.Members {
			recipient := member.Key.Recipient()
			if removes(removed, member) {
				continue
			}
			if i := slices.IndexFunc(members, func(m Member) bool { return m.Key.Recipient() == recipient }); i >= 0 {
				members[i].Admin = members[i].Admin || member.Admin
				continue
			}
			for n, name := 2, member.Name; slices.ContainsFunc(members, func(m Member) bool { return strings.EqualFold(m.Name, member.Name) }); n++ {
				member.Name = fmt.Sprintf("%.56s-%d", name, n)
			}
			members = append(members, member)
		}
	}
	return members
}

func holds(members []Member, recipient string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return m.Key.Recipient() == recipient })
}

// appoint records each admin who is new to one of heads. The newest come first.
func (h *Header) appoint(heads []*Header, members []Member, by *identity.Identity) {
	for _, member := range members {
		isNew := slices.ContainsFunc(heads, func(head *Header) bool {
			return !slices.ContainsFunc(head.Members, func(m Member) bool { return m.Admin && m.Key == member.Key })
		})
		if member.Admin && isNew {
			a := appointment{generation: h.Generation, admin: member.Key, by: by.Public()}
			a.signature = encode(by.Sign(appointmentPurpose, a.message(h.SetID)))
			h.appointments = append(h.appointments, a)
		}
	}
	slices.SortStableFunc(h.appointments, func(a, b appointment) int { return cmp.Compare(b.generation, a.generation) })
	h.appointments = newest(maxAncestors, h.appointments)
}

// retire keeps earlier keys under the current one, so that a line merged from
// an older branch can still be shown and picked.
func (h *Header) retire(current *Key, earlier []*Key) {
	for _, key := range earlier {
		known := key.ID == current.ID || slices.ContainsFunc(h.retired, func(r retiredKey) bool { return r.id == key.ID })
		if !known && len(h.retired) < maxRetired {
			retired := retiredKey{id: key.ID}
			retired.sealed = current.seal(retired.label(), key.secret)
			h.retired = append(h.retired, retired)
		}
	}
}

func (h *Header) wrap(key *Key, members []Member, fresh bool) error {
	h.KeyID, h.Members = key.ID, slices.Clone(members)
	for i, member := range h.Members {
		if fresh || member.wrapped == "" {
			wrapped, err := member.Key.Encrypt(key.secret)
			if err != nil {
				return fmt.Errorf("wrapping the set key for %s: %w", member.Name, err)
			}
			h.Members[i].wrapped = encode(wrapped)
		}
	}
	return nil
}
