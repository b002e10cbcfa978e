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
	InRepository bool // a folder above it is a git repository; known only with GitIgnore, during Enter
	abs          string
	entries      []fs.DirEntry
	repository   *repository // nil where no ignore rule can apply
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

// HasIgnoreRules reports whether git's ignore rules govern the folder.
func (d *Dir) HasIgnoreRules() bool { return d.repository != nil }

func withSlash(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

var errLinkLeaves = errors.New("a link that leads out of the tree")

// list queues what a folder holds.
func (w *walker) list(d *Dir) (err error) {
	if d.abs == "/proc/" || d.abs == "/sys/" || d.abs == "/dev/" {
		return nil
	}
	d.entries, err = os.ReadDir(d.abs)
	if err != nil {
		return err
	}
	defer func() { d.entries = nil }()
	if w.Enter != nil && !w.Enter(d) {
		return nil
	}
	switch {
	case !w.GitIgnore:
	case d.Has(".git"):
		d.InRepository, d.repository = true, newRepository(w.ctx, d.abs)
	case d.repository == nil && d.Has(".gitignore"):
		d.repository = w.plainTree
	}
	var ready, untracked []entry
	for _, listed := range d.entries {
		switch e, kind := (entry{d, listed}), listed.Type(); {
		case w.Want != nil && !w.Want(d, listed):
		case kind&fs.ModeSymlink != 0 && w.ListLinks:
			// A link within the tree hides nothing, and a broken one or a loop holds nothing.
			if target, err := filepath.EvalSymlinks(d.abs + e.Name()); err == nil && !Inside(w.root, target) {
				w.note(d.Path+e.Name(), errLinkLeaves)
			}
		case !kind.IsRegular() && !kind.IsDir():
		case d.repository != nil && !d.repository.tracks(e):
			untracked = append(untracked, e)
		default:
			ready = append(ready, e)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entries += len(d.entries)
	w.queue(ready)
	w.queueUntracked(d.repository, untracked)
	return nil
}

// queue needs the lock held.
func (w *walker) queue(entries []entry) {
	for _, e := range entries {
		d, name := e.dir, e.Name()
		if e.IsDir() {
			w.dirs = append(w.dirs, &Dir{Path: d.Path + name + "/", Name: name, InRepository: d.InRepository, abs: d.abs + name + "/", repository: d.repository})
		} else {
			w.files = append(w.files, queuedFile{d, name})
		}
	}
	w.wake.Broadcast()
}

// queueUntracked queues the entries that git does not ignore, or keeps them until it has been asked. It needs the lock held.
func (w *walker) queueUntracked(r *repository, entries []entry) {
	switch {
	case len(entries) == 0:
	case r.ignored != nil:
		w.queue(slices.DeleteFunc(entries, func(e entry) bool { return r.ignored[r.path(e)] }))
	default:
		if r.untracked == nil {
			w.unasked = append(w.unasked, r)
		}
		r.untracked = append(r.untracked, entries...)
	}
}
