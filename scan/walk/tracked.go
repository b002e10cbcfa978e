package walk

import (
	"context"
	"slices"
	"strings"
	"sync"

	"hush/scan/git"
)

// tracked is the files under a folder that are in git's index, to which ignore rules do not apply.
type tracked struct {
	dir   string          // absolute, with a final slash
	files func() []string // sorted; git is asked only once something has been ignored
}

func newTracked(ctx context.Context, dir string) *tracked {
	return &tracked{dir, sync.OnceValue(func() []string {
		list, _ := git.Text(ctx, dir, "ls-files", "-z") // without git, the rules alone decide
		return strings.Split(strings.TrimSuffix(list, "\x00"), "\x00")
	})}
}

// holds reports whether a file, or any file in a folder, is tracked.
func (t *tracked) holds(path string, isDir bool) bool {
	if t == nil {
		return false
	}
	if path = path[len(t.dir):]; isDir {
		path += "/"
	}
	files := t.files()
	i, found := slices.BinarySearch(files, path)
	return found || isDir && i < len(files) && strings.HasPrefix(files[i], path)
}
