package setfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"hush/vault/identity"
)

const (
	headerTag     = "@hush"
	formatVersion = "1"
	maxGeneration = 1_000_000_000
	maxAncestors  = 256
	maxRetired    = 8

	headerPurpose      = "header"
	appointmentPurpose = "admin"
)

// Header says who holds a set's key. One that was parsed is signed by Signer;
// whether to believe Signer is the caller's question.
type Header struct {
	ID         string
	SetID      string
	Name       string
	Generation int
	KeyID      string
	Members    []Member
	Signer     identity.PublicKey

	ancestors    []string
	removals     []Removal
	appointments []appointment
	retired      []retiredKey
	text         string
}

// Member is someone who holds the set's key.
type Member struct {
	Name    string             `json:"name"`
	Key     identity.PublicKey `json:"key"`
	Admin   bool               `json:"admin"`
	wrapped string
}

// appointment lets a reader who missed some generations believe a new admin.
type appointment struct {
	generation int
	admin, by  identity.PublicKey
	signature  string
}

// Removal is one act of removing a member. A merge tells by it which branch has not heard.
type Removal struct {
	generation int
	recipient  string
	id         string
}

type retiredKey struct{ id, sealed string }

// ValidName reports whether name can be a set's: one safe path segment.
func ValidName(name string) bool { return validLabel(name, alphanumeric+"._-") }

// ValidMemberName reports whether name can be a member's.
func ValidMemberName(name string) bool { return validLabel(name, alphanumeric+"._-@+") }

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func validLabel(name, allowed string) bool {
	return name != "" && len(name) <= maxLabel && strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, allowed) == ""
}

// Follows reports whether h was made from other.
func (h *Header) Follows(other *Header) bool {
	gap := h.Generation - other.Generation
	beyondRecord := len(h.ancestors) == maxAncestors && gap > maxAncestors
	return gap > 0 && (beyondRecord || slices.Contains(h.ancestors, other.ID))
}

// Vouches reports whether one of h's admins signed other, or appointed its
// signer, directly or through others, after h was made.
func (h *Header) Vouches(other *Header) bool {
	admins := map[identity.PublicKey]bool{}
	for _, member := range h.Members {
		admins[member.Key] = member.Admin
	}
	for _, a := range slices.Backward(other.appointments) {
		if !admins[other.Signer] && a.generation > h.Generation && admins[a.by] &&
			a.by.Verify(appointmentPurpose, a.message(h.SetID), decode(nil, a.signature)) {
			admins[a.admin] = true
		}
	}
	return admins[other.Signer]
}

// Member returns the member that id is.
func (h *Header) Member(id *identity.Identity) (Member, bool) {
	if i := slices.IndexFunc(h.Members, func(m Member) bool { return id.Owns(m.Key) }); i >= 0 {
		return h.Members[i], true
	}
	return Member{}, false
}

// Unwrap returns the set's key from id's own copy.
func (h *Header) Unwrap(id *identity.Identity) (*Key, error) {
	member, _ := h.Member(id)
	secret, err := id.Decrypt(decode(nil, member.wrapped))
	if err != nil {
		return nil, errors.New("your copy of the set key does not open")
	}
	key, err := newKey(h.SetID, secret)
	if err == nil && key.ID != h.KeyID {
		return nil, errors.New("your copy of the set key is not the one that the header names")
	}
	return key, err
}

// Retired returns the earlier keys that the current one opens.
func (h *Header) Retired(current *Key) (keys []*Key) {
	for _, retired := range h.retired {
		secret, _ := current.open(retired.label(), retired.sealed)
		if key, err := newKey(h.SetID, []byte(secret)); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (a appointment) message(setID string) []byte {
	return []byte(setID + " " + strconv.Itoa(a.generation) + " " + string(a.admin))
}

func (r retiredKey) label() string { return "retired=" + r.id }

// sign returns the header as a reader will see it.
func (h *Header) sign(admin *identity.Identity) (*Header, error) {
	var text strings.Builder
	text.WriteString(headerTag + " " + formatVersion + field("set", h.SetID) + field("name", h.Name) +
		field("generation", strconv.Itoa(h.Generation)) + field("key", h.KeyID) + field("replaces", h.ancestors...))
	for _, m := range h.Members {
		role := "member"
		if m.Admin {
			role = "admin"
		}
		text.WriteString(field("member", m.Name, role, string(m.Key), m.wrapped))
	}
	for _, r := range h.removals {
		text.WriteString(field("removed", strconv.Itoa(r.generation), r.recipient, r.id))
	}
	for _, a := range h.appointments {
		text.WriteString(field("appointed", strconv.Itoa(a.generation), string(a.admin), string(a.by), a.signature))
	}
	for _, r := range h.retired {
		text.WriteString(field("retired", r.id, r.sealed))
	}
	text.WriteString(field("signer", string(admin.Public())))
	return parseHeader(text.String() + field("signature", encode(admin.Sign(headerPurpose, []byte(text.String())))))
}

func parseHeader(row string) (*Header, error) {
	f := fields{rest: row[len(headerTag)+1:]}
	if version := f.word(); version != formatVersion {
		if number, _ := strconv.Atoi(version); number > 1 {
			return nil, ErrNewer
		}
		f.check("version", false)
	}
	h := &Header{text: row, SetID: f.id("set", longID), Name: f.required("name")}
	f.check("name", ValidName(h.Name))
	h.Generation = f.generation("generation", f.required("generation"))
	h.KeyID = f.id("key", shortID)
	h.ancestors = f.ids("replaces", longID, maxAncestors)
	h.Members = f.members()
	for _, r := range f.records("removed", 3, maxAncestors) {
		f.check("removed", isID(r[2], shortID))
		h.removals = append(h.removals, Removal{f.generation("removed", r[0]), r[1], r[2]})
	}
	for _, r := range f.records("appointed", 4, maxAncestors) {
		h.appointments = append(h.appointments, appointment{f.generation("appointed", r[0]), identity.PublicKey(r[1]), identity.PublicKey(r[2]), r[3]})
	}
	for _, r := range f.records("retired", 2, maxRetired) {
		h.retired = append(h.retired, retiredKey{r[0], r[1]})
	}
	h.Signer = identity.PublicKey(f.required("signer"))
	f.check("signer", slices.ContainsFunc(h.Members, func(m Member) bool { return m.Admin && m.Key == h.Signer }))
	signature := f.required("signature")
	if err := f.end(); err != nil {
		return nil, err
	}
	signed := []byte(strings.TrimSuffix(row, " signature="+signature))
	if !h.Signer.Verify(headerPurpose, signed, decode(nil, signature)) {
		return nil, errors.New("the header was changed outside hush: its signature does not match")
	}
	sum := sha256.Sum256(signed)
	h.ID = hex.EncodeToString(sum[:longID/2])
	return h, nil
}

// members reads a list in which no name or key comes twice, so that a removal is complete.
func (f *fields) members() (members []Member) {
	records := f.records("member", 4, MaxMembers)
	taken := make(map[string]bool, 2*len(records))
	for _, r := range records {
		member := Member{r[0], identity.PublicKey(r[2]), r[1] == "admin", r[3]}
		name, recipient := strings.ToLower(member.Name), member.Key.Recipient()
		f.check("member", ValidMemberName(member.Name) && (member.Admin || r[1] == "member") && printable(r[2]) && !taken[name] && !taken[recipient])
		taken[name], taken[recipient], members = true, true, append(members, member)
	}
	return members
}
