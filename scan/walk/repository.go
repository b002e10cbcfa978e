package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hush/scan/git"
	"hush/vault/safefile"
)

// maxPathspecs is how many paths git is asked about by name. For more, listing the whole tree is quicker.
const maxPathspecs = 200

// repository asks git what it ignores under a folder. Listing that for a whole tree costs
// a quarter of a scan, so tracked files go ahead, and git is asked about the others at the end.
type repository struct {
	dir     string          // absolute, with a final slash
	tracked func() []string // sorted

	// The walker's lock guards these.
	untracked []entry
	ignored   map[string]bool // nil until git has been asked; a folder ends in a slash
}

// entry is a file or a folder that is still to be read.
type entry struct {
	dir *Dir
	fs.DirEntry
}

func newRepository(ctx context.Context, dir string) *repository {
	return &repository{dir: dir, tracked: sync.OnceValue(func() []string {
		list, _ := git.Text(ctx, dir, "ls-files", "-z") // without an index, the rules alone decide
		return splitPaths(list)
	})}
}

func splitPaths(list string) []string {
	return slices.DeleteFunc(strings.Split(list, "\x00"), func(path string) bool { return path == "" })
}

// inRepository reports whether a folder above dir is a git repository.
func inRepository(dir string) bool {
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if safefile.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}

func (r *repository) path(e entry) string {
	if e.IsDir() {
		return e.dir.abs[len(r.dir):] + e.Name() + "/"
	}
	return e.dir.abs[len(r.dir):] + e.Name()
}

// tracks reports whether a file, or any file in a folder, is in git's index.
func (r *repository) tracks(e entry) bool {
	files, path := r.tracked(), r.path(e)
	i, found := slices.BinarySearch(files, path)
	return found || e.IsDir() && i < len(files) && strings.HasPrefix(files[i], path)
}

// listIgnored returns what git ignores among the entries and inside them.
func (r *repository) listIgnored(ctx context.Context, entries []entry) map[string]bool {
	args := []string{"--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--"}
	// With no tracked file, the folder itself may be ignored. It was asked for by name, so it is read.
	if len(entries) <= maxPathspecs && len(r.tracked()) > 0 {
		for _, e := range entries {
			args = append(args, strings.TrimSuffix(r.path(e), "/"))
		}
	}
	list, err := git.Text(ctx, r.dir, args...)
	if err != nil {
		list = r.inEmptyRepository(ctx, args)
	}
	ignored := map[string]bool{}
	for _, path := range splitPaths(list) {
		ignored[path] = true
	}
	return ignored
}

// inEmptyRepository runs git on a tree that is in no repository, or in one that git refuses, so that .gitignore files still apply.
func (r *repository) inEmptyRepository(ctx context.Context, args []string) string {
	empty, err := os.MkdirTemp("", "hush-git-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(empty)
	if errors.Join(os.Mkdir(empty+"/objects", 0o700), os.Mkdir(empty+"/refs", 0o700), os.WriteFile(empty+"/HEAD", []byte("ref: refs/heads/main\n"), 0o600)) != nil {
		return ""
	}
	list, _ := git.Text(ctx, r.dir, append([]string{"--git-dir", empty, "--work-tree", "."}, args...)...) // without git, nothing is ignored
	return list
}
