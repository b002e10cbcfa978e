package keystore

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"hush/vault/identity"
	"hush/vault/problem"
	"hush/vault/safefile"
)

const (
	recordVersion = "1"
	maxRecord     = 64 << 10
	restoreHint   = "{} brings the key back from a backup"
)

// record is the identity file. The choice of store and the key itself share
// one file, so that a move between stores is one rename. Its fields are
// comments, which makes an unsealed record a valid age identity file.
type record struct {
	kind    Kind
	public  identity.PublicKey
	item    string // Keyring: the item's name
	plugin  string // Plugin: its identity line
	program string // Plugin: where its program was when the key was sealed
	body    string // the key, or the armored age file that holds it
}

func (s *Store) readRecord() (record, error) {
	data, err := safefile.Read(s.Path(), maxRecord)
	if errors.Is(err, fs.ErrNotExist) && s.Needed != nil && s.Needed() {
		// Another process may have made the key, and its first set, just now.
		data, err = safefile.Read(s.Path(), maxRecord)
		if errors.Is(err, fs.ErrNotExist) {
			return record{}, s.lost()
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return record{}, problem.With(ErrAbsent, "{} or {} makes one; if you had one, {} brings it back; in CI, set "+Variable,
			problem.Do("import", ".env"), problem.Do("key show"), restoreOp())
	} else if err != nil {
		return record{}, fmt.Errorf("could not read the hush key: %w", err)
	}
	fields := map[string]string{}
	var body strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if field, ok := strings.CutPrefix(line, "# "); ok {
			name, value, _ := strings.Cut(strings.TrimSpace(field), ": ")
			fields[name] = value
		} else {
			body.WriteString(line)
		}
	}
	if version, _ := strconv.Atoi(fields["hush identity"]); version > 1 {
		return record{}, problem.With(fmt.Errorf("%s %w", s.Path(), errNewer), "upgrade hush")
	}
	rec := record{kind: Kind(fields["store"]), item: fields["item"], plugin: fields["plugin"], program: fields["program"], body: body.String()}
	rec.public, err = identity.ParsePublic(fields["public"])
	if err != nil || rec.kind != File && rec.kind != Keyring && !rec.kind.Sealed() {
		return record{}, s.damaged()
	}
	return rec, nil
}

func (s *Store) writeRecord(rec record) error {
	var text strings.Builder
	for _, field := range [][2]string{
		{"hush identity", recordVersion}, {"store", string(rec.kind)}, {"public", string(rec.public)},
		{"item", rec.item}, {"plugin", rec.plugin}, {"program", rec.program},
	} {
		if field[1] != "" {
			fmt.Fprintf(&text, "# %s: %s\n", field[0], field[1])
		}
	}
	return safefile.Write(s.Path(), []byte(text.String()+rec.body))
}

func (s *Store) locked(do func() error) error {
	return safefile.Locked(s.Path()+".lock", do)
}

func (s *Store) lost() error {
	return problem.With(fmt.Errorf("%w: %s is gone, and the sets in this home need it", ErrLost, s.Path()),
		restoreHint+"; if it came from "+Variable+", set that again; to give up these sets and start afresh, move "+s.home+" away", restoreOp())
}

func (s *Store) damaged() error {
	return problem.With(fmt.Errorf("the hush key in %s %w", s.Path(), errDamaged), restoreHint, restoreOp())
}

func restoreOp() problem.Op { return problem.Do("restore", "FILE") }
