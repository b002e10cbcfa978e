package leaks

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"hush/scan/mask"
	"hush/scan/walk"
)

// clockTick covers the coarse clock with which the kernel stamps files.
const clockTick = 20 * time.Millisecond

// InChanged searches the files under root that have changed since a time, the
// nearest first. It calls found for each that holds a secret, from any goroutine.
func InChanged(ctx context.Context, root string, since time.Time, secrets []mask.Secret, found func(file string, names []string)) error {
	s := &search{searcher: mask.NewFinder(secrets), overlap: overlapFor(secrets)}
	from := since.Add(-clockTick).UnixNano()
	_, err := walk.Walk(ctx, root, walk.Options{
		MaxEntries: maxTreeEntries,
		MaxTime:    maxTreeTime,
		Want: func(d *walk.Dir, e fs.DirEntry) bool {
			if !isOutsideGit(d, e) || !e.Type().IsRegular() {
				return isOutsideGit(d, e)
			}
			// A program can set a file's time of modification back, but not its time of change.
			var stat unix.Stat_t
			return unix.Lstat(d.Abs(e.Name()), &stat) == nil && stat.Ctim.Nano() >= from
		},
	}, func() walk.Visitor {
		reader := s.newReader(ctx)
		return func(f *walk.File) error {
			hits, err := reader.search(f)
			if len(hits) > 0 {
				found(s.searcher.Mask(f.Path()), slices.Sorted(maps.Keys(hits)))
			}
			return err
		}
	})
	return err
}
