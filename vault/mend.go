package vault

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"hush/vault/identity"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// damagedCopy returns the library's file for the backup's set, if this home's key does not open it.
func (v *Vault) damagedCopy(library []*Set, backedUp *Set, id *identity.Identity) (here *Set, data []byte) {
	for _, here := range library {
		if here.ID != "" && here.ID != backedUp.ID {
			continue
		}
		if _, err := v.entriesAs(here, id); err == nil || errors.Is(err, setfile.ErrNewer) {
			continue
		}
		data, _ := safefile.Read(here.Path, setfile.MaxFile)
		if bytes.Contains(data, []byte(backedUp.ID)) || here.Name == backedUp.Name {
			return here, data
		}
	}
	return nil, nil
}

// mend puts the backup's set in place of here, and keeps that file aside. Each
// of its lines that is still intact wins, since it may be newer than the backup.
func (v *Vault) mend(here *Set, damaged []byte, backedUp *Set, old, id *identity.Identity) (notice string, err error) {
	o, err := v.openAs(backedUp, old)
	if err != nil {
		return "", err
	}
	intact := slices.DeleteFunc(setfile.Salvage(damaged), func(line *setfile.Line) bool { return o.keys[0].Check(line) != nil })
	header := backedUp.header()
	if _, member := header.Member(id); !member {
		// The key was lost, and another has been made since.
		me := Member{Name: "restored-" + id.Public().Recipient()[len("age1"):][:8], Key: id.Public(), Admin: true}
		if header, err = o.revise(backedUp.Name, append(slices.Clone(backedUp.Members), me)); err != nil {
			return "", err
		}
	}
	aside, err := safefile.SetAside(here.Path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("set %q was mended: it has the lines that were intact, and the backup's values for the rest; the old file is %s", backedUp.Name, aside),
		safefile.Write(backedUp.Path, setfile.New(header, backedUp.standing.With(intact...).Lines).Framed())
}
