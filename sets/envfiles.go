package sets

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

const (
	envFileDepth  = 3
	envFileBudget = 20_000
)

// EnvFiles returns the plaintext .env files in p and its packages, leaving out samples.
func (p Project) EnvFiles() (paths []string) {
	root, seen := p.Root(), 0
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if seen++; seen > envFileBudget {
			return fs.SkipAll
		}
		if err != nil || path == root {
			return nil
		}
		name := entry.Name()
		if entry.IsDir() {
			deep := !p.Git || strings.Count(path[len(root):], string(filepath.Separator)) > envFileDepth
			if deep || strings.HasPrefix(name, ".") || slices.Contains([]string{"node_modules", "vendor", "testdata", "fixtures", "target", "dist"}, name) {
				return fs.SkipDir
			}
		} else if entry.Type().IsRegular() && (name == ".env" || strings.HasPrefix(name, ".env.")) && !isSample(name) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func isSample(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "."), func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "defaults", "schema", "vault", "swp"}, part)
	})
}
