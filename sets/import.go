package sets

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/problem"
	"hush/vault/varname"
)

// errWouldReplace is wrapped by the error for an import that needs a yes.
var errWouldReplace = errors.New("the import would change stored values")

// Import is what importing a file would do. It prints no value.
type Import struct {
	// Path is the file, or empty for standard input.
	Path string
	// SetName is the set that gets the values, and NewSet true if it is to be created.
	SetName string
	NewSet  bool
	Items   []Item
	Notes   []dotenv.Note

	target  Target
	entries []dotenv.Entry
	plain   []bool // what each entry looks like
}

// Item is one name in an import.
type Item struct {
	Name  string
	Line  int
	Plain bool
	Hosts []string
	// Same is true if this value is already stored, and Replaces if another is.
	Same, Replaces bool
	// Reference is true for a pointer into another secret manager, such as op://.
	Reference bool
	// LoadsCode is true for a name such as NODE_OPTIONS.
	LoadsCode bool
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

// ReadFile reads a .env or JSON file.
func ReadFile(path string) (dotenv.File, error) {
	source, err := os.Open(path)
	if err != nil {
		return dotenv.File{}, problem.With(err, "give the path of a .env or JSON file")
	}
	defer source.Close()
	file, err := dotenv.Read(source)
	if err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// PlanImport decides where file's values go and what each one is. path is where
// file came from, if anywhere. It changes nothing.
func (m *Manager) PlanImport(t Target, path string, file dotenv.File) (*Import, error) {
	if len(file.Entries) == 0 {
		return nil, problem.New(cmp.Or(path, "the input")+" holds no variables, so nothing was imported", "give lines such as NAME=value, or a flat JSON object")
	}
	for _, entry := range file.Entries {
		if err := cmp.Or(vault.CheckName(entry.Name), vault.CheckValue(entry.Name, entry.Value)); err != nil {
			return nil, err
		}
	}
	if abs, err := filepath.Abs(path); path != "" && err == nil {
		t.stage = stageOf(filepath.Base(path))
		t.subFolder = t.Project.Git && realPath(filepath.Dir(abs)) == t.Project.Dir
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
	plan := &Import{Path: path, SetName: name, NewSet: set == nil, Notes: file.Notes, target: t, entries: file.Entries}
	for _, entry := range file.Entries {
		plan.plain = append(plan.plain, catalog.IsPlain(entry.Name, entry.Value))
	}
	plan.Items, _ = plan.decide(stored)
	return plan, nil
}

func (i *Import) decide(stored map[string]vault.Entry) (items []Item, entries []vault.Entry) {
	siblings := make(map[string]string, len(stored)+len(i.entries))
	for name, entry := range stored {
		siblings[name] = entry.Value.Reveal()
	}
	for _, entry := range i.entries {
		siblings[entry.Name] = entry.Value
	}
	items, entries = make([]Item, 0, len(i.entries)), make([]vault.Entry, 0, len(i.entries))
	for n, read := range i.entries {
		old, exists := stored[read.Name]
		entry := decide(read.Name, read.Value, i.plain[n], old, siblings)
		entries = append(entries, entry)
		items = append(items, Item{
			Name: read.Name, Line: read.Line, Plain: entry.Plain, Hosts: entry.Hosts,
			Same: exists && old.Value.Reveal() == read.Value, Replaces: exists && old.Value.Reveal() != read.Value,
			Reference: catalog.IsReference(read.Value), LoadsCode: varname.LoadsCode(read.Name),
		})
	}
	return items, entries
}

// Import stores a plan's values, all or none. Without replace, a stored value
// that would change is an error wrapping errWouldReplace.
func (m *Manager) Import(plan *Import, replace bool) (Saved, error) {
	return m.Write(plan.target, func(d *vault.Draft) error {
		stored := map[string]vault.Entry{}
		for name := range d.Values() {
			stored[name], _ = d.Get(name)
		}
		var entries []vault.Entry
		plan.Items, entries = plan.decide(stored)
		if replaced := plan.Replaced(); len(replaced) > 0 && !replace {
			return problem.With(fmt.Errorf("%w in set %q: %s", errWouldReplace, plan.SetName, vault.Some(replaced)),
				"nothing was imported; {} changes them, and {} keeps both", problem.Do("--replace"), problem.Do("--set", "NAME"))
		}
		for _, entry := range entries {
			if err := d.Put(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteSource deletes an imported file, once every value in it has been read back from set.
func (m *Manager) DeleteSource(path string, set *vault.Set) error {
	file, err := ReadFile(path)
	if err == nil {
		set, err = m.Vault.Reload(set)
	}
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
	for _, entry := range file.Entries {
		if value, ok := stored[entry.Name]; !ok || value != entry.Value {
			return problem.New(fmt.Sprintf("%s was kept: its %s is not what set %q holds", path, entry.Name, set.Name), "import it again first")
		}
	}
	return os.Remove(path)
}

// stageOf returns "production" for .env.production and the like, and nothing for .env or .env.local.
func stageOf(fileName string) string {
	parts := strings.Split(strings.ToLower(fileName), ".")
	isEnv := slices.Contains(parts, "env")
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains([]string{"", "env", "local", "json", "txt"}, part) })
	if isEnv && strings.HasPrefix(fileName, ".") {
		return strings.Join(parts, "-")
	}
	// Other files, such as secrets.env or app.json, count only if they name a stage.
	for _, word := range strings.FieldsFunc(strings.Join(parts, "."), func(r rune) bool { return strings.ContainsRune("._-", r) }) {
		if slices.Contains([]string{"prod", "production", "stage", "staging", "test", "testing", "preview", "qa", "uat", "ci"}, word) {
			return word
		}
	}
	return ""
}
