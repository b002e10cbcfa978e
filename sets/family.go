package sets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/stage"
	"hush/vault/dotenv"
	"hush/vault/plaintext"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// EnvFiles returns the plaintext files in p and its packages, leaving out samples.
func (p Project) EnvFiles() []string { return plaintext.Find(p.Root(), p.Git) }

// HoldsNothing reports a file with nothing to import: an empty one, or the likes of an .envrc that calls hush.
func HoldsNothing(path string) bool {
	read, err := readSource(path)
	return err == nil && len(read.file.Entries) == 0 && (len(bytes.TrimSpace(read.text)) == 0 || slices.ContainsFunc(read.file.Notes, dotenv.Note.SkippedCode))
}

// ownKeyOf returns the key in [Binding.Own] of the set for a file: "" for .env,
// "local" for .env.local, "test" for .env.test, "local-test" for .env.test.local.
func ownKeyOf(fileName string) string {
	parts := strings.Split(strings.ToLower(fileName), ".")
	if strings.HasPrefix(fileName, ".") && slices.Contains(parts, "env") {
		words := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
			return slices.Contains([]string{"", "env", personal, "json", "txt"}, part)
		})
		if slices.Contains(parts, personal) {
			words = slices.Insert(words, 0, personal)
		}
		return strings.Join(words, "-")
	}
	// Other files, such as secrets.env or app.json, count only if they name a stage.
	for _, word := range strings.FieldsFunc(strings.ToLower(fileName), func(r rune) bool { return strings.ContainsRune("._-", r) }) {
		if stage.Common(word) && stage.Canonical(word) != stage.Development {
			return word
		}
	}
	return ""
}

// inFamily reports the files that frameworks load: .env, .env.local, .env.STAGE and .env.STAGE.local.
func inFamily(name string) bool {
	rest := strings.TrimSuffix(name, "."+personal)
	word, dotted := strings.CutPrefix(rest, ".env.")
	noStage := []string{"bak", "backup", "old", "orig", "save", "copy", "tmp", "swp", "swo", "keys", "me", "previous", "js", "ts", "php", "py", "sh", "json", "yml", "yaml", "md", "txt"}
	return rest == ".env" || dotted && plaintext.Is(name) && !slices.Contains(noStage, word) && canBeStage(word) && !strings.ContainsAny(word, ".~ ")
}

// derivedLine marks an entry that is on no line, but comes of several files.
const derivedLine = -1

// source is one file of a family.
type source struct {
	path string
	key  string // in [Binding.Own], as the file spells it
	text []byte
	file dotenv.File
	// raw is the file with its references as written, if a framework expands them.
	raw dotenv.File
	// below holds the values of the files that this one is loaded over.
	below map[string]string
	// given are the sets that every stage gets already, from files that may be gone.
	given Layers
}

func readSource(path string) (*source, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, problem.With(err, "give the path of a .env or JSON file")
	}
	defer opened.Close()
	var text bytes.Buffer
	name := filepath.Base(path)
	file, err := dotenv.Scope{Raw: loaderOf(path) != stage.Usual}.Read(io.TeeReader(opened, &text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if key := strings.TrimSpace(text.String()); isRailsKey(name, key) {
		file = dotenv.File{Entries: []dotenv.Entry{{Name: "RAILS_MASTER_KEY", Value: key, Line: 1}}}
	}
	read := &source{path: path, key: ownKeyOf(name), text: text.Bytes(), file: file, raw: file}
	read.file.Entries = slices.Clone(file.Entries)
	return read, nil
}

func loaderOf(path string) stage.Loader {
	if !inFamily(filepath.Base(path)) {
		return stage.Usual
	}
	return stage.LoaderIn(filepath.Dir(path))
}

// isRailsKey spots config/master.key and config/credentials/STAGE.key, which hold a value with no name.
func isRailsKey(fileName, text string) bool {
	return filepath.Ext(fileName) == ".key" && len(text) == 32 && strings.Trim(text, "0123456789abcdef") == ""
}

// between reads the file again, among the values of the files above and below it.
func (s *source) between(above, below map[string]string) dotenv.File {
	file, _ := dotenv.Scope{Above: above, Below: below}.Read(bytes.NewReader(s.text))
	return file
}

// family is the files of one folder, by their canonical key.
type family map[string]*source

func canonicalKey(key string) string {
	base, name := splitOwnKey(key)
	return strings.Trim(base+"-"+name, "-")
}

// readFamily reads a folder's family, and returns a failed import for each file that it had to leave out.
func (m *Manager) readFamily(dir string) (found family, failed []*Import) {
	found = family{}
	p, _ := m.Project(dir) // the plan reports an error
	given := Layer(m.Bound(p))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); !inFamily(entry.Name()) || err != nil || !info.Mode().IsRegular() {
			continue
		}
		read, err := readSource(path)
		if err == nil && found[canonicalKey(read.key)] != nil {
			err = problem.New(fmt.Sprintf("%s and %s are for the same stage", found[canonicalKey(read.key)].path, path), "import the one that you use, by its name")
		}
		if err != nil {
			failed = append(failed, &Import{Path: path, Err: err})
			continue
		}
		if _, name := splitOwnKey(read.key); name != "" {
			read.given = given
		}
		found[canonicalKey(read.key)] = read
	}
	return found, failed
}

// loaded returns what a loader makes of these files, later ones winning, in references too.
func (f family) loaded(loader stage.Loader, keys []string) map[string]string {
	switch loader {
	case stage.Next:
		return f.expanded(dotenv.Next, keys)
	case stage.Vite:
		return f.expanded(dotenv.Vite, keys)
	}
	values := map[string]string{}
	for i, key := range keys {
		if f[key] == nil {
			continue
		}
		above := f.stored(keys[i+1:])
		// A value above that has a reference of its own would bring it in as text.
		maps.DeleteFunc(above, func(_, value string) bool { return strings.Contains(value, "${") })
		for _, entry := range f[key].between(above, values).Entries {
			values[entry.Name] = entry.Value
		}
	}
	return values
}

// expanded is loaded for a framework. Each note goes to the file that it is about.
func (f family) expanded(framework dotenv.Framework, keys []string) map[string]string {
	inFolder := map[string]bool{}
	files := make([]dotenv.File, len(keys))
	noted := map[*source]map[dotenv.Note]bool{}
	for key, from := range f {
		if at := slices.Index(keys, key); at >= 0 {
			files[at] = from.raw
		}
		for _, entry := range from.raw.Entries {
			// Where this file is not loaded, such a name has its stored value, and is not empty.
			if _, given := from.given.Secret(entry.Name); !given {
				inFolder[entry.Name] = true
			}
		}
		noted[from] = map[dotenv.Note]bool{}
		for _, note := range from.file.Notes {
			noted[from][note] = true
		}
	}
	values := map[string]string{}
	for name, given := range framework(files, inFolder) {
		values[name] = given.Value
		from := f[keys[given.File]]
		for _, note := range given.Notes {
			if !noted[from][note] {
				from.file.Notes = append(from.file.Notes, note)
			}
		}
	}
	return values
}

// stored returns what the sets of these files will give, later ones winning.
func (f family) stored(keys []string) map[string]string {
	values := map[string]string{}
	for _, key := range keys {
		if f[key] != nil {
			for _, entry := range f[key].file.Entries {
				values[entry.Name] = entry.Value
			}
		}
	}
	return values
}

// settle makes the sets give what the folder's framework made of the files. A
// value in .env may refer to one that .env.test replaces, and not every
// framework has hush's order. The difference goes into the topmost set.
func (f family) settle(loader stage.Loader) {
	f.reconcile(loader, []string{""}, nil)
	f.reconcile(loader, []string{"", personal}, nil)
	var stages []string
	for key := range f {
		if _, name := splitOwnKey(key); name != "" && !slices.Contains(stages, name) {
			stages = append(stages, name)
		}
	}
	for _, name := range stages {
		f.reconcile(loader, []string{"", name}, nil)
		over, under := []string{"", personal, name, personal + "-" + name}, []string{"", name, personal, personal + "-" + name}
		hushOrder, loaderOrder := over, over
		if name == stage.Development {
			hushOrder = under
		}
		switch {
		case loader == stage.Next && name == stage.Test:
			hushOrder = slices.Delete(over, 1, 2)
			loaderOrder = hushOrder
		case loader == stage.Next:
			loaderOrder = under
		case loader == stage.Usual:
			loaderOrder = hushOrder
		}
		f.reconcile(loader, hushOrder, loaderOrder)
	}
	for key, file := range f {
		_, name := splitOwnKey(key)
		file.below = f.stored([]string{"", name})
	}
}

func (f family) reconcile(loader stage.Loader, hushOrder, loaderOrder []string) {
	if loaderOrder == nil {
		loaderOrder = hushOrder
	}
	key := hushOrder[len(hushOrder)-1]
	top := cmp.Or(f[key], &source{key: key})
	want := f.loaded(loader, loaderOrder)
	if loader != stage.Usual {
		for i, entry := range top.file.Entries {
			top.file.Entries[i].Value = want[entry.Name]
		}
	} else if f[key] != nil {
		top.file = top.between(nil, f.loaded(loader, loaderOrder[:len(loaderOrder)-1]))
	}
	have := f.stored(hushOrder)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if want[name] != have[name] {
			top.file.Entries = append(top.file.Entries, dotenv.Entry{Name: name, Value: want[name], Line: derivedLine})
			f[key] = top
		}
	}
}

// PlanFamily plans the import of dir's .env, .env.local and stage files, and of
// those in the packages below it. others are the plaintext files that it leaves.
func (m *Manager) PlanFamily(dir string, plain []string) (plans []*Import, others []string, err error) {
	p, err := m.Project(dir)
	if err != nil {
		return nil, nil, err
	}
	folders := []string{dir}
	for _, path := range plaintext.Find(dir, !p.TooWide(p.Dir)) {
		folder := filepath.Dir(path)
		inner, _ := locate(folder)
		switch ours := !inner.Git || inner.Repo == p.Repo; {
		case !ours || !inFamily(filepath.Base(path)) && HoldsNothing(path) || !p.Git && inner.Dir != p.Dir && !isPackage(dir):
		case !inFamily(filepath.Base(path)) || inner.Dir != p.Dir && !isPackage(folder):
			others = append(others, path)
		case inner.Dir != p.Dir && !slices.Contains(folders, folder):
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		found, failed := m.readFamily(folder)
		found.settle(stage.LoaderIn(folder))
		for _, key := range slices.Sorted(maps.Keys(found)) {
			if len(found[key].file.Entries) == 0 {
				continue
			}
			plan, err := m.planSource(Target{Project: p, Plain: plain}, folder, found[key])
			if err != nil {
				plan = &Import{Path: found[key].path, Err: err}
			}
			plans = append(plans, plan)
		}
		plans = append(plans, failed...)
	}
	return plans, others, nil
}

// PlanFile plans the import of one file.
func (m *Manager) PlanFile(t Target, path string) (*Import, error) {
	read, err := readSource(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	if t.Set == "" && inFamily(filepath.Base(path)) {
		siblings, _ := m.readFamily(dir)
		siblings[canonicalKey(read.key)] = read
		siblings.settle(stage.LoaderIn(dir))
	} else if loader := loaderOf(path); loader != stage.Usual {
		family{"": read}.settle(loader)
	}
	return m.planSource(t, dir, read)
}

func (m *Manager) planSource(t Target, folder string, from *source) (*Import, error) {
	inner, err := m.Project(folder)
	if err == nil && t.Set == "" && t.Project.hasPackageAt(inner) {
		t.Project, t.subFolder = inner, true
	}
	t.ownKey = from.key
	plan, err := m.plan(t, from)
	if err == nil {
		plan.digest = sha256.Sum256(from.text)
	}
	return plan, err
}

// hasPackageAt reports whether the files in inner's folder are that folder's
// own, and not p's kept aside or fetched from elsewhere.
func (p Project) hasPackageAt(inner Project) bool {
	if inner.Dir == p.Dir {
		return p.Git
	}
	sub, inside := within(p.Dir, inner.Dir)
	if p.Git {
		sub, inside = within(p.Repo.Dir, inner.Dir)
	}
	if !inside || p.TooWide(p.Dir) {
		return false
	}
	aside := slices.ContainsFunc(strings.Split(sub, string(filepath.Separator)), func(name string) bool {
		return name != "." && name[0] == '.' || slices.Contains([]string{"config", "conf", "env", "envs", "environments", "secrets", "docker", "deploy", "tmp"}, name)
	})
	return !aside || isPackage(inner.Dir)
}

func isPackage(dir string) bool {
	manifests := []string{"package.json", "deno.json", "pyproject.toml", "requirements.txt", "manage.py", "Gemfile", "composer.json", "go.mod", "Cargo.toml", "mix.exs", "pom.xml"}
	return slices.ContainsFunc(manifests, func(name string) bool { return safefile.Exists(filepath.Join(dir, name)) })
}
