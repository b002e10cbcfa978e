package vault

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"

	"hush/vault/setfile"
)

// git returns what a git command prints in the checkout, or nothing if it fails.
func (r Repo) git(args ...string) []byte {
	out, err := exec.Command("git", append([]string{"-C", r.Dir, "-c", "core.fsmonitor=false"}, args...)...).Output()
	if err != nil {
		return nil
	}
	return out
}

// MissingSets returns the set files that git tracks and the checkout lacks.
func (r Repo) MissingSets() []string {
	return strings.Fields(string(r.git("ls-files", "--deleted", "--", ".hush/sets")))
}

// overCommitted returns the file for a set whose own has gone: the last commit's,
// with what the trusted copy has that was never committed. The trusted copy alone
// lacks held changes, reverts and whatever was pulled since its last use.
func overCommitted(own *Set) []byte {
	trusted := own.file.In(setfile.Format2).Bytes()
	path := "./.hush/sets/" + filepath.Base(own.Path)
	committed := own.Repo.git("cat-file", "blob", "HEAD:"+path)
	log := own.Repo.git("log", "--all", "--max-count=200", "--format=", "--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--", path)
	inGit := map[string]bool{}
	for _, text := range [][]byte{committed, log} {
		for row := range bytes.Lines(text) {
			inGit[strings.TrimLeft(string(row), "+-")] = true
		}
	}
	data := bytes.Clone(committed)
	for row := range bytes.Lines(trusted) {
		if !inGit[string(row)] {
			data = append(data, row...)
		}
	}
	file, err := setfile.Parse(data)
	switch {
	case committed == nil || err != nil || file.Headers[0].SetID != own.ID:
		return trusted
	case len(file.Heads()) == 1:
		file = file.Standing(file.Heads()...)
	}
	return file.In(setfile.Format2).Bytes()
}

// reloadForChange first brings back a file that has gone, if git has more than
// the trusted copy: a change on top of that copy would undo the team's.
func (v *Vault) reloadForChange(set *Set) (*Set, error) {
	fresh, err := v.Reload(set)
	if err != nil || !fresh.OwnCopy || fresh.ReadOnly {
		return fresh, err
	}
	data := overCommitted(fresh)
	if bytes.Equal(data, fresh.file.In(setfile.Format2).Bytes()) {
		return fresh, nil
	}
	if err := writeSet(fresh.Repo, fresh.Path, data); err != nil {
		return nil, err
	}
	return v.Reload(set)
}
