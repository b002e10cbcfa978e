// Package leaks finds where stored credentials already appear: in a working
// tree, in git, and in what coding agents keep on disk. It reports names and
// places, never content.
package leaks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"hush/scan/mask"
	"hush/scan/walk"
)

// Scope is where to look.
type Scope string

// The scopes of a scan.
const (
	Tree    Scope = "tree"    // every file under the root, ignored ones included
	Staged  Scope = "staged"  // the files that the next commit adds or changes
	History Scope = "history" // every commit, on every branch, tag and stash
	Agents  Scope = "agents"  // coding agents' transcripts and configuration
)

// A tree scan may be pointed at a whole disk by mistake; the other scopes end by themselves.
const (
	maxTreeEntries = 2_000_000
	maxTreeTime    = 45 * time.Second
)

// Options adjust a scan. The zero value scans the tree.
type Options struct {
	Scope    Scope
	Progress func(files int)          // called ten times a second, from one goroutine
	Getenv   func(name string) string // locates the agents' folders; nil is os.Getenv
	Searcher Searcher                 // takes the place of the secrets, where this process has none
}

// Searcher looks for secrets as a [mask.Finder] does.
type Searcher interface {
	Find(r io.Reader, found func(name string, line int)) error
	Mask(text string) string
}

// Scan looks for secrets in root, or for Agents in the home folder and in
// root's own agent files. If ctx ends, the error is its cause and the report
// holds what had been found.
func Scan(ctx context.Context, root string, secrets []mask.Secret, opts Options) (Report, error) {
	root, err := walk.Resolve(root)
	if err != nil {
		return Report{}, err
	}
	if opts.Searcher == nil {
		opts.Searcher = mask.NewFinder(secrets)
	}
	s := &search{
		searcher: opts.Searcher,
		overlap:  overlapFor(secrets),
		meter:    walk.NewMeter(opts.Progress),
		report:   Report{Scope: cmp.Or(opts.Scope, Tree), Root: root, Leaks: []Leak{}, Unread: []walk.Unread{}},
	}
	switch s.report.Scope {
	case Tree:
		err = s.tree(ctx, root)
	case Staged:
		err = s.staged(ctx, root)
	case History:
		err = s.history(ctx, root)
	case Agents:
		if opts.Getenv == nil {
			opts.Getenv = os.Getenv
		}
		err = s.agents(ctx, root, opts.Getenv)
	default:
		err = fmt.Errorf("unknown scope %q", opts.Scope)
	}
	if ctx.Err() != nil {
		s.report.Partial, err = "cancelled", context.Cause(ctx)
	}
	return s.finish(), err
}

func (s *search) tree(ctx context.Context, root string) error {
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		s.report.Root = filepath.Dir(root)
	}
	return s.walk(ctx, root, "", "", walk.Options{
		MaxEntries: maxTreeEntries,
		MaxTime:    maxTreeTime,
		Want:       isOutsideGit,
	})
}

// isOutsideGit leaves git's objects to the History scope. But a remote's URL may hold a token.
func isOutsideGit(d *walk.Dir, e fs.DirEntry) bool { return d.Name != ".git" || e.Name() == "config" }

// walk searches the files under root, and puts prefix before their paths.
func (s *search) walk(ctx context.Context, root, prefix, agent string, opts walk.Options) error {
	opts.Meter, opts.ListLinks, opts.QuickEnd = s.meter, true, true
	result, err := walk.Walk(ctx, root, opts, func() walk.Visitor {
		reader := s.newReader(ctx)
		return func(f *walk.File) error {
			hits, err := reader.search(f)
			if len(hits) > 0 {
				s.add(Leak{File: prefix + f.Path(), Agent: agent}, hits)
			}
			return err
		}
	})
	for _, unread := range result.Unread {
		s.skip(prefix+unread.File, unread.Reason)
	}
	s.report.Partial = cmp.Or(s.report.Partial, result.Partial)
	return err
}
