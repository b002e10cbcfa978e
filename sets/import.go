package sets

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/catalog"
	"hush/sets/stage"
	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Import is what importing a file would do. It prints no value.
type Import struct {
	// Path is the file. It is empty for standard input, and for values that come of several files.
	Path string
	// SetName is the set that gets the values, and NewSet true if it is to be created.
	SetName string
	NewSet  bool
	// AlwaysAsk is true for a new production set with a secret.
	AlwaysAsk bool
	Items     []Item
	Notes     []dotenv.Note
	// Err says why a file of a family cannot be imported; the other fields but Path are then empty.
	Err error

	target    Target
	entries   []dotenv.Entry
	plain     []bool // what each entry looks like
	fileNotes []dotenv.Note
	below     map[string]string // as in [source]
	digest    [sha256.Size]byte // of the file
	// doubtful is true if what was skipped as a placeholder may be a real value, or the way to one.
	doubtful bool
}

// Item is one name in an import.
type Item struct {
	Name  string
	Plain bool
	Hosts []string
	// Same is true if this value is already stored, and Replaces if another is.
	Same, Replaces bool
	// Warning is what the person should know about the value, if anything.
	Warning string
}

// String keeps the values out of formatted output.
func (i *Import) String() string { return "import into " + i.SetName }

// Replaced returns the names whose stored value would change.
func (i *Import) Replaced() (names []string) {
	for _, item := range i.Items {
		if item.Replaces {
			names = append(names, item.Name)
		}
	}
	return names
}

// PlanImport decides where values that come from no file go, and what each one is. It changes nothing.
func (m *Manager) PlanImport(t Target, file dotenv.File) (*Import, error) {
	return m.plan(t, &source{file: file})
}

func (m *Manager) plan(t Target, from *source) (*Import, error) {
	path, file := from.path, from.file
	plan := &Import{Path: path, target: t, fileNotes: slices.Clone(file.Notes), below: from.below}
	for _, entry := range file.Entries {
		if catalog.IsWithheld(entry.Name, entry.Value) {
			plan.skip(entry.Value)
			plan.fileNotes = append(plan.fileNotes, dotenv.Note{Line: entry.Line, Name: entry.Name, Text: "skipped: a marker in place of a value that was withheld"})
			continue
		}
		if err := cmp.Or(vault.CheckName(entry.Name), vault.CheckValue(entry.Name, entry.Value)); err != nil {
			return nil, atLine(path, entry.Line, err)
		}
		plan.entries, plan.plain = append(plan.entries, entry), append(plan.plain, catalog.IsPlain(entry.Name, entry.Value))
	}
	if len(plan.entries) == 0 {
		what := cmp.Or(path, "the input") + " holds no variables, so nothing was imported"
		if notes := plan.fileNotes; len(notes) > 0 {
			what += fmt.Sprintf(" (line %d: %s)", notes[0].Line, notes[0].Text)
		}
		return nil, problem.New(what, "give lines such as NAME=value, or a flat JSON object")
	}
	set, name, err := m.Destination(t)
	if err != nil {
		return nil, err
	}
	stored := map[string]vault.Entry{}
	if set != nil {
		entries, err := m.Vault.Entries(set)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			stored[entry.Name] = entry
		}
	}
	plan.SetName, plan.NewSet = name, set == nil
	plan.decide(stored)
	_, forStage := splitOwnKey(t.ownKey)
	if t.Set != "" {
		_, forStage = stage.Split(t.Set)
	}
	plan.AlwaysAsk = plan.NewSet && stage.IsLive(forStage) && plan.holdsSecret()
	return plan, nil
}

func (i *Import) skip(value string) {
	i.doubtful = i.doubtful || strings.ContainsAny(value, "0123456789") || catalog.IsReference(value)
}

func atLine(path string, line int, err error) error {
	if line > 0 {
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if path != "" {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return err
}

// decide fills in the items and notes, and returns the entries to store.
func (i *Import) decide(stored map[string]vault.Entry) (entries []vault.Entry) {
	siblings := make(map[string]string, len(stored)+len(i.entries))
	maps.Copy(siblings, i.below)
	for name, entry := range stored {
		siblings[name] = entry.Value.Reveal()
	}
	for _, entry := range i.entries {
		siblings[entry.Name] = entry.Value
	}
	i.Items, i.Notes = make([]Item, 0, len(i.entries)), slices.Clone(i.fileNotes)
	for n, read := range i.entries {
		old, exists := stored[read.Name]
		same := exists && old.Value.Reveal() == read.Value
		if exists && !same && read.Line != derivedLine && !old.Plain && old.Value.Len() > 0 && catalog.IsBlank(read.Value) {
			i.skip(read.Value)
			i.Notes = append(i.Notes, dotenv.Note{Line: read.Line, Name: read.Name, Text: "skipped: empty or a placeholder, so the stored secret stays"})
			continue
		}
		entry := decide(read.Name, read.Value, i.plain[n], old, siblings)
		if slices.Contains(i.target.Plain, read.Name) {
			entry.Plain, entry.Hosts = true, nil
		}
		if !exists && !entry.Plain && len(entry.Hosts) == 0 {
			entry.Hosts = catalog.SiblingHosts(read.Name, siblings)
		}
		entries = append(entries, entry)
		i.Items = append(i.Items, Item{
			Name: read.Name, Plain: entry.Plain, Hosts: entry.Hosts,
			Same: same, Replaces: exists && !same && old.Value.Len() > 0, Warning: warning(read, entry.Plain),
		})
	}
	slices.SortStableFunc(i.Notes, func(a, b dotenv.Note) int { return a.Line - b.Line })
	return entries
}

func warning(entry dotenv.Entry, plain bool) string {
	switch {
	case entry.Line == derivedLine:
		return "the value that the files gave together"
	case varname.LoadsCode(entry.Name):
		return "it decides what code a command loads"
	case catalog.IsReference(entry.Value):
		return "a reference to another secret manager, stored as written"
	case catalog.Exposed(entry.Name, entry.Value):
		return "it looks private, but a name like this is sent to every visitor's browser"
	case entry.Value == "" && !plain:
		return "empty, so it counts as missing"
	}
	return flaw(entry.Value)
}

func (i *Import) holdsSecret() bool {
	for n, entry := range i.entries {
		if entry.Value != "" && !i.plain[n] && !slices.Contains(i.target.Plain, entry.Name) {
			return true
		}
	}
	return false
}

// Check returns why the plans cannot all be imported: one has failed, a name that was to be
// plain is in none or, without replace, a stored value would change.
func Check(plans []*Import, replace bool) error {
	if at := slices.IndexFunc(plans, func(plan *Import) bool { return plan.Err != nil }); at >= 0 {
		return plans[at].Err
	}
	for _, plan := range plans {
		for n, name := range plan.target.Plain {
			has := func(other *Import) bool {
				return slices.ContainsFunc(other.entries, func(entry dotenv.Entry) bool { return entry.Name == name })
			}
			if !slices.ContainsFunc(plans, has) {
				return problem.New(fmt.Sprintf("plain name %d is not among the imported ones, so nothing was imported", n+1), "check its spelling")
			}
		}
		if !replace {
			if err := plan.wouldReplace(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i *Import) wouldReplace() error {
	replaced := i.Replaced()
	if len(replaced) == 0 {
		return nil
	}
	return problem.New(fmt.Sprintf("the import would change stored values in set %q: %s", i.SetName, vault.Some(replaced)),
		"nothing was imported; add {} to change them, or {} to keep both", problem.Do("--replace"), problem.Do("--set", "NAME"))
}

// Import stores a plan's values, all or none. Without replace, a stored value
// that would change is an error.
func (m *Manager) Import(plan *Import, replace bool) (Saved, error) {
	var before replacements
	saved, err := m.Write(plan.target, func(d *vault.Draft) error {
		stored := map[string]vault.Entry{}
		for name := range d.Values() {
			stored[name], _ = d.Get(name)
		}
		entries := plan.decide(stored)
		if err := plan.wouldReplace(); err != nil && !replace {
			return err
		}
		d.AlwaysAsk = d.AlwaysAsk || plan.AlwaysAsk
		for _, entry := range entries {
			before.note(stored[entry.Name], entry)
			if err := d.Put(entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		saved.replaced, plan.SetName = before, saved.Set.Name
	}
	return saved, err
}

// Deletable reports whether to offer to delete the imported file. It is kept if
// it has more than was imported, has a value that the files alone do not decide, or is tracked by git and holds no secret.
func (i *Import) Deletable() bool {
	info, err := os.Lstat(i.Path)
	if err != nil || !info.Mode().IsRegular() || i.doubtful || slices.ContainsFunc(i.Notes, dotenv.Note.SkippedCode) || slices.ContainsFunc(i.Notes, dotenv.Note.Unresolved) {
		return false
	}
	if i.holdsSecret() {
		return true
	}
	tracked := exec.Command("git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--", filepath.Base(i.Path))
	tracked.Dir, tracked.Env = filepath.Dir(i.Path), []string{"HOME=" + os.Getenv("HOME")}
	return tracked.Run() != nil
}

// DeleteSource deletes an imported file, if it is as it was read and every value has been read back from set.
func (m *Manager) DeleteSource(plan *Import, set *vault.Set) error {
	kept := func(why string) error { return problem.New(plan.Path+" was kept: "+why, "import it again first") }
	now, err := readSource(plan.Path)
	if err != nil {
		return err
	}
	if sha256.Sum256(now.text) != plan.digest {
		return kept("it has changed since it was imported")
	}
	set, err = m.Vault.Reload(set)
	if err != nil {
		return err
	}
	entries, err := m.Vault.Entries(set)
	if err != nil {
		return err
	}
	stored := make(map[string]string, len(entries))
	for _, entry := range entries {
		stored[entry.Name] = entry.Value.Reveal()
	}
	for _, entry := range plan.entries {
		if value, ok := stored[entry.Name]; !ok || value != entry.Value && !catalog.IsBlank(entry.Value) {
			return kept(fmt.Sprintf("its %s is not what set %q holds", entry.Name, set.Name))
		}
	}
	return os.Remove(plan.Path)
}
