package setfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hush/vault/hosts"
	"hush/vault/varname"
)

// About names the line that describes the set itself.
const About = "@set"

const (
	maxReplaces = 64
	maxLabel    = 64 // of a set's or a member's name
	minLine     = 100
)

// Kind says what a line holds.
type Kind string

// A secret's line is Secret, Plain or Deleted; the [About] line is Normal or AlwaysAsk.
const (
	Secret    Kind = "secret"
	Plain     Kind = "plain"
	Deleted   Kind = "deleted"
	Normal    Kind = "normal"
	AlwaysAsk Kind = "always-ask"
)

// Line is one version of one name. Its fields are authentic only once
// [Key.Open] has accepted it.
type Line struct {
	Name     string
	Kind     Kind
	Version  string
	KeyID    string
	At       time.Time
	By       string
	Hosts    []string
	Note     string
	Rotate   string // a removed member who could read this value
	Replaces []string

	text   string
	sealed string // the end of text
}

const absentSuffix = " absent"

// absent returns the line that says that one side of a merge lacked a name. It
// reads as a deletion under no key, and so can only raise a question.
func absent(name string) *Line { return &Line{Name: name, Kind: Deleted, text: name + absentSuffix} }

// Absent reports a line that a merge wrote for a side that lacked the name.
func (line *Line) Absent() bool { return line.KeyID == "" }

// Succeed makes line a new version that replaces the earlier ones.
func (line *Line) Succeed(earlier ...*Line) {
	var direct, inherited []string
	for _, old := range earlier {
		if !old.Absent() {
			direct, inherited = append(direct, old.Version), append(inherited, old.Replaces...)
		}
	}
	line.Version, line.Replaces = randomID(shortID), newest(maxReplaces, append(direct, inherited...))
}

// Follows reports whether line replaces other.
func (line *Line) Follows(other *Line) bool {
	return slices.Contains(line.Replaces, other.Version)
}

// Valued reports whether the line holds a value.
func (line *Line) Valued() bool { return line.Kind == Secret || line.Kind == Plain }

// Equal reports whether two lines are the same text.
func (line *Line) Equal(other *Line) bool { return line.text == other.text }

// Digest returns the SHA-256 of the line's text, in hex.
func (line *Line) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(line.text))) }

// Length returns the size of the value in bytes.
func (line *Line) Length() int {
	return encoding.DecodedLen(len(line.sealed)) - sealOverhead
}

// unsealed returns the line's own text up to its sealed value.
func (line *Line) unsealed() string { return line.text[:len(line.text)-len(line.sealed)] }

func (line *Line) changed() error {
	return fmt.Errorf("the line for %s was changed outside hush", line.Name)
}

// label is the line up to its sealed value, all of which is authenticated.
func (line *Line) label() string {
	return line.Name + " " + string(line.Kind) +
		field("version", line.Version) +
		field("key", line.KeyID) +
		field("at", line.At.UTC().Format(time.RFC3339)) +
		field("by", url.QueryEscape(line.By)) +
		field("hosts", line.Hosts...) +
		field("note", url.QueryEscape(line.Note)) +
		field("rotate", url.QueryEscape(line.Rotate)) +
		field("replaces", line.Replaces...) +
		" sealed="
}

func (line *Line) parse(row string) (err error) {
	if name, ok := strings.CutSuffix(row, absentSuffix); ok && varname.Valid(name) {
		*line = *absent(name)
		return nil
	}
	f := fields{rest: row}
	line.text, line.Name, line.Kind = row, f.word(), Kind(f.word())
	if !line.named() {
		return errors.New("it is not a line of a set file")
	}
	line.Version = f.id("version", shortID)
	line.KeyID = f.id("key", shortID)
	at := f.required("at")
	line.At, err = time.Parse(time.RFC3339, at)
	f.check("at", err == nil && len(at) == len("2006-01-02T15:04:05Z"))
	line.By = f.unescape("by", f.required("by"), maxLabel)
	line.Hosts = f.list("hosts", hosts.Max)
	for _, host := range line.Hosts {
		f.check("hosts", host != "" && printable(host))
	}
	line.Note = f.unescape("note", f.optional("note"), MaxNote)
	line.Rotate = f.unescape("rotate", f.optional("rotate"), maxLabel)
	line.Replaces = f.ids("replaces", shortID, maxReplaces)
	line.sealed = f.required("sealed")
	f.check("sealed", len(line.sealed)%4 != 1 && line.Length() >= 0 && line.Length() <= MaxValue && strings.HasSuffix(row, line.sealed))
	return f.end()
}

func (line *Line) named() bool {
	switch line.Kind {
	case Secret, Plain, Deleted:
		return varname.Valid(line.Name)
	case Normal, AlwaysAsk:
		return line.Name == About
	}
	return false
}
