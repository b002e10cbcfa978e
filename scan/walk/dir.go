package walk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Dir is a folder in a walk.
type Dir struct {
	Path         string // from the root, with a final slash; "" is the root
	Name         string
	InRepository bool // a folder above it is a git repository; known only with GitIgnore
	abs          string
	entries      []fs.DirEntry
	ignore       *ruleSet
	ignored      bool // it is listed only for its tracked files
	tracked      *tracked
}

// Has reports whether the folder holds an entry. It answers during Enter and Want.
func (d *Dir) Has(name string) bool {
	_, found := slices.BinarySearchFunc(d.entries, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

// Abs returns the absolute path of an entry.
func (d *Dir) Abs(name string) string { return d.abs + name }

// HasIgnoreRules reports whether any .gitignore governs the folder.
func (d *Dir) HasIgnoreRules() bool { return d.ignore != nil }

func withSlash(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

var errLinkLeaves = errors.New("a link that leads out of the tree")

// list queues what a folder holds.
func (w *walker) list(d *Dir) (err error) {
	if d.abs == "/proc/" || d.abs == "/sys/" || d.abs == "/dev/" {
		return nil
	}
	if d.entries, err = os.ReadDir(d.abs); err != nil {
		return err
	}
	defer func() { d.entries = nil }()
	if w.Enter != nil && !w.Enter(d) {
		return nil
	}
	repository := w.GitIgnore && d.Has(".git")
	if repository {
		d.ignore, d.tracked = loadRules(nil, d.abs, ".git/info/exclude"), newTracked(w.ctx, d.abs)
	}
	if w.GitIgnore && d.Has(".gitignore") {
		d.ignore = loadRules(d.ignore, d.abs, ".gitignore")
	}
	var dirs []*Dir
	files := make([]queuedFile, 0, len(d.entries))
	for _, entry := range d.entries {
		name := entry.Name()
		if w.Want != nil && !w.Want(d, entry) {
			continue
		}
		ignored := d.ignored || d.ignore.ignores(d.abs, name, entry.IsDir())
		if ignored && !d.tracked.holds(d.abs+name, entry.IsDir()) {
			continue
		}
		switch kind := entry.Type(); {
		case kind.IsRegular():
			files = append(files, queuedFile{d, name})
		case kind.IsDir():
			dirs = append(dirs, &Dir{
				Path: d.Path + name + "/", Name: name, InRepository: d.InRepository || repository,
				abs: d.abs + name + "/", ignore: d.ignore, ignored: ignored, tracked: d.tracked,
			})
		case kind&fs.ModeSymlink != 0 && w.ListLinks:
			// A link within the tree hides nothing, and a broken one or a loop holds nothing.
			if target, err := filepath.EvalSymlinks(d.abs + name); err == nil && !Inside(w.root, target) {
				w.note(d.Path+name, errLinkLeaves)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entries += len(d.entries)
	w.dirs = append(w.dirs, dirs...)
	w.files = append(w.files, files...)
	w.wake.Broadcast()
	return nil
}
