// Package walk visits the regular files of a tree on every core. It follows no
// link, stays within a budget, and says what it could not read.
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"hush/vault/crash"
	"hush/vault/problem"
)

// Options say what a walk leaves out and when it gives up.
type Options struct {
	GitIgnore  bool                             // leave out what git ignores
	Enter      func(*Dir) bool                  // asked for each folder once it is listed; nil enters all
	Want       func(d *Dir, e fs.DirEntry) bool // asked for each file, folder and link; nil wants all
	ListLinks  bool                             // list links that lead out of the tree as unread
	QuickEnd   bool                             // take a short read for a file's end, which saves a system call but may not hold for files of the kernel
	MaxEntries int                              // 0 is no limit
	MaxTime    time.Duration                    // 0 is no limit
	Meter      *Meter                           // counts the files that were opened
}

// A Visitor reads one file. Its error lists the file as unread, and the walk goes on.
type Visitor func(*File) error

// Unread is a path that a scan could not, or would not, read.
type Unread struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Result says how complete a walk was.
type Result struct {
	Unread  []Unread // sorted, never nil
	Partial string   // why the walk stopped early, or ""
}

// errOutOfTime ends a walk with a partial result instead of an error.
var errOutOfTime = errors.New("out of time")

// Workers is how many files are read at once. Past eight the kernel is the
// limit, and each worker has buffers of its own.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// Walk visits every file under root, or root itself if it is a file. Shallow
// folders come first, so a partial result holds what is nearest. newVisitor is
// called once for each worker, before any starts.
func Walk(ctx context.Context, root string, opts Options, newVisitor func() Visitor) (Result, error) {
	root, err := Resolve(root)
	if err != nil {
		return Result{}, err
	}
	if opts.MaxTime > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, opts.MaxTime, errOutOfTime)
		defer stop()
	}
	w := &walker{Options: opts, root: root, ctx: ctx, unread: []Unread{}}
	w.wake.L = &w.mu
	err = w.start()
	defer w.top.Close()
	if err != nil {
		return Result{}, cannotScan(root, err)
	}
	visitors := make([]Visitor, Workers())
	for i := range visitors {
		visitors[i] = newVisitor()
	}
	var workers sync.WaitGroup
	for _, visit := range visitors {
		workers.Go(crash.Guard(func() { w.work(visit) }))
	}
	workers.Wait()

	slices.SortFunc(w.unread, func(a, b Unread) int { return cmp.Compare(a.File, b.File) })
	result := Result{Unread: w.unread, Partial: w.partial}
	err = context.Cause(ctx)
	if errors.Is(err, errOutOfTime) {
		result.Partial, err = "stopped after "+opts.MaxTime.String(), nil
	}
	return result, err
}

// Resolve returns the absolute path of root with no links in it.
func Resolve(root string) (string, error) {
	path, err := filepath.Abs(root)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", cannotScan(root, err)
	}
	return path, nil
}

// Inside reports whether path is dir or lies below it. Both are resolved paths.
func Inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func cannotScan(root string, err error) error {
	return problem.New(fmt.Sprintf("cannot scan %s: %s", root, reason(err)), "give the path of a folder that you can read")
}

// reason is an error's text without the path, which the report already has.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

type walker struct {
	Options
	root string
	top  *os.File // root, if it is a folder
	ctx  context.Context
	// plainTree answers for the .gitignore files that are in no repository.
	plainTree *repository

	mu      sync.Mutex
	wake    sync.Cond
	dirs    []*Dir
	files   []queuedFile
	unasked []*repository // with untracked entries
	busy    int
	entries int
	unread  []Unread
	partial string
}

type queuedFile struct {
	dir  *Dir
	name string
}

// start queues the root. Unlike any other path, an unreadable root is an error.
func (w *walker) start() error {
	info, err := os.Stat(w.root)
	if err != nil {
		return err
	}
	top := &Dir{abs: withSlash(w.root)}
	if info.Mode().IsRegular() {
		w.files = []queuedFile{{&Dir{abs: withSlash(filepath.Dir(w.root))}, info.Name()}}
		return nil
	}
	w.top, err = os.Open(top.abs)
	if err != nil {
		return err
	}
	w.plainTree = &repository{dir: top.abs, tracked: func() []string { return nil }}
	if w.GitIgnore && inRepository(w.root) {
		top.InRepository, top.repository = true, newRepository(w.ctx, top.abs)
	}
	return w.list(top)
}

func (w *walker) work(visit Visitor) {
	file := File{ctx: w.ctx, top: int(w.top.Fd()), quickEnd: w.QuickEnd}
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.wake.Broadcast()
	for w.ctx.Err() == nil {
		switch {
		case len(w.files) > 0:
			next := w.files[len(w.files)-1]
			w.files = w.files[:len(w.files)-1]
			w.unlocked(func() {
				if err := file.visit(next.dir, next.name, visit); err != nil {
					w.note(file.Path(), err)
				} else {
					w.Meter.Add()
				}
			})
		case len(w.dirs) > 0 && w.MaxEntries > 0 && w.entries > w.MaxEntries:
			w.dirs, w.partial = nil, fmt.Sprintf("stopped after %d files and folders", w.MaxEntries)
		case len(w.dirs) > 0:
			next := w.dirs[0]
			w.dirs[0], w.dirs = nil, w.dirs[1:]
			w.unlocked(func() {
				if err := w.list(next); err != nil {
					w.note(next.Path, err)
				}
			})
		case w.busy == 0 && len(w.unasked) > 0:
			r := w.unasked[0]
			w.unasked = w.unasked[1:]
			var ignored map[string]bool
			w.unlocked(func() { ignored = r.listIgnored(w.ctx, r.untracked) })
			r.ignored = ignored
			w.queueUntracked(r, r.untracked)
		case w.busy == 0:
			return
		default:
			w.wake.Wait()
		}
	}
}

func (w *walker) unlocked(do func()) {
	w.busy++
	w.mu.Unlock()
	do()
	w.mu.Lock()
	w.busy--
}

// note lists a path as unread, unless it has gone or the whole walk has stopped.
func (w *walker) note(path string, err error) {
	if w.ctx.Err() != nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unread = append(w.unread, Unread{path, reason(err)})
}
