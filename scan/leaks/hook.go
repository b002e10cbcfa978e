package leaks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/scan/git"
	"hush/scan/walk"
	"hush/vault/problem"
	"hush/vault/safefile"
)

const (
	hookMark    = "# hush: refuse a commit that holds a stored secret."
	hookKept    = ".before-hush"
	maxHookSize = 1 << 20
)

// Hook says what InstallHook did.
type Hook struct {
	Path     string `json:"path"`
	Already  bool   `json:"already"`            // the check was there, and nothing changed
	Extended bool   `json:"extended,omitempty"` // the check was added to a shell script that was there
	Moved    string `json:"moved,omitempty"`    // where another kind of hook now is; it runs after the check
}

// String says what happened in a sentence.
func (h Hook) String() string {
	switch {
	case h.Already:
		return h.Path + " already checks for leaks."
	case h.Extended:
		return "Added the leak check to " + h.Path + ". The rest of that hook is unchanged."
	case h.Moved != "":
		return "Installed the leak check in " + h.Path + ". It then runs the hook that was there, now " + h.Moved + "."
	default:
		return "Installed the leak check in " + h.Path + "."
	}
}

// InstallHook makes git run `hush leaks --staged` before each commit in the
// repository around dir. A hook that is already there is kept and still runs.
// program is hush's own path, for git clients whose PATH lacks it; it may be "".
func InstallHook(ctx context.Context, dir, program string) (Hook, error) {
	dir, err := walk.Resolve(dir)
	if err != nil {
		return Hook{}, err
	}
	hooks, err := git.Text(ctx, dir, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return Hook{}, err
	}
	if !filepath.IsAbs(hooks) {
		hooks = filepath.Join(dir, hooks)
	}
	top, err := git.Root(ctx, dir)
	if err != nil {
		return Hook{}, err
	}
	if walk.Inside(top, hooks) && !walk.Inside(filepath.Join(top, ".git"), hooks) {
		program = "" // this hook may be committed, so it gets no personal path
	}
	hook, err := writeHook(filepath.Join(hooks, "pre-commit"), hookCheck(program))
	if err != nil {
		return Hook{}, problem.With(fmt.Errorf("cannot install the hook: %w", err), "Add the line `hush leaks --staged || exit 1` to your pre-commit hook.")
	}
	return hook, nil
}

func hookCheck(program string) string {
	const run = " leaks --staged || exit 1\n"
	check := hookMark + "\n"
	if program != "" {
		quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
		check += "if [ -x " + quoted + " ]; then " + quoted + run + "el"
	}
	return check + "if command -v hush >/dev/null; then hush" + run +
		"else echo 'hush is not installed: this commit was not checked for secrets' >&2\nfi\n"
}

func writeHook(path, check string) (Hook, error) {
	hook := Hook{Path: path}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return hook, safefile.WriteMode(path, []byte("#!/bin/sh\n"+check), 0o755)
	} else if err != nil {
		return hook, err
	}
	// A link, a program or a hook that was switched off is moved rather than edited.
	if old, err := safefile.Read(path, maxHookSize); err == nil {
		mode := info.Mode().Perm()
		if strings.Contains(string(old), hookMark) {
			hook.Already = mode&0o100 != 0
			return hook, os.Chmod(path, mode|0o100)
		}
		// The check goes first: many hooks end in exit or exec.
		if shebang, rest, _ := strings.Cut(string(old), "\n"); mode&0o100 != 0 && runsShell(shebang) {
			hook.Extended = true
			return hook, safefile.WriteMode(path, []byte(shebang+"\n"+check+rest), mode)
		}
	}
	hook.Moved = path + hookKept
	if _, err := os.Lstat(hook.Moved); err == nil {
		return hook, fmt.Errorf("%s is in the way", hook.Moved)
	}
	if err := os.Rename(path, hook.Moved); err != nil {
		return hook, err
	}
	chain := `if [ -x "$0` + hookKept + `" ]; then "$0` + hookKept + `" "$@"; fi` + "\n"
	if err := safefile.WriteMode(path, []byte("#!/bin/sh\n"+check+chain), 0o755); err != nil {
		return hook, errors.Join(err, os.Rename(hook.Moved, path))
	}
	return hook, nil
}

func runsShell(shebang string) bool {
	return strings.HasPrefix(shebang, "#!") && slices.ContainsFunc(strings.Fields(shebang), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, filepath.Base(word))
	})
}
