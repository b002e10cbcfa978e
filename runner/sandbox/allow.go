package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hush/scan/walk"
	"hush/vault/problem"
)

// The services that can be allowed by name.
const (
	Docker  = "docker"
	Keyring = "keyring"
)

const maxAllowed = 32

// ResolveAllow checks what a sandbox is asked to leave open: "docker", "keyring"
// or a path, which may be relative to dir. It returns the entries sorted, with
// each path as the place that it leads to. home is hush's, which cannot be opened.
func ResolveAllow(entries []string, dir, home string) ([]string, error) {
	if len(entries) > maxAllowed {
		return nil, problem.New(fmt.Sprintf("more than %d things are to be allowed", maxAllowed), "name a folder that holds them")
	}
	var resolved []string
	for _, entry := range entries {
		if entry == Docker || entry == Keyring {
			resolved = append(resolved, entry)
			continue
		}
		path := entry
		if entry == "~" || strings.HasPrefix(entry, "~/") {
			path = os.Getenv("HOME") + entry[1:]
		} else if !filepath.IsAbs(entry) {
			path = dir + "/" + entry
		}
		path, err := filepath.EvalSymlinks(path)
		if err != nil || entry == "" {
			return nil, problem.New(fmt.Sprintf("cannot allow %q: there is no such path", entry), "give {} a path that exists, docker or keyring", problem.Do("--allow"))
		}
		for _, closed := range neverOpen(home) {
			if walk.Inside(realPath(closed), path) {
				return nil, problem.New(fmt.Sprintf("cannot allow %q: hush keeps keys and values there", entry), "leave it out: hush's commands reach the window from inside the sandbox")
			}
		}
		resolved = append(resolved, path)
	}
	slices.Sort(resolved)
	return slices.Compact(resolved), nil
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return walk.Inside(dir, path) })
}

// realPath returns "" for a path that is relative or not there.
func realPath(path string) string {
	// One call spares most paths the several of EvalSymlinks.
	if !filepath.IsAbs(path) || syscall.Access(path, 0) != nil {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// Empties reports whether a file will read as empty.
func (c *Config) Empties(path string) bool {
	return slices.Contains(c.Empty, path) && !withinAny(path, c.Allow)
}
