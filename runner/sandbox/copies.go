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
	"sync"
	"syscall"
	"time"

	"hush/scan/git"
	"hush/scan/mask"
	"hush/scan/walk"
	"hush/sets"
	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/plaintext"
	"hush/vault/varname"
)

const (
	maxPlaintext = 4 << 20
	gitTimeout   = 10 * time.Second
)

// PlaintextCopies returns, for [Config.Empty], the project's untracked
// .env-like files that hold a stored secret. A secret that cannot be searched
// for, because it is short or the key is locked, is known by its name.
// known are further files, which a deeper search has found.
func PlaintextCopies(m *sets.Manager, p sets.Project, known ...string) (paths []string) {
	files := envFiles(p, known)
	if len(files) == 0 {
		return nil
	}
	entries, _, _ := m.Everything(p)
	finder := sync.OnceValue(func() *mask.Finder { return mask.NewFinder(mask.Stored(entries)) })
	unsearched := sync.OnceValue(func() map[string]bool { return ownSecretsBut(m, p, finder().Names()) })
	for _, path := range files {
		text := readPlaintext(path)
		assigned := assignments(text)
		// A file that was imported and kept is settled without a search.
		holds := slices.ContainsFunc(entries, func(entry vault.Entry) bool {
			return !entry.Plain && assigned[entry.Name] != "" && assigned[entry.Name] == entry.Value.Reveal() && !catalog.Enumerable(assigned[entry.Name])
		})
		if !holds {
			_ = finder().Find(bytes.NewReader(text), func(string, int) { holds = true })
		}
		for name := range assigned {
			holds = holds || unsearched()[name]
		}
		if holds {
			paths = append(paths, path)
		}
	}
	return untracked(p, paths)
}

// envFiles adds to the project's those of the working folder, however deep it
// is, and the files that links lead to, as a second worktree's often do.
func envFiles(p sets.Project, known []string) []string {
	candidates := slices.Clone(known)
	for _, dir := range slices.Compact([]string{p.Root(), p.Dir}) {
		for _, name := range list(dir) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	files := p.EnvFiles()
	for _, path := range candidates {
		if !plaintext.Is(filepath.Base(path)) {
			continue
		}
		target := realPath(path)
		// A run's own .env is a link to its private file.
		isPrivate := slices.ContainsFunc(privateParents(), func(dir string) bool { return walk.Inside(realPath(dir), target) })
		if info, err := os.Stat(target); err == nil && info.Mode().IsRegular() && !isPrivate {
			files = append(files, target)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// ownSecretsBut returns the names of p's secrets, less those in a sorted list.
func ownSecretsBut(m *sets.Manager, p sets.Project, except []string) map[string]bool {
	names := map[string]bool{}
	all, _ := m.All(p)
	for _, set := range slices.DeleteFunc(all, func(set *vault.Set) bool { return !m.Owns(p, set) }) {
		for _, secret := range set.Secrets {
			if _, excepted := slices.BinarySearch(except, secret.Name); !secret.Plain && !excepted {
				names[secret.Name] = true
			}
		}
	}
	return names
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

// assignments returns the values in a .env file that are not empty, by name.
func assignments(text []byte) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(text)) {
		_, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, "\"' \t\r\n")
		if name := varname.Assigned(line); name != "" && value != "" {
			values[name] = value
		}
	}
	return values
}

// untracked leaves out the files whose very text git has: it would show them
// anyway, and take an empty one for a change. The name alone is not enough,
// since an agent can add the empty file that it sees.
func untracked(p sets.Project, paths []string) []string {
	inside := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !walk.Inside(p.Root(), path) })
	if !p.Git || len(inside) == 0 {
		return paths
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	listed, _ := git.Text(ctx, p.Root(), append([]string{"--literal-pathspecs", "ls-files", "-z", "--stage", "--"}, inside...)...)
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
