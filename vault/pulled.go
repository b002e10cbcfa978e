package vault

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"hush/vault/hosts"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/secret"
	"hush/vault/setfile"
	"hush/vault/varname"
)

// Held is a pulled change that lowers protection. Until it is accepted, the
// earlier controls apply.
type Held struct {
	// Name is the secret's, or empty for a change to the set itself.
	Name string
	// Change reads like "makes STRIPE_KEY plain".
	Change string

	line *setfile.Line
}

// seenLines returns the trusted copy's lines, unless the file is that copy.
func (s *Set) seenLines() map[string]*setfile.Line {
	if !s.pulled() {
		return nil
	}
	seen := make(map[string]*setfile.Line, len(s.trusted.Lines))
	for _, line := range s.trusted.Lines {
		seen[line.Name] = line
	}
	return seen
}

func waitsForAnswer(what string) error {
	return problem.New(what, "{} can accept or reject it", problem.InWindow("fix"))
}

func (s *Set) pulled() bool { return s.trusted != nil && s.trusted != s.file }

// checkAgainstTrusted shows the file's line for a name as far as the trusted one, if any, allows.
func (s *Set) checkAgainstTrusted(line, before *setfile.Line) {
	change, trust := "", line
	if s.pulled() {
		change = s.lowers(line, before)
	}
	if before != nil && older(line, before) {
		s.newer, trust = append(s.newer, before), before
		if change == "" {
			s.reverted = append(s.reverted, line)
		}
	}
	if change != "" {
		s.Held, trust = append(s.Held, Held{Name: publicName(line), Change: change, line: line}), before
		s.held[line.Name] = true
	}
	switch {
	case change == "":
		s.show(line, line)
	case before != nil && varname.Steers(line.Name):
		s.show(before, before)
	case before != nil:
		s.show(line, before)
	}
	if trust != nil && s.Shared && !s.current {
		s.trustable = append(s.trustable, trust)
	}
}

// older goes by the clock only where neither line names the other: on two
// branches, or further apart than a line's record reaches.
func older(line, other *setfile.Line) bool {
	return other.Follows(line) || !line.Follows(other) && line.At.Before(other.At)
}

// lowers says how line gives less protection than before, if it does.
func (s *Set) lowers(line, before *setfile.Line) string {
	if line.Kind == setfile.Deleted {
		return ""
	}
	var changes []string
	newValue := (before == nil || before.Version != line.Version) && varname.Steers(line.Name) && !s.trustedEarlier(line) && !s.sameValue(line, before)
	switch {
	case newValue && varname.LoadsCode(line.Name):
		changes = append(changes, "sets "+line.Name+", which can load code")
	case newValue && s.redirects(line):
		changes = append(changes, "sets "+line.Name+", which can send other secrets elsewhere")
	}
	if before == nil || before.Kind == setfile.Deleted {
		return strings.Join(changes, "")
	}
	if before.Kind == setfile.AlwaysAsk && line.Kind != setfile.AlwaysAsk {
		changes = append(changes, "turns always ask off")
	}
	if before.Kind == setfile.Secret && line.Kind == setfile.Plain {
		changes = append(changes, "makes "+line.Name+" plain")
	}
	if hosts.Widens(before.Hosts, line.Hosts) {
		changes = append(changes, "widens the hosts of "+line.Name+" to "+cmp.Or(strings.Join(line.Hosts, ", "), "any host"))
	}
	return strings.Join(changes, ", and ")
}

func (s *Set) sameValue(line, before *setfile.Line) bool {
	return before != nil && before.Valued() && before.Length() == line.Length() && s.assume(allEqual, line, before)
}

// notePulled keeps the trusted lines that the file lacks, and tells what is behind or held.
func (s *Set) notePulled(absent map[string]*setfile.Line) {
	for _, line := range absent {
		s.trustable = append(s.trustable, line)
		if line.Kind != setfile.Deleted {
			s.newer = append(s.newer, line)
		}
	}
	for _, line := range s.newer {
		s.Behind = append(s.Behind, cmp.Or(publicName(line), ownLine))
	}
	slices.Sort(s.Behind)
	if len(s.Behind) > 0 && !s.behindTold() {
		s.Notices = append(s.Notices, fmt.Sprintf("set %q is older in this checkout than hush has seen, for %s; after a revert, accept it in the window's Sets pane; on an old branch, pull",
			s.Name, Some(s.Behind)))
	}
	var changes []string
	for _, held := range s.Held {
		changes = append(changes, held.Change)
	}
	if len(changes) > 0 {
		s.Notices = append(s.Notices, fmt.Sprintf("a pulled change to set %q %s; it waits for a yes in the window's Sets pane", s.Name, Some(changes)))
	}
}

// behindState identifies what the checkout is behind on, and what it has instead.
func (s *Set) behindState() []byte {
	var digests []string
	for _, newer := range s.newer {
		for _, line := range append([]*setfile.Line{newer}, s.standing.Named(newer.Name)...) {
			digests = append(digests, line.Digest())
		}
	}
	slices.Sort(digests)
	return fmt.Appendf(nil, "%s %x\n", time.Now().Format(time.DateOnly), sha256.Sum256([]byte(strings.Join(digests, ""))))
}

func (s *Set) behindTold() bool {
	told, _ := safefile.Read(s.toldPath, 1<<10)
	return bytes.Equal(told, s.behindState())
}

// noteBehindTold silences the notice for the day, unless the checkout falls behind
// in another way. After a revert or an abandoned branch, no pull would end it.
func (v *Vault) noteBehindTold(set *Set) {
	if len(set.Behind) > 0 && set.toldPath != "" && !set.behindTold() {
		_ = safefile.Write(set.toldPath, set.behindState()) // or else it is told again
	}
}

// HeldValue returns the value that accepting a held change would put to use.
func (v *Vault) HeldValue(set *Set, held Held) (secret.Value, error) {
	return v.ChoiceValue(set, Choice{Secret: Secret{line: held.line}})
}

// AcceptHeld lets a held change apply on this machine.
func (v *Vault) AcceptHeld(set *Set, held Held) error {
	return v.answerHeld(set, held, "accept", func(o *opened, held Held) error {
		return o.saveTrusted(o.set.nextTrusted().With(held.line))
	})
}

// RejectHeld writes the earlier controls back into the set, for everyone.
func (v *Vault) RejectHeld(set *Set, held Held) error {
	return v.answerHeld(set, held, "reject", func(o *opened, held Held) error {
		draft, err := o.draft()
		if err != nil {
			return err
		}
		draft.rewrite(held.line.Name)
		_, err = o.commit(draft)
		return err
	})
}

func (v *Vault) answerHeld(set *Set, shown Held, action string, do func(*opened, Held) error) error {
	return v.change(set, action, func(o *opened) error {
		i := slices.IndexFunc(o.set.Held, func(h Held) bool { return h.Change == shown.Change && h.line.Version == shown.line.Version })
		if i < 0 {
			return changedMeanwhile(set)
		}
		o.event.What = shown.Change
		return do(o, o.set.Held[i])
	})
}

// AcceptRevert takes what the file has for the names in Behind as the latest.
// The values that it replaces go to the history.
func (v *Vault) AcceptRevert(set *Set) error {
	return v.change(set, "accept revert", func(o *opened) error {
		if !slices.Equal(o.set.Behind, set.Behind) {
			return changedMeanwhile(set)
		}
		next := o.set.nextTrusted().With(o.set.reverted...)
		next.Lines = slices.DeleteFunc(next.Lines, func(line *setfile.Line) bool { return len(o.set.standing.Named(line.Name)) == 0 })
		o.event.Names = o.set.Behind
		return o.saveTrusted(next)
	})
}

// WriteBack puts what the trusted copy has into the repository: the lines that
// the file is behind on or, over an older, refused or damaged file, all of it.
func (v *Vault) WriteBack(set *Set) error {
	if set.Shared && (set.Err != nil || set.OwnCopy) {
		return v.restoreOwnCopy(set)
	}
	return v.change(set, "write back", func(o *opened) error {
		newer, err := o.reseal(o.set.newer...)
		if err != nil {
			return err
		}
		o.event.Names = o.set.Behind
		return o.saveOwn(newer...)
	})
}

// ownLine is what messages call the line that describes the set.
const ownLine = "its description"

func publicName(line *setfile.Line) string {
	if line.Name == setfile.About {
		return ""
	}
	return line.Name
}
