package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
	"hush/vault/setfile"
	"hush/vault/shell"
)

// MergeCommand is the command of hush's that git runs to merge a set file.
const MergeCommand = "merge-driver"

// MergeConflictExit is that command's exit code for [ErrMergeConflict]. After
// any other failure git merges the file as text.
const MergeConflictExit = 3

// ErrMergeConflict means that the file is merged, and holds a question for a person.
var ErrMergeConflict = errors.New("merge conflict")

// Program returns the path of the hush that git is to run. The command line
// sets it; while it is nil, no merge driver is registered.
var Program func() (string, error)

const (
	maxGitFile = 1 << 20
	textRule   = "sets/*.hush text eol=lf"
	// unionRule is what format 1 was merged by. It brings back lines that a revert took out.
	unionRule  = "sets/*.hush merge=union text eol=lf"
	driverRule = "**/.hush/sets/*.hush merge=hush"
)

// MergeFiles is git's merge driver: it leaves the merged set in the file ours.
// It asks for no key, and decides nothing that a reader does not check again.
func (v *Vault) MergeFiles(base, ours, theirs string) error {
	var files []*setfile.File
	for _, path := range []string{base, ours, theirs} {
		data, err := safefile.Read(path, setfile.MaxFile)
		file := &setfile.File{}
		if err == nil && (len(data) > 0 || path != base) {
			file, err = setfile.Parse(data)
		}
		if err != nil && !errors.Is(err, ErrTwoSets) {
			return fmt.Errorf("cannot merge a set by name: %w", err)
		}
		files = append(files, file)
	}
	merged := setfile.Merge(files[0], files[1], files[2])
	if err := safefile.WriteMode(ours, merged.Bytes(), 0o644); err != nil {
		return err
	}
	conflicts := v.conflictsIn(merged)
	if conflicts == "" {
		return nil
	}
	return fmt.Errorf("%w in set %q: %s; settle it in hush's window (run `hush`, then 2 and f), then `git add` the file",
		ErrMergeConflict, merged.Headers[0].Name, conflicts)
}

// conflictsIn says what a merge has left for a person to settle, if anything.
func (v *Vault) conflictsIn(merged *setfile.File) string {
	if len(merged.Sets()) > 1 {
		return ErrTwoSets.Error()
	}
	set := &Set{}
	if v.Keys.Unprompted() { // without the key, two versions count as different
		set.peek = v.peeker(set)
	}
	set.read(merged, merged.Heads()...)
	return set.conflictList()
}

// registerDriver has git merge the clone's sets through hush. A repository
// cannot ask for that itself. Where it fails, git merges the files as text, and
// stops if that leaves a doubt.
func (r Repo) registerDriver() {
	dir := r.gitDir()
	if Program == nil || dir == "" {
		return
	}
	configPath := filepath.Join(dir, "config")
	config, errConfig := safefile.Read(configPath, maxGitFile)
	program, err := Program()
	if errConfig != nil || err != nil {
		return
	}
	// git expands % in the command, and a shell runs it.
	program = shell.Quote(strings.ReplaceAll(program, "%", "%%"))
	const asText = "git merge-file -L ours -L base -L 'theirs (not merged by hush)' %A %O %B"
	driver := fmt.Sprintf("%s %s %%O %%A %%B || { test $? != %d && %s; }", program, MergeCommand, MergeConflictExit, asText)
	if !bytes.Contains(config, []byte(driver)) && exec.Command("git", "config", "--file", configPath, "merge.hush.driver", driver).Run() != nil {
		return
	}
	_ = ensureRule(filepath.Join(dir, "info", "attributes"), driverRule)
}

// gitDir returns the folder of the clone's git configuration, or "".
func (r Repo) gitDir() string {
	// The ID is a checkout's folder or, for the worktrees of a bare repository, that repository.
	dir := filepath.Join(r.ID, ".git")
	if pointer, err := safefile.Read(dir, maxGitFile); err == nil { // a submodule
		dir = strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(r.ID, dir)
		}
	} else if r.ID != r.Dir && errors.Is(err, fs.ErrNotExist) {
		dir = r.ID
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		return ""
	}
	return dir
}

// ensureRule makes an attributes file hold rule, in place of [unionRule].
func ensureRule(path, rule string) error {
	data, err := safefile.Read(path, maxGitFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old := strings.ReplaceAll(string(data), "\r\n", "\n")
	rules := slices.DeleteFunc(strings.Split(strings.TrimRight(old, "\n"), "\n"), func(line string) bool { return line == unionRule })
	if !slices.Contains(rules, rule) {
		rules = append(rules, rule)
	}
	text := strings.TrimLeft(strings.Join(rules, "\n"), "\n") + "\n"
	if text == old {
		return nil
	}
	return safefile.WriteMode(path, []byte(text), 0o644)
}
