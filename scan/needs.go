// Package scan answers which environment variables a repository's code reads,
// and which of them the vault lacks. Package leaks, below it, finds stored
// values where they should not be.
package scan

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hush/scan/reads"
	"hush/scan/walk"
	"hush/vault/plaintext"
	"hush/vault/problem"
)

// The budget is several times what the largest repositories need, and
// ends a scan of a whole disk while a tool call can still answer.
const (
	defaultMaxEntries = 1_000_000
	maxTime           = 20 * time.Second
)

// maxRereads is how many files may lie between a declaration and what ties it to the environment.
const maxRereads = 3

// Options adjust a scan. The zero value suits a folder with no vault.
type Options struct {
	Have       []string            // the stored names
	Packages   map[string][]string // further ones, for the code in each of these folders
	Progress   func(files int)     // called ten times a second, from one goroutine
	MaxEntries int                 // files and folders to list; 0 is a million
}

// Needs reads the code under root. A spent budget gives a report whose Partial
// says so; if ctx ends, the error is its cause.
func Needs(ctx context.Context, root string, opts Options) (Report, error) {
	root, err := walk.Resolve(root)
	if err != nil {
		return Report{}, err
	}
	s := survey{packages: packages{}, readers: make([]reads.Reader, walk.Workers())}
	meter := walk.NewMeter(opts.Progress)
	result, err := walk.Walk(ctx, root, walk.Options{
		GitIgnore:  true,
		QuickEnd:   true,
		Enter:      s.enter,
		Want:       wanted,
		MaxEntries: cmp.Or(opts.MaxEntries, defaultMaxEntries),
		MaxTime:    maxTime,
		Meter:      meter,
	}, func() walk.Visitor { return s.visitor(false) })
	files := meter.Stop()
	if err != nil {
		return Report{}, err
	}
	for range maxRereads {
		unsettled := reads.Unsettled(s.facts)
		if len(unsettled) == 0 {
			break
		}
		if err := s.reread(ctx, root, unsettled); err != nil {
			return Report{}, err
		}
	}
	slices.Sort(s.nested)
	report := Report{Files: files, Unread: result.Unread, Nested: s.nested, Partial: result.Partial}
	supplied := suppliedBy(root, opts)
	found := slices.DeleteFunc(reads.Link(s.facts), func(read reads.Read) bool { return supplied(read.File, read.Name) })
	examples := slices.DeleteFunc(s.examples, func(v Variable) bool { return supplied(v.Places[0].File, v.Name) })
	report.gather(found, examples, s.packages, opts.Have)
	if report.Partial != "" {
		report.Unused = []string{} // what was not reached may read them
	}
	return report, nil
}

// suppliedBy returns whether a name that a file needs comes from its package's own sets, and from those alone.
func suppliedBy(root string, opts Options) func(file, name string) bool {
	type given struct{ folder, name string }
	all, have := map[given]bool{}, newStored(opts.Have)
	for folder, names := range opts.Packages {
		folder, _ = filepath.Rel(root, folder)
		for _, name := range names {
			all[given{folder, name}] = !have.names[name]
		}
	}
	return func(file, name string) bool {
		for folder := path.Dir(file); len(all) > 0 && folder != "."; folder = path.Dir(folder) {
			if all[given{folder, name}] {
				return true
			}
		}
		return false
	}
}

// survey is what the workers of one scan have found.
type survey struct {
	readers  []reads.Reader // one for each worker, in every walk
	visitors int

	mu       sync.Mutex
	facts    []*reads.Facts
	packages packages
	examples []Variable
	nested   []string
}

func (s *survey) visitor(closely bool) walk.Visitor {
	reader := &s.readers[s.visitors%len(s.readers)]
	s.visitors++
	return func(f *walk.File) error {
		file := f.Path()
		if plaintext.IsExample(path.Base(file)) {
			names, err := exampleNames(file, f)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.examples = append(s.examples, names...)
			return err
		}
		facts, err := reader.Read(file, f, closely)
		if facts != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.facts = append(s.facts, facts)
		}
		return err
	}
}

// reread reads closely the files whose calls the rest of the tree has explained.
func (s *survey) reread(ctx context.Context, root string, files []string) error {
	paths := map[string]bool{}
	for _, file := range files {
		for ; file != "." && !paths[file]; file = filepath.Dir(file) {
			paths[file] = true
		}
	}
	_, err := walk.Walk(ctx, root, walk.Options{
		Want:    func(d *walk.Dir, e fs.DirEntry) bool { return paths[d.Path+e.Name()] },
		MaxTime: maxTime / maxRereads,
	}, func() walk.Visitor { return s.visitor(true) })
	return err
}

func wanted(d *walk.Dir, e fs.DirEntry) bool {
	if !e.IsDir() {
		return reads.Wants(e.Name()) || plaintext.IsExample(e.Name())
	}
	switch e.Name() {
	case ".git", ".hg", ".svn", ".hush", "node_modules", "bower_components", "jspm_packages", "vendor", "third_party", "third-party",
		"site-packages", "__pycache__", ".venv", ".tox", ".yarn", ".pnpm-store", ".next", ".nuxt", ".output", ".svelte-kit", ".turbo",
		".vercel", ".terraform", ".terragrunt-cache", ".gradle", ".bundle", ".build", ".cache", ".dart_tool", "dist", "Pods", "Carthage",
		".cargo", ".rustup", ".npm", ".nvm", ".pyenv", ".rbenv", ".m2", "venv":
		return false
	case "deps", "_build":
		return !d.Has("mix.exs") && !d.Has("rebar.config")
	case "target":
		return !d.Has("Cargo.toml") && !d.Has("pom.xml") && !d.Has("build.sbt")
	case "build", "out", "coverage":
		// Output where nothing says otherwise; with a .gitignore that spares it, it is source.
		return d.HasIgnoreRules() || !d.Has("package.json") && !d.Has("build.gradle") && !d.Has("build.gradle.kts") && !d.Has("setup.py")
	case "mod":
		return d.Name != "pkg" || !strings.HasSuffix(d.Path, "go/pkg/")
	}
	return true
}

var manifests = [...]string{
	"package.json", "deno.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "requirements.txt", "Gemfile", "composer.json",
	"mix.exs", "pom.xml", "build.gradle", "build.gradle.kts", "Package.swift", "pubspec.yaml",
}

// enter keeps the scan out of other projects, and notes where packages begin.
func (s *survey) enter(d *walk.Dir) bool {
	if d.Path == "" {
		s.packages["."] = slices.ContainsFunc(manifests[:], d.Has)
		return true
	}
	if d.Has("pyvenv.cfg") || d.Has("conda-meta") {
		return false
	}
	repository := d.Has(".git")
	// A plain folder of repositories is scanned, each as a package; worktrees would repeat them.
	foreign := repository && (d.InRepository || !isFolder(d.Abs(".git")))
	if !repository && !slices.ContainsFunc(manifests[:], d.Has) {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := strings.TrimSuffix(d.Path, "/")
	if foreign {
		s.nested = append(s.nested, folder)
	} else {
		s.packages[folder] = true
	}
	return !foreign
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Confine returns the real path of path, which is taken from project unless it
// is absolute. It refuses one that leads out of project, by .. or by a link.
func Confine(project, path string) (string, error) {
	root, err := walk.Resolve(project)
	if err != nil {
		return "", err
	}
	given := path
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	resolved, err := walk.Resolve(path)
	if err == nil && walk.Inside(root, resolved) {
		return resolved, nil
	}
	// One answer for what is outside and what is absent, so that neither can be probed for.
	return "", problem.New(given+" is outside this project, or does not exist", "give a path inside "+root+", or none for the whole project")
}
