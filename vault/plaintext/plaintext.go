// Package plaintext knows the files in which projects keep secrets unencrypted.
// Import, doctor, the agents' deny rules and the sandbox all use this one list.
package plaintext

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxDepth   = 3
	maxEntries = 20_000
)

// Globs returns the patterns of the files' names.
func Globs() []string {
	return []string{
		".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".envrc.*", ".dev.vars", ".dev.vars.*", ".flaskenv", ".secrets",
		"master.key", "production.key", "staging.key", // Rails's
	}
}

// UsualGlobs returns patterns for the usual names among [Globs], none of which
// matches .env.example or its like. They are for rules that can have no exceptions.
func UsualGlobs() []string {
	globs := slices.DeleteFunc(Globs(), func(glob string) bool { return strings.Contains(glob, "*") })
	for _, stage := range []string{"local", "dev", "development", "test", "staging", "prod", "production"} {
		globs = append(globs, ".env*"+stage)
	}
	return globs
}

// SampleWords returns the words that mark a file as an example with no real
// values, as in .env.example or sample.env.
func SampleWords() []string {
	return []string{"example", "sample", "template", "tpl", "dist", "defaults", "schema"}
}

// Is reports whether a file's name matches one of [Globs] and is no sample.
func Is(name string) bool {
	if !strings.Contains(name, "env") && !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, ".key") {
		return false
	}
	matches := slices.ContainsFunc(Globs(), func(glob string) bool {
		matched, _ := filepath.Match(glob, name)
		return matched
	})
	return matches && !hasWord(name, SampleWords()...) && !hasWord(name, "vault", "enc", "encrypted", "sops", "gpg", "age")
}

// IsExample reports whether a file's name is like .env.example, env.sample or .dev.vars.example.
func IsExample(name string) bool {
	if !strings.Contains(name, "env") && !strings.HasPrefix(name, ".dev.vars") || !hasWord(name, "env", "vars") || !hasWord(name, SampleWords()...) {
		return false
	}
	// env.schema.ts is code.
	suffix := filepath.Ext(name)
	return suffix == "" || suffix == ".env" || strings.HasPrefix(name, ".env") || hasWord(suffix, SampleWords()...)
}

func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

// Find returns the regular files in root for which [Is] holds, and with below
// also those of its packages, three folders deep. It gives up on a huge tree.
func Find(root string, below bool) (paths []string) {
	budget, folders := maxEntries, []string{root}
	for depth := 0; depth <= maxDepth && len(folders) > 0; depth++ {
		var next []string
		for _, folder := range folders {
			if budget <= 0 {
				return paths
			}
			entries, _ := os.ReadDir(folder)
			budget -= len(entries)
			for _, entry := range entries {
				switch name := entry.Name(); {
				case entry.IsDir() && below && isOwnCode(name):
					next = append(next, filepath.Join(folder, name))
				case entry.Type().IsRegular() && Is(name):
					paths = append(paths, filepath.Join(folder, name))
				}
			}
		}
		folders = next
	}
	return paths
}

func isOwnCode(folder string) bool {
	return folder == ".devcontainer" ||
		!strings.HasPrefix(folder, ".") && !slices.Contains([]string{"node_modules", "vendor", "testdata", "fixtures", "target", "dist", "venv"}, folder)
}
