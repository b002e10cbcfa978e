package vault

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hush/vault/identity"
	"hush/vault/safefile"
	"hush/vault/setfile"
	"hush/vault/varname"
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
	mended := setfile.New(header, backedUp.standing.With(intact...).Lines)
	return fmt.Sprintf("set %q was mended, and keeps the lines that were intact%s; the old file is %s", backedUp.Name, toEnterAgain(mended, intact, damaged), aside),
		safefile.Write(backedUp.Path, mended.Framed())
}

// toEnterAgain names all that a mended set does not have from the damaged file.
func toEnterAgain(mended *setfile.File, intact []*setfile.Line, damaged []byte) (text string) {
	kept := map[string]bool{}
	for _, line := range intact {
		kept[line.Name] = true
	}
	var taken, lost []string
	for _, line := range mended.Lines {
		if !kept[line.Name] && line.Kind != setfile.Deleted {
			kept[line.Name], taken = true, append(taken, cmp.Or(publicName(line), ownLine))
		}
	}
	for row := range strings.Lines(string(damaged)) {
		name, rest, _ := strings.Cut(row, " ")
		if kind, _, _ := strings.Cut(rest, " version="); (kind == string(setfile.Secret) || kind == string(setfile.Plain)) && varname.Valid(name) && !kept[name] {
			lost = append(lost, name)
		}
	}
	if taken != nil {
		text = "; from the backup, so enter again what has changed since: " + strings.Join(taken, ", ")
	}
	if lost != nil {
		text += "; lost, and not in the backup: " + strings.Join(lost, ", ")
	}
	return text
}
