package sandbox

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hush/scan/git"
	"hush/scan/mask"
	"hush/sets"
)

const (
	maxPlaintext = 4 << 20
	gitTimeout   = 2 * time.Second
)

// PlaintextCopies returns, for [Config.Empty], the project's untracked
// .env-like files that hold a stored secret. A secret that cannot be searched
// for, because it is short or the key is locked, is known by its name.
func PlaintextCopies(m *sets.Manager, p sets.Project) (paths []string) {
	files := p.EnvFiles()
	if len(files) == 0 {
		return nil
	}
	entries, _, _ := m.Everything(p)
	finder := mask.NewFinder(mask.Stored(entries))
	byName := map[string]bool{}
	all, _ := m.All(p)
	for _, set := range all {
		for _, secret := range set.Secrets {
			if !secret.Plain && m.Owns(p, set) {
				byName[secret.Name] = true
			}
		}
	}
	for _, name := range finder.Names() {
		delete(byName, name)
	}
	for _, path := range files {
		text := readPlaintext(path)
		holds := assignsAny(text, byName)
		_ = finder.Find(bytes.NewReader(text), func(string, int) { holds = true })
		if holds {
			paths = append(paths, path)
		}
	}
	return untracked(p, paths)
}

func readPlaintext(path string) []byte {
	// An agent may have put a pipe or a link in the file's place.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxPlaintext))
	return text
}

func assignsAny(text []byte, names map[string]bool) bool {
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if names[strings.TrimSpace(name)] && strings.Trim(value, `"' `) != "" {
			return true
		}
	}
	return false
}

// untracked leaves out the files whose very text git has: it would show them
// anyway, and take an empty one for a change. The name alone is not enough,
// since an agent can add the empty file that it sees.
func untracked(p sets.Project, paths []string) []string {
	if !p.Git || len(paths) == 0 {
		return paths
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	listed, _ := git.Text(ctx, p.Root(), append([]string{"--literal-pathspecs", "ls-files", "-z", "--stage", "--"}, paths...)...)
	for entry := range strings.SplitSeq(listed, "\x00") {
		ids, name, _ := strings.Cut(entry, "\t")
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return path == filepath.Join(p.Root(), name) && namesBlob(ids, readPlaintext(path))
		})
	}
	return paths
}

// namesBlob reports whether ids holds git's id for text, in either of its formats.
func namesBlob(ids string, text []byte) bool {
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
	return strings.Contains(ids, fmt.Sprintf("%x", sha1.Sum(blob))) || strings.Contains(ids, fmt.Sprintf("%x", sha256.Sum256(blob)))
}
