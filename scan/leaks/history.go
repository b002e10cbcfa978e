package leaks

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"hush/scan/git"
	"hush/scan/walk"
	"hush/vault/crash"
)

// object is one version of a file, or a commit's or tag's own text.
type object struct {
	id, file, commit string
}

const (
	commitMessage = "(commit message)"
	tagMessage    = "(tag message)"
)

func (o object) isMessage() bool { return o.file == commitMessage || o.file == tagMessage }

var rawChanges = []string{"--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "--no-ext-diff"}

func (s *search) staged(ctx context.Context, dir string) (err error) {
	if s.report.Root, err = git.Root(ctx, dir); err != nil {
		return err
	}
	objects, err := listObjects(ctx, s.report.Root, "diff", "--cached")
	if err != nil {
		return err
	}
	return s.searchObjects(ctx, objects)
}

func (s *search) history(ctx context.Context, dir string) (err error) {
	if s.report.Root, err = git.Root(ctx, dir); err != nil {
		return err
	}
	if shallow, _ := git.Text(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		s.report.Partial = "this is a shallow clone, so older commits were not read"
	}
	// --all reaches only the newest stash. With no stash this fails, and adds nothing.
	stashes, _ := git.Text(ctx, dir, "rev-list", "--walk-reflogs", "refs/stash", "--")
	// -c lists what a merge itself brought in.
	log := []string{"log", "--all", "--reverse", "--date-order", "--root", "-c", "--no-notes", "--format=%H"}
	objects, err := listObjects(ctx, s.report.Root, append(log, strings.Fields(stashes)...)...)
	if err != nil {
		return err
	}
	tags, err := git.Text(ctx, dir, "for-each-ref", "--format=%(objecttype) %(objectname)", "refs/tags")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(tags, "\n") {
		if id, annotated := strings.CutPrefix(line, "tag "); annotated {
			objects = append(objects, object{id, tagMessage, id})
		}
	}
	return s.searchObjects(ctx, objects)
}

// listObjects runs a git command that lists changes, and returns each version
// of each file once, oldest first.
func listObjects(ctx context.Context, dir string, args ...string) (objects []object, err error) {
	err = git.Stream(git.Command(ctx, dir, slices.Concat(args, rawChanges, []string{"--"})...), func(r *bufio.Reader) error {
		seen := map[object]bool{}
		commit := ""
		for {
			record, err := r.ReadString(0)
			if err != nil {
				return nil // git's exit status says whether the list is whole
			}
			record = strings.Trim(record, "\n\x00")
			if record == "" {
				continue
			}
			if record[0] != ':' {
				commit = record
				objects = append(objects, object{commit, commitMessage, commit})
				continue
			}
			// One mode for each parent and the result, as many ids, then a status.
			fields := strings.Fields(record)
			file, err := r.ReadString(0)
			if err != nil || len(fields) < 5 {
				return errors.New("git's list of changes is cut short")
			}
			mode := fields[len(fields)/2-1]
			version := object{id: strings.Clone(fields[len(fields)-2]), file: strings.TrimSuffix(file, "\x00")}
			if deleted, submodule := mode == "000000", mode == "160000"; !deleted && !submodule && !seen[version] {
				seen[version] = true
				version.commit = commit
				objects = append(objects, version)
			}
		}
	})
	return objects, err
}

// searchObjects reads the objects on every core, and reports each name at the
// oldest version of each file that holds it.
func (s *search) searchObjects(ctx context.Context, objects []object) error {
	// Versions of one file are deltas of each other: side by side, git unpacks them from its cache.
	slices.SortStableFunc(objects, func(a, b object) int { return cmp.Compare(a.file, b.file) })
	found := make([]hits, len(objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(walk.Workers())
	batch := max(256, len(objects)/(4*walk.Workers()))
	for from := 0; from < len(objects); from += batch {
		to := min(from+batch, len(objects))
		group.Go(func() (err error) {
			defer crash.Catch(&err)
			return s.searchBatch(ctx, objects[from:to], found[from:to])
		})
	}
	err := group.Wait()

	reported := map[[2]string]bool{}
	for i, o := range objects {
		for name := range found[i] {
			key := [2]string{o.file, name}
			if reported[key] && !o.isMessage() {
				delete(found[i], name)
			}
			reported[key] = true
		}
		s.add(Leak{File: o.file, Commit: o.commit}, found[i])
	}
	return err
}

func (s *search) searchBatch(ctx context.Context, objects []object, found []hits) error {
	var ids strings.Builder
	for _, o := range objects {
		ids.WriteString(o.id + "\n")
	}
	cmd := git.Command(ctx, s.report.Root, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(ids.String())
	return git.Stream(cmd, func(r *bufio.Reader) error {
		reader := s.newReader(ctx)
		for i, o := range objects {
			header, err := r.ReadString('\n') // "id type size", or "id missing"
			if err != nil {
				return fmt.Errorf("git stopped before the last object: %w", err)
			}
			size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
			if err != nil {
				s.skip(o.file, "a version is missing from this clone")
				continue
			}
			content := &io.LimitedReader{R: r, N: size}
			if o.isMessage() {
				skipCommitHeaders(r, content)
			}
			if found[i], err = reader.search(content); err != nil && ctx.Err() == nil {
				s.skip(o.file, err.Error())
			} else if !o.isMessage() {
				s.meter.Add()
			}
			if _, err := r.Discard(int(content.N) + 1); err != nil {
				return fmt.Errorf("git stopped inside an object: %w", err)
			}
		}
		return nil
	})
}

// skipCommitHeaders moves to the message, so that line 1 is its subject.
func skipCommitHeaders(r *bufio.Reader, commit *io.LimitedReader) {
	for commit.N > 0 {
		line, err := r.ReadString('\n')
		commit.N -= int64(len(line))
		if err != nil || line == "\n" {
			return
		}
	}
}
