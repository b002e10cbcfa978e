package sets

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPathIsSpeltAsItsFoldersSpellIt(t *testing.T) {
	t.Parallel()
	paths := []string{"/mnt", "/mnt/c", "/mnt/c/Code", "/mnt/c/Code/shop", "/home", "/home/Shop", "/home/SHOP"}
	wsl := disk{
		exists: func(path string) bool {
			return slices.ContainsFunc(paths, func(p string) bool {
				return p == path || strings.HasPrefix(path, "/mnt/c/") && strings.EqualFold(p, path)
			})
		},
		list: func(dir string) (names []string, _ error) {
			for _, path := range paths {
				if filepath.Dir(path) == dir {
					names = append(names, filepath.Base(path))
				}
			}
			return names, nil
		},
	}
	for typed, want := range map[string]string{"/mnt/c/code/SHOP": "/mnt/c/Code/shop", "/home/Shop": "/home/Shop", "/home/SHOP": "/home/SHOP", "/": "/"} {
		if got := wsl.trueCase(typed); got != want {
			t.Errorf("%s is %s, want %s", typed, got, want)
		}
	}
}
